#!/bin/bash
# Resuming, launchers and shards all give the results of a plain regression. Failures are triaged.
. tests/common.sh

out="$SCRATCH/it's a night"
suite=(regress nightly --test smoke --seeds 6 --seed 3 --dut model)
expect_status 0 "$VERBATIM" "${suite[@]}" --out "$SCRATCH/plain"
expect_plain_results() { expect_equal "$(outcomes "$out")" "$(outcomes "$SCRATCH/plain")"; }

# launcher COMMANDS: they run before each job, with the number of the run in $run.
launcher() {
    # shellcheck disable=SC2016 # the launcher expands these
    printf '#!/bin/sh\ncd %s\nrun=$(basename "$1" .sh)\n%s\necho $run >>launched\nexec "$1"\n' \
        "$SCRATCH" "$1" >"$SCRATCH/launcher"
    chmod +x "$SCRATCH/launcher"
    rm -f "$SCRATCH"/{launched,sleeper}
}
farm=(--launcher "$SCRATCH/launcher" --out "$out")
has_gone() { [[ $(ps -o state= -p "$1") != [RSDT] ]]; }

# ---- Stopped at the sixth run, and resumed ----
for signal in INT KILL; do
    # shellcheck disable=SC2016
    launcher '[ $run != 5 ] || [ -e sleeper ] || { sleep 100 & echo $! >sleeper; wait; exit; }'
    env --default-signal=INT "$VERBATIM" "${suite[@]}" "${farm[@]}" -j 1 >/dev/null &
    runner=$!
    await test -s "$SCRATCH/sleeper"
    expect_refusal "another regression is running" regress --resume --out "$out"
    kill -"$signal" "$runner"
    wait "$runner" 2>/dev/null || true
    await has_gone "$(cat "$SCRATCH/sleeper")"
    expect_status 0 "$VERBATIM" regress --resume "${farm[@]}" -j 1
    expect_equal "$(cat "$SCRATCH/launched")" "$(seq 0 11)"
    expect_plain_results
    [[ ! -e $out/verbatim-jobs ]] || fail "the jobs' files were left behind"
done

# ---- No room for the journal, which ends in half a line ----
with_little_room() { (trap '' XFSZ && ulimit -f 8 && "$@" >/dev/null); }
expect_status 2 with_little_room "$VERBATIM" "${suite[@]}" --out "$out"
expect_text "$SCRATCH/err" "--resume finishes them"
kept=$(($(wc -l <"$out/journal.jsonl") - 1))
((kept > 0)) || fail "nothing was kept"
expect_refusal "of another --seed" regress --resume --seed 4 --out "$out"
cp "$VERBATIM" "$VERBATIM-tiny" "$SCRATCH"
echo >>"$SCRATCH/verbatim-tiny"
VERBATIM=$SCRATCH/verbatim expect_refusal "of another build" regress --resume --out "$out"
expect_status 0 "$VERBATIM" "${suite[@]}" --resume --out "$out"
expect_text "$SCRATCH/out" "$((12 - kept)) still to do"
expect_plain_results
sed -i '4s/"hits":"/&0/' "$out/journal.jsonl"
expect_refusal "journal.jsonl:4: " regress --resume --out "$out"
sed -i '3s/pass/past/' "$out/journal.jsonl"
expect_refusal "journal.jsonl:3: " regress --resume --out "$out"
expect_refusal "cannot read" regress --resume --out "$SCRATCH/absent"

# ---- One host is lost once, and one for good, though its launcher claims success ----
# shellcheck disable=SC2016
launcher '[ $run != 1 ] || ! mkdir once || exit 255; [ $run != 2 ] || { echo no route >&2; exit; }'
expect_status 2 "$VERBATIM" "${suite[@]}" "${farm[@]}"
expect_equal "$(tail -n 1 "$SCRATCH/out")" "11 passed, 0 failed, 1 lost"
expect_text "$out/index.html" "no route"
expect_json "$out/results.json" '[.status, (.runs[1, 2] | .status, .lost_attempts)] ==
    ["lost", "pass", 1, "lost", 3]'
expect_status 0 "$VERBATIM" regress --resume --out "$out"
expect_plain_results

# ---- Shards ----
for shard in 1 2 3; do
    expect_status 0 "$VERBATIM" "${suite[@]}" --shard $shard/3 --out "$SCRATCH/shard$shard"
done
expect_status 0 "$VERBATIM" regress --merge "$SCRATCH"/shard{3,1,2} --out "$out"
expect_plain_results
expect_status 2 "$VERBATIM" regress --merge "$SCRATCH"/shard{1,1,2} --out "$out"
expect_equal "$(tail -n 1 "$SCRATCH/out")" "8 passed, 0 failed, 4 lost"
expect_json "$out/results.json" '[.coverage[].runs] == [4, 4]'
expect_status 0 "$VERBATIM" "${suite[@]}" --seed 9 --shard 3/3 --out "$SCRATCH/stranger"
expect_refusal "of another --seed" regress --merge "$SCRATCH"/{shard1,stranger} --out "$out"
expect_refusal "--shard needs --seed" regress nightly --shard 1/2 --dut model
expect_refusal "the I of --shard" regress --shard 3/2

# ---- Triage of failures that are planted in a journal; a pass of the same run hides none ----
mkdir "$SCRATCH/planted"
jq -c 'if .run and .run < 4 then . + {status: "fail", checker: "c", cycles: (9 - .run), message:
    (if .run < 3 then "\("ABA"[.run:.run + 1]): QP \(.run) of mlx5 at 0x\(.run)f" else "other" end)}
    else . end' \
    "$SCRATCH/plain/journal.jsonl" >"$SCRATCH/planted/journal.jsonl"
cat >"$SCRATCH/known.yaml" <<END
- {signature: "c: QP N of mlx5 at N", ticket: T-1, expires: 2999-01-01}
- {signature: "c: other", ticket: T-2, expires: 2001-01-01}
- {signature: "c: gone", ticket: T-3, expires: 2999-01-01}
END
triage=(regress --merge "$SCRATCH"/{planted,plain} --known-failures "$SCRATCH/known.yaml" --out "$out")
expect_status 1 "$VERBATIM" "${triage[@]}"
expect_json "$out/results.json" '[.passed, [.absent_failures[].ticket], (.failure_groups[] |
    [.status, .ticket, .runs, .shortest])] == [8, ["T-3"], ["new", "T-2", 1, 3], ["known", "T-1", 3, 2]]'
expect_json "$out/results.json" '[.coverage[].runs] == [2, 6]'
expect_text "$out/index.html" "New (T-2, expired 2001-01-01)"
expect_status 0 "$out/rerun.sh" --json
expect_equal "$(jq .seed "$SCRATCH/out")" "$(seq 3 6)"
expect_status 1 "$out/rerun.sh" --set nonsense=1
sed -i 's/2001-01-01/2001-02-30/' "$SCRATCH/known.yaml"
expect_refusal "known.yaml:2: expected a date" "${triage[@]}"
