#!/bin/bash
# verbatim mutate finds each mutant's fate, counts honestly, and goes on from where it was stopped.
. tests/common.sh
. tests/fake_mutants.sh

report=$SCRATCH/mutation.json
forget() { rm -r "$sample"/journals-* "$sample/trials"; }

expect_status 0 "$VERBATIM" "${mutate[@]}" -j 1
expect_equal "$(fates)" "$FATES_OF_FIRST_SIX survived survived"
expect_json "$report" '.total == {mutants: 8, not_equivalent: 8, caught: 3, caught_without_lockstep: 2,
                                  undecided: 1, survived: 4}'
expect_json "$report" '.blocks.fifo.caught == 2 and .blocks.flush.mutants == 6 and .runs == 3'
expect_json "$report" '.checkers == {hang: {without_lockstep: 1}, lockstep: {with_lockstep: 3},
                                     scoreboard: {without_lockstep: 1}}'
expect_json "$report" '.mutants[1].with_lockstep.reproduce |
                       test("^VERBATIM_MUTANTS=2 .* run middle --seed 7 .*peer=hns --set qps=2$")'
expect_text "$SCRATCH/out" "Mutant 5 survived: rtl/vb_flush_pkg.sv:2.7-2.12 inv A[0] of \$5 in top.u"
expect_text "$SCRATCH/out" "    a = b < c && d;"
expect_text "$SCRATCH/out" "ended by signal 11"
expect_text "$SCRATCH/out" "3 of 8 (37.5%)"
expect_equal "$(cut -d ' ' -f 1 "$sample/trials" | uniq | xargs)" "short middle long"
expect_text "$sample/trials" "long rtl [2,3] --set patience=2800"
! grep -E 'rtl \[([0-9,]*[5-8]|[0-9]\] .*patience)' "$sample/trials" ||
    fail "a survivor of lockstep ran without it, or a lone mutant was hurried"

# Equivalence is asked once, and costs no more runs.
rm "$sample/trials"
printf '#!/bin/sh\nshift; echo "$*" >>%s/asked; echo 7\n' "$SCRATCH" >"$SCRATCH/prover"
chmod +x "$SCRATCH/prover"
declare_equivalent() {
    jq "[{mutant: .mutants[$1 - 1].name, reason: \"$2\"}]" "$report" >"$SCRATCH/equivalents.yaml"
}
equivalence=(--prover "$SCRATCH/prover" --equivalents "$SCRATCH/equivalents.yaml")
declare_equivalent 8 "nothing reads it"
expect_status 2 "$VERBATIM" "${mutate[@]}" --prover false
[[ ! -e $report ]] || fail "an old report outlived a measurement that stopped"
expect_status 0 "$VERBATIM" "${mutate[@]}" "${equivalence[@]}"
expect_equal "$(fates)" "$FATES_OF_FIRST_SIX proved_equivalent declared_equivalent"
expect_text "$SCRATCH/out" "3 of 6 (50.0%)"
[[ ! -e $sample/trials ]] || fail "finished runs were done again"

# The regression's report shows the survivors, as text.
mkdir -p "$SCRATCH/night/evidence"
cp "$report" "$SCRATCH/night/evidence"
expect_status 0 "$VERBATIM" regress --test registers --seeds 1 --dut model --out "$SCRATCH/night"
expect_equal "$(xmllint --html --xpath 'count(//table[@class="survivors"]//code[.="a = b < c && d;"])' \
    "$SCRATCH/night/index.html" 2>/dev/null)" 3

declare_equivalent 1 wrongly
expect_status 1 "$VERBATIM" "${mutate[@]}" "${equivalence[@]}"
expect_text "$SCRATCH/out" "Mutant 1 is held to be equivalent, but was caught"
expect_json "$report" '.status == "fail"'
expect_equal "$(<"$SCRATCH/asked")" "1 2 3 4 5 6 7 8"
declare_equivalent 8 " "
expect_refusal "not equivalent without a reason" "${mutate[@]}" "${equivalence[@]}"

# A prover that is wrong about a caught mutant fails the measurement.
rm "$sample"/journals-*/prover.jsonl
sed -i 's/echo 7/echo 2/' "$SCRATCH/prover"
expect_status 1 "$VERBATIM" "${mutate[@]}" --prover "$SCRATCH/prover"
expect_text "$SCRATCH/out" "Mutant 2 is held to be equivalent, but was caught"

# A run that is killed from outside decides nothing, and nor does half a line of a journal.
touch "$sample/trials" "$sample/evict"
forget
expect_status 2 "$VERBATIM" "${mutate[@]}" -j 1
expect_text "$SCRATCH/err" "stopped with 1 runs to go"
rm "$sample/evict" "$sample/trials"
printf '{"run":2' | tee -a "$sample"/journals-*/worker-0.jsonl >/dev/null
expect_status 0 "$VERBATIM" "${mutate[@]}" -j 2
expect_equal "$(fates)" "$FATES_OF_FIRST_SIX survived survived"
expect_equal "$(cut -d ' ' -f 1 "$sample/trials" | uniq)" long

# Another program starts afresh. Workers side by side come to the same fates.
echo "3 4 fake.o" >"$sample/parts"
expect_status 0 "$VERBATIM" "${mutate[@]}" -j 3 --first 6
expect_equal "$(fates)" "$FATES_OF_FIRST_SIX"
expect_text "$sample/trials" short

forget
touch "$sample/unsound"
expect_status 2 "$VERBATIM" "${mutate[@]}" -j 1
expect_text "$SCRATCH/err" "the netlist fails with no mutant on"

forget
sed -i '2a exec sleep 60' "$sample/verbatim"
expect_status 2 "$VERBATIM" "${mutate[@]}" -j 1 --first 1 --time-limit 1
expect_text "$SCRATCH/err" "stopped at the time limit"

sed -i 's/"pass"/"fail"/' "$sample/runs/results.json"
expect_refusal "did not pass" "${mutate[@]}"
sed -i 's/mutant_2 /mutant_9 /' "$sample/mutants.ys"
expect_refusal "mutants.ys:2: not mutant_2" "${mutate[@]}"
expect_refusal "mutate needs the folder of a sample" mutate
