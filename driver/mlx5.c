/* The mlx5 rings. A slot of the SQ is a 64-byte block, and a slot of the RQ a whole WQE. */
#include "driver/format.h"

enum {
    BLOCK_LOG = 6,
    SEGMENT_BYTES = 16,
    INLINE_HEADER_BYTES = 4,
    RC_OVERHEAD_BYTES = 192, /* the provider leaves every WQE room for a window bind */
    MAX_SEND_WQE_BYTES = 1024,
    MAX_RECEIVE_WQE_BYTES = 512,
    MAX_RING_SLOTS = 32768,
    MAX_CQ_SLOTS = 1 << 22,
    DOORBELL_BYTES = 8,
};

/* Sizing */

static int size_sq(const struct vb_qp_caps *asked, struct vb_qp_shape *shape)
{
    uint64_t list_bytes = (uint64_t)asked->send_sges * SEGMENT_BYTES;
    uint64_t inline_bytes =
        asked->inline_bytes ? (uint64_t)asked->inline_bytes + INLINE_HEADER_BYTES : 0;

    if (RC_OVERHEAD_BYTES + list_bytes > MAX_SEND_WQE_BYTES)
        return VB_ERROR_SGES;
    if (RC_OVERHEAD_BYTES + inline_bytes > MAX_SEND_WQE_BYTES)
        return VB_ERROR_INLINE;

    uint32_t wqe_bytes = (uint32_t)vb_round_up(
        RC_OVERHEAD_BYTES + vb_larger(list_bytes, inline_bytes), VB_MLX5_BLOCK_BYTES);
    uint32_t wqe_blocks = wqe_bytes / VB_MLX5_BLOCK_BYTES;
    uint64_t blocks = (uint64_t)asked->send_wrs * wqe_blocks;

    if (blocks > MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    shape->sq = (struct vb_ring_shape){1U << vb_log_up(blocks), BLOCK_LOG};
    shape->granted.send_wrs = shape->sq.slots / wqe_blocks;
    /* With no SGE and no inline data asked for, the provider's own sum would be -4. */
    if (wqe_bytes > RC_OVERHEAD_BYTES)
        shape->granted.inline_bytes = wqe_bytes - RC_OVERHEAD_BYTES - INLINE_HEADER_BYTES;
    return 0;
}

static int size_rq(const struct vb_qp_caps *asked, struct vb_qp_shape *shape)
{
    if (asked->receive_wrs > MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    if (asked->receive_sges > MAX_RECEIVE_WQE_BYTES / SEGMENT_BYTES)
        return VB_ERROR_SGES;

    unsigned stride_log = vb_log_up(vb_larger(asked->receive_sges, 1) * SEGMENT_BYTES);
    uint64_t slots = vb_larger(asked->receive_wrs, VB_MLX5_BLOCK_BYTES >> stride_log);

    shape->rq = (struct vb_ring_shape){1U << vb_log_up(slots), stride_log};
    shape->granted.receive_wrs = shape->rq.slots;
    shape->granted.receive_sges = (1U << stride_log) / SEGMENT_BYTES;
    return 0;
}

static int size_qp(const struct vb_qp_caps *asked, struct vb_qp_shape *shape)
{
    int result = asked->send_wrs > 0 ? size_sq(asked, shape) : 0;

    shape->granted.receive_sges = 0;
    return result == 0 && asked->receive_wrs > 0 ? size_rq(asked, shape) : result;
}

static int size_cq(uint32_t entries, uint32_t *slots, uint32_t *capacity)
{
    if (entries == 0 || entries >= MAX_CQ_SLOTS)
        return VB_ERROR_DEPTH;
    *slots = 1U << vb_log_up(entries + 1);
    *capacity = *slots - 1;
    return 0;
}

/* Posting */

/* A byte of the WQE at the SQ's head, which may wrap. */
static uint8_t *wqe_byte(const struct vb_work_queue *sq, uint32_t offset)
{
    return vb_queue_slot(sq, sq->head + offset / VB_MLX5_BLOCK_BYTES) +
           offset % VB_MLX5_BLOCK_BYTES;
}

static void pack_sge(const struct vb_sge *sge, uint8_t *segment)
{
    struct vb_mlx5_data data = {.length = sge->length, .key = sge->key, .address = sge->address};

    vb_mlx5_data_pack(&data, segment);
}

/* Both take the offset in the WQE at which to start, and return that of the WQE's end. */
static uint32_t write_gather_list(const struct vb_work_queue *sq, uint32_t offset,
                                  const struct vb_send_wr *wr)
{
    for (uint32_t i = 0; i < wr->sge_count; i++) {
        if (wr->sges[i].length > 0) {
            pack_sge(&wr->sges[i], wqe_byte(sq, offset));
            offset += SEGMENT_BYTES;
        }
    }
    return offset;
}

static uint32_t write_inline(const struct vb_work_queue *sq, uint32_t offset,
                             const struct vb_send_wr *wr, uint32_t length)
{
    struct vb_inline_reader reader = {.sge = wr->sges};
    uint8_t header[VB_MLX5_DATA_BYTES];

    if (length == 0)
        return offset;
    vb_mlx5_data_pack(&(struct vb_mlx5_data){.is_inline = true, .length = length}, header);
    memcpy(wqe_byte(sq, offset), header, INLINE_HEADER_BYTES);
    offset += INLINE_HEADER_BYTES;
    while (length > 0) {
        uint32_t left_in_block = VB_MLX5_BLOCK_BYTES - offset % VB_MLX5_BLOCK_BYTES;
        uint32_t piece = length < left_in_block ? length : left_in_block;

        vb_read_inline(&reader, wqe_byte(sq, offset), piece);
        offset += piece;
        length -= piece;
    }
    return (uint32_t)vb_round_up(offset, SEGMENT_BYTES);
}

static uint8_t *write_send(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length)
{
    static const uint8_t ops[] = {
        [VB_WR_WRITE] = VB_MLX5_OP_WRITE, [VB_WR_WRITE_IMMEDIATE] = VB_MLX5_OP_WRITE_IMMEDIATE,
        [VB_WR_SEND] = VB_MLX5_OP_SEND,   [VB_WR_SEND_IMMEDIATE] = VB_MLX5_OP_SEND_IMMEDIATE,
        [VB_WR_READ] = VB_MLX5_OP_READ,
    };
    struct vb_work_queue *sq = &qp->sq;
    uint32_t end = VB_MLX5_CONTROL_BYTES;

    if (vb_outstanding(sq) >= qp->shape.granted.send_wrs)
        return NULL;
    if (!vb_wr_is_send(wr)) {
        struct vb_mlx5_remote remote = {.address = wr->remote_address, .key = wr->remote_key};

        vb_mlx5_remote_pack(&remote, wqe_byte(sq, end));
        end += VB_MLX5_REMOTE_BYTES;
    }
    end = wr->flags & VB_WR_INLINE ? write_inline(sq, end, wr, length)
                                   : write_gather_list(sq, end, wr);

    uint8_t *wqe = wqe_byte(sq, 0);
    struct vb_mlx5_control control = {
        .index = (uint16_t)sq->head,
        .op = ops[wr->opcode],
        .qpn = qp->number,
        .size = (uint8_t)(end / SEGMENT_BYTES),
        .solicited = wr->flags & VB_WR_SOLICITED,
        .signalled = vb_wr_is_signalled(qp, wr),
        .fence = wr->flags & VB_WR_FENCE ? VB_MLX5_STRONG_FENCE : 0,
        .immediate = vb_wr_has_immediate(wr) ? wr->immediate : 0,
    };

    vb_mlx5_control_pack(&control, wqe);
    sq->head += (end + VB_MLX5_BLOCK_BYTES - 1) / VB_MLX5_BLOCK_BYTES;
    return wqe;
}

static void store_qp_record(struct vb_qp *qp, const struct vb_mlx5_qp_record *record)
{
    uint8_t bytes[VB_MLX5_QP_RECORD_BYTES];

    vb_mlx5_qp_record_pack(record, bytes);
    vb_dma_barrier(qp->device);
    vb_store_record(&qp->record, bytes, sizeof bytes);
}

static void ring_send(struct vb_qp *qp)
{
    struct vb_mlx5_qp_record record = vb_mlx5_qp_record_unpack(qp->record.host);

    record.blocks_posted = (uint16_t)qp->sq.head;
    store_qp_record(qp, &record);
    vb_ring_doorbell(qp->page, VB_MLX5_SQ_DOORBELL, qp->last_wqe, DOORBELL_BYTES);
}

static void write_receive(struct vb_qp *qp, const struct vb_receive_wr *wr)
{
    uint8_t *segment = vb_queue_slot(&qp->rq, qp->rq.head);
    const uint8_t *end = segment + (1U << qp->rq.shape.stride_log);

    for (uint32_t i = 0; i < wr->sge_count; i++) {
        if (wr->sges[i].length > 0) {
            pack_sge(&wr->sges[i], segment);
            segment += SEGMENT_BYTES;
        }
    }
    if (segment < end)
        pack_sge(&(struct vb_sge){.key = VB_MLX5_END_KEY}, segment);
}

static void publish_receives(struct vb_qp *qp)
{
    struct vb_mlx5_qp_record record = vb_mlx5_qp_record_unpack(qp->record.host);

    record.receives_posted = (uint16_t)qp->rq.head;
    store_qp_record(qp, &record);
}

/* Completing */

static void prepare_cq(struct vb_cq *cq)
{
    for (uint32_t i = 0; i < cq->slots; i++)
        vb_mlx5_cqe_pack(&(struct vb_mlx5_cqe){.kind = VB_MLX5_CQE_KIND_INVALID},
                         vb_cq_slot(cq, i));
}

static enum vb_wc_status status_of(uint8_t syndrome)
{
    static const enum vb_wc_status statuses[] = {
        [VB_MLX5_SYNDROME_LOCAL_LENGTH] = VB_WC_LOCAL_LENGTH,
        [VB_MLX5_SYNDROME_LOCAL_QP_OP] = VB_WC_LOCAL_QP_OP,
        [VB_MLX5_SYNDROME_LOCAL_PROTECTION] = VB_WC_LOCAL_PROTECTION,
        [VB_MLX5_SYNDROME_FLUSHED] = VB_WC_FLUSHED,
        [VB_MLX5_SYNDROME_BAD_RESPONSE] = VB_WC_BAD_RESPONSE,
        [VB_MLX5_SYNDROME_REMOTE_INVALID_REQUEST] = VB_WC_REMOTE_INVALID_REQUEST,
        [VB_MLX5_SYNDROME_REMOTE_ACCESS] = VB_WC_REMOTE_ACCESS,
        [VB_MLX5_SYNDROME_REMOTE_OP] = VB_WC_REMOTE_OP,
        [VB_MLX5_SYNDROME_RETRY_EXCEEDED] = VB_WC_RETRY_EXCEEDED,
        [VB_MLX5_SYNDROME_RNR_RETRY_EXCEEDED] = VB_WC_RNR_RETRY_EXCEEDED,
    };
    bool listed =
        syndrome < sizeof statuses / sizeof statuses[0] && statuses[syndrome] != VB_WC_SUCCESS;

    return listed ? statuses[syndrome] : VB_WC_GENERAL;
}

static void parse_send(const struct vb_mlx5_cqe *cqe, struct vb_parsed_cqe *parsed)
{
    switch (cqe->op) {
    case VB_MLX5_OP_SEND:
    case VB_MLX5_OP_SEND_IMMEDIATE:
        parsed->wc.opcode = VB_WC_SEND;
        break;
    case VB_MLX5_OP_WRITE:
    case VB_MLX5_OP_WRITE_IMMEDIATE:
        parsed->wc.opcode = VB_WC_WRITE;
        break;
    case VB_MLX5_OP_READ:
        parsed->wc.opcode = VB_WC_READ;
        parsed->wc.length = cqe->length;
        break;
    default:
        parsed->unknown_opcode = true;
    }
}

static void parse_receive(const struct vb_mlx5_cqe *cqe, struct vb_wc *wc)
{
    bool is_write = cqe->kind == VB_MLX5_CQE_KIND_RECEIVE_WRITE_IMMEDIATE;

    wc->opcode = is_write ? VB_WC_RECEIVE_WRITE_IMMEDIATE : VB_WC_RECEIVE;
    wc->length = cqe->length;
    wc->has_immediate = cqe->kind != VB_MLX5_CQE_KIND_RECEIVE_SEND;
    wc->immediate = wc->has_immediate ? cqe->immediate : 0;
}

static bool read_cqe(const struct vb_cq *cq, uint32_t ahead, struct vb_parsed_cqe *parsed)
{
    const uint8_t *slot = vb_cq_slot(cq, ahead);
    struct vb_mlx5_cqe cqe = vb_mlx5_cqe_unpack(slot);

    if (cqe.kind == VB_MLX5_CQE_KIND_INVALID || cqe.owner != vb_cq_lap_is_odd(cq, ahead))
        return false;
    vb_dma_barrier(cq->device);
    cqe = vb_mlx5_cqe_unpack(slot);

    bool is_send =
        cqe.kind == VB_MLX5_CQE_KIND_REQUEST || cqe.kind == VB_MLX5_CQE_KIND_REQUEST_ERROR;

    *parsed = (struct vb_parsed_cqe){
        .wc = {.qp_number = cqe.qpn, .is_send = is_send},
        .user_tag = cqe.user_index,
        .wqe_index = cqe.wqe_index,
        .slots = 1,
    };
    if (cqe.kind == VB_MLX5_CQE_KIND_REQUEST_ERROR || cqe.kind == VB_MLX5_CQE_KIND_RECEIVE_ERROR)
        parsed->wc.status = status_of(cqe.syndrome);
    else if (is_send)
        parse_send(&cqe, parsed);
    else if (cqe.kind <= VB_MLX5_CQE_KIND_RECEIVE_SEND_IMMEDIATE)
        parse_receive(&cqe, &parsed->wc);
    else
        parsed->unknown_opcode = true;
    return true;
}

static void store_cq_record(struct vb_cq *cq, const struct vb_mlx5_cq_record *record)
{
    uint8_t bytes[VB_MLX5_CQ_RECORD_BYTES];

    vb_mlx5_cq_record_pack(record, bytes);
    vb_store_record(&cq->record, bytes, sizeof bytes);
}

static void publish_consumer(struct vb_cq *cq)
{
    struct vb_mlx5_cq_record record = vb_mlx5_cq_record_unpack(cq->record.host);

    record.consumer = cq->lap * cq->slots + cq->next_slot;
    store_cq_record(cq, &record);
}

static void arm(struct vb_cq *cq, bool solicited_only)
{
    struct vb_mlx5_cq_record record = vb_mlx5_cq_record_unpack(cq->record.host);
    struct vb_mlx5_arm_doorbell doorbell = {
        .solicited = solicited_only,
        .arm_sequence = cq->arm_sequence,
        .consumer = record.consumer,
        .cqn = cq->number,
    };
    uint8_t bytes[VB_MLX5_ARM_DOORBELL_BYTES];

    record.arm_solicited = doorbell.solicited;
    record.arm_sequence = doorbell.arm_sequence;
    record.arm_consumer = doorbell.consumer;
    store_cq_record(cq, &record);
    vb_mlx5_arm_doorbell_pack(&doorbell, bytes);
    vb_ring_doorbell(cq->page, VB_MLX5_ARM_DOORBELL, bytes, sizeof bytes);
}

const struct vb_ring_format vb_mlx5_ring_format = {
    .cqe_bytes = VB_MLX5_CQE_BYTES,
    .cq_record_bytes = VB_MLX5_CQ_RECORD_BYTES,
    .qp_record_bytes = VB_MLX5_QP_RECORD_BYTES,
    .user_tag_mask = 0xffffff,
    .cqe_ownership = {.offset = 63, .mask = 0x01},
    .wqe_opcode = {.offset = 3, .mask = 0xff},
    .size_qp = size_qp,
    .size_cq = size_cq,
    .write_send = write_send,
    .ring_send = ring_send,
    .write_receive = write_receive,
    .publish_receives = publish_receives,
    .prepare_cq = prepare_cq,
    .read_cqe = read_cqe,
    .publish_consumer = publish_consumer,
    .arm = arm,
};
