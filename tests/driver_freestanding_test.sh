#!/bin/bash
# The driver builds with the compiler's own headers alone, and calls nothing but memcpy and memset.
# shellcheck source=tests/common.sh
source tests/common.sh

cc -std=c11 -O2 -Wall -Wextra -Werror -ffreestanding -fno-stack-protector -fno-pic \
    -nostdinc -isystem "$(cc -print-file-name=include)" -I. -I"$BUILD/gen" \
    -nostdlib -r -o "$SCRATCH/driver.o" driver/*.c
nm --undefined-only "$SCRATCH/driver.o" >"$SCRATCH/needed"
if grep -vwE 'memcpy|memset' "$SCRATCH/needed"; then
    fail "the driver needs the symbols above from outside"
fi
