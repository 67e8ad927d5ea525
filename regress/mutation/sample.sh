#!/bin/bash
# Prints the Yosys commands that plant COUNT random mutants, each behind a switch of its own.
# usage: sample.sh NETLIST COUNT SEED
set -euo pipefail

netlist=$1 count=$2 seed=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

refuse() {
    echo "$*" >&2
    exit 2
}
[[ $count =~ ^[1-9][0-9]{0,3}$ ]] || refuse "MUTANTS must be from 1 to 9999, not '$count'"
[[ $seed =~ ^[1-9][0-9]{0,8}$ ]] || refuse "SEED must be from 1 to 999999999, not '$seed'"

# Every place in the source is as likely as any other, however wide its signals are and however
# many instances it has. The tiny second weight lets a small design give a place more than once.
weights=(-cfg pick_cover_prcnt 0 -cfg weight_pq_s 100000 -cfg weight_cover 1)
for queue in w b c mw mb mc ms; do
    weights+=(-cfg "weight_pq_$queue" 0)
done

# Logic that only assertions use is no part of the engine.
"${YOSYS:-yosys}" -q -p "read_rtlil $netlist; chformal -remove; opt_clean" \
    -p "mutate -list $((count + count / 4 + 20)) -seed $seed ${weights[*]} -o $scratch/drawn"

# A clock is no part of the logic, and the source says nothing of a RAM port's reset or enable.
awk -v count="$count" '
    / -port (CLK|clk_i|ARST|SRST|EN) / { next }
    ++kept <= count { sub(/^mutate/, "mutate -ctrl mutant_" kept " 1 1"); print }
    END { exit kept < count }
' "$scratch/drawn" || refuse "this design has too little logic for $count mutants"
