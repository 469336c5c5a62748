#include "base/names.h"

#include "base/portable.h"
#include "base/unicode.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { COMPARED_LENGTH = 128 };

int names_find_bytes(Names names, const char *name) {
    for (int i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0)
            return i;
    return -1;
}

int names_find(Names names, const char *name) {
    int found = names_find_bytes(names, name);
    if (found >= 0 || text_is_ascii(name))
        return found;
    for (int i = 0; i < names.count; i++)
        if (!text_is_ascii(names.items[i]) && text_same(names.items[i], name, FORM_COMPOSED))
            return i;
    return -1;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void names_sort(Names names) {
    qsort(names.items, (size_t)names.count, sizeof *names.items, compare_names);
}

Status names_split(Arena *arena, const char *text, char separator, Names *names) {
    char *rest = NULL;
    TAKE(rest, arena_printf(arena, "%s", text));
    names->count = *text != '\0';
    for (const char *c = text; *c; c++)
        names->count += *c == separator;
    ALLOC(arena, names->items, names->count);
    for (int i = 0; i < names->count; i++)
        names->items[i] = strsep(&rest, (char[]){separator, '\0'});
    return STATUS_OK;
}

const char *names_join(Arena *arena, Names names, const char *separator) {
    size_t size = 1;
    for (int i = 0; i < names.count; i++)
        size += strlen(names.items[i]) + strlen(separator);
    char *text = arena_alloc(arena, size, 1);
    char *end = text;
    for (int i = 0; text && i < names.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), names.items[i]);
    return text;
}

static int edit_distance(const char *a, const char *b) {
    int length = (int)strnlen(b, COMPARED_LENGTH);
    int costs[COMPARED_LENGTH + 1] = {0};
    for (int j = 0; j <= length; j++)
        costs[j] = j;
    for (int i = 0; a[i] && i < COMPARED_LENGTH; i++) {
        int diagonal = costs[0]++;
        for (int j = 1; j <= length; j++) {
            int replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            diagonal = costs[j];
            costs[j] = min_int(replace, min_int(costs[j], costs[j - 1]) + 1);
        }
    }
    return costs[length];
}

const char *names_nearest(Names names, const char *name) {
    const char *nearest = NULL;
    int least = INT_MAX;
    for (int i = 0; i < names.count; i++) {
        int distance = edit_distance(names.items[i], name);
        if (distance < least) {
            least = distance;
            nearest = names.items[i];
        }
    }
    return nearest;
}
