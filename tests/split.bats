load helpers

# 120 subjects, of whom 20 have one visit.
setup() {
    enter_test_folder
    small_table 120 | small_study -o study.st
}

plan() {
    adni-split "$@" study.st | adni-dump plan
}

# who FOLD ROLE [OUTCOME] < PLAN
who() {
    awk -F, -v fold="$1" -v role="$2" -v outcome="${3:-}" \
        '$2 == fold && $3 == role && (outcome == "" || $6 == outcome) { print $1 }'
}

# sizes FOLD [OUTCOME] < PLAN: the numbers who train, validate and test
sizes() {
    local plan role
    plan=$(cat)
    for role in train validation test; do who "$1" "$role" "${2:-}" <<<"$plan" | wc -l; done | xargs
}

@test "with no flag a fifth test, and a tenth of the rest validate" {
    plan >plan.csv
    equal "$(sizes 0 <plan.csv)" "92 8 20"
    equal "$(wc -l <plan.csv)" 121
}

@test "folds test each subject once, except those with one visit, who always train" {
    plan --folds 4 >plan.csv
    for fold in 0 1 2 3; do equal "$(sizes "$fold" <plan.csv)" "87 8 25"; done
    equal "$(awk -F, '$3 == "test" { print $1 }' plan.csv | sort -u | wc -l)" 100
    equal "$(awk -F, '$4 == 1 { print $3 }' plan.csv | sort -u)" train
    equal "$(tail -n +2 plan.csv | cut -d, -f4,5 | sort -u | xargs)" "1,1 2,1 3,1 4,2 5,2 6,3"
}

@test "the paper's plan has 20 parts, and the next one validates" {
    plan --preset paper >plan.csv
    for fold in 0 7 19; do
        equal "$(sizes "$fold" <plan.csv)" "110 5 5"
        who $(((fold + 1) % 20)) test <plan.csv >expected.out
        who "$fold" validation <plan.csv | same_as expected.out
    done
    equal "$(plan --preset paper --folds 4 | sizes 3)" "70 25 25"
}

@test "--deploy tests no one, and --external trains no one" {
    equal "$(plan --deploy | sizes 0)" "110 10 0"
    equal "$(plan --external | sizes 0)" "0 0 100"
}

@test "a plan depends on the seed, and on no label or value" {
    plan --folds 5 >before.csv
    [ "$(plan --folds 5 --seed 1)" != "$(<before.csv)" ]
    small_table 120 | awk -F, -v OFS=, 'NR > 1 { $3 = NR % 3 ? "CN" : ""; $4 = NR } 1' | small_study -o study.st
    plan --folds 5 | same_as before.csv
}

@test "--plan names the test subjects, in a file as a spreadsheet saves it" {
    printf '\xef\xbb\xbfFold;Subject\r\n1;1\r\n0;2\r\n0;"3"\r\n0;6\r\n' >folds.csv
    plan --plan folds.csv >plan.csv 2>notes
    equal "$(who 0 test <plan.csv | xargs)/$(who 1 test <plan.csv)" "2 3/1"
    equal "$(sizes 0 <plan.csv)" "108 10 2"
    contains "$(<notes)" "1 of its subjects have one visit"
}

@test "a dumped plan can be given back" {
    plan --folds 3 >plan.csv
    plan --plan plan.csv | same_as plan.csv
}

@test "a wrong plan file is refused at its line" {
    wrong() {
        printf 'subject,fold\n%b' "$1" >folds.csv
        refuses 65 "$2" adni-split --plan folds.csv study.st
    }
    wrong '1,0\n999,0\n' 'folds.csv:3: the study has no subject "999"'
    wrong '1,0\n1,1\n' 'folds.csv:3: subject "1" is also on line 2'
    wrong '1,\n' 'folds.csv:2: the fold is missing'
    wrong '' 'folds.csv: names 0 folds'
    wrong '1,0\n6,1\n' 'fold 1 has no test subjects'
}

@test "the converter task settles each subject by the landmark and the window" {
    course() {
        local subject=$1 visit
        shift
        for visit; do echo "$subject,${visit/:/,},25,70"; done
    }
    {
        echo subject,month,label,score,age
        course a 0:CN 12:CN 48:MCI       # converts as the window closes
        course b 0:CN 12:MCI 48:MCI      # worsened before the landmark only
        course c 0:MCI 6: 24:AD          # the last known diagnosis counts
        course d 0:MCI 12:MCI 47:MCI     # lost before the end
        course e 0:MCI 12:MCI 49:AD      # may have converted at either side of it
        course f 0:MCI 12:AD 48:AD       # nothing is worse
        course g 0: 13:CN 60:CN          # no diagnosis to start from
        course h 0:MCI 60:MCI 72:AD      # converts too late
        course i 0:MCI 24:CN 60:CN       # changed, but not for the worse
        course j 0:CN 24:MCI 48:CN 50:CN # a conversion stands
    } | small_study -o study.st
    plan --task convert --external >plan.csv 2>notes
    equal "$(tail -n +2 plan.csv | cut -d, -f1,3,5,6 | xargs)" "a,test,2,converter b,test,2,stable \
c,test,2,converter d,test,2, e,test,2, f,unused,2, g,unused,1, h,test,1,stable i,test,1,stable j,test,1,converter"
    contains "$(<notes)" "3 stable, 3 converters, 2 censored; left out: 1 already AD, 1 with no diagnosis by month 12"
    contains "$(plan --task convert --external --landmark 0 --window 12 | grep ^b,)" ",1,converter"
}

@test "converter folds and their validation subjects are stratified" {
    plan --task convert >plan.csv
    for outcome in stable converter; do
        total=$(grep -c ",0,.*,$outcome" plan.csv)
        for fold in 0 1 2 3 4; do
            read -r train validation test < <(sizes "$fold" "$outcome" <plan.csv)
            between "$test" $((total / 5)) $(((total + 4) / 5))
            equal "$validation" $(((total - test + 2) / 5))
            equal $((train + validation + test)) "$total"
        done
    done
    plan --task convert --plan plan.csv | same_as plan.csv
}

@test "too few subjects and contradictory flags are refused" {
    refuses 65 "fold 100 has no test subjects: 100 of the 120" adni-split --folds 101 study.st
    refuses 65 "no converter to train on" adni-split --task convert --window 1 study.st
    refuses 2 "exclude each other" adni-split --folds 5 --deploy study.st
    refuses 2 "--preset paper makes folds" adni-split --preset paper --external study.st
    refuses 2 "at least 3 folds" adni-split --preset paper --folds 2 study.st
    refuses 2 "add --task convert" adni-split --window 6 study.st
}

@test "a plan is replaced, but not under what was fitted to it" {
    adni-split --task convert study.st | adni-split | cmp - <(adni-split study.st)
    adni-norm study.st -o normal.st
    refuses 65 "run adni-split straight after adni-clean" adni-split --folds 3 normal.st
}

@test "adni-norm gives a study without a plan the one of adni-split" {
    plan >expected.out
    adni-norm study.st | adni-dump plan | same_as expected.out
}
