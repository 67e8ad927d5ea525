/* The CQs of tavor and arbel. Software hands each CQE back, so a CQE does not show its lap. */
#include "model/format_mellanox.h"

enum { PKEY_INDEX_SHIFT = 16, ADDRESS_BITS = 26 };

static const char *objection_to_tavor_cq(const struct vb_create_cq_command *command)
{
    return objection_to_counting_cq(command, false, 1);
}

static const char *objection_to_arbel_cq(const struct vb_create_cq_command *command)
{
    return objection_to_counting_cq(command, false, VB_ARBEL_RECORD_BYTES);
}

static unsigned no_record(enum vb_cq_errand errand)
{
    (void)errand;
    return 0;
}

/* tavor has no index: its doorbell counts the CQEs polled since the last. */
static uint32_t backlog_after(const struct vb_cq_context *cq, uint32_t polled)
{
    return cq->used - smaller(cq->used, polled);
}

static uint32_t wqe_address(const struct vb_completion *completion)
{
    uint32_t ring =
        (uint32_t)(completion->is_send ? completion->user_tag : completion->user_tag >> 32);

    return (uint32_t)low_bits(ring / VB_MTHCA_ADDRESS_UNIT + completion->wqe_index, ADDRESS_BITS);
}

static uint8_t cqe_op(const struct vb_completion *completion)
{
    if (completion->is_send)
        return completion->code;
    if (completion->operation == VB_OPERATION_WRITE)
        return VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE;
    return completion->has_immediate ? VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE : VB_BTH_OPCODE_SEND_ONLY;
}

static void encode_beat(const struct vb_cqe_write *write, unsigned beat_index, bool odd_lap,
                        uint8_t *beat)
{
    const struct vb_completion *completion = &write->completion;
    struct vb_mthca_error_cqe failure = {
        .qpn = completion->qpn,
        .syndrome = vb_mellanox_syndrome(completion->status),
        .doorbells = completion->followers,
        .address = wqe_address(completion),
        .op = completion->is_send ? VB_MTHCA_SEND_ERROR : VB_MTHCA_RECEIVE_ERROR,
    };
    struct vb_mthca_cqe success = {
        .qpn = completion->qpn,
        .source_qpn = completion->source_qpn,
        .has_grh = completion->datagram,
        .immediate = completion->has_immediate
                         ? completion->immediate
                         : (uint32_t)completion->pkey_index << PKEY_INDEX_SHIFT,
        .length = completion->length,
        .address = wqe_address(completion),
        .op = cqe_op(completion),
        .is_send = completion->is_send,
    };

    (void)beat_index, (void)odd_lap;
    if (completion->status)
        vb_mthca_error_cqe_pack(&failure, beat);
    else
        vb_mthca_cqe_pack(&success, beat);
}

const struct cq_encoder vb_tavor_cq_encoder = {
    .resizing = RESIZE_KEEPS_SLOT,
    .objection_to_cq = objection_to_tavor_cq,
    .record_beats = no_record,
    .slot_beats = one_beat_unless_wide,
    .cqe_slots = one_slot,
    .backlog = backlog_after,
    .unpolled = backlog_after,
    .take_slot = take_counted_slot,
    .encode_beat = encode_beat,
};

const struct cq_encoder vb_arbel_cq_encoder = {
    .resizing = RESIZE_COUNTS_ON,
    .objection_to_cq = objection_to_arbel_cq,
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
