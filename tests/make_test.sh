#!/bin/bash
# The build follows its settings, deps installs only what is missing, and the test runner counts.
. tests/common.sh

build=$SCRATCH/build
object=$build/obj/model/wqe.o
stamp() { stat -c %y "$object"; }

expect_status 0 make BUILD="$build" "$object"
before=$(stamp)
expect_status 0 make BUILD="$build" "$object"
expect_equal "$(stamp)" "$before"
for setting in CFLAGS=-O1 RTL_DIR="$SCRATCH" CONFIG=tiny; do
    expect_status 0 make BUILD="$build" "$object"
    before=$(stamp)
    expect_status 0 make BUILD="$build" "$setting" "$object"
    [[ $(stamp) != "$before" ]] || fail "$setting left a stale object"
done
expect_text "$build/gen/vb_spec.h" "VB_LIST_DEPTH 2U"

cp -r model "$SCRATCH/model"
echo 'int only_in_the_copy;' >>"$SCRATCH/model/wqe.c"
expect_status 0 make BUILD="$build" MODEL_DIR="$SCRATCH/model" "$object"
expect_text "$object" only_in_the_copy
rm -r "$SCRATCH/model"
expect_status 0 make BUILD="$build" "$object"
! grep -q only_in_the_copy "$object" || fail "MODEL_DIR left a stale object"

expect_status 2 make BUILD="$build" CONFIG=huge
expect_text "$SCRATCH/err" "tiny usual"

expect_status 0 make BUILD="$build" clean
[[ ! -e $build ]] || fail "clean left the build folder"
expect_status 2 make BUILD="$SCRATCH" clean

# A machine that has only gcc, for a user who is not root. Nothing is really installed.
mkdir "$SCRATCH/bin"
stub() {
    printf '#!/bin/sh\n%s\n' "$2" >"$SCRATCH/bin/$1"
    chmod +x "$SCRATCH/bin/$1"
}
stub dpkg-query 'echo installed:gcc; echo config-files:ccache'
stub id 'echo 1000'
stub sudo "echo \" \$* \" >'$SCRATCH/sudo'"
PATH=$SCRATCH/bin:$PATH expect_status 0 make BUILD="$build" deps "$object"
[[ -e $object ]] || fail "the goal after deps was not made"
expect_text "$SCRATCH/sudo" " ccache "
expect_text "$SCRATCH/sudo" " verilator "
! grep -E ' (gcc|tshark) ' "$SCRATCH/sudo" || fail "deps asked for more than the goal needs"
PATH=$SCRATCH/bin:$PATH OTHER_PACKAGES=foreign expect_status 0 make deps
expect_text "$SCRATCH/sudo" " tshark "
expect_text "$SCRATCH/sudo" " libclang-rt-dev "
! grep foreign "$SCRATCH/sudo" || fail "deps took a list from the environment"

stub good_test 'true'
stub bad_test 'echo the reason; false'
stub slow_test 'sleep 60'
BUILD=$build TIME_LIMIT=1 expect_status 1 tests/run.sh "$SCRATCH"/bin/*_test "$SCRATCH/absent_test"
expect_equal "$(tail -n 1 "$SCRATCH/out")" "1 passed, 3 failed"
expect_text "$SCRATCH/out" "the reason"
stub good_test.sh 'true'
BUILD=$build expect_status 0 tests/run.sh "$SCRATCH"/bin/good_test*
BUILD=$build expect_status 1 tests/run.sh
