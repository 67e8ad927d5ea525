/* mlx5's work queues. A slot of the SQ is a 64-byte block, and any other slot a whole WQE. */
#include "driver/mlx5.h"

enum {
    BLOCK_LOG = 6,
    CONNECTED_OVERHEAD_BYTES = 192, /* the provider leaves every WQE room for a window bind */
    DATAGRAM_OVERHEAD_BYTES = 64,
    MAX_SEND_WQE_BYTES = 1024,
    OP_BYTE = 3,
    DOORBELL_BYTES = 8,
    BLUEFLAME_REGISTER = VB_MLX5_SQ_DOORBELL + 2 * VB_MLX5_SQ_DOORBELL_STRIDE,
};

/* Sizing */

static uint32_t blocks_for(uint32_t bytes)
{
    return (bytes + VB_MLX5_BLOCK_BYTES - 1) / VB_MLX5_BLOCK_BYTES;
}

static uint32_t overhead_of(enum vb_qp_type type)
{
    return type == VB_QP_TYPE_UD ? DATAGRAM_OVERHEAD_BYTES : CONNECTED_OVERHEAD_BYTES;
}

static int size_sq(enum vb_qp_type type, const struct vb_qp_caps *asked, struct vb_qp_shape *shape)
{
    uint32_t overhead = overhead_of(type);
    uint64_t list_bytes = (uint64_t)asked->send_sges * VB_SEGMENT_BYTES;
    uint64_t inline_bytes =
        asked->inline_bytes ? (uint64_t)asked->inline_bytes + VB_INLINE_HEADER_BYTES : 0;

    if (overhead + list_bytes > MAX_SEND_WQE_BYTES)
        return VB_ERROR_SGES;
    if (overhead + inline_bytes > MAX_SEND_WQE_BYTES)
        return VB_ERROR_INLINE;

    uint32_t wqe_bytes =
        (uint32_t)vb_round_up(overhead + vb_larger(list_bytes, inline_bytes), VB_MLX5_BLOCK_BYTES);
    uint32_t wqe_blocks = wqe_bytes / VB_MLX5_BLOCK_BYTES;
    uint64_t blocks = (uint64_t)asked->send_wrs * wqe_blocks;

    if (blocks > VB_MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    shape->sq = (struct vb_ring_shape){.slots = 1U << vb_log_up(blocks), .stride_log = BLOCK_LOG};
    shape->granted.send_wrs = shape->sq.slots / wqe_blocks;
    /* With no SGE and no inline data asked for, the provider's own sum would be -4. */
    if (wqe_bytes > overhead)
        shape->granted.inline_bytes = wqe_bytes - overhead - VB_INLINE_HEADER_BYTES;
    return 0;
}

static int size_rq(const struct vb_qp_caps *asked, struct vb_qp_shape *shape)
{
    if (asked->receive_wrs > VB_MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    if (asked->receive_sges > VB_MAX_RECEIVE_SGES)
        return VB_ERROR_SGES;

    unsigned stride_log = vb_log_up(vb_larger(asked->receive_sges, 1) * VB_SEGMENT_BYTES);
    uint64_t slots = vb_larger(asked->receive_wrs, VB_MLX5_BLOCK_BYTES >> stride_log);

    shape->rq = (struct vb_ring_shape){.slots = 1U << vb_log_up(slots), .stride_log = stride_log};
    shape->granted.receive_wrs = shape->rq.slots;
    shape->granted.receive_sges = (1U << stride_log) / VB_SEGMENT_BYTES;
    return 0;
}

static int size_qp(const struct vb_qp_config *config, struct vb_qp_shape *shape)
{
    const struct vb_qp_caps *asked = &config->caps;
    int result = asked->send_wrs > 0 ? size_sq(config->type, asked, shape) : 0;

    shape->granted.receive_sges = 0;
    return result == 0 && asked->receive_wrs > 0 ? size_rq(asked, shape) : result;
}

/* Where it fits, the provider doubles the ring for a wait list, which only page faults use. */
static int size_srq(const struct vb_srq_config *asked, struct vb_srq_shape *shape)
{
    if (asked->wrs == 0 || asked->wrs >= VB_MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    if (asked->sges > VB_MAX_RECEIVE_SGES)
        return VB_ERROR_SGES;

    uint32_t listed = 1U << vb_log_up(asked->wrs + 1);
    unsigned stride_log = vb_log_up((1 + vb_larger(asked->sges, 1)) * VB_SEGMENT_BYTES);

    shape->ring = (struct vb_ring_shape){.slots = listed < VB_MAX_RING_SLOTS ? 2 * listed : listed,
                                         .stride_log = stride_log};
    shape->granted_wrs = listed - 1;
    shape->granted_sges = (1U << stride_log) / VB_SEGMENT_BYTES - 1;
    return 0;
}

/* Sends */

/* These take the offset in the WQE at which to start, and return that of the WQE's end. */
static uint32_t write_gather_list(const struct vb_work_queue *sq, uint32_t offset,
                                  const struct vb_send_wr *wr)
{
    for (uint32_t i = 0; i < wr->sge_count; i++) {
        if (wr->sges[i].length > 0) {
            vb_mellanox_pack_sge(&wr->sges[i], vb_mlx5_wqe_byte(sq, offset));
            offset += VB_SEGMENT_BYTES;
        }
    }
    return offset;
}

static uint32_t write_inline(const struct vb_work_queue *sq, uint32_t offset,
                             const struct vb_send_wr *wr, uint32_t length)
{
    struct vb_inline_reader reader = {.sge = wr->sges};

    if (length == 0)
        return offset;
    vb_mellanox_write_inline_header(vb_mlx5_wqe_byte(sq, offset), length);
    offset += VB_INLINE_HEADER_BYTES;
    while (length > 0) {
        uint32_t left_in_block = VB_MLX5_BLOCK_BYTES - offset % VB_MLX5_BLOCK_BYTES;
        uint32_t piece = length < left_in_block ? length : left_in_block;

        vb_read_inline(&reader, vb_mlx5_wqe_byte(sq, offset), piece);
        offset += piece;
        length -= piece;
    }
    return (uint32_t)vb_round_up(offset, VB_SEGMENT_BYTES);
}

/* By LID, as the provider does on InfiniBand; else as it does on Ethernet. */
static uint32_t write_destination(const struct vb_work_queue *sq, uint32_t offset,
                                  const struct vb_destination *to)
{
    const struct vb_address *address = to->address;
    struct vb_mlx5_destination destination = {
        .qkey = to->qkey,
        .extended = true,
        .peer_qpn = to->qp_number,
        .rate_and_level =
            address->by_lid ? address->service_level : (address->service_level & 7) << 1,
        .lid = address->by_lid ? (uint16_t)address->number : VB_ROCE_SOURCE_PORT_BASE,
    };
    struct vb_mlx5_route route = {
        .peer_mac = address->by_lid ? 0 : address->mac,
        .traffic_class = address->traffic_class,
        .hop_limit = address->hop_limit,
        .is_global = address->by_lid && !address->without_gid,
        .flow_label = address->flow_label,
    };

    vb_mlx5_destination_pack(&destination, vb_mlx5_wqe_byte(sq, offset));
    vb_mlx5_route_pack(&route, vb_mlx5_wqe_byte(sq, offset + VB_SEGMENT_BYTES));
    vb_pack_gid(address, vb_mlx5_wqe_byte(sq, offset + 2 * VB_SEGMENT_BYTES));
    return offset + 3 * VB_SEGMENT_BYTES;
}

/* Of a request with a list: all but the control segment. */
static uint32_t write_transfer(const struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length)
{
    uint32_t offset = VB_MLX5_CONTROL_BYTES;

    if (qp->type == VB_QP_TYPE_UD)
        offset = write_destination(&qp->sq, offset, &wr->destination);
    else if (vb_opcode_facts(wr->opcode)->is_remote)
        offset += vb_mellanox_write_remote(vb_mlx5_wqe_byte(&qp->sq, offset), wr);
    return wr->flags & VB_WR_INLINE ? write_inline(&qp->sq, offset, wr, length)
                                    : write_gather_list(&qp->sq, offset, wr);
}

static int op_of(enum vb_wr_opcode opcode)
{
    switch (opcode) {
    case VB_WR_WRITE:
        return VB_MLX5_OP_WRITE;
    case VB_WR_WRITE_IMMEDIATE:
        return VB_MLX5_OP_WRITE_IMMEDIATE;
    case VB_WR_SEND:
        return VB_MLX5_OP_SEND;
    case VB_WR_SEND_IMMEDIATE:
        return VB_MLX5_OP_SEND_IMMEDIATE;
    case VB_WR_SEND_INVALIDATE:
        return VB_MLX5_OP_SEND_INVALIDATE;
    case VB_WR_READ:
        return VB_MLX5_OP_READ;
    case VB_WR_COMPARE_SWAP:
        return VB_MLX5_OP_COMPARE_SWAP;
    case VB_WR_FETCH_ADD:
        return VB_MLX5_OP_FETCH_ADD;
    case VB_WR_LOCAL_INVALIDATE:
    case VB_WR_BIND:
    case VB_WR_FAST_REGISTER:
        return VB_MLX5_OP_UMR;
    case VB_WR_NOP:
        return VB_MLX5_OP_NOP;
    case VB_WR_READ_INVALIDATE:
        break;
    }
    return VB_NO_OP;
}

static uint8_t fence_for(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    if (wr->flags & VB_WR_LOCAL_FENCE)
        return VB_MLX5_FENCE_STRONG;
    if (wr->flags & VB_WR_FENCE)
        return VB_MLX5_FENCE_SMALL_AND_READS;
    return qp->follows_key_work ? VB_MLX5_FENCE_SMALL : VB_MLX5_FENCE_NONE;
}

/* Only padding, which no depth counts, can leave too few blocks for the largest WQE. */
static bool has_room(const struct vb_qp *qp)
{
    const struct vb_qp_caps *granted = &qp->shape.granted;
    uint32_t free_blocks = qp->sq.shape.slots - (qp->sq.head - qp->sq.tail);

    return vb_outstanding(&qp->sq) < granted->send_wrs &&
           free_blocks >= blocks_for(overhead_of(qp->type) + granted->inline_bytes);
}

static uint8_t *write_send(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length)
{
    const struct vb_opcode_facts *facts = vb_opcode_facts(wr->opcode);
    struct vb_mlx5_control control = {
        .index = (uint16_t)qp->sq.head,
        .op = (uint8_t)op_of(wr->opcode),
        .qpn = qp->number,
        .solicited = wr->flags & VB_WR_SOLICITED,
        .signalled = wr->flags & VB_WR_SIGNALLED,
        .fence = fence_for(qp, wr),
        .immediate = facts->has_immediate ? wr->immediate : 0,
    };
    uint32_t end = VB_MLX5_CONTROL_BYTES;

    if (!has_room(qp))
        return NULL;
    qp->follows_key_work = control.op == VB_MLX5_OP_UMR;
    if (control.op == VB_MLX5_OP_UMR) {
        control.immediate = vb_mlx5_write_umr(qp, wr);
        end = vb_mlx5_umr_bytes(wr);
    } else if (facts->has_list) {
        end = write_transfer(qp, wr, length);
    }
    if (wr->opcode == VB_WR_SEND_INVALIDATE)
        control.immediate = wr->invalidate_key;
    control.size = (uint8_t)(end / VB_SEGMENT_BYTES);

    uint8_t *wqe = vb_mlx5_wqe_byte(&qp->sq, 0);

    vb_mlx5_control_pack(&control, wqe);
    qp->sq.head += blocks_for(end);
    return wqe;
}

static void replace_op(struct vb_qp *qp, uint8_t op)
{
    qp->last_wqe[OP_BYTE] = op;
}

static void store_record(const struct vb_device *device, const struct vb_block *block,
                         const struct vb_mlx5_qp_record *record)
{
    uint8_t bytes[VB_MLX5_QP_RECORD_BYTES];

    vb_mlx5_qp_record_pack(record, bytes);
    vb_store_record(device, block, 0, bytes, sizeof bytes);
}

/* A WQE that is alone, fits, and is more than a control segment is copied whole. */
static void ring_blueflame(struct vb_qp *qp)
{
    uint32_t offset = BLUEFLAME_REGISTER + qp->page->pushes++ % 2 * VB_MLX5_SQ_DOORBELL_STRIDE;
    uint32_t bytes = vb_mlx5_control_unpack(qp->last_wqe).size * VB_SEGMENT_BYTES;

    if (qp->sq.unrung != 1 || bytes <= VB_MLX5_CONTROL_BYTES ||
        bytes > VB_MLX5_SQ_DOORBELL_STRIDE) {
        vb_ring_doorbell(qp->page, offset, qp->last_wqe, DOORBELL_BYTES);
        return;
    }
    for (uint32_t i = 0; i < blocks_for(bytes); i++)
        vb_ring_doorbell(qp->page, offset + i * VB_MLX5_BLOCK_BYTES,
                         vb_queue_slot(&qp->sq, vb_last_wqe_slot(qp) + i), VB_MLX5_BLOCK_BYTES);
}

static void ring_send(struct vb_qp *qp)
{
    struct vb_mlx5_qp_record record = vb_mlx5_qp_record_unpack(qp->record.host);

    record.blocks_posted = (uint16_t)qp->sq.head;
    store_record(qp->device, &qp->record, &record);
    if (qp->push)
        ring_blueflame(qp);
    else
        vb_ring_doorbell(qp->page, VB_MLX5_SQ_DOORBELL, qp->last_wqe, DOORBELL_BYTES);
}

/* Receives */

static void write_scatter_list(const struct vb_work_queue *queue, uint32_t slot, uint32_t offset,
                               const struct vb_receive_wr *wr)
{
    uint8_t *segment = vb_queue_slot(queue, slot) + offset;
    const uint8_t *end = vb_queue_slot(queue, slot) + (1U << queue->shape.stride_log);

    for (uint32_t i = 0; i < wr->sge_count; i++) {
        if (wr->sges[i].length > 0) {
            vb_mellanox_pack_sge(&wr->sges[i], segment);
            segment += VB_SEGMENT_BYTES;
        }
    }
    if (segment < end)
        vb_mellanox_pack_sge(&(struct vb_sge){.key = VB_MELLANOX_END_KEY}, segment);
}

static void write_receive(struct vb_qp *qp, const struct vb_receive_wr *wr)
{
    write_scatter_list(&qp->rq, qp->rq.head, 0, wr);
}

static void publish_receives(struct vb_qp *qp)
{
    struct vb_mlx5_qp_record record = vb_mlx5_qp_record_unpack(qp->record.host);

    record.receives_posted = (uint16_t)qp->rq.head;
    store_record(qp->device, &qp->record, &record);
}

/* The free list, and after it the wait list. */
static void prepare_srq(struct vb_srq *srq)
{
    for (uint32_t slot = 0; slot + 1 < srq->shape.ring.slots; slot++)
        if (slot != srq->last_free)
            vb_mellanox_link_shared(srq, slot, slot + 1);
}

static void write_shared(struct vb_srq *srq, uint32_t slot, const struct vb_receive_wr *wr)
{
    write_scatter_list(&srq->queue, slot, VB_MELLANOX_SRQ_LINK_BYTES, wr);
}

static void publish_shared(struct vb_srq *srq)
{
    struct vb_mlx5_qp_record record = {.receives_posted = (uint16_t)srq->queue.posted};

    store_record(srq->device, &srq->record, &record);
}

const struct vb_posting_format vb_mlx5_posting = {
    .record_bytes = VB_MLX5_QP_RECORD_BYTES,
    .user_tag_mask = 0xffffff,
    .big_endian_key_pages = true,
    .size_qp = size_qp,
    .op_of = op_of,
    .check_send = vb_mlx5_check_mapping,
    .write_send = write_send,
    .replace_op = replace_op,
    .ring_send = ring_send,
    .write_receive = write_receive,
    .publish_receives = publish_receives,
    .size_srq = size_srq,
    .prepare_srq = prepare_srq,
    .link_shared = vb_mellanox_link_shared,
    .write_shared = write_shared,
    .publish_shared = publish_shared,
};
