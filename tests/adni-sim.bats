load helpers
load clean

@test "a seed fixes the table, and each subject, however many there are" {
    adni-sim --subjects 20 --seed 3 >expected.out
    adni-sim --subjects 20 --seed 3 | same_as expected.out
    adni-sim --subjects 20 --seed 4 >other.csv
    run -1 cmp -s expected.out other.csv
    adni-sim --subjects 9 | grep '^7,' >expected.out
    adni-sim --subjects 50 | grep '^7,' | same_as expected.out
}

@test "the flaws and the padding clean away" {
    adni-sim | adni-clean -o dirty.st 2>notes
    for flaw in "skipped: empty" merged "X to Y" "missing codes" "outside the valid range" censored reversions; do
        noted "$flaw"
    done
    adni-dump visits dirty.st >expected.out
    adni-sim --tidy | visits | same_as expected.out
    adni-sim --subjects 30 --columns 1900 -o wide.csv
    equal "$(awk -F, '{ print NF }' wide.csv | uniq)" 1900
    adni-sim --subjects 30 | adni-clean >expected.out
    adni-clean wide.csv | same_as expected.out
}

@test "the default has TADPOLE's size, classes and gaps" {
    adni-sim | visits >visits.csv
    noted "1737 subjects"
    between "$(wc -l <visits.csv)" 12000 13500
    between "$(awk -F, '$3 == "" { n++ } END { print n / NR }' visits.csv)" 0.27 0.33
    between "$(awk -F, '$2 == 0 && $3 == "MCI" { n++ } END { print n / 1737 }' visits.csv)" 0.45 0.55
}

# risk_ratio COLUMN THRESHOLD: among those who start with MCI, the risk of AD above the threshold over that below it.
risk_ratio() {
    awk -F, -v column="$1" -v threshold="$2" '
        NR > 1 && $2 == 0 && $3 == "MCI" && $column != "" { count[group[$1] = $column > threshold]++ }
        $3 == "AD" && $1 in group && !seen[$1]++ { converts[group[$1]]++ }
        END { print converts[1] / count[1] / (converts[0] / count[0]) }' visits.csv
}

@test "first markers and covariates foretell conversion, though not perfectly" {
    adni-sim --subjects 4000 | visits --markers ADAS13,ABETA --covariates APOE4 >visits.csv
    between "$(risk_ratio 4 16)" 1.5 6
    between "$(risk_ratio 5 900)" 0.1 0.6
    between "$(risk_ratio 6 0)" 1.2 3
}

@test "--visits gives new patients" {
    equal "$(adni-sim --subjects 5 --visits 1 --tidy --schema tadpole-d3 | cut -d, -f2 | xargs)" "VISCODE bl bl bl bl bl"
}
