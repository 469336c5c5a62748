// What a report says of where a study came from. None of it names a subject or a file.
#include "base/json.h"
#include "clean/steps.h"

#include <string.h>

// Empty rows are not counted, so that how a file was saved makes no difference to the study.
static Status write_flow(const Cleaning *cleaning, Stream *study) {
    const Flow *flow = &cleaning->flow;
    const int64_t *rows = cleaning->changes.counts;
    int64_t filtered = (int64_t)json_object_size(flow->filtered);
    const struct {
        const char *key;
        int64_t count;
    } counts[] = {
        {"flow.rows.read", flow->rows},
        {"flow.rows.unselected", rows[CHANGE_UNSELECTED]},
        {"flow.rows.untimed", rows[CHANGE_UNTIMED]},
        {"flow.rows.reversion", rows[CHANGE_REVERSION]},
        {"flow.rows.reverted_subject", rows[CHANGE_REVERTED_SUBJECT]},
        {"flow.rows.merged", rows[CHANGE_MERGED]},
        {"flow.subjects.read", flow->subjects + filtered},
        {"flow.subjects.unselected", flow->unselected + filtered},
        {"flow.subjects.untimed", flow->untimed},
        {"flow.subjects.reverted", flow->reverted},
        {"flow.subjects.with_reversion", flow->with_reversion},
    };
    for (int i = 0; i < COUNT_OF(counts); i++)
        TRY(stream_set_number(study, counts[i].key, (double)counts[i].count));
    return STATUS_OK;
}

static Status write_layout_flags(const Cleaning *cleaning, Stream *study) {
    static const char *const REVERSIONS[] = {NULL, "keep", "drop-subject"};
    const CleanSettings *settings = cleaning->settings;
    const ColumnFlags *flags = &settings->flags;
    const char *schema = settings->schema && strpbrk(settings->schema, "/.") ? "FILE.json" : settings->schema;
    const Names lists[] = {flags->classes, flags->markers, flags->covariates};
    const char *joined[COUNT_OF(lists)] = {0};
    for (int i = 0; i < COUNT_OF(lists); i++)
        if (lists[i].count)
            TAKE(joined[i], names_join(cleaning->arena, lists[i], ","));
    const char *const given[][2] = {
        {"schema", schema},
        {"id", flags->id},
        {"time", flags->time},
        {"time-unit", flags->time_unit},
        {"label", flags->label},
        {"classes", joined[0]},
        {"markers", joined[1]},
        {"covariates", joined[2]},
        {"irreversible", flags->irreversible},
        {"event", flags->event},
        {"event-time", flags->event_time},
        {"end", flags->end},
        {"died", flags->died},
        {"deaths-within", settings->deaths_within > 0 ? SHORT_TEXT("%g", settings->deaths_within) : NULL},
        {"visit", flags->visit},
        {"group", settings->group},
        {"where", settings->where.count ? "COL=VALUE" : NULL},
        {"where-first", settings->where_first.count ? "COL=VALUE" : NULL},
        {"reversions", REVERSIONS[settings->reversions]},
    };
    const char *line = "";
    for (int i = 0; i < COUNT_OF(given); i++) {
        const char *word = NULL;
        if (!given[i][1])
            continue;
        TAKE(word, shell_word(cleaning->arena, given[i][1]));
        TAKE(line, arena_printf(cleaning->arena, "%s%s--%s %s", line, *line ? " " : "", given[i][0], word));
    }
    return stream_set_text(study, "origin.clean", line);
}

Status write_provenance(const Cleaning *cleaning, Stream *study) {
    TRY(write_flow(cleaning, study));
    TRY(write_layout_flags(cleaning, study));
    if (cleaning->absent_outcomes.count)
        TRY(stream_set_text(study, "cohort.absent_outcomes", names_listed(cleaning->absent_outcomes)));
    for (int i = 0; i < cleaning->source_count; i++)
        if (invented_column(cleaning->sources[i].table) >= 0)
            return stream_set_text(study, "cohort.invented", "1");
    return STATUS_OK;
}
