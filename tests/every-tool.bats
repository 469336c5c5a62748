# What every tool promises about its command line, its input and its output.
load helpers

# Each command, then the file that it reads.
JOBS=(
    "adni-sim --subjects 50:table.csv"
    "adni-clean:table.csv"
    "adni-split:cohort.st"
    "adni-norm:cohort.st"
    "adni-fill --method forward:normal.st"
    "ern-train --epochs 1 --hidden 4:filled.st"
    "ern-predict:trained.st"
    "ern-predict --format csv:trained.st"
    "ern-metrics --table roc --format tsv:forecast.st"
    "ern-plot --format svg:roc.tsv"
    "adni-dump visits:cohort.st"
    "adni-dump info:forecast.st"
    "adni-dump model:trained.st"
)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    adni-sim --subjects 50 | tee table.csv | adni-clean | tee cohort.st | adni-norm | tee normal.st |
        adni-fill --method forward | tee filled.st | ern-train --epochs 1 --hidden 4 | tee trained.st |
        ern-predict | tee forecast.st | ern-metrics --table roc --format tsv -o roc.tsv
}

# each_job CHECK [SUFFIX]: calls CHECK COMMAND.. with $input set, for the jobs whose input ends so. The folder "out"
# holds the file "old" before each, and must hold nothing else after it.
each_job() {
    local job words
    for job in "${JOBS[@]}"; do
        [[ $job == *"${2:-}" ]] || continue
        echo "$job"
        read -ra words <<<"${job%:*}"
        input=$BATS_FILE_TMPDIR/${job#*:}
        mkdir -p out && echo precious >out/old
        "$1" "${words[@]}"
        equal "$(ls -A out): $(<out/old)" "old: precious"
    done
}

@test "every tool is listed here, and has help, a version and a manual page with all its options" {
    for source in "$ROOT"/tools/*.c; do
        tool=$(basename "$source" .c)
        contains "${JOBS[*]}" "$tool"
        contains "$("$tool" --version)" "$tool 0."
        refuses 2 "cannot use the option --no-such" "$tool" --no-such
        run -1 bash -c "$tool --help >/dev/full"
        pages=("$ROOT/man/$tool.1.md")
        # The filling network takes ern-train's flags.
        [[ $tool != adni-fill ]] || pages+=("$ROOT/man/ern-train.1.md")
        for option in $("$tool" --help | sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p'); do
            [[ $option =~ ^--(help|version|output)$ ]] || grep -qE -- "$option([^a-z-]|$)" "${pages[@]}" ||
                equal "$tool.1.md lacks $option" ""
        done
    done
}

@test "-o writes what standard output gets" {
    check() {
        "$@" -o file <"$input"
        "$@" <"$input" | cmp - file
    }
    each_job check
}

@test "a full disk is status 1, and an older file stays whole" {
    # A limit on the size of files stands for a disk that fills half way.
    limited() (ulimit -f 1 && "$@" 2>&1 | cat >&2)
    full() { "$@" >/dev/full; }
    check() {
        refuses 1 "No space left" full "$@" <"$input"
        run -1 limited "$@" -o out/old <"$input"
        run -1 limited "$@" -o out/new <"$input"
        refuses 1 "cannot write" "$@" -o out/absent/new <"$input"
    }
    each_job check
}

@test "a closed pipe is never status 0" {
    mkfifo pipe
    # shellcheck disable=SC2094
    unread() { env "--$1-signal=PIPE" "${@:2}" 8<>pipe >pipe 8<&-; }
    check() {
        run -141 unread default "$@" <"$input"
        refuses 1 "Broken pipe" unread ignore "$@" <"$input"
    }
    each_job check
}

@test "a kill before the input ends leaves nothing" {
    mkfifo pipe
    check() {
        [[ $1 != adni-sim ]] || return 0
        local signal ended
        for signal in KILL HUP; do
            env --default-signal "$@" -o out/old <pipe 3>&- &
            # The write returns once the tool has taken most of it.
            { head -c -1 "$input" && kill "-$signal" $!; } >pipe
            wait $! && ended=0 || ended=$?
            equal "$ended" $((128 + $(kill -l "$signal")))
        done
    }
    each_job check
}

@test "a kill in the middle of writing leaves nothing" {
    mkdir out
    adni-sim --subjects 1000000 -o out/table.csv 3>&- &
    until grep -qE '^wchar: [0-9]{6}' "/proc/$!/io"; do kill -0 $!; done
    kill -KILL $!
    wait $! || equal $? 137
    equal "$(ls -A out)" ""
}

@test "an empty, cut or altered stream is status 65" {
    check() {
        refuses 65 "standard input" "$@" -o out/old </dev/null
        head -c -1 "$input" >cut.st
        refuses 65 "cut.st: the stream is cut short" "$@" cut.st -o out/old
        { cat cut.st && printf '\x7f'; } >altered.st
        refuses 65 "altered.st: the stream was altered" "$@" altered.st -o out/new
        refuses 1 "absent.st: cannot read" "$@" absent.st -o out/new
    }
    each_job check .st
}

@test "a table where a stream belongs names adni-clean" {
    refuses 65 "goes through adni-clean first" adni-norm "$BATS_FILE_TMPDIR/table.csv"
}

@test "a stream is neither written to a terminal nor awaited from one" {
    run -2 script -qec "adni-split '$BATS_FILE_TMPDIR/cohort.st'" /dev/null
    contains "$output" "will not write a binary stream to a terminal"
    run -2 script -qec "adni-split -o planned.st" /dev/null
    contains "$output" "no input"
}

@test "-o keeps a file's permissions, follows a link, and may name the input" {
    cp "$BATS_FILE_TMPDIR/cohort.st" private.st
    chmod 600 private.st
    ln -s private.st link.st
    adni-split link.st -o link.st
    adni-split "$BATS_FILE_TMPDIR/cohort.st" | cmp - private.st
    equal "$(stat -c %a private.st) $(readlink link.st)" "600 private.st"
}
