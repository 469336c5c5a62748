#include "train/device.h"

#include "cpu/engine.h"

Status hardware_settle(Hardware *hardware) {
    if (hardware->device == DEVICE_CUDA)
        return FAIL(STATUS_FAILURE, "--device cuda: this build has no CUDA engine");
    hardware->device = DEVICE_CPU;
    return STATUS_OK;
}

Status engine_open(Arena *arena, Hardware hardware, const EngineModel *models, int count, Engine **engine) {
    return cpu_engine_open(arena, models, count, hardware.threads, engine);
}
