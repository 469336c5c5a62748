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

@test "deaths are read alike from NACC's columns and from END and DIED" {
    adni-sim --subjects 600 --deaths | adni-clean --end END --died DIED | adni-dump outcomes >flags.csv
    adni-sim --subjects 600 --deaths --schema nacc | adni-clean 2>notes | adni-dump outcomes >nacc.csv
    between "$(awk -F, '$4 == 1' flags.csv | wc -l)" 60 250
    cut -d, -f4 flags.csv >expected.out
    cut -d, -f4 nacc.csv | same_as expected.out
}

@test "dropout takes the visits of the ill alone" {
    count() { adni-sim --illness-death --dropout "$1" | grep -c ",$2,"; }
    count 0 CN >expected.out
    count 0.6 CN | same_as expected.out
    between "$(count 0.6 AD)" 1 $(($(count 0 AD) / 2))
    ill() { adni-sim --subjects 400 --dropout "$1" | visits | grep -c ,AD,; }
    between "$(ill 0.6)" 1 $(($(ill 0) * 4 / 5))
}

@test "the true risks are those of the cohort that is written" {
    adni-sim --illness-death --subjects 20000 --visits 1 --truth truth.csv --at 60 -o cohort.csv
    # Everyone is followed for over five years, so each share is seen; its standard error is about 0.003.
    paste -d, cohort.csv truth.csv | awk -F, 'NR > 1 {
        died = $10 && $9 <= 60; ill = $12 && $11 <= 60; half = $17 > 0.15
        onset[half] += ill - $17; death[half] += died - $18; count[half]++
        alive += !died; stage += died ? 0 : ill - $19
    } END { for (half in count) print onset[half] / count[half] "\n" death[half] / count[half]; print stage / alive }' >errors
    equal "$(wc -l <errors)" 5
    while read -r error; do between "$error" -0.012 0.012; done <errors
}

@test "flags of the two kinds of cohort do not mix" {
    refuses 2 "--truth goes with --illness-death" adni-sim --truth truth.csv
    refuses 2 "--at goes with --truth" adni-sim --illness-death --at 12
    refuses 2 "a layout of its own" adni-sim --illness-death --schema nacc
    refuses 2 "--at" adni-sim --illness-death --truth truth.csv --at soon
    [[ ! -e truth.csv ]]
}
