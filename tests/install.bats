load helpers

# Installs the build under test.
packaging() {
    make -s -C "$ROOT" BUILD="$(realpath --relative-to="$ROOT" "$(dirname "$(command -v adni-sim)")/..")" "$@"
}

setup_file() {
    packaging install DESTDIR="$BATS_FILE_TMPDIR/the stage" PREFIX=/opt/taern
    mv "$BATS_FILE_TMPDIR/the stage/opt/taern" "$BATS_FILE_TMPDIR/moved"
}

@test "an installation that was moved finds its schemas, and its pipelines find it" {
    cp -R "$BATS_FILE_TMPDIR/moved" here
    mv here/share/taern/schemas/{nacc,installed}.json
    contains "$(here/bin/adni-sim --subjects 1 --schema installed)" NACCID
    PATH=/usr/bin:/bin make -s -f here/share/taern/pipelines/paper.mk SUBJECTS=20 OUT=out out/cohort.st
    contains "$(adni-dump info --format tsv out/cohort.st)" $'subjects\t20\n'
}

@test "each tool has its manual page" {
    for tool in "$BATS_FILE_TMPDIR"/moved/bin/*; do
        grep -q "^\.TH \"${tool##*/}\" \"1\"" "$BATS_FILE_TMPDIR/moved/share/man/man1/${tool##*/}.1"
    done
    [ -s "$BATS_FILE_TMPDIR/moved/share/man/man5/taern-stream.5" ]
}

@test "completion offers options, their choices and adni-dump's parts" {
    offers() {
        # shellcheck disable=SC1090
        source "$BATS_FILE_TMPDIR/moved/share/bash-completion/completions/$1"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        "$(complete -p "$1" | awk '{ print $(NF - 1) }')" "$1" "${*: -1}" "${*: -2:1}"
        echo "${COMPREPLY[*]}"
    }
    equal "$(offers adni-split --p)" "--preset --plan"
    equal "$(offers adni-split --out)" --output
    equal "$(offers adni-split --task '')" "stage convert"
    equal "$(offers ern-metrics --format = t)" "text tsv"
    equal "$(offers ern-explain --table '')" "contributions importance next"
    equal "$(offers ern-update --method re)" recalibrate
    equal "$(offers adni-dump v)" visits
    equal "$(offers adni-split --plan '')" ""
}

@test "uninstall removes all that install made, and not a user's own schema" {
    cp -R "$BATS_FILE_TMPDIR/moved" "it's here"
    touch "it's here/share/taern/schemas/mine.json"
    packaging uninstall PREFIX="$PWD/it's here"
    equal "$(find "it's here" ! -type d)" "it's here/share/taern/schemas/mine.json"
}

@test "make prints a short line for a file, the command with V=1, and nothing with -s" {
    local page=$PWD/share/man/man7/taern.7
    equal "$(make -B --no-print-directory -C "$ROOT" BUILD="$PWD" "$page")" "  MAN   $page"
    contains "$(make -B -C "$ROOT" BUILD="$PWD" V=1 "$page")" "lowdown -s"
    rm "$page"
    equal "$(make -s -C "$ROOT" BUILD="$PWD" "$page")" ""
    [ -s "$page" ]
}
