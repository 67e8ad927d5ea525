#!/bin/bash
# The quick examples and the manual page, as installed. tests/package/ has those that compile RTL.
. tests/example.sh

make_example 0 model run
expect_text "$SCRATCH/out" "first: SCRATCH is 2"
expect_text "$SCRATCH/out" "second: SCRATCH is 1"
grep -qE '^second, cycle 1[0-9]{3}: register VERSION .* is read-only' "$SCRATCH/out" ||
    fail "the restored model did not explain, at its own cycle: $(cat "$SCRATCH/out")"

make_example 0 systemc run
expect_equal "$(grep -c ': COMMAND_DONE' "$SCRATCH/out")" 3

make_example 0 sequence run testplan.yaml
expect_text "$SCRATCH/out" "my_lost_ack, irdma, lockstep"
expect_status 0 "$SCRATCH/sequence/my-verbatim" regress --testplan "$SCRATCH/sequence/testplan.yaml" \
    --dut model --test my_lost_ack --out "$SCRATCH/results"
expect_text "$SCRATCH/out" "3 passed, 0 failed"
sed -i 's/hits, 2/hits, 1/' "$SCRATCH/sequence/lost_ack.c"
make_example 2 sequence run
expect_text "$SCRATCH/out" "sends->hits"

# Neither library has state of its own.
for library in model driver; do
    objdump -t "$STAGE/lib/libverbatim-$library.a" >"$SCRATCH/symbols"
    ! grep -E ' O \.t?(bss|data|data\.rel|data\.rel\.local)\s' "$SCRATCH/symbols" ||
        fail "the $library has the variables above"
done

# These two need no C++, no Verilator, and nothing else that is installed.
expect_status 0 make install-libraries WITH_RTL=0 CXX=false VERILATOR=false CFLAGS=-O0 \
    BUILD="$SCRATCH/build" DESTDIR="$SCRATCH/a folder" PREFIX=/opt
mv "$SCRATCH/a folder/opt" "$SCRATCH/libraries"
PKG_CONFIG_PATH=$SCRATCH/libraries/lib/pkgconfig make_example 0 model --always-make run

MANWIDTH=120 expect_status 0 man --warnings -M "$STAGE/share/man" verbatim
[[ ! -s $SCRATCH/err ]] || fail "$(cat "$SCRATCH/err")"
expect_text "$SCRATCH/out" "usage: verbatim decode"
expect_text "$SCRATCH/out" "usage: verbatim regress"
