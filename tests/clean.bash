# Shared by the tests of adni-clean.

# visits ARGUMENT..: the cleaned visits as CSV. What adni-clean says goes to the file `notes`.
visits() {
    adni-clean "$@" 2>notes | adni-dump visits
}

# gives ARGUMENT..: the cleaned visits are those on standard input.
gives() {
    diff - <(visits "$@" </dev/null || cat notes)
}

# noted PART: the last adni-clean said this.
noted() {
    contains "$(<notes)" "$1"
}

# table FILE LINE..
table() {
    printf '%s\n' "${@:2}" >"$1"
}
