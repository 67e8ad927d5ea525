# shellcheck shell=bash
# A sample of eight mutants in $SCRATCH/sample, with a fake simulator and three runs.
#   1 is caught by the short run, with lockstep and without     2 only ever by lockstep
#   3 by lockstep in the short run, and without it in the long   4 crashes the simulator
#   5 and 6 fail only together                                   7 and 8 change nothing

sample=$SCRATCH/sample
mkdir -p "$sample/rtl" "$sample/runs"
printf '%s\n' 'package vb_flush_pkg;' '  a = b < c && d;' >"$sample/rtl/vb_flush_pkg.sv"
echo 'assign full = 1;' >"$sample/rtl/vb_fifo.sv"
for number in 1 2 3 4 5 6 7 8; do
    places='-src rtl/vb_flush_pkg.sv:1.1-3.9 -src rtl/vb_flush_pkg.sv:2.7-2.12 -src /lib/techmap.v:1.1-1.2'
    ((number > 2)) || places='-src rtl/vb_fifo.sv:1.8'
    echo "mutate -ctrl mutant_$number 1 1 -mode inv -module m\$top.u -cell \$$number -port A -portbit 0 $places"
done >"$sample/mutants.ys"

jq -n '{format_version: 1, status: "pass", suite: "fake", formats: ["irdma"], runs: [
    {test: "long", cycles: 900}, {test: "short", cycles: 10}, {test: "msn_wrap", cycles: 5},
    {test: "middle", cycles: 50, peer: "hns", pinned: ["qps=2"]}
    ] | map({seed: "7", format: "irdma", peer: "irdma", configuration: "usual"} + .)}' \
    >"$sample/runs/results.json"

cat >"$sample/verbatim" <<'END'
#!/bin/bash
test=$2 dut=$8 here=${0%/*}
echo "$test $dut [$VERBATIM_MUTANTS] ${*:9}" >>"$here/trials"
on() { [[ ,$VERBATIM_MUTANTS, == *,$1,* ]]; }
end() {
    echo "{\"test\": \"$test\", \"status\": \"$1\", \"cycles\": 1, \"digest\": \"0\",
           \"failure\": {\"checker\": \"$2\", \"cycle\": 1, \"message\": \"wrong\"}}"
    [[ $1 == pass ]]
    exit
}
[[ -e $here/evict && $test == long ]] && kill -KILL $$
[[ -e $here/unsound ]] && end fail lockstep
on 4 && kill -SEGV $$
[[ $dut == lockstep ]] && { on 1 || on 3 || { on 2 && [[ $test == middle ]]; }; } && end fail lockstep
on 1 && end fail scoreboard
on 3 && [[ $test == long ]] && end fail hang
on 5 && on 6 && end fail assertion
end pass
END
chmod +x "$sample/verbatim"
echo "1 2 fake.o" >"$sample/parts"

mutate=(mutate "$sample" --runs "$sample/runs" --sources "$sample" --out "$SCRATCH/mutation.json")
fates() {
    jq -r '.mutants | map([.fate, .with_lockstep.checker, .without_lockstep.checker] |
           map(values) | join(":")) | join(" ")' "$SCRATCH/mutation.json"
}
readonly FATES_OF_FIRST_SIX='caught:lockstep:scoreboard caught:lockstep caught:lockstep:hang undecided survived survived'
export mutate FATES_OF_FIRST_SIX
