#!/usr/bin/env bash
# Gathers into .deps/offline the packages that a machine with only a compiler lacks, and those in MORE_PACKAGES.
source make/debs.bash

read -ra more <<<"${MORE_PACKAGES:-}"
given='libc6 libstdc++6'
[[ " ${more[*]} " == *' gcc '* ]] || given+=' libc6-dev'

update_lists || { echo "offline: this needs Debian or Ubuntu, and a network" >&2 && exit 1; }
beyond "$given" "${LIBRARIES[@]}" "${PROGRAMS[@]}" "${more[@]}" | download "$scratch/debs"
mkdir -p "$deps"
rm -rf "$deps"/offline{,.part}
mv "$scratch/debs" "$deps/offline.part"
mv "$deps"/offline{.part,}
du -sh "${DEPS:-.deps}/offline"
