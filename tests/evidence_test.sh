#!/bin/bash
# A check leaves its verdict with the commit that it was of, and never an earlier pass.
. tests/common.sh

evidence=$SCRATCH/evidence/lint.json
printf '#!/bin/sh\ncat %s/commit\n' "$SCRATCH" >"$SCRATCH/make"
chmod +x "$SCRATCH/make"
echo c0ffee >"$SCRATCH/commit"
check() {
    MAKE=$SCRATCH/make CONFIGURATION=usual FORMATS='irdma hns' \
        regress/evidence.sh "$SCRATCH/evidence" lint sh -c "$1"
}

# shellcheck disable=SC2016 # the check expands it
expect_status 0 check 'echo "\"more\": 1" >"$DETAILS"'
expect_json "$evidence" 'del(.finished) == {format_version: 1, kind: "lint", commit: "c0ffee", more: 1,
                         configuration: "usual", formats: ["irdma", "hns"], status: "pass"}'
expect_status 3 check "test ! -e $evidence && exit 3"
expect_json "$evidence" '.status == "fail"'
expect_status 0 check "echo decade >$SCRATCH/commit"
expect_json "$evidence" '.commit == "c0ffee+changed-meanwhile"'

# Through make, which takes other RTL for a local change.
cp -r rtl "$SCRATCH/rtl"
echo '// changed' >>"$SCRATCH/rtl/vb_fifo.sv"
expect_status 2 make synth BUILD="$SCRATCH/build" RTL_DIR="$SCRATCH/rtl" YOSYS=false
expect_json "$SCRATCH/build/regress/evidence/synthesis.json" '.status == "fail" and (.commit | test("[+][0-9]+$"))'
