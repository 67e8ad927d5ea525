#!/bin/bash
# Prints those of the mutants that provably change nothing: from any state and with any inputs, the
# pins, the next state and the writes to RAM are the same with the mutant as without it.
# usage: equivalent.sh SAMPLE_FOLDER NUMBER...
# shellcheck disable=SC2016 # the dollars are those of cell types
set -euo pipefail

sample=$1
shift
yosys=${YOSYS:-yosys}
abc=$(dirname "$(realpath "$(command -v "$yosys")")")/yosys-abc
readonly SECONDS_EACH=10
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The engine is cut at its state, and the other switches are off. Only the outputs that a mutant's switch can
# reach are compared, and one more, so that there is always one.
{
    echo "read_rtlil $sample/engine.il; chformal -remove"
    echo "techmap -map $(dirname "$0")/writes.v; expose w:*effect_of_write"
    echo 'expose -evert t:$dff t:$memrd_v2; add -output spare 1'
    echo 'setattr -unset keep w:*; design -save cut'
    for number; do
        echo "design -load cut; select -assert-count 1 w:mutant_$number"
        echo "delete -output o:* w:mutant_$number %co* w:spare %u %d"
        echo "expose -input w:mutant_$number; setundef -undriven -zero; opt_clean -purge"
        echo "delete -input w:mutant_$number"
        echo 'techmap t:$add t:$sub t:$neg t:$mul t:$div t:$mod t:$sh* t:$demux; techmap t:$alu'
        for level in 0 1; do
            echo "connect -nomap -set mutant_$number 1'$level"
            echo "write_aiger2 -strash $scratch/$number-$level.aig"
        done
    done
} >"$scratch/script.ys"
"$yosys" -q -x write_aiger2 -s "$scratch/script.ys" >&2

for number; do
    answer=$(timeout $SECONDS_EACH "$abc" -s -q "&cec $scratch/$number-0.aig $scratch/$number-1.aig" || :)
    if [[ $answer == *'Networks are equivalent'* ]]; then echo "$number"; fi
done
