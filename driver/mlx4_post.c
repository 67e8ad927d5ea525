/*
 * mlx4's work queues. The engine may read ahead of what is posted, so a send WQE is built in a copy
 * of its slot, and each chunk then becomes valid with its first word.
 */
#include "driver/mlx4.h"

enum {
    CHUNK_BYTES = VB_MLX4_CHUNK_BYTES,
    WORD_BYTES = 4,
    OP_BYTE = 3,
    OP_MASK = 0x1f,
    SIGNALLED = 3,
};

/* Slots */

static bool lap_is_odd(const struct vb_work_queue *sq, uint32_t count)
{
    return count & sq->shape.slots;
}

/* Makes the later chunks of what the slot held invalid. */
static void stamp(const struct vb_work_queue *sq, uint32_t count)
{
    uint8_t *slot = vb_queue_slot(sq, count);
    uint32_t bytes = vb_smaller(vb_mlx4_control_unpack(slot).size * VB_SEGMENT_BYTES,
                                1U << sq->shape.stride_log);

    for (uint32_t at = CHUNK_BYTES; at < bytes; at += CHUNK_BYTES)
        vb_store_le(slot + at, VB_MLX4_STAMP, WORD_BYTES);
}

/* A NOP that takes the whole slot, so that stamping it covers every chunk. */
static void blank_slot(const struct vb_work_queue *sq, uint32_t count, bool owner)
{
    struct vb_mlx4_control control = {
        .owner = owner, .size = (uint8_t)(vb_mellanox_wqe_room(sq->shape) / VB_SEGMENT_BYTES)};

    memset(vb_queue_slot(sq, count), 0, 1U << sq->shape.stride_log);
    vb_mlx4_control_pack(&control, vb_queue_slot(sq, count));
}

static void prepare_qp(struct vb_qp *qp)
{
    for (uint32_t slot = 0; slot < qp->sq.shape.slots; slot++) {
        blank_slot(&qp->sq, slot, true);
        stamp(&qp->sq, slot);
    }
}

/* The first chunk comes last, since its first word holds the owner bit. */
static void commit(const struct vb_qp *qp, uint8_t *slot, const uint8_t *wqe, uint32_t bytes)
{
    for (uint32_t at = (uint32_t)vb_round_up(bytes, CHUNK_BYTES); at > 0;) {
        at -= CHUNK_BYTES;
        memcpy(slot + at + WORD_BYTES, wqe + at + WORD_BYTES, CHUNK_BYTES - WORD_BYTES);
        vb_dma_barrier(qp->device);
        vb_store_words(slot + at, wqe + at, WORD_BYTES);
    }
}

/* Sends. These take the offset in the WQE at which to start, and return that of their end. */

/* A length of 0 would mean 2 GiB to an adapter, so an empty SGE becomes empty inline data. */
static uint32_t write_gather_list(uint8_t *wqe, uint32_t offset, const struct vb_send_wr *wr)
{
    for (uint32_t i = 0; i < wr->sge_count; i++, offset += VB_SEGMENT_BYTES) {
        vb_mellanox_pack_sge(&wr->sges[i], wqe + offset);
        if (wr->sges[i].length == 0)
            vb_mellanox_write_inline_header(wqe + offset, 0);
    }
    return offset;
}

static uint32_t write_inline(uint8_t *wqe, uint32_t offset, const struct vb_send_wr *wr,
                             uint32_t length)
{
    struct vb_inline_reader reader = {.sge = wr->sges};

    while (length > 0) {
        uint32_t data_at = offset + VB_INLINE_HEADER_BYTES;
        uint32_t piece = vb_smaller(length, CHUNK_BYTES - data_at % CHUNK_BYTES);

        vb_mellanox_write_inline_header(wqe + offset, piece);
        vb_read_inline(&reader, wqe + data_at, piece);
        offset = data_at + piece;
        length -= piece;
    }
    return (uint32_t)vb_round_up(offset, VB_SEGMENT_BYTES);
}

/* With a MAC, as the provider does on Ethernet; else as it does on InfiniBand. */
static uint32_t write_destination(uint8_t *wqe, uint32_t offset, const struct vb_destination *to)
{
    const struct vb_address *address = to->address;
    struct vb_mellanox_route route = vb_mellanox_route_to(address);
    struct vb_mellanox_destination destination = {.peer_qpn = to->qp_number, .qkey = to->qkey};

    if (!address->by_lid && !address->by_gid) {
        route.port = VB_MLX4_ETHERNET_PORT;
        route.lid = 0;
        route.service_level = (address->service_level & 7) << 1;
        destination.peer_mac = address->mac;
    }
    vb_mellanox_route_pack(&route, wqe + offset);
    vb_pack_gid(address, wqe + offset + VB_MELLANOX_ROUTE_BYTES);
    vb_mellanox_destination_pack(&destination, wqe + offset + VB_ADDRESS_VECTOR_BYTES);
    return offset + VB_MELLANOX_DATAGRAM_BYTES;
}

static uint32_t write_bind(uint8_t *wqe, uint32_t offset, const struct vb_mapping *mapping)
{
    struct vb_mlx4_bind bind = {
        .remote_read = mapping->rights & VB_RIGHT_REMOTE_READ,
        .remote_write = mapping->rights & VB_RIGHT_REMOTE_WRITE,
        .remote_atomic = mapping->rights & VB_RIGHT_REMOTE_ATOMIC,
        .zero_based = mapping->zero_based,
        .type_2 = mapping->window_kind == VB_KEY_KIND_WINDOW_2,
        .window_key = vb_mapped_key(mapping),
        .parent_key = mapping->parent_key,
    };
    struct vb_mlx4_bind_range range = {.address = mapping->start, .length = mapping->length};

    vb_mlx4_bind_pack(&bind, wqe + offset);
    vb_mlx4_bind_range_pack(&range, wqe + offset + VB_MLX4_BIND_BYTES);
    return offset + VB_MLX4_BIND_BYTES + VB_MLX4_BIND_RANGE_BYTES;
}

static uint32_t write_invalidation(uint8_t *wqe, uint32_t offset, uint32_t key)
{
    vb_mlx4_invalidate_pack(&(struct vb_mlx4_invalidate){.key = key}, wqe + offset);
    memset(wqe + offset + VB_MLX4_INVALIDATE_BYTES, 0, VB_SEGMENT_BYTES);
    return offset + VB_MLX4_INVALIDATE_BYTES + VB_SEGMENT_BYTES;
}

static uint32_t slots_of(const struct vb_send_wr *wr)
{
    return wr->opcode == VB_WR_NOP && wr->filler_slots > 1 ? wr->filler_slots : 1;
}

/* The slots that a filler covers must have this lap's owner bit, or the next would take them. */
static uint32_t write_filler(const struct vb_work_queue *sq, uint8_t *wqe, uint32_t slots)
{
    if (slots == 1)
        return VB_MLX4_CONTROL_BYTES;
    memset(wqe, 0, 1U << sq->shape.stride_log);
    for (uint32_t i = 1; i < slots; i++)
        blank_slot(sq, sq->head + i, lap_is_odd(sq, sq->head));
    return vb_smaller(slots << sq->shape.stride_log, VB_MELLANOX_MAX_WQE_BYTES);
}

/* All but the control segment. Returns the WQE's bytes. */
static uint32_t write_body(const struct vb_qp *qp, uint8_t *wqe, const struct vb_send_wr *wr,
                           uint32_t length)
{
    uint32_t offset = VB_MLX4_CONTROL_BYTES;

    if (wr->opcode == VB_WR_NOP)
        return write_filler(&qp->sq, wqe, slots_of(wr));
    if (wr->opcode == VB_WR_BIND)
        return write_bind(wqe, offset, &wr->mapping);
    if (wr->opcode == VB_WR_LOCAL_INVALIDATE)
        return write_invalidation(wqe, offset, wr->invalidate_key);
    if (qp->type == VB_QP_TYPE_UD)
        offset = write_destination(wqe, offset, &wr->destination);
    else if (vb_opcode_facts(wr->opcode)->is_remote)
        offset += vb_mellanox_write_remote(wqe + offset, wr);
    return wr->flags & VB_WR_INLINE ? write_inline(wqe, offset, wr, length)
                                    : write_gather_list(wqe, offset, wr);
}

static int op_of(enum vb_wr_opcode opcode)
{
    switch (opcode) {
    case VB_WR_WRITE:
        return VB_MLX4_OP_WRITE;
    case VB_WR_WRITE_IMMEDIATE:
        return VB_MLX4_OP_WRITE_IMMEDIATE;
    case VB_WR_SEND:
        return VB_MLX4_OP_SEND;
    case VB_WR_SEND_IMMEDIATE:
        return VB_MLX4_OP_SEND_IMMEDIATE;
    case VB_WR_SEND_INVALIDATE:
        return VB_MLX4_OP_SEND_INVALIDATE;
    case VB_WR_READ:
        return VB_MLX4_OP_READ;
    case VB_WR_COMPARE_SWAP:
        return VB_MLX4_OP_COMPARE_SWAP;
    case VB_WR_FETCH_ADD:
        return VB_MLX4_OP_FETCH_ADD;
    case VB_WR_LOCAL_INVALIDATE:
        return VB_MLX4_OP_LOCAL_INVALIDATE;
    case VB_WR_BIND:
        return VB_MLX4_OP_BIND;
    case VB_WR_NOP:
        return VB_MLX4_OP_NOP;
    case VB_WR_READ_INVALIDATE:
    case VB_WR_FAST_REGISTER:
        break;
    }
    return VB_NO_OP;
}

static int check_send(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    if (slots_of(wr) > vb_slots_to_sq_end(qp) ||
        slots_of(wr) > (uint32_t)VB_MELLANOX_MAX_STRIDE >> qp->sq.shape.stride_log)
        return VB_ERROR_RANGE;
    return vb_mellanox_check_list(qp, wr, vb_mellanox_overhead(qp->type));
}

static struct vb_mlx4_control control_for(const struct vb_work_queue *sq,
                                          const struct vb_send_wr *wr)
{
    bool changes_key = wr->opcode == VB_WR_BIND || wr->opcode == VB_WR_LOCAL_INVALIDATE;
    struct vb_mlx4_control control = {
        .no_error_completion = vb_is_padding(wr),
        .owner = lap_is_odd(sq, sq->head),
        .op = (uint8_t)op_of(wr->opcode),
        /* As in the provider, what BlueFlame left here on an earlier lap stays. */
        .qpn = vb_mlx4_control_unpack(vb_queue_slot(sq, sq->head)).qpn,
        .fence = wr->flags & VB_WR_FENCE,
        .solicited = wr->flags & VB_WR_SOLICITED,
        .signalled = wr->flags & VB_WR_SIGNALLED ? SIGNALLED : 0,
        .strong_order = changes_key || (wr->flags & VB_WR_LOCAL_FENCE),
        .immediate = vb_opcode_facts(wr->opcode)->has_immediate ? wr->immediate : 0,
    };

    if (wr->opcode == VB_WR_SEND_INVALIDATE)
        control.immediate = wr->invalidate_key;
    return control;
}

/* The provider pushes a WQE for which the adapter has no payload to fetch. */
static bool is_worth_pushing(const struct vb_send_wr *wr, uint32_t length)
{
    bool is_write = wr->opcode == VB_WR_WRITE || wr->opcode == VB_WR_WRITE_IMMEDIATE;

    return wr->opcode == VB_WR_READ || (is_write && wr->sge_count == 0) ||
           ((wr->flags & VB_WR_INLINE) && length > 0);
}

static uint8_t *write_send(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length)
{
    struct vb_work_queue *sq = &qp->sq;
    uint8_t *slot = vb_queue_slot(sq, sq->head);
    uint32_t stride = 1U << sq->shape.stride_log;
    uint8_t wqe[VB_MELLANOX_MAX_STRIDE];

    if (sq->head - sq->tail + slots_of(wr) > sq->shape.slots - vb_mlx4_spare_slots(sq->shape))
        return NULL;
    memcpy(wqe, slot, stride);

    struct vb_mlx4_control control = control_for(sq, wr);
    uint32_t bytes = write_body(qp, wqe, wr, length);

    control.size = (uint8_t)(bytes / VB_SEGMENT_BYTES);
    vb_mlx4_control_pack(&control, wqe);
    commit(qp, slot, wqe, vb_smaller(bytes, stride));
    for (uint32_t i = 0; i < slots_of(wr); i++)
        stamp(sq, sq->head++ + vb_mlx4_spare_slots(sq->shape));
    qp->worth_pushing = is_worth_pushing(wr, length) && bytes <= VB_MLX4_BLUEFLAME_BYTES;
    return slot;
}

static void replace_op(struct vb_qp *qp, uint8_t op)
{
    vb_replace_bits(qp->last_wqe + OP_BYTE, OP_MASK, op);
}

/* The WQE in the ring gains its index and QP number too. */
static void ring_blueflame(struct vb_qp *qp)
{
    struct vb_mlx4_control control = vb_mlx4_control_unpack(qp->last_wqe);
    uint32_t offset = VB_MLX4_BLUEFLAME + qp->page->pushes++ % 2 * VB_MLX4_BLUEFLAME_BYTES;
    uint8_t bytes[VB_MLX4_CONTROL_BYTES];

    control.index = (uint16_t)(qp->sq.head - 1);
    control.qpn = qp->number;
    vb_mlx4_control_pack(&control, bytes);
    vb_store_words(qp->last_wqe, bytes, VB_MLX4_DOORBELL_BYTES);
    vb_ring_doorbell(qp->page, offset, qp->last_wqe,
                     (unsigned)vb_round_up((uint64_t)control.size * VB_SEGMENT_BYTES, CHUNK_BYTES));
}

static void ring_send(struct vb_qp *qp)
{
    uint8_t bytes[VB_MLX4_DOORBELL_BYTES];

    if (qp->push && qp->worth_pushing && qp->sq.unrung == 1) {
        ring_blueflame(qp);
        return;
    }
    vb_mlx4_doorbell_pack(&(struct vb_mlx4_doorbell){.qpn = qp->number}, bytes);
    vb_ring_doorbell(qp->page, VB_MLX4_SQ_DOORBELL, bytes + WORD_BYTES, WORD_BYTES);
}

/* Receives */

static void store_count(const struct vb_device *device, const struct vb_block *record,
                        const struct vb_work_queue *queue)
{
    uint8_t bytes[VB_MELLANOX_COUNTER_BYTES];

    vb_mellanox_counter_pack(&(struct vb_mellanox_counter){.count = (uint16_t)queue->posted},
                             bytes);
    vb_store_record(device, record, 0, bytes, sizeof bytes);
}

static void write_receive(struct vb_qp *qp, const struct vb_receive_wr *wr)
{
    vb_mellanox_write_scatter(vb_queue_slot(&qp->rq, qp->rq.head), qp->shape.granted.receive_sges,
                              wr);
}

static void publish_receives(struct vb_qp *qp)
{
    store_count(qp->device, &qp->record, &qp->rq);
}

static void prepare_srq(struct vb_srq *srq)
{
    uint32_t slots = srq->shape.ring.slots;

    vb_mellanox_end_lists(&srq->queue);
    for (uint32_t slot = 0; slot < slots; slot++)
        vb_mellanox_link_shared(srq, slot, (slot + 1) % slots);
}

static void write_shared(struct vb_srq *srq, uint32_t slot, const struct vb_receive_wr *wr)
{
    vb_mellanox_write_scatter(vb_queue_slot(&srq->queue, slot) + VB_MELLANOX_SRQ_LINK_BYTES,
                              srq->shape.granted_sges, wr);
}

static void publish_shared(struct vb_srq *srq)
{
    store_count(srq->device, &srq->record, &srq->queue);
}

const struct vb_posting_format vb_mlx4_posting = {
    .record_bytes = VB_MELLANOX_COUNTER_BYTES,
    .size_qp = vb_mlx4_size_qp,
    .describe = vb_mlx4_describe,
    .prepare_qp = prepare_qp,
    .op_of = op_of,
    .check_send = check_send,
    .write_send = write_send,
    .replace_op = replace_op,
    .ring_send = ring_send,
    .write_receive = write_receive,
    .publish_receives = publish_receives,
    .size_srq = vb_mlx4_size_srq,
    .prepare_srq = prepare_srq,
    .link_shared = vb_mellanox_link_shared,
    .write_shared = write_shared,
    .publish_shared = publish_shared,
};
