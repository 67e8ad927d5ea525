/* The irdma CQ. Its producer is a slot, with the lap in its top bit. */
#include "model/format_cq.h"

#include <string.h>

enum {
    MIN_SLOTS = 4,
    MAX_SLOTS = 1 << 20,
    LAP_BIT = 23,
    SHADOW_BEATS = VB_IRDMA_CQ_SHADOW_BYTES / VB_BEAT_BYTES,
};

static const char *objection_to_cq(const struct vb_create_cq_command *command)
{
    if (command->slots < MIN_SLOTS || command->slots > MAX_SLOTS)
        return "slots is out of range";
    return command->record_address % VB_IRDMA_CQ_SHADOW_BYTES ? "record_address is not aligned"
                                                              : NULL;
}

static unsigned record_beats(enum vb_cq_errand errand)
{
    (void)errand;
    return SHADOW_BEATS;
}

/* The count of resizes comes first, since it says which ring a later consumer index is in. */
static unsigned record_offset(unsigned beat_index)
{
    return beat_index == 0 ? VB_BEAT_BYTES : 0;
}

static void read_record(struct vb_cq_record *record, uint64_t address, unsigned beat_index,
                        const uint8_t *beat)
{
    uint8_t bytes[VB_IRDMA_CQ_SHADOW_BYTES] = {0};

    (void)address;
    memcpy(bytes + record_offset(beat_index), beat, VB_BEAT_BYTES);

    struct vb_irdma_cq_shadow shadow = vb_irdma_cq_shadow_unpack(bytes);
    if (beat_index == 0) {
        record->resizes = shadow.resizes;
        record->arm.solicited_only = !shadow.arm_any;
    } else {
        record->consumer = shadow.consumer;
        record->arm.consumer = shadow.consumer;
    }
}

static bool is_extended(const struct vb_completion *completion)
{
    return completion->has_immediate || completion->datagram;
}

static unsigned cqe_slots(const struct vb_completion *completion, bool wide)
{
    return is_extended(completion) && !wide ? 2 : 1;
}

static uint32_t backlog(const struct vb_cq_context *cq, uint32_t consumer)
{
    uint32_t slot = (uint32_t)low_bits(cq->producer, LAP_BIT);

    return wrap24(slot >= consumer ? slot - consumer : slot + cq->slots - consumer);
}

static uint32_t take_slot(struct vb_cq_context *cq, bool *odd_lap)
{
    uint32_t slot = (uint32_t)low_bits(cq->producer, LAP_BIT);

    *odd_lap = cq->producer >> LAP_BIT;
    cq->producer = slot + 1 == cq->slots ? (uint32_t) !*odd_lap << LAP_BIT : cq->producer + 1;
    return slot;
}

static const uint16_t flush_codes[] = {
    [VB_STATUS_LOCAL_LENGTH] = VB_IRDMA_FLUSH_LOCAL_LENGTH,
    [VB_STATUS_LOCAL_QP_OP] = VB_IRDMA_FLUSH_LOCAL_QP_OP,
    [VB_STATUS_LOCAL_PROTECTION] = VB_IRDMA_FLUSH_PROTECTION,
    [VB_STATUS_FLUSHED] = VB_IRDMA_FLUSH_GENERAL,
    [VB_STATUS_BAD_RESPONSE] = VB_IRDMA_FLUSH_FATAL,
    [VB_STATUS_REMOTE_INVALID_REQUEST] = VB_IRDMA_FLUSH_REMOTE_INVALID_REQUEST,
    [VB_STATUS_REMOTE_ACCESS] = VB_IRDMA_FLUSH_REMOTE_ACCESS,
    [VB_STATUS_REMOTE_OP] = VB_IRDMA_FLUSH_REMOTE_OP,
    [VB_STATUS_RETRY_EXCEEDED] = VB_IRDMA_FLUSH_RETRY_EXCEEDED,
    [VB_STATUS_RNR_RETRY_EXCEEDED] = VB_IRDMA_FLUSH_RETRY_EXCEEDED,
    [VB_STATUS_WINDOW_BIND] = VB_IRDMA_FLUSH_WINDOW_BIND,
    [VB_STATUS_LOCAL_ACCESS] = VB_IRDMA_FLUSH_PROTECTION,
};

static uint8_t cqe_op(const struct vb_completion *completion)
{
    if (completion->is_send)
        return completion->code;
    if (completion->invalidated)
        return VB_BTH_OPCODE_SEND_ONLY_INVALIDATE;
    if (completion->operation == VB_OPERATION_WRITE)
        return VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE;
    return completion->has_immediate ? VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE : VB_BTH_OPCODE_SEND_ONLY;
}

static void encode_cqe(const struct vb_completion *completion, bool odd_lap, uint8_t *beat)
{
    struct vb_irdma_cqe cqe = {
        .length = completion->is_send ? 0 : completion->length,
        .user_tag = completion->user_tag,
        .key_or_source_qpn =
            completion->invalidated ? completion->immediate : completion->source_qpn,
        .has_key_or_ipv4 = completion->invalidated || completion->datagram,
        .qpn = completion->qpn,
        .minor_error = flush_codes[completion->status],
        .wqe_index = (uint16_t)completion->wqe_index,
        .extended = is_extended(completion),
        .solicited = completion->solicited,
        .error = completion->status != VB_STATUS_SUCCESS,
        .op = cqe_op(completion),
        .is_send = completion->is_send,
        .valid = !odd_lap,
    };

    if (cqe.error)
        cqe.major_error = completion->alone ? VB_IRDMA_LONE_MAJOR : VB_IRDMA_FLUSH_MAJOR;
    vb_irdma_cqe_pack(&cqe, beat);
}

/* A wide slot gets its second half on every lap, so that an old valid bit never counts. */
static void encode_beat(const struct vb_cqe_write *write, unsigned beat_index, bool odd_lap,
                        uint8_t *beat)
{
    const struct vb_completion *completion = &write->completion;
    struct vb_irdma_cqe_extension extension = {
        .immediate = completion->immediate,
        .source_mac = completion->source_mac,
        .has_source_mac = completion->datagram,
        .has_immediate = completion->has_immediate,
        .valid = !odd_lap,
    };

    if (beat_index == 0)
        encode_cqe(completion, odd_lap, beat);
    else
        vb_irdma_cqe_extension_pack(&extension, beat);
}

const struct cq_encoder vb_irdma_cq_encoder = {
    .resizing = RESIZE_STARTS_AFRESH,
    .objection_to_cq = objection_to_cq,
    .record_beats = record_beats,
    .record_offset = record_offset,
    .read_record = read_record,
    .slot_beats = one_beat_unless_wide,
    .cqe_slots = cqe_slots,
    .backlog = backlog,
    .unpolled = backlog,
    .take_slot = take_slot,
    .encode_beat = encode_beat,
};
