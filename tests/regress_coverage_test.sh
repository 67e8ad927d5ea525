#!/bin/bash
# A regression's coverage is that of its passing runs. farm_test.sh and slurm_test.sh compare it
# between the ways of running.
. tests/common.sh

VERBATIM=$(realpath "$VERBATIM")
cd "$SCRATCH"
suite=(regress nightly --test smoke --seeds 3 --seed 7 --dut model --out night)
show() { "$VERBATIM" coverage show "$@"; }
page() { xmllint --html --xpath "$1" night/index.html 2>/dev/null; } # it knows no HTML5 tags
ucis() { xmllint --nowarning --xpath "$1" night/coverage-tiny.ucis.xml; }

# ---- The same as runs by hand, and one pair of files for each configuration ----

expect_status 0 "$VERBATIM" "${suite[@]}"
percent=$(jq -r '[.coverage[].percent] | @tsv' night/results.json)
# shellcheck disable=SC2086 # two numbers
expect_equal "$(tail -n 3 out | sed 2d)" \
    "$(printf 'Coverage: usual %.1f%%, tiny %.1f%%.\n6 passed, 0 failed' $percent)"
expect_equal "$(cd night && LC_ALL=C && echo *)" \
    "$(echo coverage-{tiny,usual}.{cov,ucis.xml} history.sqlite index.html journal.jsonl junit.xml rerun.sh results.json)"

for configuration in usual tiny; do
    program=$VERBATIM
    [[ $configuration == usual ]] || program+=-$configuration
    mkdir $configuration
    "$program" run smoke --dut model --seed 7 --coverage $configuration/1.cov
    "$program" run smoke --dut model --seed 8 --format mlx5 --coverage $configuration/2.cov
    "$program" run smoke --dut model --seed 9 --format mlx4 --coverage $configuration/3.cov
    "$VERBATIM" coverage merge $configuration -o by_hand.cov
    cmp by_hand.cov night/coverage-$configuration.cov
done >/dev/null
expect_refusal "--hits needs --json" run smoke --dut model --hits

expect_equal "$(jq -r '.coverage[0].groups[].holes[]' night/results.json)" \
    "$(show usual | sed -n 's/\t0\thole$//p')"
expect_equal "$(ucis 'string(//*[@key = "commit"])')" "$(jq -r .commit night/results.json)"
expect_equal "$(ucis 'string(//*[@key = "compiler"])')" "$(jq -r .tools.compiler night/results.json)"
expect_text <(ucis 'string(//@cmd)') "verbatim-tiny run smoke --seed 7"

# ---- Waivers, on a regression that has finished ----

cat >waivers.yaml <<'END'
- {name: cq_event.*.overflow, reason: <b>Not</b> & never}
- {name: <i>gone</i>, reason: Stale}
END
expect_status 0 "$VERBATIM" regress --resume --out night --waivers waivers.yaml
expect_text out "% with waivers, 1 stale), tiny "
expect_json night/results.json 'all(.coverage[]; .runs == 3 and .waived == 6 and
    .percent == (.covered * 1000 / .points | floor) / 10 and
    .percent_with_waivers == (.covered * 1000 / (.points - 6) | floor) / 10 and
    .stale_waivers == ["waivers.yaml:2: <i>gone</i> matches nothing"] and
    ([.groups[].holes[]] | length) == .points - .covered - 6)'
expect_equal "$(ucis 'string(//*[@name = "cq_event.mlx5.overflow"]/@type)')" ignore

# ---- The page ----

bin() { page "string((//tr[td[1] = '$1'])[$2]/td[3])"; }
expect_equal "$(page '//table[@class = "holes"]//code/text()')" \
    "$(jq -r '.coverage[].groups[].holes[]' night/results.json)"
expect_equal "$(page 'string(//table[@class = "holes"]/tr[td = "send_status"]/td[2])')" \
    "memory_keys, protocol_errors"
expect_equal "$(bin cq_event.mlx5.bus_error 1)" "Hole in completion_queues"
expect_equal "$(bin cq_event.mlx5.overflow 1)" "Waived: <b>Not</b> & never"
expect_equal "$(page 'string(//p[@class = "stale"])')" "waivers.yaml:2: <i>gone</i> matches nothing"
expect_equal "$(page 'count(//table[@class = "bins"]/tr[td[2] > 0])')" \
    "$(jq '[.coverage[].covered] | add' night/results.json)"
expect_equal "$(page 'count(//tr[td[2] > 0]/following-sibling::tr[starts-with(td[3], "Hole")])')" 0

# The command beside a bin runs that configuration's program, and hits the bin.
command=$(bin qp_move.reset.to_init.accepted 2)
expect_text <(echo "$command") "verbatim-tiny run smoke"
expect_status 0 sh -c "$command --coverage again.cov"
expect_text <(show again.cov --points qp_move.reset.to_init.accepted) " run smoke"

# ---- Bad waivers are refused before anything is run or removed ----

echo '- name: a' >bad.yaml
expect_refusal "bad.yaml:1: this waiver has no reason" "${suite[@]}" --waivers bad.yaml
[[ -e night/coverage-tiny.cov ]] || fail "a refused regression removed the last one's coverage"

# ---- Failures give none, and the last regression's files do not stay ----

jq -c 'if .run then . + {status: "fail", checker: "c", message: "m"} else . end' \
    night/journal.jsonl >failed.jsonl
mv failed.jsonl night/journal.jsonl
expect_status 1 "$VERBATIM" regress --resume --out night
expect_text out "Coverage: usual 0.0%, tiny 0.0%."
expect_equal "$(find night -name 'coverage*')" ""
