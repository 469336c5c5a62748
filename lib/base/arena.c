#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { CACHE_LINE = 64 };

struct ArenaEntry {
    struct ArenaEntry *older;
    void (*release)(void *);
    void *object;
};

Status arena_defer(Arena *arena, void (*release)(void *), void *object) {
    struct ArenaEntry *entry = malloc(sizeof *entry);
    if (!entry) {
        release(object);
        return FAIL(STATUS_FAILURE, "out of memory");
    }
    *entry = (struct ArenaEntry){arena->newest, release, object};
    arena->newest = entry;
    return STATUS_OK;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    char *block = NULL;
    // calloc, unlike aligned_alloc and memset, leaves the pages of a large block untouched until they are used.
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX - CACHE_LINE)
        block = calloc(1, bytes + CACHE_LINE - 1);
    if (!block) {
        failure_record("out of memory: cannot hold %zu items of %zu bytes", count, size);
        return NULL;
    }
    if (arena_defer(arena, free, block) != STATUS_OK)
        return NULL;
    return block + (-(uintptr_t)block % CACHE_LINE);
}

char *arena_printf(Arena *arena, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        failure_record("out of memory");
        return NULL;
    }
    return arena_defer(arena, free, text) == STATUS_OK ? text : NULL;
}

void arena_release(Arena *arena) {
    while (arena->newest) {
        struct ArenaEntry *entry = arena->newest;
        arena->newest = entry->older;
        entry->release(entry->object);
        free(entry);
    }
}
