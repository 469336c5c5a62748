#!/usr/bin/env bash
# Runs a command that can start aarch64 programs. If the system cannot, qemu is registered for that command alone.
set -euo pipefail

registry=/proc/sys/fs/binfmt_misc
[[ ! -e $registry/qemu-aarch64 ]] || exec "$@"
# shellcheck disable=SC2016
exec unshare --map-root-user --mount bash -ec \
    'mount -t binfmt_misc none "$0"; cat /usr/lib/binfmt.d/qemu-aarch64.conf >"$0/register"; exec "$@"' $registry "$@"
