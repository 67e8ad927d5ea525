/* mlx5's completion queues. */
#include "driver/format.h"

enum { MAX_SLOTS = 1 << 22, OWNER_BYTE = VB_MLX5_CQE_BYTES - 1, OWNER_BIT = 0x01 };

static int size_cq(uint32_t entries, struct vb_cq_ring *ring, uint32_t *capacity)
{
    if (entries == 0 || entries >= MAX_SLOTS)
        return VB_ERROR_DEPTH;
    ring->slots = 1U << vb_log_up(entries + 1);
    *capacity = ring->slots - 1;
    return 0;
}

static void prepare_ring(struct vb_cq_ring *ring)
{
    for (uint32_t i = 0; i < ring->slots; i++)
        vb_mlx5_cqe_pack(&(struct vb_mlx5_cqe){.kind = VB_MLX5_CQE_KIND_INVALID},
                         vb_cq_slot(ring, i));
}

static enum vb_wc_status status_of(uint8_t syndrome)
{
    static const enum vb_wc_status statuses[] = {
        [VB_MELLANOX_SYNDROME_LOCAL_LENGTH] = VB_WC_LOCAL_LENGTH,
        [VB_MELLANOX_SYNDROME_LOCAL_QP_OP] = VB_WC_LOCAL_QP_OP,
        [VB_MELLANOX_SYNDROME_LOCAL_PROTECTION] = VB_WC_LOCAL_PROTECTION,
        [VB_MELLANOX_SYNDROME_FLUSHED] = VB_WC_FLUSHED,
        [VB_MELLANOX_SYNDROME_WINDOW_BIND] = VB_WC_WINDOW_BIND,
        [VB_MELLANOX_SYNDROME_BAD_RESPONSE] = VB_WC_BAD_RESPONSE,
        [VB_MELLANOX_SYNDROME_LOCAL_ACCESS] = VB_WC_LOCAL_ACCESS,
        [VB_MELLANOX_SYNDROME_REMOTE_INVALID_REQUEST] = VB_WC_REMOTE_INVALID_REQUEST,
        [VB_MELLANOX_SYNDROME_REMOTE_ACCESS] = VB_WC_REMOTE_ACCESS,
        [VB_MELLANOX_SYNDROME_REMOTE_OP] = VB_WC_REMOTE_OP,
        [VB_MELLANOX_SYNDROME_RETRY_EXCEEDED] = VB_WC_RETRY_EXCEEDED,
        [VB_MELLANOX_SYNDROME_RNR_RETRY_EXCEEDED] = VB_WC_RNR_RETRY_EXCEEDED,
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
    case VB_MLX5_OP_SEND_INVALIDATE:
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
    case VB_MLX5_OP_COMPARE_SWAP:
    case VB_MLX5_OP_FETCH_ADD:
        parsed->wc.opcode = cqe->op == VB_MLX5_OP_FETCH_ADD ? VB_WC_FETCH_ADD : VB_WC_COMPARE_SWAP;
        parsed->length_as_posted = true;
        break;
    case VB_MLX5_OP_UMR:
        parsed->is_key_work = true;
        break;
    case VB_MLX5_OP_NOP:
        parsed->wc.opcode = VB_WC_NOP;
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
    wc->has_immediate = is_write || cqe->kind == VB_MLX5_CQE_KIND_RECEIVE_SEND_IMMEDIATE;
    wc->has_invalidated_key = cqe->kind == VB_MLX5_CQE_KIND_RECEIVE_SEND_INVALIDATE;
    if (wc->has_immediate)
        wc->immediate = cqe->immediate;
    else if (wc->has_invalidated_key)
        wc->invalidated_key = cqe->immediate;
    else
        wc->pkey_index = (uint16_t)cqe->immediate;
    wc->has_grh = cqe->grh != 0;
    wc->source_qp = cqe->source_qpn;
}

static bool read_slot(const struct vb_cq *cq, const struct vb_cq_ring *ring, uint32_t ahead,
                      struct vb_mlx5_cqe *cqe)
{
    const uint8_t *slot = vb_cq_slot(ring, ahead);

    *cqe = vb_mlx5_cqe_unpack(slot);
    if (cqe->kind == VB_MLX5_CQE_KIND_INVALID || cqe->owner != vb_cq_lap_is_odd(ring, ahead))
        return false;
    vb_dma_barrier(cq->device);
    *cqe = vb_mlx5_cqe_unpack(slot);
    return true;
}

static bool read_cqe(const struct vb_cq *cq, const struct vb_cq_ring *ring, uint32_t ahead,
                     struct vb_parsed_cqe *parsed)
{
    struct vb_mlx5_cqe cqe;

    if (!read_slot(cq, ring, ahead, &cqe))
        return false;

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
    else if (cqe.kind <= VB_MLX5_CQE_KIND_RECEIVE_SEND_INVALIDATE)
        parse_receive(&cqe, &parsed->wc);
    else
        parsed->unknown_opcode = true;
    return true;
}

static void mark_written(struct vb_cq_ring *ring, uint32_t ahead)
{
    uint8_t *byte = vb_cq_slot(ring, ahead) + OWNER_BYTE;

    *byte = (*byte & ~OWNER_BIT) | (vb_cq_lap_is_odd(ring, ahead) ? OWNER_BIT : 0);
}

static uint32_t consumed(const struct vb_cq_ring *ring)
{
    return ring->lap * ring->slots + ring->next_slot;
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

    record.consumer = consumed(&cq->ring);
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

/* The count of CQEs carries on. The RESIZE CQE takes one place in it, so those before it move up.
 */
static int take_over(struct vb_cq *cq, struct vb_cq_ring *old)
{
    struct vb_cq_ring *ring = &cq->ring;
    uint32_t count = consumed(old) + 1;
    struct vb_mlx5_cqe cqe;

    ring->next_slot = count % ring->slots;
    ring->lap = count / ring->slots;
    for (uint32_t i = 0; i < old->slots && i < ring->slots && read_slot(cq, old, i, &cqe); i++) {
        if (cqe.kind == VB_MLX5_CQE_KIND_RESIZE) {
            vb_dma_barrier(cq->device);
            publish_consumer(cq);
            return 0;
        }
        memcpy(vb_cq_slot(ring, i), vb_cq_slot(old, i), VB_MLX5_CQE_BYTES);
        mark_written(ring, i);
    }
    return VB_ERROR_CQE_RESIZE;
}

const struct vb_polling_format vb_mlx5_polling = {
    .record_bytes = VB_MLX5_CQ_RECORD_BYTES,
    .cqe_bytes = VB_MLX5_CQE_BYTES,
    .size_cq = size_cq,
    .prepare_ring = prepare_ring,
    .read_cqe = read_cqe,
    .mark_written = mark_written,
    .publish_consumer = publish_consumer,
    .arm = arm,
    .take_over = take_over,
};
