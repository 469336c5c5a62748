#include "train/trainee.h"

#include "base/random.h"
#include "metrics/scores.h"

#include <math.h>
#include <string.h>

enum { DRAW_WEIGHTS, DRAW_ORDER, DRAW_MASKS };
enum { LAST_THRESHOLD_EPOCH = 5 };

static const Settings *settings_of(const Trainee *trainee) {
    return &trainee->model.network->settings;
}

static float *log_row(const Trainee *trainee) {
    return trainee->log + (ptrdiff_t)(trainee_epoch(trainee) - 1) * LOG_COLUMN_COUNT;
}

Status trainee_start(Arena *arena, Trainee *trainee) {
    EngineModel *model = &trainee->model;
    size_t size = (size_t)model->network->weight_count;
    ALLOC(arena, model->state, STATE_ARRAYS * size);
    ALLOC(arena, trainee->log, settings_of(trainee)->epochs * LOG_COLUMN_COUNT);
    ALLOC(arena, trainee->order, trainee->training.count);
    network_initialise(model->network, random_key(trainee->key, DRAW_WEIGHTS), model->state);
    if (settings_of(trainee)->average > 0)
        memcpy(state_array(model, STATE_AVERAGE), model->state, size * sizeof *model->state);
    trainee->standing[STANDING_THRESHOLD] = 0.5;
    return STATUS_OK;
}

static Schedule schedule_of(const Trainee *trainee, int epoch) {
    const Settings *settings = settings_of(trainee);
    return (Schedule){fminf(1, (float)epoch / (float)settings->kl_epochs),
                      powf(settings->avuc_start, 1 - (float)epoch / (float)settings->epochs),
                      (float)trainee->standing[STANDING_THRESHOLD]};
}

Request trainee_plan_epoch(Trainee *trainee, int model) {
    int done = trainee_epoch(trainee), count = trainee->training.count;
    memcpy(trainee->order, trainee->training.items, (size_t)count * sizeof *trainee->order);
    random_shuffle(random_key(random_key(trainee->key, DRAW_ORDER), (uint64_t)done), trainee->order, count);
    return (Request){.model = model,
                     .subjects = trainee->order,
                     .subject_count = count,
                     .schedule = schedule_of(trainee, done + 1),
                     .steps_done = (int64_t)done * divide_up(count, settings_of(trainee)->batch),
                     .key = random_key(trainee->key, DRAW_MASKS)};
}

static double request_loss(const Trainee *trainee, const Sequences *data, const Request *request) {
    return tally_loss(&request->tally,
                      loss_scale(settings_of(trainee), data, request->subjects, request->subject_count));
}

void trainee_record_epoch(Trainee *trainee, const Request *done) {
    trainee->standing[STANDING_EPOCH]++;
    float loss = (float)request_loss(trainee, trainee->model.training, done);
    const float row[LOG_COLUMN_COUNT] = {
        (float)trainee->trial, (float)trainee->member, (float)trainee_epoch(trainee), loss, NAN, NAN, NAN, 0};
    memcpy(log_row(trainee), row, sizeof row);
    if (!isfinite(loss))
        trainee->standing[STANDING_STATE] = TRAINEE_DIVERGED;
    const double *sums = done->tally.sums;
    if (trainee_epoch(trainee) <= LAST_THRESHOLD_EPOCH && sums[TALLY_RIGHT] > 0 && sums[TALLY_WRONG] > 0)
        trainee->standing[STANDING_THRESHOLD] =
            (sums[TALLY_RIGHT_UNCERTAINTY] / sums[TALLY_RIGHT] + sums[TALLY_WRONG_UNCERTAINTY] / sums[TALLY_WRONG]) / 2;
}

bool trainee_validates(const Trainee *trainee) {
    const Settings *settings = settings_of(trainee);
    int epoch = trainee_epoch(trainee);
    return trainee_state(trainee) == TRAINEE_RUNNING && trainee->validation.count > 0 &&
           ((epoch - 1) % settings->validate_every == 0 || epoch == settings->epochs);
}

static int validation_queries(const Trainee *trainee) {
    int count = 0;
    for (int i = 0; i < trainee->validation.count; i++)
        count += sequence_queries(trainee->model.asked, trainee->validation.items[i]);
    return count;
}

// The engine's own tally is enough where it is the loss that selects.
static bool selects_by_tally(const Settings *settings) {
    return settings->select == SELECT_LOSS ||
           (settings->select == SELECT_LOG_LOSS && (settings->loss == LOSS_log || settings->loss == LOSS_softmax));
}

Status trainee_plan_validation(Arena *arena, const Trainee *trainee, int model, Request *request) {
    *request = (Request){.model = model,
                         .subjects = trainee->validation.items,
                         .subject_count = trainee->validation.count,
                         .schedule = schedule_of(trainee, settings_of(trainee)->epochs)};
    if (!selects_by_tally(settings_of(trainee)))
        ALLOC(arena, request->answers,
              (size_t)validation_queries(trainee) * (size_t)answer_width(trainee->model.network->size));
    return STATUS_OK;
}

static Status score_answers(const Trainee *trainee, const float *answers, Scores *scores) {
    SCOPED_ARENA(scratch);
    const Sequences *data = trainee->model.asked;
    int count = validation_queries(trainee), classes = data->size.classes, width = answer_width(data->size);
    float *probability = NULL, *uncertainty = NULL;
    int32_t *truth = NULL;
    ALLOC(&scratch, probability, (size_t)count * (size_t)classes);
    ALLOC(&scratch, uncertainty, count);
    ALLOC(&scratch, truth, count);
    ptrdiff_t row = 0;
    for (int i = 0; i < trainee->validation.count; i++) {
        int subject = trainee->validation.items[i];
        for (int query = 0; query < sequence_queries(data, subject); query++, row++, answers += width) {
            memcpy(probability + row * classes, answers, (size_t)classes * sizeof *answers);
            uncertainty[row] = answers[width - 1];
            truth[row] = isfinite(answers[0]) ? data->query_label[sequence_first_query(data, subject) + query] : ABSENT;
        }
    }
    return scores_compute(count, classes, probability, truth, uncertainty, scores);
}

static double tallied_loss(const Trainee *trainee, const Request *request) {
    if (settings_of(trainee)->select == SELECT_LOSS)
        return request_loss(trainee, trainee->model.asked, request);
    double weight = 0;
    for (int i = 0; i < request->subject_count; i++)
        weight += trainee->model.asked->label_weight[request->subjects[i]];
    return request->tally.sums[TALLY_CLASS_LOSS] / weight;
}

// The paper's rule: relative gains in mAUC and BCA, and a tenth of ECE's relative fall while ECE is 0.1 or more.
static double summed_gains(const double *kept, const Scores *scores) {
    double gain = scores->mauc / kept[STANDING_MAUC] - 1 + scores->bca / kept[STANDING_BCA] - 1;
    return scores->ece_u >= 0.1 ? gain + 0.1 * (1 - scores->ece_u / kept[STANDING_ECE]) : gain;
}

static bool is_better(const Trainee *trainee, const Scores *scores) {
    const double *kept = trainee->standing;
    bool first = kept[STANDING_KEPT_EPOCH] == 0;
    int rule = settings_of(trainee)->select;
    if (rule == SELECT_AUC)
        return scores->distinct_predictions > 1 && !isnan(scores->mauc) &&
               (first || scores->mauc > kept[STANDING_MAUC]);
    // Validation subjects of a single class leave only the loss to go by.
    if (rule == SELECT_GAINS && !isnan(scores->mauc))
        return first || summed_gains(kept, scores) > 0;
    return isfinite(scores->log_loss) && (first || scores->log_loss < kept[STANDING_LOSS]);
}

Status trainee_judge(Trainee *trainee, const Request *validated) {
    Scores scores = {.mauc = NAN, .bca = NAN, .ece_u = NAN};
    if (validated->answers)
        TRY(score_answers(trainee, validated->answers, &scores));
    else
        scores.log_loss = tallied_loss(trainee, validated);
    float *row = log_row(trainee);
    // One NaN, whatever its sign came out as.
    row[LOG_VALIDATION_LOSS] = isnan(scores.log_loss) ? NAN : (float)scores.log_loss;
    row[LOG_VALIDATION_MAUC] = (float)scores.mauc;
    row[LOG_VALIDATION_BCA] = (float)scores.bca;
    if (is_better(trainee, &scores)) {
        row[LOG_KEPT] = 1;
        trainee->standing[STANDING_KEPT_EPOCH] = trainee_epoch(trainee);
        trainee->standing[STANDING_LOSS] = scores.log_loss;
        trainee->standing[STANDING_MAUC] = scores.mauc;
        trainee->standing[STANDING_BCA] = scores.bca;
        trainee->standing[STANDING_ECE] = scores.ece_u;
    }
    return STATUS_OK;
}

Status trainee_end_epoch(Trainee *trainee, Engine *engine, int model) {
    if (trainee_state(trainee) != TRAINEE_RUNNING)
        return STATUS_OK;
    const Settings *settings = settings_of(trainee);
    int epoch = trainee_epoch(trainee), kept = (int)trainee->standing[STANDING_KEPT_EPOCH];
    if (epoch == settings->epochs || (settings->patience > 0 && kept > 0 && epoch - kept >= settings->patience))
        trainee->standing[STANDING_STATE] = TRAINEE_FINISHED;
    if (kept != epoch && (kept > 0 || epoch < settings->epochs))
        return STATUS_OK;
    TRY(engine->fetch(engine, model));
    const float *weights = state_array(&trainee->model, forecast_array(&trainee->model));
    bool finite = true;
    for (int i = 0; i < trainee->model.network->weight_count; i++) {
        trainee->kept[i] = weights[i];
        finite &= isfinite(weights[i]) != 0;
    }
    if (!finite)
        trainee->standing[STANDING_STATE] = TRAINEE_DIVERGED;
    log_row(trainee)[LOG_KEPT] = 1;
    return STATUS_OK;
}
