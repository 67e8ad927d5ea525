/* The mlx4 CQ. Its producer counts CQEs, also through a resize. */
#include "model/format_mellanox.h"

static const char *objection_to_cq(const struct vb_create_cq_command *command)
{
    return objection_to_counting_cq(command, true, VB_MLX4_CQ_RECORD_BYTES);
}

static uint8_t cqe_op(const struct vb_completion *completion)
{
    if (completion->ends_ring)
        return VB_MLX4_CQE_KIND_RESIZE;
    if (completion->status)
        return VB_MLX4_CQE_KIND_ERROR;
    if (completion->is_send)
        return completion->code;
    if (completion->operation == VB_OPERATION_WRITE)
        return VB_MLX4_CQE_KIND_RECEIVE_WRITE_IMMEDIATE;
    if (completion->invalidated)
        return VB_MLX4_CQE_KIND_RECEIVE_SEND_INVALIDATE;
    return completion->has_immediate ? VB_MLX4_CQE_KIND_RECEIVE_SEND_IMMEDIATE
                                     : VB_MLX4_CQE_KIND_RECEIVE_SEND;
}

static void encode_beat(const struct vb_cqe_write *write, unsigned beat_index, bool odd_lap,
                        uint8_t *beat)
{
    const struct vb_completion *completion = &write->completion;
    bool has_word = completion->has_immediate || completion->invalidated;
    struct vb_mlx4_cqe cqe = {
        .qpn = completion->qpn,
        .immediate = has_word ? completion->immediate : completion->pkey_index,
        .has_grh = completion->datagram,
        .source_qpn = completion->source_qpn,
        .length = completion->length,
        .wqe_index = (uint16_t)completion->wqe_index,
        .syndrome = vb_mellanox_syndrome(completion->status),
        .op = cqe_op(completion),
        .is_send = completion->is_send,
        .owner = odd_lap,
    };

    if (beat_index == write->wide)
        vb_mlx4_cqe_pack(&cqe, beat);
}

const struct cq_encoder vb_mlx4_cq_encoder = {
    .resizing = RESIZE_MARKS,
    .objection_to_cq = objection_to_cq,
    .record_beats = one_beat_unless_armed,
    .record_offset = start_of_record,
    .read_record = vb_mellanox_read_consumer,
    .slot_beats = one_beat_unless_wide,
    .cqe_slots = one_slot,
    .backlog = counted_backlog,
    .unpolled = counted_backlog,
    .take_slot = take_counted_slot,
    .encode_beat = encode_beat,
};
