// Ties a jansson value's life to an arena.
#pragma once

#include "base/arena.h"

#include <jansson.h>

static inline void json_release(void *json) {
    json_decref(json);
}

static inline Status arena_own_json(Arena *arena, json_t *json) {
    return arena_defer(arena, json_release, json);
}
