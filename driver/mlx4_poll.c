/* mlx4's completion queues. */
#include "driver/mellanox.h"

enum { OWNER_BYTE = VB_MLX4_CQE_BYTES - 1, OWNER_BIT = 0x80, NEVER_WRITTEN = 0x1f };

/* In a wide slot it is the second half. */
static uint8_t *cqe_at(const struct vb_cq_ring *ring, uint32_t ahead)
{
    return vb_cq_slot(ring, ahead) + ring->slot_bytes - VB_MLX4_CQE_BYTES;
}

/*
 * After a resize, the lap on which a slot is first used depends on the count of CQEs, which may
 * still move. So such a ring is marked with an opcode that the engine never writes.
 */
static void prepare_ring(const struct vb_cq *cq, struct vb_cq_ring *ring)
{
    struct vb_mlx4_cqe unused = {.owner = true, .op = ring == &cq->ring ? 0 : NEVER_WRITTEN};

    for (uint32_t i = 0; i < ring->slots; i++)
        vb_mlx4_cqe_pack(&unused, cqe_at(ring, i));
}

static void parse_receive(const struct vb_mlx4_cqe *cqe, struct vb_wc *wc)
{
    struct vb_arrival arrival = {
        .is_write = cqe->op == VB_MLX4_CQE_KIND_RECEIVE_WRITE_IMMEDIATE,
        .has_immediate = cqe->op == VB_MLX4_CQE_KIND_RECEIVE_SEND_IMMEDIATE,
        .invalidates = cqe->op == VB_MLX4_CQE_KIND_RECEIVE_SEND_INVALIDATE,
        .word = cqe->immediate,
        .pkey_index = (uint16_t)cqe->immediate,
    };

    vb_parse_arrival(arrival, cqe->length, wc);
    wc->has_grh = cqe->has_grh;
    wc->source_qp = cqe->source_qpn;
}

static bool read_cqe(const struct vb_cq *cq, const struct vb_cq_ring *ring, uint32_t ahead,
                     struct vb_parsed_cqe *parsed)
{
    struct vb_mlx4_cqe cqe = vb_mlx4_cqe_unpack(cqe_at(ring, ahead));

    if (cqe.owner != vb_cq_lap_is_odd(ring, ahead) || cqe.op == NEVER_WRITTEN)
        return false;
    vb_dma_barrier(cq->device);
    cqe = vb_mlx4_cqe_unpack(cqe_at(ring, ahead));
    *parsed = (struct vb_parsed_cqe){
        .wc = {.qp_number = cqe.qpn, .is_send = cqe.is_send},
        .wqe_index = cqe.wqe_index,
        .slots = 1,
        .length_as_posted =
            cqe.is_send && (cqe.op == VB_MLX4_OP_COMPARE_SWAP || cqe.op == VB_MLX4_OP_FETCH_ADD),
        .ends_ring = cqe.op == VB_MLX4_CQE_KIND_RESIZE,
    };
    if (cqe.op == VB_MLX4_CQE_KIND_ERROR)
        parsed->wc.status = vb_mellanox_status_of(cqe.syndrome);
    else if (cqe.is_send)
        vb_parse_request(cq, cqe.op, cqe.length, parsed);
    else if (cqe.op <= VB_MLX4_CQE_KIND_RECEIVE_SEND_INVALIDATE)
        parse_receive(&cqe, &parsed->wc);
    else
        parsed->unknown_opcode = true;
    return true;
}

static void mark_written(struct vb_cq_ring *ring, uint32_t ahead)
{
    vb_replace_bits(cqe_at(ring, ahead) + OWNER_BYTE, OWNER_BIT,
                    vb_cq_lap_is_odd(ring, ahead) ? OWNER_BIT : 0);
}

static void store_record(struct vb_cq *cq, const struct vb_mlx4_cq_record *record)
{
    uint8_t bytes[VB_MLX4_CQ_RECORD_BYTES];

    vb_mlx4_cq_record_pack(record, bytes);
    vb_store_record(cq->device, &cq->record, 0, bytes, sizeof bytes);
}

static void publish_consumer(struct vb_cq *cq)
{
    struct vb_mlx4_cq_record record = vb_mlx4_cq_record_unpack(cq->record.host);

    record.consumer = vb_cq_consumed(&cq->ring);
    store_record(cq, &record);
}

static void arm(struct vb_cq *cq, bool solicited_only)
{
    struct vb_mlx4_cq_record record = vb_mlx4_cq_record_unpack(cq->record.host);
    struct vb_mellanox_cq_command command = vb_mellanox_arm_command(cq, solicited_only);

    command.argument = record.consumer;
    record.arm_command = command.command;
    record.arm_sequence = command.arm_sequence;
    record.arm_consumer = record.consumer;
    store_record(cq, &record);
    vb_mellanox_ring_cq(cq, command);
}

const struct vb_polling_format vb_mlx4_polling = {
    .record_bytes = VB_MLX4_CQ_RECORD_BYTES,
    .cqe_bytes = VB_MLX4_CQE_BYTES,
    .size_cq = vb_size_binary_cq,
    .prepare_ring = prepare_ring,
    .read_cqe = read_cqe,
    .mark_written = mark_written,
    .publish_consumer = publish_consumer,
    .arm = arm,
    .take_over = vb_mellanox_take_over,
};
