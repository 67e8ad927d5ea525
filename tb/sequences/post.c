/* Posting sends: telling driver and scoreboard of each together. */
#include "tb/packet.h"
#include "tb/port.h"
#include "tb/sequences/internal.h"

#include <inttypes.h>

enum { MAX_INLINE_BYTES = 2048 };

/* Turns the entries into pointers for the driver, and gathers their bytes for the scoreboard. */
static void make_inline(const struct vb_end *end, const struct vb_request *request,
                        struct vb_wording *wording, uint8_t data[MAX_INLINE_BYTES])
{
    if (request->length > MAX_INLINE_BYTES)
        vb_fail("%" PRIu64 " bytes are too many to be inline", request->length);
    wording->judged.inline_data = data;
    wording->judged.inline_length = request->length;
    for (uint32_t index = 0; index < request->buffer_count; index++) {
        struct vb_sge *sge = &wording->entries.posted[index];
        const struct vb_region *region = &vb_region_holding(end->host, sge)->region;
        const uint8_t *bytes = region->bytes + (sge->address - region->start);
        data = mempcpy(data, bytes, sge->length);
        sge->address = (uintptr_t)bytes;
    }
}

static unsigned flags_of(const struct vb_work *work)
{
    return (work->fence ? VB_WR_FENCE : 0) | (work->local_fence ? VB_WR_LOCAL_FENCE : 0) |
           (work->unsignalled ? 0 : VB_WR_SIGNALLED) | (work->solicited ? VB_WR_SOLICITED : 0) |
           (work->is_inline ? VB_WR_INLINE : 0) | (work->flushable ? VB_WR_FLUSHABLE : 0);
}

static void word_send(const struct vb_end *end, const struct vb_work *work,
                      const struct vb_request *request, struct vb_wording *wording)
{
    vb_list_entries(request, work->bad_local_key, &wording->entries);
    uint32_t remote_key = request->remote.sge.key;
    wording->pages = NULL;
    wording->posted = (struct vb_send_wr){
        .id = request->id,
        .opcode = work->opcode,
        .flags = flags_of(work),
        .sges = wording->entries.posted,
        .sge_count = request->buffer_count,
        .immediate = work->immediate > UINT32_MAX ? vb_random_next(vb_stream()) : work->immediate,
        .remote_address = request->remote.sge.address,
        .remote_key = work->bad_remote_key ? vb_spoiled_key(remote_key) : remote_key,
        .invalidate_key = work->invalidate_key,
        .compare = work->compare,
        .swap_or_add = work->operand,
        .filler_slots = work->filler_slots,
    };
    wording->judged = (struct vb_sb_send){
        .id = request->id,
        .operation = vb_facts_of(work->opcode).judged_as,
        .signalled = !work->unsignalled,
        .solicited = work->solicited,
        .fence = work->fence,
        .local_fence = work->local_fence,
        .malformed = work->malformed,
        .flushable = work->flushable,
        .immediate = wording->posted.immediate,
        .remote_address = wording->posted.remote_address,
        .remote_key = wording->posted.remote_key,
        .sges = wording->entries.judged,
        .sge_count = request->buffer_count,
        .compare = work->compare,
        .swap_or_add = work->operand,
        .invalidate_key = work->invalidate_key,
    };
    if (work->opcode == VB_WR_BIND || work->opcode == VB_WR_FAST_REGISTER)
        vb_word_mapping(end, work, wording);
    if (end->qp.type == VB_QP_TYPE_UD && vb_moves_data(work->opcode))
        vb_word_destination(end, work, wording);
}

static void number_packets(struct vb_end *end, struct vb_request *request)
{
    struct vb_end_state *state = vb_state_of(end);
    bool is_cut = request->length > 0 && end->qp.type != VB_QP_TYPE_UD;
    request->psn_offset = state->psns_posted;
    if (vb_moves_data(request->opcode))
        request->psns = is_cut ? (request->length - 1) / end->options.mtu + 1 : 1;
    state->psns_posted += request->psns;
}

static void trace_send(const struct vb_end *end, const struct vb_work *work,
                       const struct vb_request *request)
{
    if (!vb_tb.trace)
        return;
    char key[32] = "";
    if (work->invalidate_key != 0)
        snprintf(key, sizeof key, ", for key 0x%x", work->invalidate_key);
    vb_trace_line(end->host, "post",
                  "QP %#x, request %#" PRIx64 ": %s of %" PRIu64
                  " bytes in %u entries, from PSN 0x%06x%s%s%s%s%s%s%s%s%s",
                  end->qp.number, request->id, vb_facts_of(work->opcode).name, request->length,
                  request->buffer_count, vb_psn(end->first_psn + request->psn_offset), key,
                  request->signalled ? "" : ", unsignalled", work->solicited ? ", solicited" : "",
                  work->fence ? ", fenced" : "", work->local_fence ? ", locally fenced" : "",
                  work->is_inline ? ", inline" : "", work->bad_local_key ? " [bad local key]" : "",
                  work->bad_remote_key ? " [bad remote key]" : "",
                  work->malformed ? " [malformed]" : "");
}

static void tell_of_send(struct vb_end *end, const struct vb_work *work,
                         const struct vb_request *request)
{
    struct vb_wording wording;
    uint8_t inline_data[MAX_INLINE_BYTES];
    word_send(end, work, request, &wording);
    if (work->is_inline)
        make_inline(end, request, &wording, inline_data);
    vb_demand(end->host, vb_stage_send(&end->qp, &wording.posted, NULL), "post a send");
    if (work->damage)
        work->damage(vb_last_wqe(&end->qp));
    else if (work->malformed)
        vb_replace_last_opcode(&end->qp, work->raw_opcode == VB_DRAWN
                                             ? vb_formats[vb_format_of(end)].opcodes.undefined
                                             : work->raw_opcode);
    vb_sb_post_send(vb_judge_of(end->host), end->qp.number, &wording.judged);
    vb_free(wording.pages);
}

static uint64_t submit_send(struct vb_end *end, const struct vb_work *work,
                            struct vb_request *request)
{
    bool is_padding = work->opcode == VB_WR_NOP && work->unsignalled && !work->flushable;
    uint64_t id = is_padding ? 0 : vb_tb.requests + 1;
    request->id = id;
    tell_of_send(end, work, request);
    number_packets(end, request);
    trace_send(end, work, request);
    if (is_padding)
        vb_discard_request(request);
    else
        vb_track_request(end, true, request);
    if (!work->no_doorbell)
        vb_ring(end);
    return id;
}

void vb_ring(struct vb_end *end)
{
    VB_TRACE(end->host, "ring", "QP %#x", end->qp.number);
    vb_ring_send(&end->qp);
}

static bool can_send(const struct vb_end *end)
{
    return vb_sends_outstanding(end) < end->qp.shape.granted.send_wrs;
}

static bool can_send_after_polling(struct vb_end *end)
{
    if (!can_send(end))
        vb_poll(end->send_cq);
    return can_send(end);
}

static void wait_to_send(struct vb_end *end)
{
    VB_WAIT(vb_signal_of(end->send_cq), can_send_after_polling(end), "room in a send queue");
}

uint64_t vb_post(struct vb_end *end, const struct vb_work *work)
{
    struct vb_request *request = vb_prepare_send(end, work);
    wait_to_send(end);
    return submit_send(end, work, request);
}

/* As many entries as the send has, if the peer takes them; a write's immediate needs no bytes. */
static struct vb_request *prepare_receive_for(struct vb_end *peer, const struct vb_request *send)
{
    uint32_t length = send->opcode == VB_WR_WRITE_IMMEDIATE ? 0 : send->length;
    length = peer->options.srq ? peer->options.srq->options.receive_bytes
                               : vb_receive_bytes(peer, length);
    uint32_t limit = vb_receive_sge_limit(peer);
    uint32_t sges = send->buffer_count < limit ? send->buffer_count : limit;
    sges += sges == 0 && length > 0;
    struct vb_request *receive =
        vb_prepare_receive(peer->host, VB_WORK(.length = length, .sges = sges));
    receive->must_succeed = true;
    return receive;
}

void vb_start(struct vb_end *from, const struct vb_work *work)
{
    struct vb_request *send = vb_prepare_send(from, work);
    send->must_succeed = true;
    if (from->peer && vb_needs_receive(work->opcode)) {
        struct vb_request *receive = prepare_receive_for(from->peer, send);
        /* No other task may post between the two, or sends and receives would not pair up. */
        do {
            wait_to_send(from);
            vb_wait_to_receive(from->peer);
        } while (!can_send(from));
        vb_submit_receive(from->peer, false, receive);
    }
    wait_to_send(from);
    submit_send(from, work, send);
}

bool vb_can_post(const struct vb_end *end, enum vb_wr_opcode opcode)
{
    return vb_format_has_opcode(vb_format_of(end), end->qp.type, opcode);
}
