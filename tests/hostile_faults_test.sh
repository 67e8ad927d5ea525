#!/bin/bash
# Each check of docs/hostile-input.md can fail. One copy of the model holds all the faults, and the
# variable FAULT wakes one of them. Well-behaved traffic meets none.
. tests/common.sh

cp -r model "$SCRATCH"
planted=$SCRATCH/verbatim

# plant FILE RIGHT WRONG
plant() {
    local text
    text=$(<"$SCRATCH/model/$1")
    [[ $text == *"$2"* ]] || fail "model/$1 no longer says: $2"
    printf '%s\n' "${text/"$2"/"$3"}" >"$SCRATCH/model/$1"
}

# expect_caught FAULT CHECKER WORDS TEST [OPTION...]
expect_caught() {
    FAULT=$1 expect_status 0 "$planted" run smoke --dut model
    FAULT=$1 expect_status 1 "$planted" run "${@:4}" --dut model --json
    expect_json "$SCRATCH/out" ".failure.checker == \"$2\""
    expect_text "$SCRATCH/out" "$3"
}

plant key_rules.c 'key->pd != access->user->pd' 'key->pd != access->user->pd && !HAS(any_pd)'
plant key_rules.c '> key->length - offset' '> key->length - offset +
    (access->rights & ~VB_RIGHT_REMOTE_READ ? HAS(writes_past) : HAS(reads_past))'
plant key_rules.c '? VB_RIGHT_LOCAL_WRITE' '&& !HAS(writable_window) ? VB_RIGHT_LOCAL_WRITE'
plant key_rules.c '!change->user.privileged' '!change->user.privileged && !HAS(any_registrar)'
plant doorbells.c 'context->owner != doorbell->owner' \
    '(context->owner != doorbell->owner && !HAS(any_sq))'
plant cq_rules.c 'cq->owner != item->owner' 'cq->owner != item->owner && !HAS(any_cq)'
plant gather.c '(uint8_t)gather->fault' 'HAS(stale_payload) ? 0 : (uint8_t)gather->fault'
plant wqe.c 'reader->phase == READER_DISCARDING &&' 'reader->phase == READER_DISCARDING &&
    !(HAS(stuck) && reader->wqe.descriptor.found == VB_FOUND_MALFORMED) &&'
plant screen.c 'packet->source_ipv4 != context->peer_ipv4' \
    'packet->source_ipv4 != context->peer_ipv4 && !HAS(any_source)'
plant model.c 'if (!inputs->rst_n)' \
    'if (!inputs->rst_n && !(HAS(busy_reset) && model->out.tx_tvalid))'
plant cqe.c 'cqe->write_error |= take_response' \
    'cqe->write_error |= !HAS(lost_cqe) & take_response'
plant event_queue.c '>> size_log ||' '>> (size_log + HAS(lost_event)) ||'

cat >"$SCRATCH/fault.h" <<'END'
#include <stdlib.h>
#include <string.h>
#define HAS(name) ({ static int has = -1; has < 0 ? has = !strcmp(getenv("FAULT"), #name) : has; })
END
cc -D_GNU_SOURCE -DVB_MODEL_LAYOUT=0 -I"$SCRATCH" -I. -I"$BUILD/gen" -include "$SCRATCH/fault.h" \
    -r -o "$SCRATCH/model.o" "$SCRATCH"/model/*.c
read -ra objects <"$BUILD/objects"
c++ -o "$planted" "${objects[@]/*\/obj\/model.o/$SCRATCH/model.o}"

long=(hostile --set inputs=200000)
expect_caught any_pd scoreboard 'DMA' "${long[@]}"
expect_caught writes_past isolation "outside the key's range" "${long[@]}"
expect_caught reads_past isolation 'bytes that its owner cannot read' "${long[@]}"
expect_caught writable_window isolation 'the key allows no write' "${long[@]}" --set abuse=sends
expect_caught any_registrar scoreboard 'DMA' "${long[@]}" --set abuse=sends
expect_caught any_sq isolation 'its owner never rang' hostile --set abuse=doorbells
expect_caught any_cq scoreboard 'not armed' "${long[@]}" --format mlx5
expect_caught stale_payload isolation 'bytes that its owner cannot read' "${long[@]}"
expect_caught stuck hang 'waiting since' "${long[@]}" --format mlx5
expect_caught any_source scoreboard 'QP' "${long[@]}" --set abuse=frames
expect_caught busy_reset wire 'malformed' reset_any_cycle --set resets=100 --seed 3
expect_caught lost_cqe hang 'vb_crowd_is_done' bus_error_any
expect_caught lost_event hang 'waiting since' queues_full
