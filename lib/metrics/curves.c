#include "metrics/curves.h"

#include "metrics/ranking.h"

#include <math.h>

Reliability reliability_of(Cases cases, ConfidenceKind kind, int only) {
    Reliability reliability = {0};
    for (const Case *item = cases.items; item < cases.items + cases.count; item++) {
        if (only != EVERY_CLASS &&
            (item->predicted == NO_PREDICTION || most_probable(item->probability, cases.classes) != only))
            continue;
        Claim claim = case_claim(item, cases.classes, kind);
        ConfidenceBin *bin = &reliability.bins[confidence_bin(claim.confidence)];
        bin->count++;
        bin->confidence += claim.confidence;
        bin->right += claim.credit;
    }
    return reliability;
}

Status roc_of(Arena *arena, Cases cases, int positive, Roc *roc) {
    Ranked *order = NULL;
    ALLOC(arena, order, cases.count);
    double positives = 0, found = 0;
    for (int i = 0; i < cases.count; i++) {
        order[i] = (Ranked){.key = -cases.items[i].probability[positive], .value = cases.items[i].truth == positive};
        positives += order[i].value;
    }
    *roc = (Roc){.area = NAN};
    if (positives == 0 || positives == cases.count)
        return STATUS_OK;
    ranked_sort(order, cases.count);
    *roc = (Roc){.count = 1};
    ALLOC(arena, roc->points, cases.count + 1);
    roc->points[0].threshold = NAN;
    for (int i = 0; i < cases.count; i++) {
        found += order[i].value;
        if (i + 1 < cases.count && order[i + 1].key == order[i].key)
            continue;
        RocPoint last = roc->points[roc->count - 1];
        RocPoint point = {-order[i].key, (i + 1 - found) / (cases.count - positives), found / positives};
        roc->area += (point.false_positive_rate - last.false_positive_rate) *
                     (point.true_positive_rate + last.true_positive_rate) / 2;
        roc->points[roc->count++] = point;
    }
    return STATUS_OK;
}

Status risks_of(Arena *arena, Cases cases, ConfidenceKind kind, double **risks) {
    Ranked *order = NULL;
    TRY(risk_order(arena, cases, kind, &order));
    ALLOC(arena, *risks, cases.count);
    double errors = 0;
    for (int first = 0, end = 0; first < cases.count; first = end) {
        double tied_errors = 0;
        for (; end < cases.count && order[end].key == order[first].key; end++)
            tied_errors += order[end].value;
        for (int k = first; k < end; k++)
            (*risks)[k] = (errors + tied_errors * (k + 1 - first) / (end - first)) / (k + 1);
        errors += tied_errors;
    }
    return STATUS_OK;
}
