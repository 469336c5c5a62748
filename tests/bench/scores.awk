# From ern-metrics' TSV rows, each after a cohort's name, to a line for each cohort and model. Repeats are averaged,
# and the markers' intervals are pooled.
BEGIN {
    FS = "\t"
    count = split("mauc brier ece aurc aurc_max_p set_coverage set_size interval_coverage", metrics, " ")
}

($3 == "pooled" || $3 ~ /^marker=/) && $5 != "NA" {
    line = sprintf("%-20s %-16s", $1, $2)
    if (!seen[line]++)
        lines[++line_count] = line
    sum[line, $4] += $5 * $9
    weight[line, $4] += $9
}

END {
    printf "%-20s %-16s", "cohort", "model"
    for (m = 1; m <= count; m++)
        printf " %7s", metrics[m]
    for (l = 1; l <= line_count; l++) {
        printf "\n%s", lines[l]
        for (m = 1; m <= count; m++) {
            key = lines[l] SUBSEP metrics[m]
            width = length(metrics[m]) > 7 ? length(metrics[m]) : 7
            printf " %" width "s", weight[key] ? sprintf("%.4f", sum[key] / weight[key]) : "-"
        }
    }
    print ""
}
