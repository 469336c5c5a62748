// The calls of the CUDA runtime that the engine makes.
#include "emulator.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MULTIPROCESSORS = 2, MOST_GRID_ROWS = 65535 };

Emulation emulation;
static char fault[256];

cudaError_t emulator_fault(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    return cudaErrorEmulated;
}

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaSuccess ? "no error" : fault;
}

static cudaError_t begin_call(void) {
    if (emulation.calls_until_failure > 0 && --emulation.calls_until_failure == 0)
        return emulator_fault("a planned failure");
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = 1;
    return begin_call();
}

cudaError_t cudaGetDevice(int *device) {
    *device = 0;
    return begin_call();
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    (void)attribute;
    (void)device;
    *value = MULTIPROCESSORS;
    return begin_call();
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
    (void)kernel;
    *attributes = (cudaFuncAttributes){0};
    return begin_call();
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total) {
    *total = EMULATED_BYTES;
    *unused = EMULATED_BYTES - watch_bytes_in_use();
    return begin_call();
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    if (begin_call() != cudaSuccess)
        return cudaErrorEmulated;
    *memory = watch_allocate(bytes);
    return *memory ? cudaSuccess : emulator_fault("out of memory");
}

cudaError_t cudaFree(void *memory) {
    return watch_free(memory) ? cudaSuccess : emulator_fault("freeing what was not allocated");
}

cudaError_t cudaMemset(void *memory, int value, size_t bytes) {
    if (!watch_holds(memory, bytes))
        return emulator_fault("clearing outside an allocation");
    watch_open();
    memset(memory, value, bytes);
    watch_close();
    return begin_call();
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    bool up = kind == cudaMemcpyHostToDevice;
    if (!watch_holds(up ? to : from, bytes) || watch_holds(up ? from : to, 1))
        return emulator_fault("copying outside an allocation, or the wrong way");
    watch_open();
    memcpy(to, from, bytes);
    watch_close();
    return begin_call();
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared, void *stream) {
    if (grid.x == 0 || grid.y == 0 || grid.y > MOST_GRID_ROWS || block.x == 0 || block.x > MOST_THREADS ||
        block.x % LANES || block.y != 1 || shared || stream)
        return emulator_fault("invalid configuration");
    if (begin_call() != cudaSuccess)
        return cudaErrorEmulated;
    watch_open();
    cudaError_t error = threads_run((void (*)(const void *))kernel, *(const void **)arguments[0], grid, block);
    watch_close();
    return error;
}
