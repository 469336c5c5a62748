#include "network/settings.h"

#include <string.h>

typedef struct {
    const char *name, *base, *changes;
} Preset;

static const Preset PRESETS[] = {
    {"default", "paper",
     "method=visit hidden=16 head=64 blank-start=on direct=on candidate-bias=0 loss=log loss-weight=1 "
     "attention-dropout=0 "
     "head-dropout=0.2 sparse-share=0.25 rate=7e-3 decay=0 prior=4 marker-weight=2 average=0.95 epochs=150 patience=15 "
     "validate-every=1 select=log-loss members=5 calibrate=on scaling=robust"},
    {"paper", NULL,
     "method=grid targets=later cell=fastgrnn layers=1 hidden=256 attention=on head=64 direct=off step=1 "
     "candidate-bias=1 loss=evidential avuc=sample avuc-start=0.314 kl-epochs=10 loss-weight=2 marker-weight=1 "
     "focal-gamma=3 focal-alpha=0.9 smoothing=0.05 input-dropout=0.1 state-dropout=0.2 attention-dropout=0.5 "
     "head-dropout=0 sparse-share=0 rate=1e-3 decay=1e-4 decoupled=off clip=0 average=0 batch=64 epochs=300 "
     "patience=0 validate-every=10 select=gains members=1 calibrate=off cost=1 scaling=plain"},
    {"ern", "paper", "attention=off"},
    {"no-avuc", "paper", "avuc=off"},
    {"minimalrnn", "ern",
     "cell=minimalrnn layers=2 hidden=128 head=0 loss=softmax loss-weight=1 state-dropout=0.4 rate=1.3e-3 decay=1e-5 "
     "batch=128 epochs=100"},
    {"gru", "minimalrnn", "cell=gru"},
    {"lstm", "minimalrnn", "cell=lstm"},
    {"lss", "minimalrnn", "cell=lss layers=1"},
    {"svm", "paper", "method=svm calibrate=on"},
    {"constant", "paper", "method=constant"},
    {"focal", "default",
     "targets=outcome hidden=64 head=128 direct=off blank-start=off loss=focal marker-weight=0 sparse-share=0 "
     "rate=1e-3 "
     "decay=1e-4 prior=0 clip=1 average=0 batch=16 epochs=100 patience=0 select=auc members=1"},
    {FILLER_PRESET, "default", "targets=next attention=off marker-weight=5 select=loss members=1 calibrate=off"},
};

static const Preset *find_preset(const char *name) {
    for (int i = 0; name && i < COUNT_OF(PRESETS); i++)
        if (strcmp(PRESETS[i].name, name) == 0)
            return &PRESETS[i];
    return NULL;
}

const char *preset_names(Arena *arena) {
    const char *names[COUNT_OF(PRESETS)];
    for (int i = 0; i < COUNT_OF(PRESETS); i++)
        names[i] = PRESETS[i].name;
    return names_join(arena, (Names){names, COUNT_OF(names)}, "|");
}

Status settings_preset(const char *name, Settings *settings) {
    SCOPED_ARENA(scratch);
    const Preset *lineage[COUNT_OF(PRESETS)];
    int depth = 0;
    for (const Preset *preset = find_preset(name); preset; preset = find_preset(preset->base))
        lineage[depth++] = preset;
    if (depth == 0)
        return FAIL(STATUS_USAGE, "--preset: \"%s\" is not one of %s", name, preset_names(&scratch));
    *settings = (Settings){0};
    while (depth > 0)
        TRY(settings_parse(lineage[--depth]->changes, settings));
    return STATUS_OK;
}
