// g_t = sum_i dropout(softmax(s))_i h_i, with s_i = w . tanh(q_t + k_i).
//
// tanh(q + k) = 1 - 2 r, where r = 1 / (1 + e^2q e^2k). So exponentials are taken once a step rather than once a pair,
// and the constant drops out of the softmax. The backward pass gathers over pairs rather than scattering, so that
// each step writes only its own rows.
#pragma once

#include "model/pass/activations.h"
#include "model/pass/dropout.h"

// Pairs taken together, to share loads and hide latency.
#ifndef PAIR_RUN
#define PAIR_RUN 4
#endif

enum { STEP_BLOCK = 12 };

PASS Lanes pair_term(Lanes query, Lanes key) {
    return 1.0F / (1.0F + query * key);
}

PASS float *pair_row(const Pass *pass, Buffer buffer, int slot, int step) {
    return slot_row(pass, buffer, slot, step * padded(row_count(pass, PER_STEP, slot)));
}

PASS Mask attention_mask(const Pass *pass, int slot, int step) {
    return rescaled_mask(pass, draw_key(pass, slot, DRAW_ATTENTION), step, pass->network->settings.attention_dropout);
}

// scores[i] = sum_j weight_j r(vector_j, rows[i]_j), or the plain product of vector and rows[i] if there is no weight.
PASS_INLINE void score_run(float *scores, const float *vector, const float *weight, const float *rows, int width,
                           int run) {
    Lanes sums[PAIR_RUN] = {splat(0)};
    EACH_LANE (j, width)
        for (int i = 0; i < run; i++) {
            Lanes other = load(rows + (ptrdiff_t)i * width + j);
            sums[i] += weight ? load(weight + j) * pair_term(load(vector + j), other) : load(vector + j) * other;
        }
    for (int i = 0; i < run; i++)
        store_scalar(scores + i, lanes_total(sums[i]));
}

PASS_INLINE void score_rows(float *scores, const float *vector, const float *weight, const float *rows, int width,
                            int count) {
    int i = 0;
    for (; i + PAIR_RUN <= count; i += PAIR_RUN)
        score_run(scores + i, vector, weight, rows + (ptrdiff_t)i * width, width, PAIR_RUN);
    for (; i < count; i++)
        score_run(scores + i, vector, weight, rows + (ptrdiff_t)i * width, width, 1);
    lanes_sync();
}

// What is summed over rows, each times its factor: the rows themselves, or the slope r (1 - r) against `vector`, with
// r itself into `terms` if that is set.
typedef struct {
    float *sums, *terms;
    const float *vector, *rows, *factors;
    int width, factor_stride;
} Gather;

PASS_INLINE void gather_run(Gather gather, int first, int run) {
    float factors[PAIR_RUN];
    for (int i = 0; i < run; i++)
        factors[i] = gather.factors[(ptrdiff_t)(first + i) * gather.factor_stride];
    EACH_LANE (j, gather.width) {
        Lanes sum = load(gather.sums + j), terms = gather.terms ? load(gather.terms + j) : splat(0);
        for (int i = 0; i < run; i++) {
            Lanes value = load(gather.rows + (ptrdiff_t)(first + i) * gather.width + j);
            if (gather.vector) {
                Lanes term = pair_term(load(gather.vector + j), value);
                terms += factors[i] * term;
                value = term - term * term;
            }
            sum += factors[i] * value;
        }
        store(gather.sums + j, sum);
        if (gather.terms)
            store(gather.terms + j, terms);
    }
}

PASS_INLINE void gather_rows(Gather gather, int count) {
    int i = 0;
    for (; i + PAIR_RUN <= count; i += PAIR_RUN)
        gather_run(gather, i, PAIR_RUN);
    for (; i < count; i++)
        gather_run(gather, i, 1);
}

// From scores of sum w r to shares; the row's padding becomes zero.
PASS void softmax_shares(float *shares, int count) {
    Lanes peaks = splat(-INFINITY), sums = splat(0);
    EACH_LANE (j, padded(count)) {
        Lanes score = choose(lane_indices(j) < (uint32_t)count, -2.0F * load(shares + j), splat(-INFINITY));
        store(shares + j, score);
        peaks = lanes_max(peaks, score);
    }
    float peak = lanes_peak(peaks);
    EACH_LANE (j, padded(count)) {
        Lanes share = choose(lane_indices(j) < (uint32_t)count, bounded_exp(load(shares + j) - peak), splat(0));
        store(shares + j, share);
        sums += share;
    }
    float scale = 1 / lanes_total(sums);
    EACH_LANE (j, padded(count))
        store(shares + j, scale * load(shares + j));
}

PASS void attention_forward(const Pass *pass, Front front, Buffer state) {
    const Attention *a = &pass->network->attention;
    int width = state.width, count = front.step + 1;
    project(pass, front, a->to_query, a->query, false);
    project(pass, front, a->to_key, a->key, false);
    EACH_ITEM (item, front.count) {
        int slot = tile_slot(front.tile, item);
        float *query = at(pass, front, a->query, item), *key = at(pass, front, a->key, item);
        EACH_LANE (j, width) {
            store(query + j, bounded_exp(2.0F * load(query + j)));
            store(key + j, bounded_exp(2.0F * load(key + j)));
        }
        // The backward pass needs share_delta only later, so until then its first row holds the masked shares.
        float *shares = pair_row(pass, a->share, slot, front.step), *masked = pair_row(pass, a->share_delta, slot, 0);
        score_rows(shares, query, weights_of(pass, a->score), slot_row(pass, a->key, slot, 0), width, count);
        softmax_shares(shares, count);
        Mask mask = attention_mask(pass, slot, front.step);
        EACH_LANE (j, padded(count))
            store(masked + j, load(shares + j) * mask_lanes(mask, j));
        lanes_sync();
        Gather context = {
            at(pass, front, a->context, item), NULL, NULL, slot_row(pass, state, slot, 0), masked, width, 1};
        clear_row(context.sums, width);
        gather_rows(context, count);
        lanes_sync();
    }
}

// From the gradients of the masked shares to those of the scores. Leaves the shares masked.
PASS void softmax_backward(float *shares, float *deltas, Mask mask, int count) {
    Lanes sums = splat(0);
    EACH_LANE (j, padded(count))
        sums += choose(lane_indices(j) < (uint32_t)count, load(shares + j) * mask_lanes(mask, j) * load(deltas + j),
                       splat(0));
    float mean = lanes_total(sums);
    EACH_LANE (j, padded(count)) {
        Lanes share = load(shares + j), masked = share * mask_lanes(mask, j);
        store(deltas + j, masked * load(deltas + j) - share * mean);
        store(shares + j, masked);
    }
    lanes_sync();
}

// What steps from `first` to before `end` owe to this step's key, and to its state. The second sum waits in the query's
// delta, which is free until the backward pass reaches this step.
PASS void gather_later_steps(const Pass *pass, int slot, int step, int first, int end) {
    const Attention *a = &pass->network->attention;
    int width = a->key.width, stride = padded(row_count(pass, PER_STEP, slot));
    Gather queries = {slot_row(pass, a->key_delta, slot, step),
                      NULL,
                      slot_row(pass, a->key, slot, step),
                      slot_row(pass, a->query, slot, first),
                      pair_row(pass, a->share_delta, slot, first) + step,
                      width,
                      stride};
    Gather contexts = {
        slot_row(pass, a->query_delta, slot, step),   NULL,  NULL,  slot_row(pass, a->context_delta, slot, first),
        pair_row(pass, a->share, slot, first) + step, width, stride};
    gather_rows(queries, end - first);
    gather_rows(contexts, end - first);
}

// These sums wait on memory. So steps go in blocks, and a later block's rows are read once for all of this one's steps.
PASS void gather_later_blocks(const Pass *pass, int slot, int first, int end) {
    const Attention *a = &pass->network->attention;
    int steps = row_count(pass, PER_STEP, slot);
    clear_row(slot_row(pass, a->key_delta, slot, first), (end - first) * a->key.width);
    clear_row(slot_row(pass, a->query_delta, slot, first), (end - first) * a->key.width);
    lanes_sync();
    for (int later = end; later < steps; later += STEP_BLOCK)
        for (int step = first; step < end; step++)
            gather_later_steps(pass, slot, step, later, min_int(later + STEP_BLOCK, steps));
}

// Needs context_delta from this step on. Adds to the state's delta.
PASS void attention_backward(const Pass *pass, Front front, Buffer state, Buffer state_delta) {
    const Attention *a = &pass->network->attention;
    const float *score = weights_of(pass, a->score);
    int width = state.width, step = front.step, block_start = step - step % STEP_BLOCK;
    EACH_ITEM (item, front.count) {
        int slot = tile_slot(front.tile, item), steps = row_count(pass, PER_STEP, slot);
        int block_end = min_int(block_start + STEP_BLOCK, steps);
        float *shares = pair_row(pass, a->share, slot, step), *deltas = pair_row(pass, a->share_delta, slot, step);
        score_rows(deltas, at(pass, front, a->context_delta, item), NULL, slot_row(pass, state, slot, 0), width,
                   step + 1);
        softmax_backward(shares, deltas, attention_mask(pass, slot, step), step + 1);
        if (step + 1 == block_end)
            gather_later_blocks(pass, slot, block_start, block_end);
        gather_later_steps(pass, slot, step, step, block_end);

        float *query_delta = at(pass, front, a->query_delta, item), *key_delta = at(pass, front, a->key_delta, item);
        float *score_delta = at(pass, front, a->score_delta, item), *own_delta = at(pass, front, state_delta, item);
        EACH_LANE (j, width)
            accumulate(own_delta + j, load(query_delta + j));
        clear_row(query_delta, width);
        if (step + 1 == steps)
            clear_row(score_delta, width);
        Gather earlier_keys = {query_delta,
                               score_delta,
                               at(pass, front, a->query, item),
                               slot_row(pass, a->key, slot, 0),
                               deltas,
                               width,
                               1};
        gather_rows(earlier_keys, step + 1);
        EACH_LANE (j, width) {
            store(query_delta + j, 4.0F * load(score + j) * load(query_delta + j));
            store(key_delta + j, 4.0F * load(score + j) * load(key_delta + j));
            // In the padding the terms cancel only up to rounding, which Adam would blow up to a full step.
            if (step == 0)
                store(score_delta + j, choose(lane_indices(j) < (uint32_t)pass->network->settings.hidden,
                                              -2.0F * load(score_delta + j), splat(0)));
        }
    }
    project_back(pass, front, a->to_query, state_delta);
    project_back(pass, front, a->to_key, state_delta);
}
