#!/usr/bin/env bash
# Gets the named Debian or Ubuntu packages. Root installs them. Anyone else gets them, and those of their dependencies
# that the system lacks, unpacked under .deps:
#   root/      the packages' files
#   bin/       their programs, set up to run from there
#   runtime/   what our own programs need: libraries, gnuplot and a font; `make install` takes it along
set -euo pipefail
shopt -s nullglob

deps=$PWD/.deps
root=$deps/root

is_present() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]] ||
        grep -qxsF "$1" "$deps/packages"
}

# With lists of our own, since the system's may be absent or stale. The system's hooks would need root.
own_apt() {
    apt-get -q -c "$deps/apt/apt.conf" -o "Dir::State::Lists=$deps/apt/lists" -o "Dir::Cache=$deps/apt" "$@"
}

unpack() {
    rm -rf "$deps"
    mkdir -p "$deps"/apt/{lists,archives}/partial "$root"
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$deps/apt/apt.conf"
    own_apt update || true
    # Upgrades, whose lines show the old version in brackets, are left out: a second libc would not load.
    local new archive
    new=$(own_apt install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" && $3 !~ /^\[/ { print $2 }')
    cd "$deps/apt"
    # shellcheck disable=SC2086
    own_apt download $new
    for archive in ./*.deb; do
        dpkg-deb -x "$archive" "$root"
    done
    cd "$deps"
    rm -rf apt
    echo "$new" >packages.part
}

# Does what installing would have done: merges /lib into /usr, picks alternatives, and makes paths lead somewhere.
arrange() {
    local folder link target script
    for folder in bin lib; do
        [[ ! -d $root/$folder ]] || cp -alf "$root/$folder" "$root/usr/"
    done
    for folder in "$root/usr/lib/$multiarch"/{openblas-*,blas} "$root/usr/include/$multiarch"/openblas-*; do
        [[ ! -d $folder ]] || cp -aln "$folder/." "$folder/.." || true
    done
    while IFS= read -r -d '' link; do
        target=$(realpath -ms "$(dirname "${link#"$root"}")/$(readlink "$link")")
        [[ $(readlink "$link") != /* ]] || target=$(readlink "$link")
        if [[ -e $root$target ]]; then
            ln -sfnr "$root$target" "$link"
        elif [[ -e $target ]]; then
            ln -sfn "$target" "$link"
        fi
    done < <(find "$root/usr" -type l \( -lname '/*' -o -xtype l \) -print0)
    for script in "$root/usr/lib/$multiarch"/lib{c,m}.so; do
        [[ ! -f $script ]] || sed -i -E 's,/usr/lib/[^ ]*/([^ ]*\.a),\1,g' "$script"
    done
}

# wrap FILE PROGRAM RUNTIME [SETTING], the paths being relative to FILE's folder
wrap() {
    cat >"$1" <<END
#!/bin/sh
here=\$(dirname "\$(readlink -f "\$0")")
${4:-} LD_LIBRARY_PATH="\$here/$3\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}" exec "\$here/$2" "\$@"
END
    chmod +x "$1"
}

expose() {
    local file name
    mkdir -p bin runtime/{bin,fonts}
    for file in "$root"/usr/lib/{,"$multiarch"/}lib*{.so.*,-*.so}; do
        [[ ! -e $file ]] || cp -al "$file" runtime/
    done
    for file in "$root"/usr/bin/*; do
        name=${file##*/}
        wrap "bin/$name" "../root/usr/bin/$name" ../runtime
    done
    [[ ! -e bin/gcc ]] || ln -s gcc bin/cc
    find "$root" -name 'DejaVuSans*.ttf' -exec cp -l {} runtime/fonts/ \;
    if [[ -e bin/gnuplot-nox ]]; then
        cp -l "$root/usr/bin/gnuplot-nox" runtime/
        echo '<fontconfig><include ignore_missing="yes">/etc/fonts/fonts.conf</include>
            <dir prefix="relative">.</dir><cachedir prefix="xdg">fontconfig</cachedir></fontconfig>' >runtime/fonts/fonts.conf
        # shellcheck disable=SC2016
        wrap runtime/bin/gnuplot ../gnuplot-nox .. 'FONTCONFIG_FILE="$here/../fonts/fonts.conf"'
        ln -s ../runtime/bin/gnuplot bin/
    fi
}

if ! command -v apt-get >/dev/null; then
    echo "deps: this is not Debian or Ubuntu; install the like of these, then run make: $*" >&2
    exit 1
fi
missing=()
for package; do
    is_present "$package" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

if ((EUID == 0)); then
    # One unreachable source need not stop us: the install fails if it mattered.
    apt-get -q update || true
    DEBIAN_FRONTEND=noninteractive apt-get -q -y --no-install-recommends install "${missing[@]}"
else
    multiarch=$(uname -m)-linux-gnu
    unpack "$@"
    arrange
    expose
    # Written last, so that an interrupted run starts again.
    mv packages.part packages
fi
