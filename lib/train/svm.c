#include "train/svm.h"

#include "network/losses/softmax.h"
#include "study/disclosure.h"

#include <linear.h>
#include <math.h>

static void read_inputs(const View *view, int subject, int prefix, float *inputs) {
    const Variables *variables = view->variables;
    for (int target = 0; target < filled_width(variables); target++)
        *inputs++ = view_filled(view, view->offsets[subject] + prefix - 1)[target];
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
    const Query *query;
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

static Status collect_examples(Arena *arena, const Queries *queries, int horizon, Examples *examples) {
    const View *view = examples->view;
    struct feature_node *nodes = NULL;
    ALLOC(arena, examples->items, queries->count);
    ALLOC(arena, nodes, (size_t)view->row_count * (size_t)(examples->inputs + 1));
    for (int subject = 0; subject < view->subject_count; subject++)
        for (int i = queries->first[subject]; i < queries->first[subject + 1]; i++) {
            const Query *query = &queries->items[i];
            if (nearest_horizon(query_horizon(view, subject, query)) != horizon)
                continue;
            Example *example = &examples->items[examples->count++];
            *example = (Example){query, subject, view->offsets[subject] + query->prefix - 1, nodes};
            // Queries from one row are neighbours, and share its nodes.
            if (example > examples->items && example[-1].latest == example->latest) {
                example->nodes = example[-1].nodes;
                continue;
            }
            write_nodes(examples, subject, query->prefix, nodes);
            nodes += examples->inputs + 1;
        }
    return STATUS_OK;
}

// A class against the rest, or a marker's change; NaN if it was not observed.
static double target_of(const View *view, const Query *query, int latest, int target) {
    int classes = view->variables->classes.count;
    if (target >= classes)
        return view_values(view, query->row)[target - classes] - view_filled(view, latest)[target];
    return query->label == NO_LABEL ? NAN : query->label == target ? 1 : -1;
}

static Status fit_machine(const Examples *examples, int target, float *weights) {
    SCOPED_ARENA(scratch);
    const View *view = examples->view;
    struct problem problem = {.n = examples->inputs, .bias = -1};
    ALLOC(&scratch, problem.x, examples->count);
    ALLOC(&scratch, problem.y, examples->count);
    int subjects = 0, latest = -1;
    for (const Example *example = examples->items; example < examples->items + examples->count; example++) {
        problem.y[problem.l] = target_of(view, example->query, example->latest, target);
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
    bool classifies = target < view->variables->classes.count;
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

static Status fit_horizon(Examples examples, const Queries *queries, int horizon, int threads, float *weights) {
    SCOPED_ARENA(scratch);
    TRY(collect_examples(&scratch, queries, horizon, &examples));
    int failures = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : failures) num_threads(threads)
    for (int target = 0; target < filled_width(examples.view->variables); target++) {
        ptrdiff_t machine = (ptrdiff_t)target * SVM_HORIZONS + horizon;
        failures += fit_machine(&examples, target, weights + machine * examples.inputs) != STATUS_OK;
    }
    return failures ? FAIL(STATUS_FAILURE, "out of memory") : STATUS_OK;
}

Status svm_fit(const View *view, const Settings *settings, int threads, float *weights) {
    SCOPED_ARENA(scratch);
    Queries queries;
    TRY(queries_to_learn(&scratch, view, settings, false, &queries));
    set_print_string_function(stay_silent);
    Examples examples = {.view = view, .settings = settings, .inputs = svm_input_count(view->variables)};
    for (int horizon = 0; horizon < SVM_HORIZONS; horizon++)
        TRY(fit_horizon(examples, &queries, horizon, threads, weights));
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

void svm_predict(const float *weights, const View *view, int subject, const Query *query, float *output) {
    int count = svm_input_count(view->variables), classes = view->variables->classes.count;
    int width = filled_width(view->variables);
    float inputs[MAX_CLASSES + MAX_COLUMNS + 1] = {0};
    read_inputs(view, subject, query->prefix, inputs);
    float position = query_horizon(view, subject, query) / SVM_HORIZON_MONTHS - 1;
    for (int target = 0; target < width; target++)
        output[target] = interpolate(weights + (ptrdiff_t)target * SVM_HORIZONS * count, inputs, count, position) +
                         (target < classes ? 0 : inputs[target]);
    output[width] = softmax_probabilities(classes, output, output);
}
