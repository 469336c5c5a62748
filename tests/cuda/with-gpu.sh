#!/usr/bin/env bash
# Runs a command if the ern-train on the PATH can use a GPU. Only a machine without one may skip it.

# ern-train looks for a GPU before it reads its input.
why=$(ern-train --device cuda /dev/null 2>&1 >/dev/null)
[[ $why == *'--device cuda: '* ]] || exec "$@"

if cards=$(nvidia-smi --list-gpus 2>/dev/null | grep '^GPU '); then
    printf 'failed: this build cannot use the GPU that nvidia-smi lists\n%s\n%s\n' "$cards" "$why" >&2
    exit 1
fi
echo "skipped: $why"
