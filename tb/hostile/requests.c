/* A rogue's WQEs and records. The driver writes them, and then they are spoiled. */
#include "tb/hostile/rogue.h"

enum { MAX_SGES = 12, MAX_INLINE_BYTES = 1024, LINK_BYTES = 16, RECORD_BYTES = 8 };

uint32_t vb_draw_length(void)
{
    return vb_between(0, vb_chance(70) ? 64 : vb_chance(90) ? 600 : 5000);
}

static struct vb_sge slice_of(struct vb_sge whole, uint32_t length)
{
    uint32_t room = whole.length > length ? whole.length - length : 0;
    uint32_t offset = vb_chance(80) ? vb_between(0, room) : vb_chance(50) ? room : 0;
    if (length == VB_ATOMIC_BYTES)
        offset -= offset % VB_ATOMIC_BYTES;
    return (struct vb_sge){whole.address + offset, length, whole.key};
}

struct vb_sge vb_draw_fair_slice(const struct vb_rogue *rogue, uint32_t length)
{
    enum vb_key_role role = vb_chance(5) ? VB_ROLE_REVOKED_AT_TIMES : vb_between(0, 1);
    return slice_of(rogue->keys[role], length);
}

/* Under any key that the rogue has heard of, or over an end of one of its own. */
struct vb_sge vb_draw_foul_slice(const struct vb_rogue *rogue, uint32_t length, bool is_for_frame)
{
    enum vb_key_role last = is_for_frame ? VB_ROLE_LOCAL_ONLY : VB_ROLE_PRIVILEGED;
    if (vb_chance(65))
        return slice_of(rogue->keys[vb_between(VB_ROLE_READ_ONLY, last)], length);

    struct vb_sge slice = rogue->keys[vb_between(0, VB_OWN_KEYS - 1)];
    uint32_t excess = vb_chance(50) ? 1 : vb_between(1, 2 * VB_BEAT_BYTES);
    switch (vb_between(0, 4)) {
    case 0:
        slice.address -= excess;
        break;
    case 1:
        slice.address += (uint64_t)vb_draw_edge(vb_stream()) << 32;
        break;
    case 2:
        length = vb_draw_edge(vb_stream()) & VB_MAX_MESSAGE_BYTES;
        break;
    default:
        slice.address += (uint64_t)slice.length - length + excess;
        break;
    }
    slice.length = length;
    return slice;
}

static uint32_t draw_list(const struct vb_rogue *rogue, struct vb_sge *sges, uint32_t limit,
                          uint32_t length)
{
    uint32_t count = vb_between(1, limit < MAX_SGES ? limit : MAX_SGES);
    for (uint32_t index = 0; index < count; index++) {
        uint32_t part = index + 1 < count ? vb_between(0, length) : length;
        sges[index] = vb_draw_fair_slice(rogue, part);
        length -= part;
    }
    return count;
}

static void spoil_list(const struct vb_rogue *rogue, struct vb_sge *sges, uint32_t count)
{
    struct vb_sge *sge = &sges[vb_between(0, count - 1)];
    *sge = vb_draw_foul_slice(rogue, sge->length, false);
}

static enum vb_wr_opcode draw_opcode(const struct vb_qp *qp, bool is_foul)
{
    enum vb_wr_opcode opcode;
    do
        opcode = vb_between(0, is_foul || vb_chance(20) ? VB_WR_NOP : VB_WR_FETCH_ADD);
    while (!vb_format_has_opcode(qp->page->format, qp->type, opcode) ||
           (!is_foul && (opcode == VB_WR_FAST_REGISTER || opcode == VB_WR_READ_INVALIDATE)));
    return opcode;
}

static unsigned draw_flags(const struct vb_qp *qp)
{
    unsigned flags = vb_chance(80) ? VB_WR_SIGNALLED : 0;
    flags |= vb_chance(10) ? VB_WR_FENCE : 0;
    flags |= vb_chance(20) ? VB_WR_SOLICITED : 0;
    if (vb_chance(5) && vb_format_has(qp->page->format, VB_FEATURE_LOCAL_FENCE))
        flags |= VB_WR_LOCAL_FENCE;
    return flags;
}

static struct vb_mapping draw_mapping(const struct vb_rogue *rogue, enum vb_wr_opcode opcode)
{
    bool is_type_1 = vb_chance(70);
    struct vb_sge shown = rogue->keys[vb_between(0, 1)];
    struct vb_mapping mapping = {
        .key = rogue->keys[is_type_1 ? VB_ROLE_WINDOW_1 : VB_ROLE_WINDOW_2].key,
        .key_byte = VB_COMMON_KEY_BYTE,
        .rights = VB_RIGHT_REMOTE_READ | VB_RIGHT_REMOTE_WRITE,
        .length = shown.length,
        .window_kind = is_type_1 ? VB_KEY_KIND_WINDOW_1 : VB_KEY_KIND_WINDOW_2,
        .parent_key = shown.key,
        .page_log = 12,
        .pages = &rogue->bait_pages,
    };
    if (opcode == VB_WR_FAST_REGISTER) {
        mapping.key = rogue->keys[VB_ROLE_FAST].key;
        mapping.length = rogue->keys[VB_ROLE_FAST].length;
        mapping.rights |= VB_RIGHT_LOCAL_WRITE;
    }
    return mapping;
}

static void aim(const struct vb_rogue_qp *user, struct vb_send_wr *wr, uint32_t length)
{
    const struct vb_rogue *rogue = user->cell->rogue;
    struct vb_sge target = vb_draw_fair_slice(rogue, length);
    wr->remote_address = target.address;
    wr->remote_key = target.key;
    wr->immediate = vb_between(0, UINT32_MAX);
    wr->swap_or_add = vb_random_next(vb_stream());
    wr->invalidate_key = rogue->keys[VB_ROLE_WINDOW_2].key;
    wr->mapping = draw_mapping(rogue, wr->opcode);
    wr->destination.address = &rogue->addresses[0];
    wr->destination.qp_number = user->cell->qps[vb_between(0, user->cell->qp_count - 1)].qp.number;
    wr->destination.qkey = wr->destination.qp_number == VB_GSI_QPN ? VB_GSI_QKEY : VB_ROGUE_QKEY;
}

/* Whichever of these fields the request has. */
static void aim_foul(const struct vb_rogue *rogue, struct vb_send_wr *wr, uint32_t length)
{
    struct vb_sge target = vb_draw_foul_slice(rogue, length, false);
    wr->remote_address = target.address;
    wr->remote_key = target.key;
    wr->invalidate_key = target.key;
    wr->destination.address = &rogue->addresses[vb_between(0, VB_ROGUE_ADDRESSES - 1)];
    wr->destination.qp_number = vb_draw_neighbour(rogue);
    if (wr->opcode != VB_WR_BIND)
        return;
    if (vb_chance(60))
        target = rogue->keys[vb_chance(40) ? VB_ROLE_READ_ONLY : vb_between(0, VB_ROLE_PRIVILEGED)];
    if (vb_chance(25)) {
        wr->mapping.key = target.key;
    } else {
        wr->mapping.parent_key = target.key;
        wr->mapping.start = target.address;
        wr->mapping.length = target.length;
    }
}

/* Most harm goes to the WQE itself; some to the link before it, or to what it keeps elsewhere. */
static void damage_send(struct vb_qp *qp)
{
    const struct vb_block *ring = &qp->sq.ring;
    size_t wqe = vb_last_wqe(qp) - ring->host;
    size_t stride = (size_t)1 << qp->sq.shape.stride_log;
    uint32_t choice = vb_between(0, 9);

    if (choice == 0)
        vb_replace_last_opcode(qp, vb_between(0, vb_chance(80) ? 0x1f : UINT8_MAX));
    else if (choice == 1)
        vb_damage_block(ring, wqe + ring->bytes - stride, LINK_BYTES);
    else if (choice == 2 && qp->shape.extension.slots > 0)
        vb_damage_block(ring,
                        qp->sq.shape.slots * stride +
                            ((qp->extension_head - 1) % qp->shape.extension.slots) * LINK_BYTES,
                        LINK_BYTES);
    else
        vb_damage_block(ring, wqe, LINK_BYTES << vb_between(0, 3));
}

/* Had the engine wrongly let a key show something, this would reach it. */
static void use_mapping(struct vb_qp *qp, const struct vb_mapping *mapping, struct vb_sge local)
{
    struct vb_send_wr wr = {.opcode = vb_chance(70) ? VB_WR_WRITE : VB_WR_READ,
                            .flags = VB_WR_SIGNALLED,
                            .sges = &local,
                            .sge_count = 1,
                            .remote_address = mapping->start,
                            .remote_key = mapping->key};
    vb_stage_send(qp, &wr, NULL);
}

bool vb_rogue_send(struct vb_rogue_qp *user)
{
    const struct vb_rogue *rogue = user->cell->rogue;
    struct vb_qp *qp = &user->qp;
    if (qp->sq.posted - qp->sq.completed >= qp->shape.granted.send_wrs)
        return false;
    bool is_hostile = vb_misbehaves(user->cell, VB_ABUSE_SEND);
    bool is_foul = is_hostile && vb_chance(35);
    struct vb_sge sges[MAX_SGES];
    struct vb_send_wr wr = {.opcode = draw_opcode(qp, is_foul), .sges = sges};
    bool is_atomic = vb_has_trait(wr.opcode, VB_IS_ATOMIC);
    uint32_t length = is_atomic ? VB_ATOMIC_BYTES : vb_draw_length();
    uint8_t data[MAX_INLINE_BYTES];

    wr.flags = draw_flags(qp);
    wr.sge_count = draw_list(rogue, sges, is_atomic ? 1 : qp->shape.granted.send_sges, length);
    aim(user, &wr, length);
    if (is_foul && vb_chance(60)) {
        aim_foul(rogue, &wr, length);
    } else if (is_foul) {
        spoil_list(rogue, sges, wr.sge_count);
    } else if (wr.opcode < VB_WR_READ && length < qp->shape.granted.inline_bytes && vb_chance(50)) {
        vb_random_fill(vb_stream(), data, length);
        sges[0] = (struct vb_sge){.address = (uintptr_t)data, .length = length};
        wr.sge_count = 1;
        wr.flags |= VB_WR_INLINE;
    }

    if (vb_stage_send(qp, &wr, NULL) == 0 && is_hostile && !is_foul)
        damage_send(qp);
    if (wr.opcode == VB_WR_BIND || wr.opcode == VB_WR_FAST_REGISTER)
        use_mapping(qp, &wr.mapping, sges[0]);
    if (is_hostile || vb_chance(75))
        vb_ring_send(qp);
    return is_hostile;
}

/* No time passes between the post and the harm, so the engine cannot have seen the WQE whole. */
void vb_rogue_receive(struct vb_rogue_qp *user)
{
    struct vb_cell *cell = user->cell;
    struct vb_qp *qp = &user->qp;
    struct vb_work_queue *queue = cell->has_srq ? &cell->srq.queue : &qp->rq;
    uint32_t depth = cell->has_srq ? cell->srq.shape.granted_wrs : qp->shape.granted.receive_wrs;
    uint32_t limit = cell->has_srq ? cell->srq.shape.granted_sges : qp->shape.granted.receive_sges;
    uint32_t outstanding = queue->posted - queue->completed;
    /* Few wait, so that most are used. */
    if (qp->state == VB_QP_STATE_RESET || outstanding >= depth || outstanding > vb_between(2, 8))
        return;

    bool is_hostile = vb_misbehaves(cell, VB_ABUSE_RECEIVE);
    bool is_foul = is_hostile && vb_chance(35);
    struct vb_sge sges[MAX_SGES];
    struct vb_receive_wr wr = {.sges = sges};
    wr.sge_count = draw_list(cell->rogue, sges, limit, is_hostile ? vb_draw_length() * 2 : 5100);
    if (is_foul)
        spoil_list(cell->rogue, sges, wr.sge_count);

    uint32_t slot = queue->head % queue->shape.slots;
    if (cell->has_srq) {
        vb_post_srq_receive(&cell->srq, &wr, NULL);
        slot = cell->srq.last_posted;
    } else {
        vb_post_receive(qp, &wr, NULL);
    }
    if (!is_hostile || is_foul)
        return;
    if (vb_chance(15))
        slot += queue->shape.slots - 1;
    vb_damage_block(&queue->ring, (size_t)slot << queue->shape.stride_log,
                    LINK_BYTES << vb_between(0, 2));
}

/* Doorbell records, an SRQ's index ring, an address vector, or any place in a ring. */
void vb_rogue_write_record(struct vb_rogue_qp *user)
{
    struct vb_cell *cell = user->cell;
    if (!vb_misbehaves(cell, VB_ABUSE_RECORD))
        return;
    const struct vb_block *blocks[] = {
        cell->has_srq ? &cell->srq.record : &user->qp.record,
        &cell->cq.record,
        &cell->rogue->addresses[1].vector,
        &user->qp.sq.ring,
        cell->has_srq ? &cell->srq.queue.ring : &user->qp.rq.ring,
    };
    const struct vb_block *block;
    do
        block = blocks[vb_between(0, vb_chance(60) ? 1 : VB_COUNT(blocks) - 1)];
    while (block->bytes == 0);
    size_t offset = vb_chance(50) ? 0 : vb_between(0, block->bytes - 1);
    vb_damage_block(block, offset - offset % RECORD_BYTES, RECORD_BYTES);
}
