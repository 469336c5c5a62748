#include "cli/options.h"
#include "report/describe.h"
#include "report/listing.h"
#include "stream/safetensors.h"

#define PARTS "info|visits|plan|demographics|missing"

typedef enum { PART_INFO, PART_VISITS, PART_PLAN, PART_DEMOGRAPHICS, PART_MISSING } Part;

enum { NOT_GIVEN = -1 };

typedef struct {
    int format;
    const char *output;
} Flags;

static Status choose_part(Arena *arena, const char *word, const Flags *flags, Part *part) {
    Names parts;
    TRY(names_split(arena, PARTS, '|', &parts));
    int found = word ? names_find(parts, word) : -1;
    if (found < 0)
        return FAIL(STATUS_USAGE, "the first argument names a part, one of " PARTS " (see --help)");
    *part = (Part)found;
    if (flags->format != NOT_GIVEN && *part != PART_INFO && *part != PART_DEMOGRAPHICS && *part != PART_MISSING)
        return FAIL(STATUS_USAGE, "%s has one format only; leave out --format", word);
    return STATUS_OK;
}

static Status dump_part(Stream *stream, Part part, const Flags *flags, Output *output) {
    SheetFormat format = flags->format == NOT_GIVEN ? FORMAT_TEXT : (SheetFormat)flags->format;
    Cohort cohort;
    Plan plan;
    Sheet sheet;
    if (part != PART_INFO)
        TRY(cohort_read(stream, &cohort));
    switch (part) {
    case PART_VISITS:
        return list_visits(&cohort, cohort.values, output);
    case PART_PLAN:
        TRY(plan_read(stream, &cohort, &plan));
        return list_plan(&cohort, &plan, output);
    case PART_INFO:
        TRY(describe_stream(stream, &sheet));
        break;
    case PART_DEMOGRAPHICS:
        TRY(describe_demographics(stream->arena, &cohort, format, &sheet));
        break;
    case PART_MISSING:
        TRY(describe_missing(stream->arena, &cohort, &sheet));
        break;
    }
    return sheet_write(&sheet, format, output);
}

static Status dump(Arena *arena, int argc, char **argv) {
    Flags flags = {.format = NOT_GIVEN};
    const Option options[] = {
        {"format", OPTION_CHOICE, &flags.format, SHEET_FORMATS, .help = "of info, demographics and missing"},
        output_option(&flags.output),
    };
    const Command command = {PARTS " [FILE]", "Show or extract a part of a stream.", options, COUNT_OF(options), 2};
    Names operands;
    Part part = PART_INFO;
    TRY(options_parse(arena, &command, argc, argv, &operands));
    TRY(choose_part(arena, operands.items[0], &flags, &part));

    Output *output = NULL;
    Stream *stream = NULL;
    TRY(output_open(arena, flags.output, &output));
    TRY(stream_load(arena, operands.items[1], part == PART_INFO ? NULL : "study", &stream));
    return dump_part(stream, part, &flags, output);
}

int main(int argc, char **argv) {
    return run_program(dump, argc, argv);
}
