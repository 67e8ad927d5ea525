/* mlx5's completion queues. */
#include "driver/mellanox.h"

enum { OWNER_BYTE = VB_MLX5_CQE_BYTES - 1, OWNER_BIT = 0x01 };

static void prepare_ring(const struct vb_cq *cq, struct vb_cq_ring *ring)
{
    (void)cq;
    for (uint32_t i = 0; i < ring->slots; i++)
        vb_mlx5_cqe_pack(&(struct vb_mlx5_cqe){.kind = VB_MLX5_CQE_KIND_INVALID},
                         vb_cq_slot(ring, i));
}

static void parse_send(const struct vb_cq *cq, const struct vb_mlx5_cqe *cqe,
                       struct vb_parsed_cqe *parsed)
{
    vb_parse_request(cq, cqe->op, cqe->length, parsed);
    parsed->length_as_posted =
        cqe->op == VB_MLX5_OP_COMPARE_SWAP || cqe->op == VB_MLX5_OP_FETCH_ADD;
    parsed->is_key_work = cqe->op == VB_MLX5_OP_UMR;
}

static void parse_receive(const struct vb_mlx5_cqe *cqe, struct vb_wc *wc)
{
    struct vb_arrival arrival = {
        .is_write = cqe->kind == VB_MLX5_CQE_KIND_RECEIVE_WRITE_IMMEDIATE,
        .has_immediate = cqe->kind == VB_MLX5_CQE_KIND_RECEIVE_SEND_IMMEDIATE,
        .invalidates = cqe->kind == VB_MLX5_CQE_KIND_RECEIVE_SEND_INVALIDATE,
        .word = cqe->immediate,
        .pkey_index = (uint16_t)cqe->immediate,
    };

    vb_parse_arrival(arrival, cqe->length, wc);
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
        .ends_ring = cqe.kind == VB_MLX5_CQE_KIND_RESIZE,
    };
    if (cqe.kind == VB_MLX5_CQE_KIND_REQUEST_ERROR || cqe.kind == VB_MLX5_CQE_KIND_RECEIVE_ERROR)
        parsed->wc.status = vb_mellanox_status_of(cqe.syndrome);
    else if (is_send)
        parse_send(cq, &cqe, parsed);
    else if (cqe.kind <= VB_MLX5_CQE_KIND_RECEIVE_SEND_INVALIDATE)
        parse_receive(&cqe, &parsed->wc);
    else
        parsed->unknown_opcode = true;
    return true;
}

static void mark_written(struct vb_cq_ring *ring, uint32_t ahead)
{
    vb_replace_bits(vb_cq_slot(ring, ahead) + OWNER_BYTE, OWNER_BIT,
                    vb_cq_lap_is_odd(ring, ahead) ? OWNER_BIT : 0);
}

static void store_cq_record(struct vb_cq *cq, const struct vb_mlx5_cq_record *record)
{
    uint8_t bytes[VB_MLX5_CQ_RECORD_BYTES];

    vb_mlx5_cq_record_pack(record, bytes);
    vb_store_record(cq->device, &cq->record, 0, bytes, sizeof bytes);
}

static void publish_consumer(struct vb_cq *cq)
{
    struct vb_mlx5_cq_record record = vb_mlx5_cq_record_unpack(cq->record.host);

    record.consumer = vb_cq_consumed(&cq->ring);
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

const struct vb_polling_format vb_mlx5_polling = {
    .record_bytes = VB_MLX5_CQ_RECORD_BYTES,
    .cqe_bytes = VB_MLX5_CQE_BYTES,
    .size_cq = vb_size_binary_cq,
    .prepare_ring = prepare_ring,
    .read_cqe = read_cqe,
    .mark_written = mark_written,
    .publish_consumer = publish_consumer,
    .arm = arm,
    .take_over = vb_mellanox_take_over,
};
