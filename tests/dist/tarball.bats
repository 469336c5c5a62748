load ../helpers

@test "the tarball builds and installs elsewhere, and the installation runs the main job" {
    [ -e "$ROOT/.git" ] || skip "make dist needs a git checkout"
    make -s -C "$ROOT" dist TARBALL="$PWD/taern.tar.gz"
    tar -xzf taern.tar.gz
    PATH=/usr/bin:/bin make -s -j"$(nproc)" -C taern-*/ deps install PREFIX="$PWD/prefix" CFLAGS=-O1 \
        KERNEL_OPTIMISE= CUDA=no
    rm -r taern-*/
    PATH=$PWD/prefix/bin:/usr/bin:/bin
    adni-sim --subjects 200 | adni-clean | adni-norm | adni-fill | ern-train | ern-predict |
        ern-metrics --format tsv -o scores.tsv
    between "$(awk '$1 == "default" && $2 == "pooled" && $3 == "mauc" { print $4 }' scores.tsv)" 0.7 1
    ern-plot scores.tsv -o scores.png
    [ -s scores.png ]
}
