#!/usr/bin/env bash
# Succeeds, saying why, if the ern-train on the PATH has no GPU to use. It looks for one before it reads its input.
ern-train --device cuda /dev/null 2>&1 >/dev/null | grep -F -e '--device cuda: '
