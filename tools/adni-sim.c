#include "cli/options.h"
#include "sim/course.h"
#include "sim/export.h"

enum { TADPOLE_SUBJECTS = 1737 };

static Status run(Arena *arena, int argc, char **argv) {
    SimSettings settings = {.subjects = TADPOLE_SUBJECTS, .most_visits = SIM_MAX_VISITS};
    const char *layout = "adnimerge", *path = NULL;
    const Option options[] = {
        {"subjects", OPTION_INTEGER, &settings.subjects, "N", "how many to invent (default 1737, as in TADPOLE)",
         .least = 1, .most = SIM_MAX_SUBJECTS},
        {"schema", OPTION_TEXT, &layout, "NAME|FILE", .help = "the layout to write (default adnimerge)"},
        {"visits", OPTION_INTEGER, &settings.most_visits, "N", "write only each subject's first N visits", .least = 1,
         .most = SIM_MAX_VISITS},
        {"columns", OPTION_INTEGER, &settings.columns, "N", "pad the table to N columns", .most = MAX_TABLE_COLUMNS},
        {"tidy", OPTION_FLAG, &settings.tidy, .help = "leave out the flaws of a real download"},
        seed_option(&settings.seed),
        output_option(&path),
    };
    const Command command = {"", "Write an invented cohort as CSV.", options, COUNT_OF(options), 0};
    Names operands;
    Schema schema;
    Output *output = NULL;
    TRY(options_parse(arena, &command, argc, argv, &operands));
    TRY(schema_load(arena, layout, &schema));
    TRY(output_open(arena, path, &output));
    TRY(sim_export(arena, &schema, &settings, output->file));
    return output_commit(output);
}

int main(int argc, char **argv) {
    return run_program(run, argc, argv);
}
