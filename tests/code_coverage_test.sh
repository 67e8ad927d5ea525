#!/bin/bash
# Code coverage, from the instruments to the reports. The programs run from a folder of their own.
. tests/common.sh

mkdir "$SCRATCH/bin" "$SCRATCH/tmp"
cp "$VERBATIM" "$SCRATCH/bin"
built=$(realpath "$VERBATIM-usual-instrumented")
VERBATIM=$SCRATCH/bin/verbatim
instrumented=$VERBATIM-usual-instrumented
tree=$PWD
cd "$SCRATCH"
export TMPDIR=$SCRATCH/tmp
suite=(regress nightly --config usual --test cq_overflow --seeds 3 --seed 7 --testplan plan.yaml)
sed '/performance:/d; s/toggles: [0-9]*/toggles: 1/' "$tree/regress/testplan.yaml" >plan.yaml

expect_refusal "Run 'make instrumented', or use --no-code-coverage" "${suite[@]}"
expect_refusal "needs verbatim-usual-instrumented" run smoke --collect lines
expect_status 0 "$VERBATIM" "${suite[@]}" --no-code-coverage --out plain
expect_json plain/results.json '.coverage[0].kinds | keys == ["functional"]'
cp "$built" bin

# ---- What is counted ----

# hits FILE PATTERN: those of each point that matches.
hits() { "$VERBATIM" coverage show "$1" --points "$2" | cut -f 2 | xargs; }
# at FILE TEXT: the end of the names of the points on the line that says so.
at() { echo "@${1##*/}:$(grep -nF -m 1 -- "$2" "$tree/$1" | cut -d : -f 1)"; }

expect_status 0 "$instrumented" run smoke --coverage smoke.cov --json
expect_equal "$(jq .digest out)" "$("$VERBATIM" run smoke --json | jq .digest)"
expect_status 0 "$instrumented" run doorbell_owner --collect lines --coverage owner.cov
expect_equal "$(ls tmp)" ""

# A return in a function of a package, which Verilator alone never counts, and its like in the model.
dropped="branch.if$(at rtl/vb_doorbells_pkg.sv 'qp.owner != doorbell.owner')"
expect_equal "$(hits smoke.cov "$dropped") $(hits owner.cov "$dropped")" "0 1"
overflow="model.*$(at model/cq_rules.c VB_EVENT_TYPE_CQ_ERROR)"
expect_equal "$(hits smoke.cov "$overflow")" 0
for file in $(<"$tree/rtl/packages.f"); do
    hits smoke.cov "line.*@$file:*" >/dev/null || fail "no line of $file is a point"
done

expect_equal "$(hits smoke.cov "line.u_cqe.block$(at rtl/vb_cqe.sv always_comb)")" 1

# Like instances are apart, a reset is counted, and the random state before it is not.
expect_equal "$(hits smoke.cov cover.u_cqe.u_failed_*.full)" "0 0"
expect_equal "$(hits smoke.cov "branch.u_*_reader.u_descriptors.if$(at rtl/vb_fifo.sv 'if (!rst_n_i)')")" "1 1 1"
pushes=".if$(at rtl/vb_fifo.sv 'if (push_i) tail_q')"
expect_equal "$(hits smoke.cov "branch.u_registers.u_qp_doorbells$pushes")" 1
expect_equal "$(hits smoke.cov "branch.u_cqe.u_failed_cqs$pushes")" 0
expect_equal "$(hits smoke.cov 'cover.u_qp_ctx.r[et]*_to_[ir]*')" "1 1 0 0"

# Toggles: of a wide signal, of a constant, and none if they were not asked for.
expect_equal "$(hits smoke.cov toggle.rx_rows_data.511) $(hits smoke.cov toggle.mem_rready_o)" "1 0"
expect_equal "$(hits smoke.cov 'toggle.mem_araddr_o.[45]')" "0 1"
expect_equal "$(hits owner.cov toggle.clk_i)" 0

expect_status 0 "$instrumented" run doorbell_owner --collect lines --against smoke.cov
expect_text out "$dropped"
expect_status 0 "$VERBATIM" run cq_overflow --dut model --against smoke.cov
expect_text out cq_event.irdma.overflow

# ---- A regression, here and on a farm ----

cat >waivers.yaml <<'END'
- name: "branch.if@vb_doorbells_pkg.sv:*"
  source: qp.owner  !=  doorbell.owner
  reason: <b>Waived</b> by its text
- {source: no such text, reason: Stale}
- {name: "branch.*", source: "if (!rst_n_i)", reason: Needless}
END
expect_status 0 "$VERBATIM" "${suite[@]}" --waivers waivers.yaml --out night
expect_text out "Code coverage of usual: cover "
expect_json night/results.json '.coverage[0] | (.kinds | length == 6 and all(.covered > 0)) and
    .kinds.branch.waived == 1 and (.stale_waivers | length == 2) and
    (.groups[] | select(.name == "cover.caches.sv").testpoints | index("capacity") != null)'
expect_equal "$(hits night/coverage-usual.cov toggle.clk_i)" 1
expect_equal "$(hits night/coverage-usual.cov "$overflow")" 3
expect_status 0 "$VERBATIM" "${suite[@]}" --launcher sh --out farm
cmp night/coverage-usual.cov farm/coverage-usual.cov

expect_status 0 "$VERBATIM" coverage rank night/coverage-usual.cov smoke.cov owner.cov
expect_text out "run doorbell_owner"
expect_refusal "different build" coverage merge smoke.cov plain/coverage-usual.cov -o both.cov
echo "- {name: '$dropped', reason: By number}" >numbered.yaml
expect_refusal "numbered.yaml:1: lines move" coverage summary smoke.cov --waivers numbered.yaml

# ---- Reports ----

commit=$(jq -r .commit night/results.json)
expect_text night/coverage-usual.info "# commit: $commit"
(cd night/coverage-usual && genhtml --branch-coverage -o "$SCRATCH/lcov" ../coverage-usual.info) >out 2>&1
expect_text out "$(jq -r '.coverage[0].kinds.branch | "(\(.covered) of \(.points) branches)"' night/results.json)"
! grep -i warning out || fail "genhtml complained"

ucis() { xmllint --xpath "$1" night/coverage-usual.ucis.xml 2>/dev/null; }
expect_equal "$(ucis 'count(//*[@alias]/*[@coverageCount > 0]/*)')" \
    "$(jq '.coverage[0].kinds | del(.functional) | map(.covered) | add' night/results.json)"
expect_equal "$(ucis "string(//*[@alias = '$dropped']/@excludedReason)")" "<b>Waived</b> by its text"

page=coverage-usual/rtl/vb_doorbells_pkg.sv.html
expect_text night/index.html "href=\"$page\""
expect_equal "$(xmllint --html --xpath "string(//tr[td = '$dropped']/td[2])" "night/$page" 2>/dev/null)" \
    "Waived: <b>Waived</b> by its text"

# A regression without code coverage leaves none of the last one's.
expect_status 0 "$VERBATIM" "${suite[@]}" --dut model --out night
expect_equal "$(cd night && echo coverage*)" "coverage-usual.cov coverage-usual.ucis.xml"
