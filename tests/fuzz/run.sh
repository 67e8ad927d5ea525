#!/bin/bash
# run.sh FOLDER TARGET...: runs each libFuzzer target from its seeds.
# By default it makes a fixed number of inputs from a fixed seed, in an empty corpus. FUZZ_SECONDS
# gives each target so long instead, with a fresh seed and a corpus that stays.
set -euo pipefail

declare -A SHORT_RUNS=([pins]=6000 [decode]=10000 [recording]=400 [coverage]=10000)
folder=$1
shift

for target; do
    corpus=$folder/$target-corpus
    options=(-max_total_time="${FUZZ_SECONDS:-0}")
    if [[ ${FUZZ_SECONDS:-} == '' ]]; then
        corpus=$folder/$target-short
        options=(-seed=1 -runs="${SHORT_RUNS[$target]}")
        rm -rf "$corpus"
    elif [[ ! $FUZZ_SECONDS =~ ^[1-9][0-9]*$ ]]; then
        echo "FUZZ_SECONDS takes a number of seconds, not '$FUZZ_SECONDS'" >&2
        exit 2
    fi
    mkdir -p "$corpus"
    log=$folder/$target.log
    if ! VB_FUZZ_SEEDS=$corpus "$folder/$target" "${options[@]}" -max_len=8192 -timeout=20 \
        -artifact_prefix="$folder/$target-" "$corpus" >"$log" 2>&1; then
        grep -v '^#[0-9]*\s' "$log" >&2
        echo "FAIL fuzz $target. To repeat it, give $folder/$target the file named above" >&2
        exit 1
    fi
    sed -En "s/^#([0-9]+)\s+DONE\s+cov: ([0-9]+).*/PASS fuzz $target: \1 inputs, \2 edges/p" "$log"
done
