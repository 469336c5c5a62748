// CUDA's execution model on one CPU thread. A block's threads are fibers that switch only at barriers and shuffles.
// The kernels are compiled with -fsanitize=thread, whose hooks watch.c defines, so that it sees each load and store.
#pragma once

#include "cuda_runtime.h"

#include <stdbool.h>

enum { LANES = 32, MOST_THREADS = 1024, EMULATED_BYTES = 512 << 20 };

// Tests may change these between launches.
typedef struct {
    bool reversed;                                      // the order of blocks, warps and lanes
    bool without_block_barriers, without_warp_barriers; // to show that their absence is caught
    float shuffle_error;                                // relative, to make a GPU that computes wrongly
    int calls_until_failure;                            // that call of the runtime fails; 0 for none
} Emulation;

extern Emulation emulation;

// The rest is between the emulator's own files. A fault's text is what cudaGetErrorString gives.
cudaError_t emulator_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));

cudaError_t threads_run(void (*kernel)(const void *), const void *argument, dim3 grid, dim3 block);
// From inside a kernel: ends the launch with the recorded fault.
__attribute__((noreturn)) void threads_abandon(void);

// The GPU's memory. It is unreadable except between watch_open and watch_close.
void *watch_allocate(size_t bytes);
bool watch_free(const void *memory);
bool watch_holds(const void *memory, size_t bytes);
void watch_open(void);
void watch_close(void);
size_t watch_bytes_in_use(void);
// The most in use since the last call.
size_t watch_take_peak(void);

// What orders accesses, and who makes the next ones: a thread with this stack, or the host if that is NULL.
void watch_launch(void);
void watch_block(void);
void watch_block_barrier(void);
void watch_warp_barrier(int warp);
void watch_thread(int index, const char *stack, size_t stack_bytes);
