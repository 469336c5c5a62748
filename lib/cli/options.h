// A program's options as a table, which both parses the command line and prints the help.
#pragma once

#include "base/names.h"

#include <stdbool.h>

typedef enum {
    OPTION_FLAG,    // bool
    OPTION_INTEGER, // int, from `least` to `most`
    OPTION_NUMBER,  // double, from `least` to `most`
    OPTION_TEXT,    // const char *
    OPTION_OUTPUT,  // const char *: a file to write, which may be no input and no other output of the run
    OPTION_STATE,   // const char *: the same, but the run may read it back
    OPTION_CHOICE,  // int: the index of one of the words in `value`, as in "text|tsv|json"
    OPTION_LIST,    // Names, given as a CSV record
    OPTION_REPEAT,  // Names, one for each time the option is given
} OptionKind;

typedef struct {
    const char *name; // without its dashes
    OptionKind kind;
    void *target; // keeps its value when the option is not given
    const char *value, *help;
    double least, most;
    char letter;
} Option;

typedef struct {
    const char *operands; // for the usage line, as in "[FILE]"
    const char *summary;
    const Option *options;
    int option_count;
    int most_operands;
} Command;

Option output_option(const char **path);
Option seed_option(int *seed);
// Also sets the default: OMP_NUM_THREADS, else the cores this process may use.
Option threads_option(int *threads);

// Answers --help and --version itself, and then exits. `operands` has a NULL after its last item.
Status options_parse(Arena *arena, const Command *command, int argc, char **argv, Names *operands);

// The whole of a main: runs the program in an arena, prints its failure and gives the exit status.
int run_program(Status (*program)(Arena *arena, int argc, char **argv), int argc, char **argv);
