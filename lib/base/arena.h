// Memory that is released together, so that error paths need no clean-up code.
#pragma once

#include "base/status.h"

#include <stddef.h>

typedef struct Arena {
    struct ArenaEntry *newest;
} Arena;

// Zeroed and aligned to a cache line. NULL, with the failure recorded, on overflow or when memory runs out.
void *arena_alloc(Arena *arena, size_t count, size_t size);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

// Has arena_release call release(object), newest first. If that cannot be arranged, calls it at once and fails.
Status arena_defer(Arena *arena, void (*release)(void *), void *object);
void arena_release(Arena *arena);

// An arena that is released when its scope ends.
#define SCOPED_ARENA(name) __attribute__((cleanup(arena_release))) Arena name = {0}

// Assigns a pointer that is NULL only after a recorded failure, and returns in that case.
#define TAKE(pointer, call)                                                                                            \
    do {                                                                                                               \
        if (!((pointer) = (call)))                                                                                     \
            return STATUS_FAILURE;                                                                                     \
    } while (0)

#define ALLOC(arena, pointer, count)                                                                                   \
    TAKE(pointer, (__typeof__(pointer))arena_alloc(arena, (size_t)(count), sizeof(__typeof__(*(pointer)))))

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(__typeof__((array)[0]))))
