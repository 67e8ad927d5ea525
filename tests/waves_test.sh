#!/bin/bash
# GTKWave drops a signal that it cannot find without a word, so ask it what it shows.
. tests/common.sh

cat >"$SCRATCH/ask.tcl" <<'TCL'
foreach name [gtkwave::getDisplayedSignals] { puts "shown $name" }
puts "end [gtkwave::getMaxTime]"
gtkwave::/File/Quit
TCL

shown_from() {
    expect_status 0 xvfb-run -a -s '-nolisten tcp' gtkwave -S "$SCRATCH/ask.tcl" "$1"
    sed -n 's/^shown //p' "$SCRATCH/out" >"$SCRATCH/shown"
}

save_file="$SCRATCH/two words.gtkw"
expect_status 0 "$VERBATIM" run smoke --json
plain=$(jq -c '[.cycles, .digest]' "$SCRATCH/out")
expect_status 0 "$VERBATIM" run smoke --json --waves "$SCRATCH/two words.fst"
expect_equal "$(jq -c '[.cycles, .digest]' "$SCRATCH/out")" "$plain"
cycles=$(jq .cycles "$SCRATCH/out")

shown_from "$save_file"
expect_text "$SCRATCH/out" "end ${cycles}000"
grep '^engine' "$save_file" | diff - "$SCRATCH/shown" || fail "GTKWave did not show those"
for engine in engine0 engine1; do
    expect_text "$SCRATCH/shown" "$engine.vb_engine.tx_tdata_o[255:0]"
    expect_text "$save_file" "-$engine memory reads"
done
blocks=$(grep -c '^@c00200' "$save_file")
((blocks >= 20)) || fail "only $blocks groups for the blocks of two engines"

# A misspelt signal is indeed missed.
sed 's/tx_tdata_o/tx_tdate_o/' "$save_file" >"$SCRATCH/misspelt.gtkw"
shown_from "$SCRATCH/misspelt.gtkw"
expect_equal "$(grep -c 'vb_engine\.tx_tdat' "$SCRATCH/shown" || true)" 0
