/* The mlx5 CQ. Its producer counts CQEs, also through a resize. */
#include "model/format_mellanox.h"

static const char *objection_to_cq(const struct vb_create_cq_command *command)
{
    return objection_to_counting_cq(command, false, VB_MLX5_CQ_RECORD_BYTES);
}

static unsigned slot_beats(bool wide)
{
    (void)wide;
    return VB_MLX5_CQE_BYTES / VB_BEAT_BYTES;
}

static uint8_t cqe_kind(const struct vb_completion *completion)
{
    bool failed = completion->status != VB_STATUS_SUCCESS;

    if (completion->ends_ring)
        return VB_MLX5_CQE_KIND_RESIZE;
    if (completion->is_send)
        return failed ? VB_MLX5_CQE_KIND_REQUEST_ERROR : VB_MLX5_CQE_KIND_REQUEST;
    if (failed)
        return VB_MLX5_CQE_KIND_RECEIVE_ERROR;
    if (completion->operation == VB_OPERATION_WRITE)
        return VB_MLX5_CQE_KIND_RECEIVE_WRITE_IMMEDIATE;
    if (completion->invalidated)
        return VB_MLX5_CQE_KIND_RECEIVE_SEND_INVALIDATE;
    return completion->has_immediate ? VB_MLX5_CQE_KIND_RECEIVE_SEND_IMMEDIATE
                                     : VB_MLX5_CQE_KIND_RECEIVE_SEND;
}

static void encode_beat(const struct vb_cqe_write *write, unsigned beat_index, bool odd_lap,
                        uint8_t *beat)
{
    const struct vb_completion *completion = &write->completion;
    bool has_word = completion->has_immediate || completion->invalidated;
    struct vb_mlx5_cqe cqe = {
        .grh = completion->datagram ? VB_MLX5_CQE_HAS_GRH : 0,
        .source_qpn = completion->source_qpn,
        .user_index = wrap24((uint32_t)completion->user_tag),
        .immediate = has_word ? completion->immediate : completion->pkey_index,
        .length = completion->length,
        .syndrome = vb_mellanox_syndrome(completion->status),
        .op = completion->code,
        .qpn = completion->qpn,
        .wqe_index = (uint16_t)completion->wqe_index,
        .owner = odd_lap,
        .kind = cqe_kind(completion),
    };
    uint8_t bytes[VB_MLX5_CQE_BYTES];

    vb_mlx5_cqe_pack(&cqe, bytes);
    memcpy(beat, bytes + (size_t)beat_index * VB_BEAT_BYTES, VB_BEAT_BYTES);
}

const struct cq_encoder vb_mlx5_cq_encoder = {
    .resizing = RESIZE_MARKS,
    .objection_to_cq = objection_to_cq,
    .record_beats = one_beat_unless_armed,
    .record_offset = start_of_record,
    .read_record = vb_mellanox_read_consumer,
    .slot_beats = slot_beats,
    .cqe_slots = one_slot,
    .backlog = counted_backlog,
    .unpolled = counted_backlog,
    .take_slot = take_counted_slot,
    .encode_beat = encode_beat,
};
