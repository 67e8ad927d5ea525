/*
 * The responder sees each request three times. Admission checks the sequence and runs ahead, as if
 * every earlier packet had succeeded. The gate, after the key checks and before any write, takes
 * that back if one did not. The commit, after the writes have landed, makes the effects known.
 */
#include "model/qp_rules.h"

static bool is_fatal(unsigned reply)
{
    return reply >= VB_REPLY_INVALID_REQUEST;
}

static bool takes_receive(const struct opcode_info *info)
{
    return info->operation == VB_OPERATION_SEND || info->has_immediate;
}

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
    if (packet->opcode != VB_BTH_OPCODE_READ_REQUEST) {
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
    const struct opcode_info *info = &vb_opcodes[packet->opcode];
    uint32_t mtu = 1U << context->mtu_log;
    uint32_t left = info->first ? packet->remote_length : context->message_left;
    uint32_t before = info->first ? 0 : context->message_bytes;

    if (info->operation == VB_OPERATION_NONE ||
        context->message != (info->first ? VB_OPERATION_NONE : info->operation))
        return false;
    if (info->operation == VB_OPERATION_READ)
        return read_is_valid(context, packet);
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
    const struct format *format = format_of(context->format);
    struct vb_job *job = &admission->job;
    bool is_send = info->operation == VB_OPERATION_SEND;

    if (!context->rq_log) {
        job->reply = VB_REPLY_RNR;
        return;
    }
    admission->ring = receive_queue(context);
    admission->beats = (uint8_t)beats_covering(0, 1U << context->rq_stride_log);
    admission->probes = info->first || !is_send;
    admission->probe_address =
        format->probe_address(&admission->ring, context->rq_cursor, context->record_address);
    job->fetches = is_send;
    if (info->last)
        context->rq_cursor = format->next_receive(context->rq_cursor);
}

static void admit_data(struct vb_qp_context *context, const struct vb_rx_packet *packet,
                       struct vb_admission *admission)
{
    const struct opcode_info *info = &vb_opcodes[packet->opcode];
    struct vb_job *job = &admission->job;

    job->kind = VB_JOB_KIND_REQUEST;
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

void vb_responder_admit(struct qp qp, const struct vb_rx_packet *packet,
                        struct vb_admission *admission)
{
    struct vb_qp_context *context = qp.context;
    struct vb_job *job = &admission->job;
    uint32_t ahead = psn_distance(context->expected_psn, packet->psn);

    if (context->responder_phase != VB_RESPONDER_PHASE_OPEN)
        return;
    job->epoch = context->receive_epoch;
    if (ahead >= VB_PSN_WINDOW) {
        admit_duplicate(context, packet, job);
        return;
    }
    if (ahead) {
        if (!context->nak_sent)
            note_reply(job, VB_REPLY_SEQUENCE);
        context->nak_sent = true;
        return;
    }

    context->nak_sent = false;
    if (!request_is_valid(context, packet)) {
        note_reply(job, VB_REPLY_INVALID_REQUEST);
    } else if (packet->opcode == VB_BTH_OPCODE_READ_REQUEST) {
        describe_read(job, packet, VB_JOB_KIND_READ);
        context->expected_psn = wrap24(packet->psn + packets_of(job->reach, context->mtu_log));
    } else {
        admit_data(context, packet, admission);
    }
}

/* Turns what went wrong with a job's buffers into the NAK, and the status of its receive. */
static void judge_faults(struct vb_job *job)
{
    bool is_send = vb_opcodes[job->opcode].operation == VB_OPERATION_SEND;

    if (job->reply)
        return;
    if (job->fault && is_send)
        job->status = VB_STATUS_LOCAL_PROTECTION;
    if (job->status == VB_STATUS_LOCAL_LENGTH)
        job->reply = VB_REPLY_INVALID_REQUEST;
    else if (job->status || job->fault == VB_FAULT_BUS)
        job->reply = VB_REPLY_REMOTE_OP;
    else if (job->fault)
        job->reply = VB_REPLY_REMOTE_ACCESS;
}

static void take_back_admission(struct vb_qp_context *context, const struct vb_job *job)
{
    const struct opcode_info *info = &vb_opcodes[job->opcode];

    context->receive_epoch = !context->receive_epoch;
    context->nak_sent = true;
    context->expected_psn = job->psn;
    context->rq_cursor = job->cursor;
    context->message = info->first ? VB_OPERATION_NONE : (uint8_t)info->operation;
    context->message_address = job->address;
    context->message_key = job->key;
    context->message_left = job->reach;
    context->message_bytes = job->offset;
}

static void reserve_read_slot(struct vb_qp_context *context, struct vb_placement *placement)
{
    const struct vb_job *job = &placement->job;

    placement->slot = context->inbound_tail++ % (2 * VB_MAX_READS);
    context->inbound_end_psn = wrap24(job->psn + packets_of(job->reach, context->mtu_log));
}

static void gate_duplicate_read(struct vb_qp_context *context, struct vb_placement *placement)
{
    struct vb_job *job = &placement->job;
    bool goes_back = psn_distance(context->inbound_end_psn, job->psn) >= VB_PSN_WINDOW;
    bool is_full = (uint16_t)(context->inbound_tail - context->inbound_head) >= VB_MAX_READS;

    /* It may be a stray copy whose key has rightly gone since, so it cannot fail the QP. */
    if (job->fault || (is_full && !goes_back)) {
        job->kind = VB_JOB_KIND_DROP;
        return;
    }
    /* The requester has gone back, and will ask again for all that we have queued. */
    if (goes_back)
        drop_inbound_reads(context);
    reserve_read_slot(context, placement);
    job->msn = context->msn;
}

void vb_responder_gate(struct vb_qp_context *context, struct vb_placement *placement)
{
    struct vb_job *job = &placement->job;

    if (!is_receiving(context) || context->responder_phase != VB_RESPONDER_PHASE_OPEN ||
        context->receive_epoch != job->epoch) {
        job->kind = VB_JOB_KIND_DROP;
        return;
    }
    if (job->kind == VB_JOB_KIND_DUPLICATE_READ) {
        gate_duplicate_read(context, placement);
        return;
    }
    if (job->kind == VB_JOB_KIND_READ && context->reads_in >= context->max_reads_in)
        job->reply = VB_REPLY_INVALID_REQUEST;
    judge_faults(job);

    if (job->reply) {
        job->kind = VB_JOB_KIND_REPLY;
        if (job->reply == VB_REPLY_RNR)
            take_back_admission(context, job);
        else if (is_fatal(job->reply))
            context->responder_phase = VB_RESPONDER_PHASE_CLOSING;
        return;
    }
    if (job->kind == VB_JOB_KIND_READ) {
        reserve_read_slot(context, placement);
        context->reads_in++;
    }
    context->msn = wrap24(context->msn + vb_opcodes[job->opcode].last);
    job->msn = context->msn;
}

static void close_responder(struct vb_qp_context *context, const struct vb_job *job)
{
    context->responder_phase = VB_RESPONDER_PHASE_CLOSED;
    context->reply_owed = job->reply;
    context->rq_status = job->status;
    /* Reads before the fault are still answered; those behind it will never be committed. */
    if (responses_are_owed(context) || context->inbound_written == context->inbound_cursor)
        context->inbound_tail = context->inbound_written;
    else
        drop_inbound_reads(context);
}

static bool commit_data(struct qp qp, const struct vb_job *job, struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;
    const struct opcode_info *info = &vb_opcodes[job->opcode];

    context->committed_psn = wrap24(job->psn + 1);
    context->committed_msn = job->msn;
    /* A NAK that has not left yet is out of date. */
    if (job->ack_request || context->reply_owed)
        context->reply_owed = VB_REPLY_ACK;
    if (!info->last || !takes_receive(info))
        return false;

    context->rq_committed = format_of(context->format)->next_receive(job->cursor);
    *completion = completion_at(qp, false, job->cursor);
    completion->operation = (uint8_t)info->operation;
    completion->length = job->offset + job->length;
    completion->has_immediate = info->has_immediate;
    completion->immediate = job->immediate;
    completion->solicited = job->solicited;
    return true;
}

bool vb_responder_commit(struct qp qp, const struct vb_job *landed,
                         struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;
    struct vb_job job = *landed;

    if (context->responder_phase == VB_RESPONDER_PHASE_CLOSED)
        return false;
    judge_faults(&job);
    if (is_fatal(job.reply)) {
        close_responder(context, &job);
    } else if (job.kind == VB_JOB_KIND_REQUEST) {
        return commit_data(qp, &job, completion);
    } else if (job.kind == VB_JOB_KIND_REPLY) {
        if (job.reply != VB_REPLY_ACK || !context->reply_owed)
            context->reply_owed = job.reply;
    } else {
        context->inbound_written++;
    }
    if (job.kind == VB_JOB_KIND_READ && !job.reply) {
        context->committed_psn = wrap24(job.psn + packets_of(job.reach, context->mtu_log));
        context->committed_msn = job.msn;
        /* Its data acknowledges all that came before. */
        context->reply_owed = VB_REPLY_NONE;
    }
    return false;
}
