# The errors of filled cells that were hidden, in their markers' standard deviations. It reads adni-dump's visits:
# table=whole, then any number of pairs of table=shown (raw units) and table=filled (z-scores, with the fold last).
BEGIN { FS = "," }

FNR > 1 {
    for (i = 4; i <= NF - (table == "filled"); i++) {
        cell = $1 SUBSEP $2 SUBSEP i
        if (table == "whole" && $i != "")
            truth[cell] = $i
        else if (table == "shown")
            hidden[cell] = $i == ""
        else if (table == "filled" && $i != "" && cell in truth)
            take(FILENAME SUBSEP $NF SUBSEP i, $i, truth[cell], hidden[cell])
    }
}

# A group is a marker in one fold. Its cells that were shown give the line from raw units to z-scores.
function take(group, z, raw, was_hidden) {
    if (was_hidden) {
        group_of[++cells] = group
        filled[cells] = z
        wanted[cells] = raw
        return
    }
    count[group]++
    raws[group] += raw
    zs[group] += z
    squares[group] += raw * raw
    products[group] += raw * z
}

function z_score(group, raw,    slope) {
    slope = (count[group] * products[group] - raws[group] * zs[group]) / (count[group] * squares[group] - raws[group] ^ 2)
    return zs[group] / count[group] + slope * (raw - raws[group] / count[group])
}

END {
    if (!cells) {
        print "no hidden cell was filled" > "/dev/stderr"
        exit 1
    }
    for (i = 1; i <= cells; i++) {
        error = filled[i] - z_score(group_of[i], wanted[i])
        absolute += error < 0 ? -error : error
        squared += error ^ 2
    }
    printf "%6d %8.4f %8.4f\n", cells, absolute / cells, sqrt(squared / cells)
}
