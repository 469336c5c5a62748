// Runs a grid. Each thread goes as far as it can before the next one starts, and so does each warp.
#include "emulator.h"

#include <ucontext.h>

enum { STACK_BYTES = 32 << 10, JUMP_WORDS = 5 };

typedef enum { AT_SHUFFLE, AT_WARP_BARRIER, AT_BLOCK_BARRIER, AT_END, AT_FAULT } Stop;

// swapcontext makes a system call at every switch, so a context only starts a fiber.
typedef struct {
    void *resume[JUMP_WORDS];
    bool started;
    Stop stop;
    float offered, received;
    int distance;
} Fiber;

static Fiber fibers[MOST_THREADS], *running;
// The odd size spreads the stacks over the cache's sets.
static _Alignas(64) char stacks[MOST_THREADS][STACK_BYTES + 320];
static void *scheduler[JUMP_WORDS];
static Place places[PLACE_COUNT];
static void (*launched)(const void *);
static const void *launched_with;

// __builtin_longjmp may not be in the function of its __builtin_setjmp.
static __attribute__((noinline, noreturn)) void jump(void **target) {
    __builtin_longjmp(target, 1);
}

static __attribute__((noinline)) void stop_at(Stop stop) {
    running->stop = stop;
    if (!__builtin_setjmp(running->resume))
        jump(scheduler);
}

static void fiber_main(void) {
    for (;;) {
        launched(launched_with);
        stop_at(AT_END);
    }
}

static __attribute__((noinline)) void start_fiber(int thread) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_BYTES};
    context.uc_link = NULL;
    makecontext(&context, fiber_main, 0);
    fibers[thread].started = true;
    setcontext(&context);
}

static __attribute__((noinline)) void run_thread(int thread) {
    running = &fibers[thread];
    places[PLACE_THREAD].x = (unsigned)thread;
    watch_thread(thread, stacks[thread], STACK_BYTES);
    if (__builtin_setjmp(scheduler))
        return;
    if (!running->started)
        start_fiber(thread);
    jump(running->resume);
}

Place emulated_place(PlaceKind kind) {
    return places[kind];
}

void emulated_block_barrier(void) {
    if (!emulation.without_block_barriers)
        stop_at(AT_BLOCK_BARRIER);
}

void emulated_warp_barrier(void) {
    if (!emulation.without_warp_barriers)
        stop_at(AT_WARP_BARRIER);
}

// As on a GPU, a shuffle does not order memory.
float emulated_shuffle(unsigned lanes, float value, int distance) {
    if (lanes != ~0U || distance >= LANES) {
        emulator_fault("only shuffles of a whole warp are emulated");
        threads_abandon();
    }
    running->offered = value;
    running->distance = distance;
    stop_at(AT_SHUFFLE);
    return running->received * (1 + emulation.shuffle_error);
}

void threads_abandon(void) {
    running->stop = AT_FAULT;
    jump(scheduler);
}

static int in_order(int index, int count) {
    return emulation.reversed ? count - 1 - index : index;
}

static Stop diverged(void) {
    emulator_fault("threads of a block wait at different kinds of barrier, or for one that has ended");
    return AT_FAULT;
}

static Stop run_lanes(int warp) {
    const Fiber *lanes = &fibers[warp * LANES];
    for (int i = 0; i < LANES; i++) {
        run_thread(warp * LANES + in_order(i, LANES));
        if (running->stop == AT_FAULT)
            return AT_FAULT;
        if (running->stop != lanes[in_order(0, LANES)].stop)
            return diverged();
    }
    return running->stop;
}

static Stop run_warp(int warp) {
    Fiber *lanes = &fibers[warp * LANES];
    Stop stop;
    while ((stop = run_lanes(warp)) <= AT_WARP_BARRIER) {
        if (stop == AT_WARP_BARRIER)
            watch_warp_barrier(warp);
        for (int lane = 0; stop == AT_SHUFFLE && lane < LANES; lane++)
            lanes[lane].received = lanes[lane ^ lanes[lane].distance].offered;
    }
    return stop;
}

static Stop run_block(int warps) {
    watch_block();
    for (;;) {
        Stop stop = run_warp(in_order(0, warps));
        for (int i = 1; i < warps && stop != AT_FAULT; i++) {
            Stop next = run_warp(in_order(i, warps));
            stop = next == stop || next == AT_FAULT ? next : diverged();
        }
        if (stop != AT_BLOCK_BARRIER)
            return stop;
        watch_block_barrier();
    }
}

cudaError_t threads_run(void (*kernel)(const void *), const void *argument, dim3 grid, dim3 block) {
    launched = kernel;
    launched_with = argument;
    places[PLACE_GRID_SIZE] = (Place){grid.x, grid.y};
    places[PLACE_BLOCK_SIZE] = (Place){block.x, block.y};
    watch_launch();
    Stop stop = AT_END;
    for (int i = 0, blocks = (int)(grid.x * grid.y); i < blocks && stop == AT_END; i++) {
        unsigned index = (unsigned)in_order(i, blocks);
        places[PLACE_BLOCK] = (Place){index % grid.x, index / grid.x};
        stop = run_block((int)block.x / LANES);
    }
    watch_thread(0, NULL, 0);
    for (int thread = 0; stop == AT_FAULT && thread < MOST_THREADS; thread++)
        fibers[thread].started = false;
    return stop == AT_END ? cudaSuccess : cudaErrorEmulated;
}
