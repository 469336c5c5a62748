#!/usr/bin/env bats
# For make check-offline: a Debian with a compiler, and no make, library or network. BARE_ROOT names one to copy.
load ../helpers

setup_file() {
    export JAIL=$BATS_FILE_TMPDIR/root
    if [[ -n ${BARE_ROOT:-} ]]; then
        cp -a "$BARE_ROOT" "$JAIL"
    else
        debootstrap --variant=minbase --include=gcc,libc6-dev bookworm "$JAIL"
    fi
}

# fresh_clone USER
fresh_clone() {
    rm -rf "$JAIL/taern" && mkdir -p "$JAIL/taern/.deps"
    git -C "$ROOT" ls-files -z | tar -C "$ROOT" --null -T - -c | tar -x -C "$JAIL/taern"
    cp -R "$OFFLINE" "$JAIL/taern/.deps/"
    chown -R "$1" "$JAIL/taern"
}

# jailed USER SCRIPT
jailed() {
    local -a kept
    mapfile -t kept < <(env | grep ^OPENBLAS_)
    unshare --net --pid --fork --mount-proc="$JAIL/proc" chroot --userspec="$1" "$JAIL" \
        env -i PATH=/usr/bin:/bin "${kept[@]}" bash -e -o pipefail -c "cd /taern; $2"
}

@test "a user builds, tests and installs" {
    fresh_clone 1000:1000
    run -127 jailed 1000:1000 make
    jailed 1000:1000 'make/deps.sh; .deps/bin/make deps check install PREFIX=/tmp/prefix TESTS=tests/cuda.bats CFLAGS=-O1'
    rm -r "$JAIL/taern/.deps"
    run -0 jailed 1000:1000 'PATH=/tmp/prefix/bin
        adni-sim --subjects 200 | adni-clean | adni-norm | adni-fill | ern-train | ern-predict | ern-metrics --format tsv'
    between "$(awk '$1 == "default" && $2 == "pooled" && $3 == "mauc" { print $4 }' <<<"$output")" 0.7 1
}

@test "root gets as far as looking for a GPU, has GNU time, and leaves the system alone" {
    fresh_clone 0:0
    cp "$JAIL/var/lib/dpkg/status" before
    run -0 jailed 0:0 'make/deps.sh; .deps/bin/make deps check-gpu CFLAGS=-O0 KERNEL_OPTIMISE=; .deps/bin/time --version'
    contains "$output" "skipped: ern-train: --device cuda: "
    contains "$output" "GNU Time"
    cmp before "$JAIL/var/lib/dpkg/status"
}
