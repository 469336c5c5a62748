// g_t = sum_i dropout(softmax(s))_i h_i, with s_i = w . tanh(q_t + k_i). The constant in pairs.h's form of tanh drops
// out of the softmax. The backward pass gathers over pairs rather than scattering, so that each step writes only its
// own rows.
//
// A batch takes as long as its longest subject, so scores are cut into parts by pair, and gathers by column.
#pragma once

#include "model/pass/activations.h"
#include "model/pass/dropout.h"
#include "model/pass/pairs.h"

enum { STEP_BLOCK = 12 };

PASS float *pair_row(const Pass *pass, Buffer buffer, int slot, int step) {
    return slot_row(pass, buffer, slot, step * padded(row_count(pass, PER_STEP, slot)));
}

PASS Mask attention_mask(const Pass *pass, int slot, int step) {
    return rescaled_mask(pass, draw_key(pass, slot, DRAW_ATTENTION), step, pass->network->settings.attention_dropout);
}

// Each of the front's `vectors` against its subject's `rows` so far.
PASS_INLINE void score_front(const Pass *pass, Front front, PairKind kind, Buffer scores, Buffer vectors, Buffer rows) {
    const float *weight = weights_of(pass, pass->network->attention.score);
    Cut cut = {front.step + 1, PART_PAIRS};
    tile_sync();
    EACH_ITEM (index, front.count * part_count(cut)) {
        Part pairs = part_of(cut, index);
        int slot = tile_slot(front.tile, pairs.item);
        score_rows(kind, pair_row(pass, scores, slot, front.step), at(pass, front, vectors, pairs.item), weight,
                   slot_row(pass, rows, slot, 0), rows.width, pairs);
    }
    tile_sync();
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
    Cut cut = {width, PART_COLUMNS};
    project(pass, front, a->to_query, a->query, false);
    project(pass, front, a->to_key, a->key, false);
    EACH_ITEM (index, front.count * part_count(cut)) {
        Part columns = part_of(cut, index);
        float *query = at(pass, front, a->query, columns.item), *key = at(pass, front, a->key, columns.item);
        EACH_LANE_OF (j, columns) {
            Lanes queries = load(query + j), keys = load(key + j);
            store(query + j, bounded_exp(2.0F * queries));
            store(key + j, bounded_exp(2.0F * keys));
        }
    }
    score_front(pass, front, PAIR_TERM, a->share, a->query, a->key);
    // The backward pass needs share_delta only later, so until then its first row holds the masked shares.
    EACH_ITEM (item, front.count) {
        int slot = tile_slot(front.tile, item);
        float *shares = pair_row(pass, a->share, slot, front.step), *masked = pair_row(pass, a->share_delta, slot, 0);
        softmax_shares(shares, count);
        Mask mask = attention_mask(pass, slot, front.step);
        EACH_LANE (j, padded(count))
            store(masked + j, load(shares + j) * mask_lanes(mask, j));
    }
    tile_sync();
    EACH_ITEM (index, front.count * part_count(cut)) {
        Part columns = part_of(cut, index);
        int slot = tile_slot(front.tile, columns.item);
        Gather context = {at(pass, front, a->context, columns.item), NULL,  NULL, slot_row(pass, state, slot, 0),
                          pair_row(pass, a->share_delta, slot, 0),   width, 1};
        clear_part(context.sums, columns);
        gather_rows(PAIR_ROW, context, count, columns);
    }
    tile_sync();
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
}

// What steps from `first` to before `end` owe to this step's key, and to its state. The second sum waits in the query's
// delta, which is free until the backward pass reaches this step.
PASS void gather_later_steps(const Pass *pass, int slot, int step, int first, int end, Part columns, bool add) {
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
    if (!add) {
        clear_part(queries.sums, columns);
        clear_part(contexts.sums, columns);
    }
    gather_rows(PAIR_SLOPE, queries, end - first, columns);
    gather_rows(PAIR_ROW, contexts, end - first, columns);
}

// These sums wait on memory. So steps go in blocks, and at a block's last step, each later block's rows are read once
// for all of this one's steps.
PASS void gather_later_blocks(const Pass *pass, Front front, Cut by_column) {
    Cut by_step = {STEP_BLOCK, PART_STEPS};
    int end = front.step + 1;
    EACH_ITEM (index, front.count * part_count(by_column) * part_count(by_step)) {
        Part block = part_of(by_step, index), columns = part_of(by_column, block.item);
        int slot = tile_slot(front.tile, columns.item), steps = row_count(pass, PER_STEP, slot);
        for (int later = end; later < steps; later += STEP_BLOCK)
            for (int i = block.first; i < block.end; i++)
                gather_later_steps(pass, slot, end - STEP_BLOCK + i, later, min_int(later + STEP_BLOCK, steps), columns,
                                   later > end);
    }
}

// Finishes the deltas of this step's key and query, and adds to those of its state and of the score's weights.
PASS void gather_deltas(const Pass *pass, Front front, Buffer state_delta, Part columns) {
    const Attention *a = &pass->network->attention;
    const float *score = weights_of(pass, a->score);
    int item = columns.item, slot = tile_slot(front.tile, item), step = front.step;
    int steps = row_count(pass, PER_STEP, slot), block_end = min_int(step - step % STEP_BLOCK + STEP_BLOCK, steps);
    gather_later_steps(pass, slot, step, step, block_end, columns, block_end < steps);

    float *query_delta = at(pass, front, a->query_delta, item), *key_delta = at(pass, front, a->key_delta, item);
    float *score_delta = at(pass, front, a->score_delta, item), *own_delta = at(pass, front, state_delta, item);
    EACH_LANE_OF (j, columns)
        accumulate(own_delta + j, load(query_delta + j));
    clear_part(query_delta, columns);
    if (step + 1 == steps)
        clear_part(score_delta, columns);
    Gather earlier_keys = {query_delta,
                           score_delta,
                           at(pass, front, a->query, item),
                           slot_row(pass, a->key, slot, 0),
                           pair_row(pass, a->share_delta, slot, step),
                           a->key.width,
                           1};
    gather_rows(PAIR_SLOPE_AND_TERM, earlier_keys, step + 1, columns);
    EACH_LANE_OF (j, columns) {
        Lanes scale = 4.0F * load(score + j), queries = load(query_delta + j), keys = load(key_delta + j);
        store(query_delta + j, scale * queries);
        store(key_delta + j, scale * keys);
        // In the padding the terms cancel only up to rounding, which Adam would blow up to a full step.
        if (step == 0)
            store(score_delta + j, choose(lane_indices(j) < (uint32_t)pass->network->settings.hidden,
                                          -2.0F * load(score_delta + j), splat(0)));
    }
}

// Needs context_delta from this step on. Adds to the state's delta.
PASS void attention_backward(const Pass *pass, Front front, Buffer state, Buffer state_delta) {
    const Attention *a = &pass->network->attention;
    Cut cut = {state.width, PART_COLUMNS};
    int step = front.step;
    score_front(pass, front, PAIR_ROW, a->share_delta, a->context_delta, state);
    EACH_ITEM (item, front.count) {
        int slot = tile_slot(front.tile, item);
        softmax_backward(pair_row(pass, a->share, slot, step), pair_row(pass, a->share_delta, slot, step),
                         attention_mask(pass, slot, step), step + 1);
    }
    if ((step + 1) % STEP_BLOCK == 0)
        gather_later_blocks(pass, front, cut);
    tile_sync();
    EACH_ITEM (index, front.count * part_count(cut))
        gather_deltas(pass, front, state_delta, part_of(cut, index));
    project_back(pass, front, a->to_query, state_delta);
    project_back(pass, front, a->to_key, state_delta);
}
