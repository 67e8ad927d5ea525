/* The hns CQ. Its producer counts CQEs. */
#include "model/format_cq.h"

static const char *objection_to_cq(const struct vb_create_cq_command *command)
{
    return objection_to_counting_cq(command, true, VB_HNS_RECORD_BYTES);
}

static void read_record(struct vb_cq_record *record, uint64_t address, unsigned beat_index,
                        const uint8_t *beat)
{
    (void)beat_index;
    record->consumer = vb_hns_record_unpack(beat + beat_offset(address)).count;
}

/* The index in an arm doorbell wraps after two laps. */
static uint32_t unpolled(const struct vb_cq_context *cq, uint32_t consumer)
{
    return counted_backlog(cq, consumer) & (2 * cq->slots - 1);
}

static const uint8_t statuses[] = {
    [VB_STATUS_SUCCESS] = VB_HNS_STATUS_SUCCESS,
    [VB_STATUS_LOCAL_LENGTH] = VB_HNS_STATUS_LOCAL_LENGTH,
    [VB_STATUS_LOCAL_QP_OP] = VB_HNS_STATUS_LOCAL_QP_OP,
    [VB_STATUS_LOCAL_PROTECTION] = VB_HNS_STATUS_LOCAL_PROTECTION,
    [VB_STATUS_FLUSHED] = VB_HNS_STATUS_FLUSHED,
    [VB_STATUS_BAD_RESPONSE] = VB_HNS_STATUS_BAD_RESPONSE,
    [VB_STATUS_REMOTE_INVALID_REQUEST] = VB_HNS_STATUS_REMOTE_INVALID_REQUEST,
    [VB_STATUS_REMOTE_ACCESS] = VB_HNS_STATUS_REMOTE_ACCESS,
    [VB_STATUS_REMOTE_OP] = VB_HNS_STATUS_REMOTE_OP,
    [VB_STATUS_RETRY_EXCEEDED] = VB_HNS_STATUS_RETRY_EXCEEDED,
    [VB_STATUS_RNR_RETRY_EXCEEDED] = VB_HNS_STATUS_RNR_RETRY_EXCEEDED,
    [VB_STATUS_WINDOW_BIND] = VB_HNS_STATUS_WINDOW_BIND,
};

static uint8_t cqe_op(const struct vb_completion *completion)
{
    if (completion->is_send)
        return completion->code;
    if (completion->operation == VB_OPERATION_WRITE)
        return VB_HNS_RECEIVE_KIND_WRITE_IMMEDIATE;
    if (completion->invalidated)
        return VB_HNS_RECEIVE_KIND_SEND_INVALIDATE;
    return completion->has_immediate ? VB_HNS_RECEIVE_KIND_SEND_IMMEDIATE
                                     : VB_HNS_RECEIVE_KIND_SEND;
}

static void encode_beat(const struct vb_cqe_write *write, unsigned beat_index, bool odd_lap,
                        uint8_t *beat)
{
    const struct vb_completion *completion = &write->completion;
    struct vb_hns_cqe cqe = {
        .op = cqe_op(completion),
        .is_receive = !completion->is_send,
        .owner = !odd_lap,
        .status = statuses[completion->status],
        .wqe_index = (uint16_t)completion->wqe_index,
        .immediate = completion->immediate,
        .qpn = completion->qpn,
        .length = completion->length,
        .reversed_source_mac = reversed_mac(completion->source_mac),
        .source_qpn = completion->source_qpn,
        .has_grh = completion->datagram,
    };

    if (beat_index == 0)
        vb_hns_cqe_pack(&cqe, beat);
}

const struct cq_encoder vb_hns_cq_encoder = {
    .resizing = RESIZE_REFUSED,
    .fills_every_slot = true,
    .objection_to_cq = objection_to_cq,
    .record_beats = one_beat_unless_armed,
    .record_offset = start_of_record,
    .read_record = read_record,
    .slot_beats = one_beat_unless_wide,
    .cqe_slots = one_slot,
    .backlog = counted_backlog,
    .unpolled = unpolled,
    .take_slot = take_counted_slot,
    .encode_beat = encode_beat,
};
