# The paper's protocol from table to forecasts, against tests/oracle/paper.py.
load helpers

# Dropout is off, as the reference does not follow the trainer's draws; tests/unit/engine.c covers it.
agrees_on_fold() {
    local oracle=$ROOT/tests/oracle/paper
    adni-clean "$oracle/table.csv" | adni-split --preset paper --folds 5 | adni-norm | adni-fill --preset paper |
        ern-train --preset paper --fold "$1" --epochs 12 --input-dropout 0 --state-dropout 0 --attention-dropout 0 \
            --device cpu | ern-predict --device cpu --format csv | cut -d, -f1,3,6-8,10 >ours.csv
    equal "$(head -1 ours.csv)" subject,month,p_CN,p_MCI,p_AD,uncertainty
    cut -d, -f1 "$oracle/fold$1.csv" >expected.out
    cut -d, -f1 ours.csv | same_as expected.out
    worst=$(paste -d, ours.csv "$oracle/fold$1.csv" | awk -F, '
        NR > 1 { for (i = 2; i <= 6; i++) { error = ($i / $(i + 6) - 1) ^ 2; if (!(error <= worst)) worst = error } }
        END { print sqrt(worst) }')
    between "$worst" 0 1e-4
}

@test "the paper preset's forecasts are the reference's, from the table on" {
    agrees_on_fold 0
    agrees_on_fold 3
}
