#include "report/escape.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_ESCAPE "\\textasciicircum{}"

// Writes the replacement for the character at `at` and returns its end, or returns NULL to keep the character.
typedef char *Replace(char *out, const char *text, const char *at);

static const char *escape(Arena *arena, const char *text, Replace *replace) {
    char *escaped = arena_alloc(arena, strlen(text) + 1, sizeof LONGEST_ESCAPE), *out = escaped;
    for (const char *at = text; escaped && *at; at++) {
        char *end = iscntrl((unsigned char)*at) ? stpcpy(out, " ") : replace ? replace(out, text, at) : NULL;
        out = end ? end : mempcpy(out, at, 1);
    }
    return escaped;
}

const char *escape_plain(Arena *arena, const char *text) {
    return escape(arena, text, NULL);
}

static char *replace_markdown(char *out, const char *text, const char *at) {
    bool inside_word = at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
    bool special = *at == '_' ? !inside_word : strchr("\\`*[]<>|$~&", *at) != NULL;
    return special ? stpcpy(out, (char[]){'\\', *at, '\0'}) : NULL;
}

const char *escape_markdown(Arena *arena, const char *text) {
    return escape(arena, text, replace_markdown);
}

static char *replace_latex(char *out, const char *text, const char *at) {
    (void)text;
    static const char *const COMMANDS[128] = {
        ['\\'] = "\\textbackslash{}",
        ['^'] = LONGEST_ESCAPE,
        ['~'] = "\\textasciitilde{}",
        ['<'] = "\\textless{}",
        ['>'] = "\\textgreater{}",
        ['|'] = "\\textbar{}",
        ['`'] = "\\textasciigrave{}",
        ['"'] = "\\texttt{\"}",
        // After a row's \\, these would be taken for its options.
        ['['] = "{[}",
        ['*'] = "{*}",
    };
    if (strchr("#$%&_{}", *at))
        return stpcpy(out, (char[]){'\\', *at, '\0'});
    return isascii(*at) && COMMANDS[(unsigned char)*at] ? stpcpy(out, COMMANDS[(unsigned char)*at]) : NULL;
}

const char *escape_latex(Arena *arena, const char *text) {
    return escape(arena, text, replace_latex);
}

// gnuplot runs what is between backquotes, even inside a string, before it reads octal escapes.
static char *replace_gnuplot(char *out, const char *text, const char *at) {
    (void)text;
    return strchr("\"'`\\@", *at) ? out + snprintf(out, sizeof LONGEST_ESCAPE, "\\%03o", *at) : NULL;
}

const char *escape_gnuplot(Arena *arena, const char *text) {
    return escape(arena, text, replace_gnuplot);
}
