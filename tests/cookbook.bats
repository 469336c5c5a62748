load helpers

@test "every command of the cookbook runs, at a small size" {
    ln -s "$ROOT/pipelines" .
    adni-sim --subjects 150 -o ADNIMERGE.csv
    adni-sim --subjects 60 --schema tadpole -o TADPOLE_D1_D2.csv
    adni-sim --subjects 40 --schema nacc --seed 1 -o uds.csv
    adni-sim --subjects 5 --visits 2 --seed 2 -o five.csv
    cat - <(sed -n 's/^    //p' "$ROOT/man/taern-cookbook.7.md") >recipes.sh <<'END'
small='--epochs 2 --hidden 4 --head 4'
adni-fill() { command adni-fill --method forward "$@"; }
ern-train() { command ern-train "$@" $small; }
make() {
    # Nothing is sent to a cluster.
    [[ $* != *submit-* ]] || set -- -n "$@"
    command make "$@" FOLDS=3 BOOTSTRAP=20 STEP=12 FIGURE_TYPES=svg TRAIN="$small" FILL_default='--method forward'
}
END
    bash -eux -o pipefail recipes.sh >printed
    equal "$(wc -l <five.out.csv)" 301
    for model in default paper minimalrnn gru lstm lss svm constant ern no-avuc; do
        grep -F "| $model | this run, on TADPOLE_D1_D2.csv | 0." results/paper/summary.md
    done
    contains "$(<results/converter/tables/converter.tex)" focal
    contains "$(<results/paper/figures/reliability.svg)" "</svg>"
    contains "$(<own/summary.md)" "| wide |"
}
