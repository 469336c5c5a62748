// A call is laid out on the host, uploaded once, and queued whole. Round r holds every request's batch r.
#include "cuda/engine.h"

#include "cuda/residence.h"

// Memory on the card that is kept from call to call, and grows.
enum { ROOM_JOBS, ROOM_TABLES, ROOM_TALLIES, ROOM_RESULTS, ROOM_COUNT };

typedef struct {
    Arena owner;
    void *memory;
    size_t bytes;
} Room;

typedef struct {
    Engine engine;
    Residence residence;
    int multiprocessors;
    Room rooms[ROOM_COUNT];
} CudaEngine;

// A request of the group that is on the card.
typedef struct {
    Request *request;
    CardModel *model;
    const Sequences *data;
    size_t first_result, answers, shares; // floats
    Cursor cursor;
} Task;

typedef struct {
    int jobs, subjects, patches; // the last two are the most of any job
} Round;

typedef struct {
    bool training;
    Task *tasks;
    Round *rounds;
    Job *jobs;
    int32_t *tables;
    int task_count, round_count;
    size_t job_count, table_size, result_size;
} Call;

static Status reserve(Room *room, size_t bytes) {
    if (room->memory && bytes <= room->bytes)
        return STATUS_OK;
    arena_release(&room->owner);
    *room = (Room){0};
    TRY(card_allocate(&room->owner, bytes ? bytes : 1, &room->memory));
    room->bytes = bytes;
    return STATUS_OK;
}

static void release_rooms(void *rooms) {
    for (Room *room = rooms; room < (Room *)rooms + ROOM_COUNT; room++) {
        arena_release(&room->owner);
        *room = (Room){0};
    }
}

static void add_task(Call *call, Request *request, CardModel *model) {
    const Network *network = model->source->network;
    Task *task = &call->tasks[call->task_count++];
    *task = (Task){.request = request,
                   .model = model,
                   .data = call->training ? model->source->training : model->source->asked,
                   .first_result = call->result_size};
    for (int i = 0; i < request->subject_count; i++) {
        if (request->answers)
            task->answers += (size_t)sequence_queries(task->data, request->subjects[i]) * answer_width(network->size);
        if (request->shares && network->settings.attention)
            task->shares += (size_t)sequence_steps(task->data, request->subjects[i]);
    }
    int batches = divide_up(request->subject_count, batch_size(network, call->training));
    call->round_count = max_int(call->round_count, batches);
    call->job_count += (size_t)batches;
    call->table_size += BATCH_COLUMNS * ((size_t)request->subject_count + (size_t)batches);
    call->result_size += task->answers + task->shares;
}

static void lay_out_jobs(const CudaEngine *cuda, Call *call) {
    Job *next = call->jobs;
    int32_t *table = call->tables;
    for (Round *round = call->rounds; round < call->rounds + call->round_count; round++)
        for (int i = 0; i < call->task_count; i++) {
            Task *task = &call->tasks[i];
            Job job = task->model->jobs[call->training];
            job.batch.table = table;
            if (!batch_next(task->model->source->network, task->data, task->request, call->training, &task->cursor,
                            &job.batch))
                continue;
            float *results = (float *)cuda->rooms[ROOM_RESULTS].memory + task->first_result;
            job.batch.table = (int32_t *)cuda->rooms[ROOM_TABLES].memory + (table - call->tables);
            job.tally = (Tally *)cuda->rooms[ROOM_TALLIES].memory + i;
            job.answers = task->answers ? results : NULL;
            job.shares = task->shares ? results + task->answers : NULL;
            table += BATCH_COLUMNS * (job.batch.count + 1);
            *next++ = job;
            *round = (Round){round->jobs + 1, max_int(round->subjects, job.batch.count),
                             max_int(round->patches, task->model->patches)};
        }
}

static Status upload_call(Arena *arena, CudaEngine *cuda, Call *call) {
    const size_t bytes[ROOM_COUNT] = {call->job_count * sizeof(Job), call->table_size * sizeof(int32_t),
                                      (size_t)call->task_count * sizeof(Tally), call->result_size * sizeof(float)};
    ALLOC(arena, call->rounds, call->round_count);
    ALLOC(arena, call->jobs, call->job_count);
    ALLOC(arena, call->tables, call->table_size);
    for (int room = 0; room < ROOM_COUNT; room++)
        TRY(reserve(&cuda->rooms[room], bytes[room]));
    lay_out_jobs(cuda, call);
    TRY(card_upload(cuda->rooms[ROOM_JOBS].memory, call->jobs, bytes[ROOM_JOBS]));
    TRY(card_upload(cuda->rooms[ROOM_TABLES].memory, call->tables, bytes[ROOM_TABLES]));
    TRY(card_clear(cuda->rooms[ROOM_TALLIES].memory, bytes[ROOM_TALLIES]));
    return card_clear(cuda->rooms[ROOM_RESULTS].memory, bytes[ROOM_RESULTS]);
}

// A block fills a multiprocessor, and its time is mostly that of its longest subject. So each job gets its share of
// the card, up to a block for each subject, and never fewer warps in all than it has subjects.
static int tile_count(const CudaEngine *cuda, Round round) {
    return max_int(min_int(cuda->multiprocessors / round.jobs, round.subjects), divide_up(round.subjects, TILE_WARPS));
}

static Status launch_rounds(const CudaEngine *cuda, const Call *call) {
    const Job *jobs = cuda->rooms[ROOM_JOBS].memory;
    for (const Round *round = call->rounds; round < call->rounds + call->round_count; jobs += round++->jobs) {
        int tiles = tile_count(cuda, *round);
        const int blocks[KERNEL_COUNT] = {[KERNEL_TRANSPOSE] = round->patches, [KERNEL_SWEEP_FORWARD] = tiles,
                                          [KERNEL_HEAD_FORWARD] = tiles,       [KERNEL_TOTAL] = 1,
                                          [KERNEL_HEAD_BACKWARD] = tiles,      [KERNEL_SWEEP_BACKWARD] = tiles,
                                          [KERNEL_GRADIENTS] = round->patches, [KERNEL_CLIP] = 1,
                                          [KERNEL_UPDATE] = round->patches};
        Kernel first = call->training && round == call->rounds ? KERNEL_TRANSPOSE : KERNEL_SWEEP_FORWARD;
        for (Kernel kernel = first; kernel <= (call->training ? KERNEL_UPDATE : KERNEL_TOTAL); kernel++)
            TRY(card_launch(kernel, blocks[kernel], jobs, round->jobs));
    }
    return STATUS_OK;
}

static Status download_results(Arena *arena, const CudaEngine *cuda, const Call *call) {
    Tally *tallies = NULL;
    ALLOC(arena, tallies, call->task_count);
    TRY(card_download(tallies, cuda->rooms[ROOM_TALLIES].memory, (size_t)call->task_count * sizeof *tallies));
    for (int i = 0; i < call->task_count; i++) {
        const Task *task = &call->tasks[i];
        const float *results = (const float *)cuda->rooms[ROOM_RESULTS].memory + task->first_result;
        task->request->tally = tallies[i];
        task->model->changed |= call->training;
        if (task->answers)
            TRY(card_download(task->request->answers, results, task->answers * sizeof *results));
        if (task->shares)
            TRY(card_download(task->request->shares, results + task->answers, task->shares * sizeof *results));
    }
    return STATUS_OK;
}

static Status run_group(CudaEngine *cuda, int group, Request *requests, int count, bool training) {
    SCOPED_ARENA(scratch);
    Call call = {.training = training};
    ALLOC(&scratch, call.tasks, count);
    for (Request *request = requests; request < requests + count; request++)
        if (cuda->residence.models[request->model].group == group)
            add_task(&call, request, &cuda->residence.models[request->model]);
    if (call.task_count == 0)
        return STATUS_OK;
    // Another group's rooms were not planned for in this one.
    if (group != cuda->residence.present)
        release_rooms(cuda->rooms);
    TRY(residence_enter(&cuda->residence, group));
    TRY(upload_call(&scratch, cuda, &call));
    TRY(launch_rounds(cuda, &call));
    return download_results(&scratch, cuda, &call);
}

// Starts with the group that is already there.
static Status run(Engine *engine, Request *requests, int count, bool training) {
    CudaEngine *cuda = (CudaEngine *)engine;
    int groups = cuda->residence.group_count, first = max_int(cuda->residence.present, 0);
    for (int i = 0; i < groups; i++)
        TRY(run_group(cuda, (first + i) % groups, requests, count, training));
    return STATUS_OK;
}

static Status fetch(Engine *engine, int model) {
    return residence_fetch(&((CudaEngine *)engine)->residence.models[model]);
}

Status cuda_engine_open_within(Arena *arena, const EngineModel *models, int count, Card card, Engine **engine) {
    CudaEngine *cuda = NULL;
    ALLOC(arena, cuda, 1);
    *cuda = (CudaEngine){.engine = {run, fetch, count}, .multiprocessors = card.multiprocessors};
    *engine = &cuda->engine;
    TRY(arena_defer(arena, release_rooms, cuda->rooms));
    return residence_plan(arena, models, count, card.bytes, &cuda->residence);
}

Status cuda_engine_open(Arena *arena, const EngineModel *models, int count, int threads, Engine **engine) {
    (void)threads;
    Card card;
    TRY(card_find(&card));
    return cuda_engine_open_within(arena, models, count, card, engine);
}
