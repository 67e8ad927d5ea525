/*
 * The responder after admission. The gate, after the key checks and before any write, takes back
 * what admission had assumed if a packet fails. The commit, after the writes have landed, makes
 * the effects known.
 */
#include "model/qp_rules.h"

static bool enters_read_table(const struct vb_job *job)
{
    return job->kind == VB_JOB_KIND_READ || job->kind == VB_JOB_KIND_ATOMIC;
}

static bool is_fatal(unsigned reply)
{
    return reply >= VB_REPLY_INVALID_REQUEST;
}

/* Turns what went wrong with a job's buffers into the NAK, and the status of its receive. */
static void judge_faults(struct vb_job *job)
{
    bool is_send = info_of(job->opcode)->operation == VB_OPERATION_SEND;

    if (job->reply)
        return;
    if (job->fault && is_send)
        job->status = VB_STATUS_LOCAL_PROTECTION;

    bool key_refused = job->status ? job->status == VB_STATUS_WINDOW_BIND
                                   : job->fault && job->fault != VB_FAULT_BUS;
    if (job->status == VB_STATUS_LOCAL_LENGTH)
        job->reply = VB_REPLY_INVALID_REQUEST;
    else if (key_refused)
        job->reply = VB_REPLY_REMOTE_ACCESS;
    else if (job->status || job->fault)
        job->reply = VB_REPLY_REMOTE_OP;
}

static void take_back_admission(struct vb_qp_context *context, const struct vb_job *job)
{
    const struct opcode_info *info = info_of(job->opcode);

    context->receive_epoch = !context->receive_epoch;
    context->nak_sent = true;
    context->message_refused = false;
    context->expected_psn = job->psn;
    context->rq_cursor = (uint16_t)job->cursor;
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
    placement->result_slot = context->result_slot;
    placement->results = context->results;
    if (job->kind == VB_JOB_KIND_ATOMIC) {
        context->result_slot = (context->result_slot + 1) % VB_MAX_READS;
        context->results += context->results < VB_MAX_READS;
    }
}

static void gate_duplicate(struct vb_qp_context *context, struct vb_placement *placement)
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
    placement->msn = context->msn;
}

/* Returns whether the message is lost, with no harm to the QP. */
static bool spoil_unreliable(struct vb_qp_context *context, struct vb_job *job)
{
    const struct opcode_info *info = info_of(job->opcode);

    if (info->first)
        context->message_status = VB_STATUS_SUCCESS;
    if (job->reply == VB_REPLY_RNR) {
        job->kind = VB_JOB_KIND_DROP;
        return true;
    }
    if (job->status == VB_STATUS_LOCAL_LENGTH)
        context->message_status = VB_STATUS_LOCAL_LENGTH;
    else if (job->fault == VB_FAULT_KEY && info->operation == VB_OPERATION_WRITE)
        context->message_status = VB_STATUS_LOCAL_ACCESS;
    if (!context->message_status || job->status == VB_STATUS_LOCAL_QP_OP)
        return false;

    job->kind = job->owns_receive ? VB_JOB_KIND_SPOILED : VB_JOB_KIND_DROP;
    job->status = context->message_status;
    return true;
}

static void gate_request(struct vb_qp_context *context, struct vb_placement *placement)
{
    struct vb_job *job = &placement->job;

    if (enters_read_table(job) && context->reads_in >= context->max_reads_in)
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
    if (enters_read_table(job)) {
        reserve_read_slot(context, placement);
        context->reads_in++;
    }
    context->msn = wrap24(context->msn + info_of(job->opcode)->last);
    placement->msn = context->msn;
    /* From here on it is that of a key to invalidate, and no longer that of the receive. */
    job->pd = context->pd;
}

/* Returns whether a message has found no receive. */
bool vb_responder_gate(struct qp qp, struct vb_placement *placement)
{
    struct vb_qp_context *context = qp.context;
    struct vb_job *job = &placement->job;
    bool lacks_receive = job->reply == VB_REPLY_RNR && opens_receive(info_of(job->opcode));

    if (!admission_stands(context, job->epoch)) {
        job->kind = VB_JOB_KIND_DROP;
        return false;
    }
    if (lacks_receive)
        vb_explain(qp.engine, "QP 0x%x: a message finds no receive posted", qp.qpn);
    if (job->status == VB_STATUS_LOCAL_LENGTH)
        vb_explain(qp.engine, "QP 0x%x: a message is longer than its receive", qp.qpn);

    if (is_duplicate(job))
        gate_duplicate(context, placement);
    else if (is_reliable(context) || !spoil_unreliable(context, job))
        gate_request(context, placement);
    return lacks_receive;
}

static void close_responder(struct vb_qp_context *context, const struct vb_job *job)
{
    context->rq_status = job->status;
    vb_qp_close_responder(context, job->reply);
    /* Reads before the fault are still answered; those behind it will never be committed. */
    if (has_reached(context->inbound_written, context->inbound_cursor))
        context->inbound_tail = context->inbound_written;
    else
        drop_inbound_reads(context);
}

static struct vb_completion take_receive(struct qp qp, const struct vb_job *job)
{
    struct vb_ring ring = receive_queue(qp.context);

    qp.context->rq_committed = (uint16_t)receives_of(&ring)->next(&ring, job->cursor, 0);
    return completion_at(qp, false, job->cursor);
}

static bool commit_data(struct qp qp, const struct vb_job *job, uint32_t msn,
                        struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;
    const struct opcode_info *info = info_of(job->opcode);

    context->committed_psn = wrap24(job->psn + 1);
    context->committed_msn = msn;
    /* A NAK that has not left yet is out of date. */
    if (job->ack_request || context->reply_owed)
        context->reply_owed = VB_REPLY_ACK;
    if (!info->last || !takes_receive(info))
        return false;

    *completion = take_receive(qp, job);
    completion->operation = (uint8_t)info->operation;
    completion->length = job->offset + job->length;
    completion->has_immediate = info->has_immediate;
    completion->immediate = job->immediate;
    completion->invalidated = info->invalidates;
    completion->solicited = job->solicited;
    if (is_datagram(job->opcode)) {
        completion->datagram = true;
        completion->length += VB_GRH_BYTES;
        completion->source_mac = job->address;
        completion->source_qpn = job->key;
        completion->pkey_index = job->pkey_index;
    }
    return true;
}

bool vb_responder_commit(struct qp qp, const struct vb_placement *landed,
                         struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;
    struct vb_job job = landed->job;

    if (context->responder_phase >= VB_RESPONDER_PHASE_CLOSED)
        return false;
    if (job.kind == VB_JOB_KIND_SPOILED) {
        *completion = take_receive(qp, &job);
        completion->status = job.status;
        completion->alone = true;
        return true;
    }
    judge_faults(&job);
    if (is_fatal(job.reply)) {
        close_responder(context, &job);
    } else if (job.kind == VB_JOB_KIND_REQUEST) {
        return commit_data(qp, &job, landed->msn, completion);
    } else if (job.kind == VB_JOB_KIND_REPLY) {
        if (job.reply != VB_REPLY_ACK || !context->reply_owed)
            context->reply_owed = job.reply;
    } else {
        context->inbound_written++;
    }
    if (enters_read_table(&job) && !job.reply) {
        context->committed_psn = wrap24(job.psn + packets_of(job.reach, context->mtu_log));
        context->committed_msn = landed->msn;
        /* Its data acknowledges all that came before. */
        context->reply_owed = VB_REPLY_NONE;
    }
    return false;
}
