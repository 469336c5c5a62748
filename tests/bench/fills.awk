# The errors of filled cells that were hidden, in their markers' standard deviations. It reads CSVs by subject and
# month: table=whole, then any number of pairs of table=shown and table=filled.
BEGIN { FS = "," }

FNR == 1 {
    for (i = 1; i <= NF; i++)
        column[name[i] = $i] = i
    next
}

{
    for (i = 4; i <= NF; i++) {
        marker = name[i]
        cell = $1 SUBSEP sprintf("%.2f", $column["month"]) SUBSEP marker
        if (table == "whole" && $i != "") {
            truth[cell] = $i
            count[marker]++
            sum[marker] += $i
            squares[marker] += $i ^ 2
        } else if (table == "shown") {
            hidden[cell] = $i == "" && cell in truth
        } else if (table == "filled" && hidden[cell]) {
            error = ($i - truth[cell]) ^ 2 / (squares[marker] / count[marker] - (sum[marker] / count[marker]) ^ 2)
            cells++
            absolute += sqrt(error)
            squared += error
        }
    }
}

END {
    if (!cells) {
        print "no hidden cell was filled" > "/dev/stderr"
        exit 1
    }
    printf "%6d %8.4f %8.4f\n", cells, absolute / cells, sqrt(squared / cells)
}
