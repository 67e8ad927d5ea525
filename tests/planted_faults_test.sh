#!/bin/bash
# Each check can fail. A fault in the RTL alone trips lockstep; the same fault in the model too
# leaves lockstep blind, and trips the scoreboard. No test below meets another's fault, so one build
# holds them all.
. tests/common.sh
. tests/verbs/common.sh

cp -r rtl model "$SCRATCH"
planted=$SCRATCH/build/bin/verbatim

# plant FILE RIGHT WRONG
plant() {
    local text
    text=$(<"$SCRATCH/$1")
    [[ $text == *"$2"* ]] || fail "$1 no longer says: $2"
    printf '%s\n' "${text/"$2"/"$3"}" >"$SCRATCH/$1"
}

build() {
    expect_status 0 make BUILD="$SCRATCH/build" RTL_DIR="$SCRATCH/rtl" MODEL_DIR="$SCRATCH/model" \
        WITH_FASTEST_RTL=0 RTL_OPTIMIZE=-O0 CFLAGS=-O0
}

# expect_caught CHECKER TEST [OPTION...]
expect_caught() {
    expect_status 1 "$planted" run "${@:2}" --json
    expect_json "$SCRATCH/out" ".status == \"fail\" and .failure.checker == \"$1\""
}

# A wrong field of a completion, a broken ordering rule, and a hole in the protection.
victims=(immediates flag_fence key_remote)
declare -A boundaries=(
    [immediates]='u_qp_ctx.u_completions.u_items: immediate is 0x'
    [flag_fence]='u_packetizer.u_'
    [key_remote]='_checked.u_items: page_table is 0x'
)
plant rtl/vb_responder_pkg.sv 'completion.immediate = job.immediate' 'completion.immediate = ~job.immediate'
plant rtl/vb_packetizer.sv 'wqe_i.fenced && reads != 0' 'wqe_i.fenced && reads > 1'
plant rtl/vb_key_rules_pkg.sv 'key_byte && key.pd == user.pd' key_byte
# A CQ that fills its spare slot.
plant rtl/vb_cq_rules_pkg.sv "32'(fills_every_slot(outcome.cq.format))" 1
build

expect_status 0 "$planted" run ring_padding
expect_caught assertion cq_overflow
expect_text "$SCRATCH/out" never_overfull

for victim in "${victims[@]}"; do
    expect_status 0 "$planted" run "$victim" --dut model
    expect_caught lockstep "$victim"
    expect_text "$SCRATCH/out" 'The RTL alone fails too (scoreboard'

    expect_text "$SCRATCH/out" "${boundaries[$victim]}"

    # The command in the report fails in the same cycle.
    cycle=$(jq .failure.cycle "$SCRATCH/out")
    expect_status 1 sh -c "$(jq -r .failure.reproduce "$SCRATCH/out")"
    expect_text "$SCRATCH/out" "lockstep at cycle $cycle"
done

# Under a stock provider too. The recording fails in the same cycle, and passes without the fault.
build_scenarios
expect_status 1 "$planted" exec --record "$SCRATCH/failure.rec" -- "$SCENARIOS" loopback
report=$(grep -o 'lockstep at cycle .*' "$SCRATCH/err")
expect_status 1 sh -c "$(tail -n 1 "$SCRATCH/err")"
expect_text "$SCRATCH/out" "$report"
expect_status 0 "$VERBATIM" replay "$SCRATCH/failure.rec"
expect_text "$SCRATCH/out" 'did not come back'

plant model/responder.c 'completion->immediate = job->immediate' 'completion->immediate = ~job->immediate'
plant model/packetizer.c 'wqe->fenced && reads)' 'wqe->fenced && reads > 1)'
plant model/key_rules.c 'key->pd != access->user->pd' false
build

for victim in "${victims[@]}"; do
    expect_caught scoreboard "$victim"
done
