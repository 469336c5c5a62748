# An invented cohort with deaths and dropout, for the tests of plans.

# followed_table SUBJECTS: subject,month,label,score,site,end,died. Visits are yearly, and subject N is of site N % 5.
followed_table() {
    awk -v subjects="$1" 'function draw() { return (state = state * 48271 % 2147483647) / 2147483647 }
    BEGIN {
        state = 20011
        print "subject,month,label,score,site,end,died"
        for (s = 1; s <= subjects; s++) {
            onset = 1 + 90 * draw(); end = 1 + int(80 * draw()); died = draw() < 0.3
            for (month = 0; month <= end; month += 12)
                print s "," month "," (month < onset ? "CN" : month < onset + 24 ? "MCI" : "AD") "," \
                    int(25 + (onset - month) / 8 + 4 * draw()) ",site" s % 5 "," end "," died
        }
    }'
}

followed_study() {
    adni-clean --id subject --time month --time-unit month --label label --classes CN,MCI,AD --markers score \
        --end end --died died "$@" 2>/dev/null
}

# tensor NAME: the numbers of an F32 tensor in the stream on standard input, one a line.
tensor() {
    local stream=$BATS_TEST_TMPDIR/.tensor length first end
    cat >"$stream"
    length=$(od -An -tu8 -N8 "$stream")
    read -r first end < <(head -c $((8 + length)) "$stream" | tail -c +9 |
        sed -E "s/.*\"$1\":\{[^}]*\"data_offsets\":\[([0-9]+),([0-9]+)\].*/\1 \2\n/")
    od -An -v -w4 -tf4 -j $((8 + length + first)) -N $((end - first)) "$stream"
}
