/* Finding a request its buffers. */
#include "tb/sequences/internal.h"

#include <endian.h>

enum { EMPTY_ENTRY_PERCENT = 10, MATCHING_COMPARE_PERCENT = 60 };

static uint32_t draw_entry_length(uint32_t left, uint32_t entries_left)
{
    if (entries_left == 1)
        return left;
    if (vb_chance(EMPTY_ENTRY_PERCENT))
        return 0;
    return vb_between(0, (uint32_t)(2ULL * left / entries_left));
}

static uint8_t *bytes_of(const struct vb_buffer *buffer)
{
    const struct vb_region *region = &buffer->pool->region;
    return region->bytes + (buffer->sge.address - region->start);
}

static void refill(const struct vb_buffer *buffer)
{
    vb_random_fill(vb_stream(), bytes_of(buffer), buffer->sge.length);
}

static struct vb_request *allocate_request(uint32_t buffers)
{
    struct vb_request *request = vb_allocate(sizeof *request + buffers * sizeof(struct vb_buffer));
    request->signalled = true;
    request->buffer_count = buffers;
    return request;
}

static struct vb_request *prepare(struct vb_host *host, const struct vb_work *work, bool is_source)
{
    if (work->sges > VB_MAX_SGES)
        vb_fail("a request has at most %d entries, not %u", VB_MAX_SGES, work->sges);
    if (work->sges == 0 && work->length > 0 && !work->local)
        vb_fail("a request with no entries cannot have %u bytes", work->length);

    struct vb_request *request = allocate_request(work->sges);
    for (uint32_t index = 0; index < work->sges; index++) {
        struct vb_buffer *buffer = &request->buffers[index];
        if (work->local) {
            buffer->sge = work->local[index];
        } else {
            uint32_t left = work->length - request->length;
            *buffer = vb_take_buffer(host, draw_entry_length(left, work->sges - index));
            if (is_source)
                refill(buffer);
        }
        request->length += buffer->sge.length;
    }
    return request;
}

struct vb_request *vb_prepare_receive(struct vb_host *host, const struct vb_work *work)
{
    struct vb_request *request = prepare(host, work, false);
    request->malformed = work->malformed;
    return request;
}

static struct vb_buffer take_target(struct vb_host *host, const struct vb_work *work,
                                    uint32_t length)
{
    bool is_atomic = vb_has_trait(work->opcode, VB_IS_ATOMIC);
    struct vb_buffer target = is_atomic ? vb_take_word(host) : vb_take_buffer(host, length);
    if (vb_has_trait(work->opcode, VB_SCATTERS))
        refill(&target);
    if (work->opcode == VB_WR_COMPARE_SWAP && vb_chance(MATCHING_COMPARE_PERCENT))
        memcpy(bytes_of(&target), &(uint64_t){htole64(work->compare)}, VB_ATOMIC_BYTES);
    return target;
}

static void find_target(const struct vb_end *end, const struct vb_work *work,
                        struct vb_request *request)
{
    if (work->remote.key != 0) {
        request->remote.sge = work->remote;
    } else if (end->peer && request->length <= VB_MAX_MESSAGE_BYTES) {
        request->remote = take_target(end->peer->host, work, request->length);
    } else {
        request->remote.sge.address = vb_random_next(vb_stream()) / 2;
        request->remote.sge.key = vb_between(1, UINT32_MAX);
    }
    if (!request->remote.pool)
        request->remote.sge.length = request->length;
}

struct vb_request *vb_prepare_send(const struct vb_end *end, const struct vb_work *work)
{
    if (!vb_facts_of(work->opcode).name)
        vb_fail("%u is no opcode", work->opcode);
    struct vb_request *request =
        vb_moves_data(work->opcode)
            ? prepare(end->host, work, vb_has_trait(work->opcode, VB_GATHERS))
            : allocate_request(0);
    request->opcode = work->opcode;
    request->step = work->step;
    vb_tb.has_request_steps |= work->step != 0;
    request->signalled = !work->unsignalled || end->options.signal_all;
    if (vb_has_trait(work->opcode, VB_HAS_TARGET))
        find_target(end, work, request);
    return request;
}

uint32_t vb_spoiled_key(uint32_t key)
{
    return key ^ 1U << vb_between(0, 7);
}

void vb_list_entries(const struct vb_request *request, bool spoil, struct vb_entries *entries)
{
    for (uint32_t index = request->buffer_count; index-- > 0;) {
        struct vb_sge sge = request->buffers[index].sge;
        if (spoil && sge.length > 0) {
            sge.key = vb_spoiled_key(sge.key);
            spoil = false;
        }
        entries->posted[index] = sge;
        entries->judged[index] = (struct vb_sb_sge){sge.address, sge.length, sge.key};
    }
}
