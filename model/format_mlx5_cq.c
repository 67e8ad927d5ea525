/* The mlx5 CQ. Its producer counts CQEs, also through a resize. */
#include "model/format.h"

#include <string.h>

enum { MIN_SLOTS = 2 };

static const char *objection_to_cq(const struct vb_create_cq_command *command)
{
    if (command->slots < MIN_SLOTS || command->slots & (command->slots - 1))
        return "slots is not a power of two from 2 on";
    if (command->wide_slots)
        return "mlx5 has no wide slots";
    return command->record_address % VB_MLX5_CQ_RECORD_BYTES ? "record_address is not aligned"
                                                             : NULL;
}

/* The arm doorbell says all that the record would. */
static unsigned record_beats(enum vb_cq_errand errand)
{
    return errand != VB_CQ_ERRAND_ARM;
}

static unsigned record_offset(unsigned beat_index)
{
    (void)beat_index;
    return 0;
}

static void read_record(struct vb_cq_record *record, uint64_t address, unsigned beat_index,
                        const uint8_t *beat)
{
    (void)beat_index;
    record->consumer = vb_mlx5_cq_record_unpack(beat + beat_offset(address)).consumer;
}

static unsigned slot_beats(bool wide)
{
    (void)wide;
    return VB_MLX5_CQE_BYTES / VB_BEAT_BYTES;
}

static unsigned cqe_slots(const struct vb_completion *completion, bool wide)
{
    (void)completion, (void)wide;
    return 1;
}

static uint32_t backlog(const struct vb_cq_context *cq, uint32_t consumer)
{
    return wrap24(cq->producer - consumer);
}

static uint32_t take_slot(struct vb_cq_context *cq, bool *odd_lap)
{
    uint32_t count = cq->producer;

    cq->producer = wrap24(count + 1);
    *odd_lap = count & cq->slots;
    return count & (cq->slots - 1);
}

static const uint8_t syndromes[] = {
    [VB_STATUS_LOCAL_LENGTH] = VB_MELLANOX_SYNDROME_LOCAL_LENGTH,
    [VB_STATUS_LOCAL_QP_OP] = VB_MELLANOX_SYNDROME_LOCAL_QP_OP,
    [VB_STATUS_LOCAL_PROTECTION] = VB_MELLANOX_SYNDROME_LOCAL_PROTECTION,
    [VB_STATUS_FLUSHED] = VB_MELLANOX_SYNDROME_FLUSHED,
    [VB_STATUS_BAD_RESPONSE] = VB_MELLANOX_SYNDROME_BAD_RESPONSE,
    [VB_STATUS_REMOTE_INVALID_REQUEST] = VB_MELLANOX_SYNDROME_REMOTE_INVALID_REQUEST,
    [VB_STATUS_REMOTE_ACCESS] = VB_MELLANOX_SYNDROME_REMOTE_ACCESS,
    [VB_STATUS_REMOTE_OP] = VB_MELLANOX_SYNDROME_REMOTE_OP,
    [VB_STATUS_RETRY_EXCEEDED] = VB_MELLANOX_SYNDROME_RETRY_EXCEEDED,
    [VB_STATUS_RNR_RETRY_EXCEEDED] = VB_MELLANOX_SYNDROME_RNR_RETRY_EXCEEDED,
    [VB_STATUS_WINDOW_BIND] = VB_MELLANOX_SYNDROME_WINDOW_BIND,
    [VB_STATUS_LOCAL_ACCESS] = VB_MELLANOX_SYNDROME_LOCAL_ACCESS,
};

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

static void encode_beat(const struct vb_completion *completion, unsigned beat_index, bool odd_lap,
                        uint8_t *beat)
{
    bool has_word = completion->has_immediate || completion->invalidated;
    struct vb_mlx5_cqe cqe = {
        .grh = completion->datagram ? VB_MLX5_CQE_HAS_GRH : 0,
        .source_qpn = completion->source_qpn,
        .user_index = wrap24((uint32_t)completion->user_tag),
        .immediate = has_word ? completion->immediate : completion->pkey_index,
        .length = completion->length,
        .syndrome = syndromes[completion->status],
        .op = completion->code,
        .qpn = completion->qpn,
        .wqe_index = completion->wqe_index,
        .owner = odd_lap,
        .kind = cqe_kind(completion),
    };
    uint8_t bytes[VB_MLX5_CQE_BYTES];

    vb_mlx5_cqe_pack(&cqe, bytes);
    memcpy(beat, bytes + (size_t)beat_index * VB_BEAT_BYTES, VB_BEAT_BYTES);
}

const struct cq_encoder vb_mlx5_cq_encoder = {
    .marks_resize = true,
    .objection_to_cq = objection_to_cq,
    .record_beats = record_beats,
    .record_offset = record_offset,
    .read_record = read_record,
    .slot_beats = slot_beats,
    .cqe_slots = cqe_slots,
    .backlog = backlog,
    .take_slot = take_slot,
    .encode_beat = encode_beat,
};
