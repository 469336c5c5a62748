# Sets the mean and SD over folds, from ern-metrics --format tsv, above the figures that the paper prints.

BEGIN {
    FS = "\t"
    metric_count = split("mauc bca ece_u ece", metrics, " ")
}

$2 == "folds" {
    if (!($1 in seen))
        models[seen[$1] = ++model_count] = $1
    cell[$1, $3] = $4 == "NA" ? "NA" : sprintf("%.3f", $4) ($5 == "NA" ? "" : sprintf(" ± %.3f", $5))
}

END {
    print "| Model | Source | mAUC | BCA | ECE of 1 - u | ECE of max p |"
    print "|---|---|---|---|---|---|"
    for (i = 1; i <= model_count; i++) {
        printf "| %s | this run, on %s |", models[i], ENVIRON["SOURCE"]
        for (j = 1; j <= metric_count; j++)
            printf " %s |", cell[models[i], metrics[j]]
        print ""
    }
    print "| TA-ERN | published, on TADPOLE | 0.943 | 0.881 | 0.101 | |"
    print "| MinimalRNN | published, on TADPOLE | | | | 0.147 |"
    print ""
    print "The published rows are quoted from Zhang et al. (doi:10.3233/IDA-230220); this run did not produce them."
    print "Only a full run on TADPOLE can be compared with them, and its splits are not the paper's own."
}
