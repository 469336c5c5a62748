#include "train/svm.h"

#include "model/losses/softmax.h"
#include "study/disclosure.h"

#include <linear.h>
#include <math.h>

static void read_inputs(const View *view, int subject, int prefix, float *inputs) {
    const Variables *variables = view->variables;
    for (int level = 0; level < level_count(variables); level++)
        *inputs++ = view_levels(view, view->offsets[subject] + prefix - 1)[level];
    for (int column = variables->markers.count; column < column_count(variables); column++) {
        float value = view_last_value(view, subject, prefix, column);
        *inputs++ = isnan(value) ? 0 : value;
    }
    *inputs = 1;
}

static int nearest_horizon(float months) {
    return min_int(SVM_HORIZONS - 1, max_int(0, (int)lrintf(months / SVM_HORIZON_MONTHS) - 1));
}

typedef struct {
    const Question *question;
    int subject;
    int latest;                 // the row that it is asked from
    struct feature_node *nodes; // [inputs + 1] as liblinear wants them
} Example;

// One horizon's. The solver waits on memory, so their nodes lie together, in the order in which it reads them.
typedef struct {
    const View *view;
    const Settings *settings;
    Example *items;
    int count, inputs;
} Examples;

static void write_nodes(const Examples *examples, int subject, int prefix, struct feature_node *nodes) {
    float inputs[MAX_CLASSES + MAX_COLUMNS + 1];
    read_inputs(examples->view, subject, prefix, inputs);
    for (int i = 0; i < examples->inputs; i++)
        nodes[i] = (struct feature_node){i + 1, inputs[i]};
    nodes[examples->inputs] = (struct feature_node){-1, 0};
}

static Status collect_examples(Arena *arena, const Questions *questions, int horizon, Examples *examples) {
    const View *view = examples->view;
    struct feature_node *nodes = NULL;
    ALLOC(arena, examples->items, questions->count);
    ALLOC(arena, nodes, (size_t)view->row_count * (size_t)(examples->inputs + 1));
    for (int subject = 0; subject < view->subject_count; subject++)
        for (int i = questions->first[subject]; i < questions->first[subject + 1]; i++) {
            const Question *question = &questions->items[i];
            if (nearest_horizon(question_horizon(view, subject, question)) != horizon)
                continue;
            Example *example = &examples->items[examples->count++];
            *example = (Example){question, subject, view->offsets[subject] + question->prefix - 1, nodes};
            // Questions from one row are neighbours, and share its nodes.
            if (example > examples->items && example[-1].latest == example->latest) {
                example->nodes = example[-1].nodes;
                continue;
            }
            write_nodes(examples, subject, question->prefix, nodes);
            nodes += examples->inputs + 1;
        }
    return STATUS_OK;
}

// A class against the rest, or a marker's change; NaN if it was not observed.
static double target_of(const View *view, const Question *question, int latest, int level) {
    int classes = view->variables->classes.count;
    if (level >= classes)
        return view_values(view, question->row)[level - classes] - view_levels(view, latest)[level];
    return question->label == NO_LABEL ? NAN : question->label == level ? 1 : -1;
}

static Status fit_machine(const Examples *examples, int level, float *weights) {
    SCOPED_ARENA(scratch);
    const View *view = examples->view;
    struct problem problem = {.n = examples->inputs, .bias = -1};
    ALLOC(&scratch, problem.x, examples->count);
    ALLOC(&scratch, problem.y, examples->count);
    int subjects = 0, latest = -1;
    for (const Example *example = examples->items; example < examples->items + examples->count; example++) {
        problem.y[problem.l] = target_of(view, example->question, example->latest, level);
        problem.x[problem.l] = example->nodes;
        if (isnan(problem.y[problem.l]))
            continue;
        problem.l++;
        subjects += example->subject != latest;
        latest = example->subject;
    }
    // The weights are a sum of the examples' inputs, so those of a few subjects would show their rows.
    if (subjects < FEWEST_SUBJECTS && view->subject_count >= FEWEST_SUBJECTS)
        problem.l = 0;
    // The primal solvers draw no random numbers.
    bool classifies = level < view->variables->classes.count;
    struct parameter parameter = {.solver_type = classifies ? L2R_L2LOSS_SVC : L2R_L2LOSS_SVR,
                                  .eps = 0.01,
                                  .C = examples->settings->cost,
                                  .p = 0.1};
    struct model *model = problem.l ? train(&problem, &parameter) : NULL;
    for (int i = 0; i < examples->inputs; i++)
        weights[i] = !model ? NAN : (float)(model->w[i] * (classifies ? model->label[0] : 1));
    free_and_destroy_model(&model);
    return STATUS_OK;
}

static void stay_silent(const char *text) {
    (void)text;
}

static Status fit_horizon(Examples examples, const Questions *questions, int horizon, int threads, float *weights) {
    SCOPED_ARENA(scratch);
    TRY(collect_examples(&scratch, questions, horizon, &examples));
    int failures = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : failures) num_threads(threads)
    for (int level = 0; level < level_count(examples.view->variables); level++) {
        ptrdiff_t machine = (ptrdiff_t)level * SVM_HORIZONS + horizon;
        failures += fit_machine(&examples, level, weights + machine * examples.inputs) != STATUS_OK;
    }
    return failures ? FAIL(STATUS_FAILURE, "out of memory") : STATUS_OK;
}

Status svm_fit(const View *view, const Settings *settings, int threads, float *weights) {
    SCOPED_ARENA(scratch);
    Questions questions;
    TRY(questions_to_learn(&scratch, view, settings, false, &questions));
    set_print_string_function(stay_silent);
    Examples examples = {.view = view, .settings = settings, .inputs = svm_input_count(view->variables)};
    for (int horizon = 0; horizon < SVM_HORIZONS; horizon++)
        TRY(fit_horizon(examples, &questions, horizon, threads, weights));
    return STATUS_OK;
}

// Between the nearest machines on either side of `position`, or level beyond them.
static float interpolate(const float *machines, const float *inputs, int count, float position) {
    float result = 0, before = NAN;
    for (int horizon = 0; horizon < SVM_HORIZONS && !(before >= position); horizon++, machines += count) {
        if (isnan(machines[0]))
            continue;
        float value = 0;
        for (int i = 0; i < count; i++)
            value += machines[i] * inputs[i];
        float part = isnan(before) ? 1 : fminf(1, (position - before) / ((float)horizon - before));
        result += part * (value - result);
        before = (float)horizon;
    }
    return result;
}

void svm_answer(const float *weights, const View *view, int subject, const Question *question, float *answer) {
    int count = svm_input_count(view->variables), classes = view->variables->classes.count;
    int levels = level_count(view->variables);
    float inputs[MAX_CLASSES + MAX_COLUMNS + 1] = {0};
    read_inputs(view, subject, question->prefix, inputs);
    float position = question_horizon(view, subject, question) / SVM_HORIZON_MONTHS - 1;
    for (int level = 0; level < levels; level++)
        answer[level] = interpolate(weights + (ptrdiff_t)level * SVM_HORIZONS * count, inputs, count, position) +
                        (level < classes ? 0 : inputs[level]);
    answer[levels] = softmax_belief(classes, answer, answer);
}
