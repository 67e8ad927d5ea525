/*
 * The responder sees each request three times. Admission checks the sequence and runs ahead, as if
 * every earlier packet had succeeded; responder.c has the gate and the commit.
 */
#include "model/qp_rules.h"

static void note_reply(struct vb_job *job, enum vb_reply reply)
{
    job->kind = VB_JOB_KIND_REPLY;
    job->reply = (uint8_t)reply;
}

static bool read_is_valid(const struct vb_qp_context *context, const struct vb_rx_packet *packet)
{
    return context->access & VB_RIGHT_REMOTE_READ && packet->length == 0 &&
           packet->remote_length <= VB_MAX_MESSAGE_BYTES;
}

static bool atomic_is_valid(const struct vb_qp_context *context, const struct vb_rx_packet *packet)
{
    return context->access & VB_RIGHT_REMOTE_ATOMIC && packet->length == 0 &&
           packet->address % VB_ATOMIC_BYTES == 0;
}

static void describe_read(struct vb_job *job, const struct vb_rx_packet *packet,
                          enum vb_job_kind kind)
{
    job->kind = (uint8_t)kind;
    job->address = packet->address;
    job->key = packet->key;
    job->reach = packet->remote_length;
}

static void admit_duplicate(const struct vb_qp_context *context, const struct vb_rx_packet *packet,
                            struct vb_job *job)
{
    if (is_atomic(info_of(packet->opcode)->operation)) {
        job->kind = VB_JOB_KIND_DUPLICATE_ATOMIC;
    } else if (packet->opcode != VB_BTH_OPCODE_READ_REQUEST) {
        if (packet->ack_request)
            note_reply(job, VB_REPLY_ACK);
    } else if (read_is_valid(context, packet) &&
               packets_of(packet->remote_length, context->mtu_log) <=
                   psn_distance(packet->psn, context->expected_psn)) {
        describe_read(job, packet, VB_JOB_KIND_DUPLICATE_READ);
    }
}

static bool request_is_valid(const struct vb_qp_context *context, const struct vb_rx_packet *packet)
{
    const struct opcode_info *info = info_of(packet->opcode);
    uint32_t mtu = 1U << context->mtu_log;
    uint32_t left = info->first ? packet->remote_length : context->message_left;
    uint32_t before = info->first ? 0 : context->message_bytes;

    if (info->operation == VB_OPERATION_NONE ||
        context->message != (info->first ? VB_OPERATION_NONE : info->operation))
        return false;
    if (info->operation == VB_OPERATION_READ)
        return read_is_valid(context, packet);
    if (is_atomic(info->operation))
        return atomic_is_valid(context, packet);
    if (info->last ? packet->length > mtu || (!info->first && !packet->length)
                   : packet->length != mtu)
        return false;
    if (info->operation == VB_OPERATION_SEND)
        return before + packet->length <= VB_MAX_MESSAGE_BYTES;
    return context->access & VB_RIGHT_REMOTE_WRITE && left <= VB_MAX_MESSAGE_BYTES &&
           (info->last ? left == packet->length : left > packet->length);
}

static void find_receive(struct vb_qp_context *context, const struct opcode_info *info,
                         struct vb_admission *admission)
{
    struct vb_job *job = &admission->job;

    if (!context->rq_log) {
        job->reply = VB_REPLY_RNR;
        return;
    }

    struct vb_ring ring = receive_queue(context);
    bool is_probed = !context->on_srq && announcement_of(&ring) != ANNOUNCED_BY_DOORBELL;

    admission->ring = ring;
    admission->record_address = context->record_address;
    admission->beats = (uint8_t)beats_covering(0, 1U << context->rq_stride_log);
    admission->opens = opens_receive(info);
    admission->probes = admission->opens && is_probed;
    admission->claims = !is_probed || !is_reliable(context);
    if (info->operation == VB_OPERATION_SEND) {
        job->fetches = true;
        job->pd = context->receive_pd;
    }
    if (info->last && is_probed)
        context->rq_cursor = (uint16_t)receives_of(&ring)->next(&ring, context->rq_cursor, 0);
}

static void admit_data(struct vb_qp_context *context, const struct vb_rx_packet *packet,
                       struct vb_admission *admission)
{
    const struct opcode_info *info = info_of(packet->opcode);
    struct vb_job *job = &admission->job;

    job->kind = VB_JOB_KIND_REQUEST;
    job->barrier = info->invalidates;
    job->cursor = context->rq_cursor;
    job->offset = info->first ? 0 : context->message_bytes;
    if (info->operation == VB_OPERATION_WRITE) {
        job->address = info->first ? packet->address : context->message_address;
        job->key = info->first ? packet->key : context->message_key;
        job->reach = info->first ? packet->remote_length : context->message_left;
        context->message_address = job->address + job->length;
        context->message_key = job->key;
        context->message_left = job->reach - job->length;
    }
    if (takes_receive(info))
        find_receive(context, info, admission);
    context->message = info->last ? VB_OPERATION_NONE : (uint8_t)info->operation;
    context->message_bytes = job->offset + job->length;
    context->expected_psn = wrap24(packet->psn + 1);
}

static void admit_in_sequence(struct qp qp, const struct vb_rx_packet *packet,
                              struct vb_admission *admission)
{
    struct vb_qp_context *context = qp.context;
    struct vb_job *job = &admission->job;

    context->nak_sent = false;
    if (!request_is_valid(context, packet)) {
        vb_explain(qp.engine,
                   "QP 0x%x: the request with opcode 0x%02x and PSN 0x%x is invalid: the QP's "
                   "access does not allow it, or its order, length or alignment is wrong",
                   qp.qpn, packet->opcode, packet->psn);
        note_reply(job, VB_REPLY_INVALID_REQUEST);
    } else if (packet->opcode == VB_BTH_OPCODE_READ_REQUEST) {
        describe_read(job, packet, VB_JOB_KIND_READ);
        context->expected_psn = wrap24(packet->psn + packets_of(job->reach, context->mtu_log));
    } else if (is_atomic(info_of(packet->opcode)->operation)) {
        describe_read(job, packet, VB_JOB_KIND_ATOMIC);
        job->reach = VB_ATOMIC_BYTES;
        job->length = VB_ATOMIC_BYTES;
        context->expected_psn = wrap24(packet->psn + 1);
    } else {
        admit_data(context, packet, admission);
    }
}

/* A first packet abandons the message under way, and so does a gap. Its receive is used again. */
static void admit_unreliable(struct vb_qp_context *context, const struct vb_rx_packet *packet,
                             struct vb_admission *admission)
{
    struct vb_job *job = &admission->job;

    if (info_of(packet->opcode)->first || packet->psn != context->expected_psn)
        context->message = VB_OPERATION_NONE;
    if (!request_is_valid(context, packet)) {
        context->message = VB_OPERATION_NONE;
        return;
    }
    job->ack_request = false;
    if (is_datagram(packet->opcode)) {
        job->address = packet->address;
        job->key = packet->remote_length;
    }
    admit_data(context, packet, admission);
}

void vb_responder_admit(struct qp qp, const struct vb_rx_packet *packet,
                        struct vb_admission *admission)
{
    struct vb_qp_context *context = qp.context;
    struct vb_job *job = &admission->job;
    uint32_t ahead = psn_distance(context->expected_psn, packet->psn);

    if (context->responder_phase != VB_RESPONDER_PHASE_OPEN)
        return;
    job->epoch = context->receive_epoch;
    if (!is_reliable(context)) {
        admit_unreliable(context, packet, admission);
    } else if (ahead >= VB_PSN_WINDOW) {
        admit_duplicate(context, packet, job);
    } else if (ahead) {
        if (!context->nak_sent)
            note_reply(job, VB_REPLY_SEQUENCE);
        context->nak_sent = true;
    } else {
        admit_in_sequence(qp, packet, admission);
    }
}
