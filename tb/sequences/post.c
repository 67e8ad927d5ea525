/* Posting: finding a request its buffers, and telling driver and scoreboard of it together. */
#include "tb/packet.h"
#include "tb/port.h"
#include "tb/sequences/internal.h"
#include "tb/trace.h"

#include <inttypes.h>

enum { MAX_INLINE_BYTES = 2048, EMPTY_ENTRY_PERCENT = 10 };

static uint32_t draw_entry_length(uint32_t left, uint32_t entries_left)
{
    if (entries_left == 1)
        return left;
    if (vb_chance(EMPTY_ENTRY_PERCENT))
        return 0;
    return vb_between(0, (uint32_t)(2ULL * left / entries_left));
}

static void refill(const struct vb_buffer *buffer)
{
    const struct vb_region *region = &buffer->pool->region;
    vb_random_fill(vb_stream(), region->bytes + (buffer->sge.address - region->start),
                   buffer->sge.length);
}

/* Waits if the pool has to grow. */
static struct vb_request *prepare(struct vb_end *end, const struct vb_work *work, bool is_source)
{
    if (work->sges > VB_MAX_SGES)
        vb_fail("a request has at most %d entries, not %u", VB_MAX_SGES, work->sges);
    if (work->sges == 0 && work->length > 0 && !work->local)
        vb_fail("a request with no entries cannot have %u bytes", work->length);

    struct vb_request *request =
        vb_allocate(sizeof *request + work->sges * sizeof request->buffers[0]);
    request->signalled = true;
    request->buffer_count = work->sges;
    for (uint32_t index = 0; index < work->sges; index++) {
        struct vb_buffer *buffer = &request->buffers[index];
        if (work->local) {
            buffer->sge = work->local[index];
        } else {
            uint32_t left = work->length - request->length;
            *buffer = vb_take_buffer(end->host, draw_entry_length(left, work->sges - index));
            if (is_source)
                refill(buffer);
        }
        request->length += buffer->sge.length;
    }
    return request;
}

static struct vb_request *prepare_send(struct vb_end *end, const struct vb_work *work)
{
    struct vb_request *request = prepare(end, work, work->opcode != VB_WR_READ);
    request->opcode = work->opcode;
    request->step = work->step;
    vb_tb.has_request_steps |= work->step != 0;
    request->signalled = !work->unsignalled || end->options.signal_all;
    if (work->opcode == VB_WR_SEND || work->opcode == VB_WR_SEND_IMMEDIATE)
        return request;

    if (work->remote.key != 0) {
        request->remote.sge = work->remote;
    } else if (end->peer && request->length <= VB_MAX_MESSAGE_BYTES) {
        request->remote = vb_take_buffer(end->peer->host, request->length);
        if (work->opcode == VB_WR_READ)
            refill(&request->remote);
    } else {
        request->remote.sge.address = vb_random_next(vb_stream()) / 2;
        request->remote.sge.key = vb_between(1, UINT32_MAX);
    }
    request->remote.sge.length = request->length;
    return request;
}

static uint32_t spoiled(uint32_t key)
{
    return key ^ 1U << vb_between(0, 7);
}

/* One list in the words of the driver and in those of the scoreboard. */
struct entries {
    struct vb_sge posted[VB_MAX_SGES];
    struct vb_sb_sge judged[VB_MAX_SGES];
};

static void list_entries(const struct vb_request *request, bool spoil, struct entries *entries)
{
    for (uint32_t index = request->buffer_count; index-- > 0;) {
        struct vb_sge sge = request->buffers[index].sge;
        if (spoil && sge.length > 0) {
            sge.key = spoiled(sge.key);
            spoil = false;
        }
        entries->posted[index] = sge;
        entries->judged[index] = (struct vb_sb_sge){sge.address, sge.length, sge.key};
    }
}

/* Turns the entries into pointers for the driver, and gathers their bytes for the scoreboard. */
static void make_inline(const struct vb_end *end, const struct vb_request *request,
                        struct entries *entries, uint8_t data[MAX_INLINE_BYTES])
{
    if (request->length > MAX_INLINE_BYTES)
        vb_fail("%" PRIu64 " bytes are too many to be inline", request->length);
    for (uint32_t index = 0; index < request->buffer_count; index++) {
        struct vb_sge *sge = &entries->posted[index];
        const uint8_t *bytes = vb_bytes_of(end->host, sge);
        data = mempcpy(data, bytes, sge->length);
        sge->address = (uintptr_t)bytes;
    }
}

static unsigned flags_of(const struct vb_work *work)
{
    return (work->fence ? VB_WR_FENCE : 0) | (work->unsignalled ? 0 : VB_WR_SIGNALLED) |
           (work->solicited ? VB_WR_SOLICITED : 0) | (work->is_inline ? VB_WR_INLINE : 0);
}

static void number_packets(struct vb_end *end, struct vb_request *request)
{
    struct vb_end_state *state = vb_state_of(end);
    request->psn_offset = state->psns_posted;
    request->psns = request->length == 0 ? 1 : (request->length - 1) / end->options.mtu + 1;
    state->psns_posted += request->psns;
}

static void trace_send(const struct vb_end *end, const struct vb_work *work,
                       const struct vb_request *request)
{
    VB_TRACE(
        end->host, "post",
        "QP %#x, request %#" PRIx64 ": %s of %" PRIu64
        " bytes in %u entries, from PSN 0x%06x%s%s%s%s%s%s%s",
        end->qp.number, request->id, vb_wr_opcode_name(work->opcode), request->length, work->sges,
        vb_psn(end->first_psn + request->psn_offset), request->signalled ? "" : ", unsignalled",
        work->solicited ? ", solicited" : "", work->fence ? ", fenced" : "",
        work->is_inline ? ", inline" : "", work->bad_local_key ? " [bad local key]" : "",
        work->bad_remote_key ? " [bad remote key]" : "", work->malformed ? " [malformed]" : "");
}

static uint64_t submit_send(struct vb_end *end, const struct vb_work *work,
                            struct vb_request *request)
{
    struct entries entries;
    uint8_t inline_data[MAX_INLINE_BYTES];
    list_entries(request, work->bad_local_key, &entries);
    if (work->is_inline)
        make_inline(end, request, &entries, inline_data);

    request->id = vb_tb.requests + 1;
    uint32_t remote_key = request->remote.sge.key;
    struct vb_send_wr wr = {
        .id = request->id,
        .opcode = work->opcode,
        .flags = flags_of(work),
        .sges = entries.posted,
        .sge_count = work->sges,
        .immediate = work->immediate > UINT32_MAX ? vb_random_next(vb_stream()) : work->immediate,
        .remote_address = request->remote.sge.address,
        .remote_key = work->bad_remote_key ? spoiled(remote_key) : remote_key,
    };
    vb_demand(end->host, vb_stage_send(&end->qp, &wr, NULL), "post a send");
    if (work->malformed)
        vb_replace_last_opcode(&end->qp, work->raw_opcode);

    struct vb_sb_send send = {.id = wr.id,
                              .operation = (enum vb_sb_operation)wr.opcode,
                              .signalled = request->signalled,
                              .solicited = work->solicited,
                              .fence = work->fence,
                              .malformed = work->malformed,
                              .immediate = wr.immediate,
                              .remote_address = wr.remote_address,
                              .remote_key = wr.remote_key,
                              .sges = entries.judged,
                              .sge_count = work->sges,
                              .inline_data = work->is_inline ? inline_data : NULL,
                              .inline_length = work->is_inline ? request->length : 0};
    vb_sb_post_send(vb_machine_of(end->host)->judge, end->qp.number, &send);
    number_packets(end, request);
    vb_track_request(end, true, request);
    trace_send(end, work, request);
    if (!work->no_doorbell)
        vb_ring(end);
    return request->id;
}

static uint64_t submit_receive(struct vb_end *end, bool bad_key, struct vb_request *request)
{
    struct entries entries;
    list_entries(request, bad_key, &entries);
    request->id = vb_tb.requests + 1;
    uint32_t count = request->buffer_count;

    struct vb_receive_wr wr = {.id = request->id, .sges = entries.posted, .sge_count = count};
    vb_demand(end->host, vb_post_receive(&end->qp, &wr, NULL), "post a receive");
    struct vb_sb_receive receive = {.id = request->id, .sges = entries.judged, .sge_count = count};
    vb_sb_post_receive(vb_machine_of(end->host)->judge, end->qp.number, &receive);
    vb_track_request(end, false, request);
    VB_TRACE(end->host, "post",
             "QP %#x, request %#" PRIx64 ": receive of %" PRIu64 " bytes in %u entries%s",
             end->qp.number, request->id, request->length, count,
             bad_key ? " [bad local key]" : "");
    return request->id;
}

void vb_ring(struct vb_end *end)
{
    VB_TRACE(end->host, "ring", "QP %#x", end->qp.number);
    vb_ring_send(&end->qp);
}

static bool has_room(const struct vb_end *end, bool is_send)
{
    const struct vb_qp_caps *granted = &end->qp.shape.granted;
    return is_send ? vb_sends_outstanding(end) < granted->send_wrs
                   : vb_receives_outstanding(end) < granted->receive_wrs;
}

static bool has_room_after_polling(struct vb_end *end, bool is_send)
{
    if (!has_room(end, is_send))
        vb_poll(is_send ? end->send_cq : end->receive_cq);
    return has_room(end, is_send);
}

static void wait_for_room(struct vb_end *end, bool is_send)
{
    VB_WAIT(vb_signal_of(is_send ? end->send_cq : end->receive_cq),
            has_room_after_polling(end, is_send),
            is_send ? "room in a send queue" : "room in a receive queue");
}

uint64_t vb_post(struct vb_end *end, const struct vb_work *work)
{
    struct vb_request *request = prepare_send(end, work);
    wait_for_room(end, true);
    return submit_send(end, work, request);
}

uint64_t vb_receive(struct vb_end *end, const struct vb_work *work)
{
    struct vb_request *request = prepare(end, work, false);
    wait_for_room(end, false);
    return submit_receive(end, work->bad_local_key, request);
}

/* As many entries as the send has, if the peer takes them; a write's immediate needs no bytes. */
static struct vb_request *prepare_receive_for(struct vb_end *peer, const struct vb_request *send)
{
    uint32_t limit = peer->qp.shape.granted.receive_sges;
    uint32_t length = send->opcode == VB_WR_WRITE_IMMEDIATE ? 0 : send->length;
    uint32_t sges = send->buffer_count < limit ? send->buffer_count : limit;
    struct vb_request *receive = prepare(peer, VB_WORK(.length = length, .sges = sges), false);
    receive->must_succeed = true;
    return receive;
}

void vb_start(struct vb_end *from, const struct vb_work *work)
{
    struct vb_request *send = prepare_send(from, work);
    send->must_succeed = true;
    if (from->peer && vb_needs_receive(work->opcode)) {
        struct vb_request *receive = prepare_receive_for(from->peer, send);
        /* No other task may post between the two, or sends and receives would not pair up. */
        do {
            wait_for_room(from, true);
            wait_for_room(from->peer, false);
        } while (!has_room(from, true));
        submit_receive(from->peer, false, receive);
    }
    wait_for_room(from, true);
    submit_send(from, work, send);
}
