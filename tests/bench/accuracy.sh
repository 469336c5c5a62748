#!/usr/bin/env bash
# Scores the default pipeline, averaged over seeds, on the real cohorts in $COHORTS and on an invented one.
#
#   SEEDS="0 1 2"    of training
#   SPLIT_SEED=N     use other folds than the given ones, which are kept back from development
#   SUBJECTS=1737    in the invented cohort
#   PARTS="real invented filling"; also comparison, which is every method on the real cohorts with the first seed
set -euo pipefail
shopt -s inherit_errexit

here=$(dirname "$0")
work=$(mktemp -d)
read -ra seeds <<<"${SEEDS:-0 1 2}"

# The tools' notes are shown only after a failure.
exec 3>&2 2>"$work/notes"
trap '(($?)) && tail "$work/notes" >&3; rm -rf "$work"' EXIT

declare -A classes=([pbcseq]="early,3,4" [paquid]="normal,dementia")
declare -A covariates=([pbcseq]="age,trt,sex" [paquid]="CEP,male,age0")
declare -A markers=(
    [pbcseq]="ascites,hepato,spiders,edema,bili,chol,albumin,alk.phos,ast,platelet,protime"
    [paquid]="MMSE,BVRT,IST,HIER,CESD"
)

# planned COHORT TABLE
planned() {
    local plan=(--plan "$COHORTS/$1.folds.csv")
    [[ -z ${SPLIT_SEED:-} ]] || plan=(--folds 5 --seed "$SPLIT_SEED")
    adni-clean --id subject --time month --time-unit month --label label --classes "${classes[$1]}" \
        --markers "${markers[$1]}" --covariates "${covariates[$1]}" "$2" | adni-split "${plan[@]}"
}

trained() {
    adni-norm | adni-fill --seed "$1" | ern-train --seed "$1"
}

# scores COHORT [OPTION|FILE]..: ern-metrics' rows, after the cohort's name.
scores() {
    ern-metrics --format tsv "${@:2}" | sed "1d; s/^/$1\t/"
}

real() {
    for cohort in pbcseq paquid; do
        for seed in "${seeds[@]}"; do
            planned "$cohort" "$COHORTS/$cohort.tidy.csv" | trained "$seed" | ern-predict | scores "$cohort" --by marker
        done
        scores "$cohort" "L2C-XGBoost=$COHORTS/$cohort.l2c.csv"
    done | awk -f "$here/scores.awk"
}

comparison() {
    for cohort in pbcseq paquid; do
        planned "$cohort" "$COHORTS/$cohort.tidy.csv" >"$work/planned.st"
        trained "${seeds[0]}" <"$work/planned.st" | ern-predict -o "$work/default.st"
        adni-norm "$work/planned.st" | adni-fill --preset paper -o "$work/study.st"
        local models=("$work/default.st" "L2C-XGBoost=$COHORTS/$cohort.l2c.csv")
        for preset in paper ern no-avuc minimalrnn gru lstm lss svm constant; do
            ern-train --preset $preset --step 6 --seed "${seeds[0]}" "$work/study.st" | ern-predict -o "$work/$preset.st"
            models+=("$work/$preset.st")
        done
        echo "$cohort"
        ern-metrics --table comparison --metrics mauc,bca,ece,brier --bootstrap 2000 --decimals 3 "${models[@]}"
        ern-metrics --metrics mauc,ece --groups pooled --decimals 3 --against L2C-XGBoost "${models[@]:0:2}"
        ern-metrics --metrics mauc,ece --groups pooled --decimals 3 --against paper "${models[@]:2:3}"
    done
}

# only A,B,..: those columns of a table that has no quotes.
only() {
    awk -F, -v wanted=",$1," '
        NR == 1 { for (i = 1; i <= NF; i++) kept[i] = index(wanted, "," $i ",") }
        { line = ""; for (i = 1; i <= NF; i++) if (kept[i]) line = line "," $i; print substr(line, 2) }'
}

invented() {
    local simulate=(adni-sim --subjects "${SUBJECTS:-1737}")
    "${simulate[@]}" --seed 1 | adni-clean -o "$work/cohort.st"
    "${simulate[@]}" --seed 2 --tidy -o "$work/new, all columns"
    only RID,VISCODE,Month_bl,EXAMDATE,DX,CDRSB,MMSE <"$work/new, all columns" >"$work/new, DX MMSE CDRSB"
    for seed in "${seeds[@]}"; do
        adni-split --folds 5 "$work/cohort.st" | trained "$seed" | ern-predict | scores invented --by marker
        adni-split --deploy "$work/cohort.st" | trained "$seed" | adni-dump model -o "$work/model.ern"
        for table in "$work"/new*; do
            adni-clean "$table" | adni-split --external | ern-predict -m "$work/model.ern" |
                scores "${table##*/}" --by marker
        done
    done | awk -f "$here/scores.awk"
}

# hide MARKERS SEED: blanks a fifth of those cells, by a generator that is the same in every awk.
hide() {
    awk -F, -v OFS=, -v markers=",$1," -v state="$((1000003 * ($2 + 1)))" '
        NR == 1 { for (i = 1; i <= NF; i++) hidable[i] = index(markers, "," $i ",") }
        NR > 1 { for (i = 1; i <= NF; i++) if (hidable[i] && (state = state * 48271 % 2147483647) % 5 == 0) $i = "" }
        { print }'
}

# tested STUDY: each fold's test subjects' visits, as filled z-scores, with the fold last.
tested() {
    for fold in 0 1 2 3 4; do
        adni-dump visits --fold "$fold" "$1" | awk -F, -v fold="$fold" '
            NR == FNR { if ($2 == fold && $3 == "test") tests[$1]; next }
            FNR == 1 && fold == 0 || $1 in tests { print $0 "," fold }' <(adni-dump plan "$1") -
    done
}

filling() {
    printf '%-20s %-16s %6s %8s %8s\n' "hidden cells" filling cells MAE/SD RMSE/SD
    for cohort in pbcseq paquid; do
        planned "$cohort" "$COHORTS/$cohort.tidy.csv" | adni-dump visits -o "$work/whole.csv"
        for method in model forward; do
            local tables=()
            for seed in "${seeds[@]}"; do
                hide "${markers[$cohort]}" "$seed" <"$work/whole.csv" >"$work/shown$seed.csv"
                planned "$cohort" "$work/shown$seed.csv" | adni-norm |
                    adni-fill --method "$method" --seed "$seed" -o "$work/filled.st"
                tested "$work/filled.st" >"$work/filled$seed.csv"
                tables+=(table=shown "$work/shown$seed.csv" table=filled "$work/filled$seed.csv")
            done
            printf '%-20s %-16s ' "$cohort" "$method"
            awk -f "$here/fills.awk" table=whole "$work/whole.csv" "${tables[@]}"
        done
    done
}

echo "Means over seeds ${seeds[*]}${SPLIT_SEED:+; our folds are from seed $SPLIT_SEED, and differ from those of the rival}"
for part in ${PARTS:-real invented filling}; do
    echo
    case $part in
    real | filling | comparison) if [[ -n ${COHORTS:-} ]]; then "$part"; else echo "$part: skipped, as COHORTS is not set"; fi ;;
    invented) invented ;;
    *) echo "accuracy: PARTS: $part is not one of real, invented, filling and comparison" >&2 && exit 2 ;;
    esac
done
