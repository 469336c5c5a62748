// Checks each access that a kernel makes: it lies in the thread's stack, in shared memory or in a live allocation, and
// a barrier or a launch separates it from any other thread's conflicting access, whatever order they ran in.
#include "emulator.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// Unwritten memory reads as NaN. No allocation has a neighbour within a gap, and none is reused while others live.
enum { WORD = 4, POISON = 0xFF, GAP = 4096, MOST_SHARED = 48 << 10 };

// The latest accesses that nothing orders among themselves, made by threads from `low` to `high`.
typedef struct {
    uint32_t time;
    uint16_t low, high;
} Access;

typedef struct {
    Access written, read;
} History;

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
extern char __start_emulated_shared[], __stop_emulated_shared[];

static struct {
    char *base;
    bool *live;       // for each word
    History *history; // likewise
    size_t end, in_use, peak;
} gpu;

static History shared_history[MOST_SHARED / WORD];

// Blocks run one after another, so an access's time tells its block too.
static struct { uint32_t now, launch, block, block_barrier, warp_barrier[MOST_THREADS / LANES]; } times;

static struct {
    uint16_t index;
    const char *stack;
    size_t stack_bytes;
} thread;

static void *map(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memory;
}

void watch_open(void) {
    mprotect(gpu.base, gpu.end, PROT_READ | PROT_WRITE);
}

void watch_close(void) {
    mprotect(gpu.base, gpu.end, PROT_NONE);
}

void *watch_allocate(size_t bytes) {
    if (!gpu.base) {
        gpu.base = map(EMULATED_BYTES);
        gpu.live = map(EMULATED_BYTES / WORD);
        gpu.history = map(EMULATED_BYTES / WORD * sizeof(History));
    }
    size_t start = gpu.in_use ? gpu.end : GAP, words = (bytes + WORD - 1) / WORD;
    if (bytes == 0 || bytes > EMULATED_BYTES || start + bytes + 2 * (size_t)GAP > EMULATED_BYTES)
        return NULL;
    gpu.end = start + (bytes / GAP + 2) * GAP;
    gpu.in_use += words * WORD;
    gpu.peak = gpu.in_use > gpu.peak ? gpu.in_use : gpu.peak;
    memset(gpu.live + start / WORD, true, words);
    watch_open();
    memset(gpu.base + start, POISON, bytes);
    watch_close();
    return gpu.base + start;
}

bool watch_holds(const void *memory, size_t bytes) {
    size_t start = (uintptr_t)memory - (uintptr_t)gpu.base;
    return start < gpu.end && bytes <= gpu.end - start &&
           !memchr(gpu.live + start / WORD, false, (bytes + WORD - 1) / WORD);
}

bool watch_free(const void *memory) {
    if (!watch_holds(memory, 1) || watch_holds((const char *)memory - WORD, 1))
        return false;
    for (bool *live = gpu.live + ((const char *)memory - gpu.base) / WORD; *live; live++, gpu.in_use -= WORD)
        *live = false;
    return true;
}

size_t watch_bytes_in_use(void) {
    return gpu.in_use;
}

size_t watch_take_peak(void) {
    size_t peak = gpu.peak;
    gpu.peak = gpu.in_use;
    return peak;
}

void watch_launch(void) {
    times.launch = ++times.now;
}

void watch_block(void) {
    size_t bytes = (size_t)(__stop_emulated_shared - __start_emulated_shared);
    if (bytes > MOST_SHARED)
        abort();
    memset(__start_emulated_shared, POISON, bytes);
    memset(shared_history, 0, bytes / WORD * sizeof(History));
    times.block = ++times.now;
}

void watch_block_barrier(void) {
    times.block_barrier = ++times.now;
}

void watch_warp_barrier(int warp) {
    times.warp_barrier[warp] = ++times.now;
}

void watch_thread(int index, const char *stack, size_t stack_bytes) {
    thread.index = (uint16_t)index;
    thread.stack = stack;
    thread.stack_bytes = stack_bytes;
}

static inline bool comes_before(Access access) {
    if (access.time < times.block)
        return access.time < times.launch;
    int warp = thread.index / LANES;
    return access.time < times.block_barrier || (access.low == thread.index && access.high == thread.index) ||
           (access.low / LANES == warp && access.high / LANES == warp && access.time < times.warp_barrier[warp]);
}

// addr2line -i -e PROGRAM turns the address into a line.
static __attribute__((noreturn, cold)) void refuse(const char *what, bool writes, const void *code) {
    emulator_fault("%s: a %s by thread %d, at code address %p", what, writes ? "write" : "read", thread.index, code);
    threads_abandon();
}

static inline void note_access(History *history, bool writes, const void *code) {
    Access now = {times.now, thread.index, thread.index}, *read = &history->read;
    if (!comes_before(history->written))
        refuse("race with an earlier write", writes, code);
    if (comes_before(*read)) {
        *(writes ? &history->written : read) = now;
    } else if (writes) {
        refuse("race with an earlier read", writes, code);
    } else if (read->time >= times.block) {
        *read = (Access){now.time, now.low < read->low ? now.low : read->low,
                         now.high > read->high ? now.high : read->high};
    }
}

static inline __attribute__((always_inline)) void check(const void *address, size_t bytes, bool writes,
                                                        const void *code) {
    uintptr_t at = (uintptr_t)address;
    if (!thread.stack || at - (uintptr_t)thread.stack < thread.stack_bytes)
        return;
    bool shared = at >= (uintptr_t)__start_emulated_shared && at + bytes <= (uintptr_t)__stop_emulated_shared;
    size_t start = at - (uintptr_t)(shared ? __start_emulated_shared : gpu.base);
    History *history = shared ? shared_history : gpu.history;
    if (!shared && start >= gpu.end)
        refuse("not the GPU's memory", writes, code);
    for (size_t word = start / WORD; word * WORD < start + bytes; word++) {
        if (!shared && !gpu.live[word])
            refuse("outside any allocation", writes, code);
        note_access(&history[word], writes, code);
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses,misc-unused-*)
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define HOOK(name, parameters, body)                                                                                   \
    void __tsan_##name parameters;                                                                                     \
    void __tsan_##name parameters {                                                                                    \
        body;                                                                                                          \
    }
#define ACCESS_HOOKS(kind, parameters, bytes)                                                                          \
    HOOK(read##kind, parameters, check(address, bytes, false, __builtin_return_address(0)))                            \
    HOOK(write##kind, parameters, check(address, bytes, true, __builtin_return_address(0)))

ACCESS_HOOKS(1, (const void *address), 1)
ACCESS_HOOKS(4, (const void *address), 4)
ACCESS_HOOKS(8, (const void *address), 8)
ACCESS_HOOKS(16, (const void *address), 16)
ACCESS_HOOKS(_range, (const void *address, size_t bytes), bytes)
HOOK(init, (void), )
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses,misc-unused-*)
