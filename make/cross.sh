#!/usr/bin/env bash
# Unpacks the aarch64 libraries under $DEPS, with the C library that qemu runs them on.
source make/debs.bash

apt_options=(-o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null)
update_lists
{
    beyond 'libc6-dev libstdc++6' "${LIBRARIES[@]}"
    printf '%s\n' libc6 libgcc-s1 libstdc++6
} | download "$scratch/debs"
unpack "$scratch/debs" aarch64-linux-gnu
