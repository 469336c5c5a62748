// The tables that ern-metrics writes, and that ern-plot knows by their columns.
#pragma once

#include "report/results.h"
#include "report/sheet.h"

typedef enum {
    REPORT_SCORES,
    REPORT_COMPARISON,
    REPORT_CONVERTER,
    REPORT_RELIABILITY,
    REPORT_CONFIDENCE,
    REPORT_ERRORS,
    REPORT_THRESHOLD,
    REPORT_RISK,
    REPORT_ROC,
    REPORT_CONFUSION,
    REPORT_CLASSES,
    REPORT_TRAINING,
} Report;

#define REPORT_NAMES                                                                                                   \
    "scores|comparison|converter|reliability|confidence|errors|threshold|risk|roc|confusion|classes|training"

#define SCORES_COLUMNS "model,group,metric,value,sd,low,high,n"
#define RELIABILITY_COLUMNS "model,measure,low,high,n,confidence,accuracy"
#define CONFIDENCE_COLUMNS "model,measure,low,high,n,share_right,share_wrong"
#define ERRORS_COLUMNS "model,class,measure,low,high,n,expected_error,error"
#define THRESHOLD_COLUMNS "model,threshold,n,coverage,accuracy,bca,mauc,avu,wrong_flagged"
#define RISK_COLUMNS "model,measure,n,coverage,risk"
#define ROC_COLUMNS "model,class,auc,threshold,false_positive_rate,true_positive_rate"
#define CONFUSION_COLUMNS "model,truth,predicted,n,share"
#define CLASSES_COLUMNS "model,class,precision,recall,f1,specificity,auc,support"
#define TRAINING_COLUMNS "model,fold," LOG_COLUMN_NAMES

static inline bool report_is_of_results(Report report) {
    return report <= REPORT_CONVERTER;
}

typedef struct {
    Report report;
    bool for_people;
    int decimals;
    int metrics[METRIC_COUNT], metric_count;
    Names groups; // none for the table's own choice
} Layout;

// Chooses the layout's metrics by name; with no names, its table's usual ones.
Status layout_choose_metrics(Arena *arena, Names names, Layout *layout);

Status tabulate_results(Arena *arena, PredictionSets sets, const Result *results, const Layout *layout, Sheet *sheet);

// The other tables, each over all of a model's rows.
Status tabulate_prediction_sets(Arena *arena, PredictionSets sets, Report report, Sheet *sheet);
