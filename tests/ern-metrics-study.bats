#!/usr/bin/env bats
# ern-metrics and ern-plot on what the other tools write.

load helpers

# values ARGUMENT..: the group, metric and value of each row.
values() {
    ern-metrics --format tsv "$@" | awk -F '\t' 'NR > 1 { printf "%s %s %.4g\n", $2, $3, $4 }' | xargs
}

submission() {
    printf 'RID,Forecast Month,Forecast Date'
    printf ',%s relative probability' CN MCI AD
    printf ',%s,%s 50%% CI lower,%s 50%% CI upper' ADAS13{,,} Ventricles_ICV{,,}
    printf '\n%s' 1,1,2018-01,3,1,-1,12,11,13,0.9,0,1 1,2,2018-02,0,0,1,99,0,100,0.9,0,1 \
        1,3,2018-03,0,0,1,99,0,100,0.03,0.01,0.04 2,2,2018-02,1,0,0,99,0,100,0.9,0,1 \
        2,3,2018-03,0,5,0,21,18,26,0.9,0,1 9,1,2018-01,1,1,1,5,4,6,0.9,0,1
}

@test "a submission is scored against the forecast nearest each assessment and each scan" {
    printf '%s\n' RID,CognitiveAssessmentDate,Diagnosis,ADAS13,ScanDate,Ventricles \
        1,2018-01-10,CN,10,2018-02-25,0.02 2,2018-02-20,MCI,20,, | adni-clean -o d4.st
    submission >entry.csv
    equal "$(values --truth d4.st --metrics accuracy,brier,mae,wes,cpa entry.csv)" \
        "pooled accuracy 1 pooled brier 0.0625 marker=ADAS13 mae 1.5 marker=ADAS13 wes 1.8 marker=ADAS13 cpa 0 \
marker=Ventricles_ICV mae 0.01 marker=Ventricles_ICV wes 0.01 marker=Ventricles_ICV cpa 0.5"
    refuses 2 "give --truth" ern-metrics entry.csv
    refuses 65 "has no forecast of subject 2" ern-metrics --truth d4.st <(grep -v '^2,' entry.csv)
    refuses 65 ":2: the relative probabilities are missing" ern-metrics --truth d4.st <(sed '2s/3,1,-1/0,0,0/' entry.csv)
}

@test "a truth with volumes is divided by its ICV" {
    printf '%s\n' RID,EXAMDATE,DX,Ventricles,ICV 1,2018-03-01,CN,40000,1600000 | adni-clean --schema adnimerge -o truth.st
    equal "$(submission | values --truth truth.st --metrics mae)" "marker=Ventricles_ICV mae 0.005"
}
