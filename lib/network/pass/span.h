// Cuts a batch into runs of neighbouring subjects that have about as much work.
#pragma once

#include "network/pass/pass.h"

// Neighbouring slots, whose rows are therefore contiguous.
typedef struct {
    int first, count;
} Span;

// The work in a row of each kind.
typedef struct {
    int64_t step, pair, query;
} Costs;

PASS int64_t work_before(const Pass *pass, Costs costs, int slot) {
    return costs.step * first_row(pass, PER_STEP, slot) + costs.pair * first_row(pass, PER_PAIR, slot) +
           costs.query * first_row(pass, PER_QUERY, slot);
}

// A subject goes to the partition that holds the middle of its work.
PASS Span span_of(const Pass *pass, Partition partition, Costs costs) {
    int64_t whole = work_before(pass, costs, pass->batch.count) + 1;
    Span span = {0, 0};
    for (int slot = 0; slot < pass->batch.count; slot++) {
        int64_t middle = (work_before(pass, costs, slot) + work_before(pass, costs, slot + 1)) / 2;
        int64_t beyond = middle * partition.count - whole * partition.index;
        span.first += beyond < 0;
        span.count += beyond >= 0 && beyond < whole;
    }
    return span;
}
