#!/bin/bash
# The example firmware on the RISC-V platform: on each inside, under faults, and going wrong.
. tests/example.sh

platform=$STAGE/bin/verbatim-platform
firmware=$SCRATCH/firmware/firmware.elf

make_example 0 firmware run FORMAT=IRDMA DUTS=lockstep
expect_equal "$(grep -c '^send again: ok' "$SCRATCH/out")" 2
make_example 0 firmware run
expect_equal "$(grep -c ': ok$' "$SCRATCH/out")" 36
expect_equal "$(grep -c '^NAKS_SENT 1$' "$SCRATCH/out")" 4
# The native build, the model and lockstep each explain the QP error.
expect_equal "$(grep -c 'engine, cycle [0-9]*: QP 0x3: key 0x200 refuses' "$SCRATCH/err")" 3
expect_text <(gdb -nx -batch -ex 'break move_data' -ex run -ex backtrace "$SCRATCH/firmware/native") \
    "in firmware_main"

# link_native PROGRAM FILE_OR_OPTION...
link_native() {
    local flags
    read -r -a flags < <(pkg-config --cflags --libs verbatim-driver verbatim-sim)
    cc -I. -o "$SCRATCH/$1" "${@:2}" examples/firmware/{port,native}.c "${flags[@]}"
}

link_native careless tests/platform/careless.c
expect_status 0 "$SCRATCH/careless"
for text in 'MODIFY_QP 0x2 is refused with BAD_TRANSITION: ' 'QP 0x2: a doorbell in INIT' \
    'QP 0x2: the WQE at cursor 0, with opcode 0x2a, fails: ' 'the command ring is overrun'; do
    expect_text "$SCRATCH/err" "$text"
done

# Saving, wiping and restoring the model all along the way changes no cycle and no counter.
link_native forgetful examples/firmware/main.c tests/platform/forgetful.c -Wl,--wrap=vb_sim_run
without_addresses() { "$1" 2>&1 | sed 's/ at 0x[0-9a-f]*//'; }
expect_equal "$(without_addresses "$SCRATCH/forgetful")" "$(without_addresses "$SCRATCH/firmware/native")"

# expect_recovery CAUSE OPTION...: the firmware fails once for that cause, and then gets through.
expect_recovery() {
    expect_status 0 "$platform" "${@:2}" "$firmware"
    expect_text "$SCRATCH/err" "$2 strikes"
    expect_text "$SCRATCH/out" "$1"
    expect_equal "$(grep -c FAILED "$SCRATCH/out")" 1
}
expect_recovery "objects: FAILED" --command-timeout 2
expect_recovery "objects: FAILED" --dma-error command
expect_recovery "send: FAILED: a CQE has the wrong status" --dma-error payload:2 --dut lockstep
expect_recovery "send: FAILED: the CQ has failed" --dma-error cqe
expect_recovery "send: FAILED: the link is down" --link-loss 1:8
expect_status 0 "$platform" --link-loss 2:1 "$firmware"
! grep FAILED "$SCRATCH/out" || fail "one lost frame was not sent again"
expect_text "$SCRATCH/out" "RETRIES 1"
expect_status 1 "$platform" --link-loss 1 "$firmware"
expect_status 2 "$platform" --link-loss 5000 "$firmware"
expect_text "$SCRATCH/err" "--link-loss never struck"

expect_status 0 "$platform" --record "$SCRATCH/run" --dma-error command --link-loss 2:1 "$firmware"
expect_status 0 "$STAGE/bin/verbatim" replay "$SCRATCH/run" --dut lockstep

# expect_report ENTRY TEXT...
expect_report() {
    clang --target=riscv32 -mno-relax -fuse-ld=lld -O1 -ffreestanding -nostdlib \
        -I"$STAGE/include/verbatim" -T examples/firmware/firmware.ld -e "$1" \
        -o "$SCRATCH/$1.elf" tests/platform/misbehave.c
    expect_status 1 "$platform" --time-limit 1 "$SCRATCH/$1.elf"
    for text in "${@:2}"; do
        expect_text "$SCRATCH/err" "$text"
    done
}
expect_report illegal "trap: illegal instruction" "<illegal+0x" "write SCRATCH (0x18) = 0x0000000000001234"
expect_report breakpoint "trap: breakpoint" "<breakpoint+0x0>"
expect_report wild_store "trap: a store at 0x00000040" "<wild_store+0x"
expect_report wild_jump "trap: a jump arrives at 0x00000040" "<wild_jump+0x"
expect_report half_a_register "still waits for its high word"
expect_report polls "hang:" "<polls+0x" "write SCRATCH" "read  ENABLE" " times"
expect_report sleeps "hang:" "<sleeps+0x0>, waiting for an interrupt"
expect_report misuses "register VERSION (0x0) is read-only" "a write of less than 8 bytes"
expect_report returns_3 "the firmware returned 3"

VERBATIM=$platform
head -c 5000 "$firmware" >"$SCRATCH/short.elf"
expect_refusal "cut short" "$SCRATCH/short.elf"
expect_refusal "not an ELF file" README.md
expect_refusal "32-bit RISC-V" "$platform"
expect_refusal "cannot open" "$SCRATCH/none"
expect_refusal "unknown DMA client 'disk'" --dma-error disk "$firmware"
expect_refusal "not '0'" --command-timeout 0 "$firmware"
expect_refusal "the model alone has none" --waves "$SCRATCH/waves.fst" "$firmware"
expect_refusal "$SCRATCH/none/run" --record "$SCRATCH/none/run" "$firmware"
