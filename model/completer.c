/*
 * The completer: what answers do to a QP's context. Four PSNs follow each other:
 * retire_psn <= landed_psn <= acked_psn <= sent_psn.
 *
 * An answer counts only as far as sent_psn, also after a retry has pulled that back. So a WQE
 * never completes while the transmit pipeline is still reading its buffers.
 */
#include "model/qp_rules.h"

enum { RNR_RETRY_FOR_EVER = 7 };

/* Discards the packets in the transmit pipeline and stops waiting for those on the wire. */
static void halt(struct vb_qp_context *context, enum vb_halt reason)
{
    context->halt = (uint8_t)reason;
    context->send_epoch++;
    context->sent_psn = context->acked_psn;
    context->read_head = context->read_tail;
}

void vb_completer_fail(struct vb_qp_context *context, enum vb_status status)
{
    halt(context, VB_HALT_FAILED);
    context->sq_status = (uint8_t)status;
}

static void retry(struct vb_qp_context *context)
{
    if (context->retries_used != context->retry_count) {
        context->retries_used++;
    } else if (context->migration == VB_MIGRATION_ARMED) {
        vb_qp_migrate(context);
    } else {
        vb_completer_fail(context, VB_STATUS_RETRY_EXCEEDED);
        return;
    }
    context->resending = true;
    halt(context, VB_HALT_REWIND);
}

/* The codes count 10 us, doubling every second step; 0 is the longest. A tick is 4.096 us. */
static uint32_t rnr_ticks(unsigned code)
{
    unsigned step = code ? code : 32;
    uint32_t units = step == 1 ? 1 : (2U + step % 2) << (step / 2 - 1);

    return (5 * units + 1) / 2;
}

static void wait_for_receiver(struct qp qp, unsigned timer_code)
{
    struct vb_qp_context *context = qp.context;

    if (context->rnr_retry != RNR_RETRY_FOR_EVER) {
        if (context->rnr_retries_used == context->rnr_retry) {
            vb_completer_fail(context, VB_STATUS_RNR_RETRY_EXCEEDED);
            return;
        }
        context->rnr_retries_used++;
    }
    halt(context, VB_HALT_RNR_WAIT);
    context->deadline = qp.ticks + rnr_ticks(timer_code);
}

static bool is_reading(const struct vb_qp_context *context)
{
    return context->read_head != context->read_tail;
}

/* PSNs that an acknowledgement can cover: only its own data answers a read. */
static uint32_t coverable(const struct vb_qp_context *context)
{
    uint32_t outstanding = psn_distance(context->acked_psn, context->sent_psn);

    if (!is_reading(context))
        return outstanding;

    uint32_t read_psn = context->read_psn[context->read_head % VB_MAX_READS];
    uint32_t before_read = psn_distance(context->acked_psn, read_psn);
    return before_read < outstanding ? before_read : 0;
}

static void acknowledge(struct qp qp, uint32_t psns, struct vb_job *job)
{
    struct vb_qp_context *context = qp.context;

    if (psns == 0)
        return;
    context->acked_psn = wrap24(context->acked_psn + psns);
    context->retries_used = 0;
    context->rnr_retries_used = 0;
    context->resending &= is_reading(context);
    restart_ack_timer(qp);
    job->kind = VB_JOB_KIND_PROGRESS;
    job->psn = wrap24(context->acked_psn - 1);
}

static void take_read_data(struct qp qp, const struct vb_rx_packet *packet,
                           struct vb_admission *admission)
{
    struct vb_qp_context *context = qp.context;
    struct vb_job *job = &admission->job;
    unsigned entry = context->read_head % VB_MAX_READS;
    uint32_t packets_before = psn_distance(context->read_psn[entry], packet->psn);
    uint32_t mtu = 1U << context->mtu_log;
    bool last = info_of(packet->opcode)->last;
    bool is_atomic_answer = packet->opcode == VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE;

    acknowledge(qp, psn_distance(context->acked_psn, packet->psn) + 1, job);
    context->resending = false;
    if (last)
        context->read_head = (uint8_t)low_bits(context->read_head + 1U, READ_COUNT_BITS);

    job->kind = VB_JOB_KIND_RESPONSE;
    job->offset = packets_before << context->mtu_log & VB_MAX_MESSAGE_BYTES;
    job->cursor = context->read_cursor[entry];
    if (last ? packet->length > (is_atomic_answer ? 0 : mtu) : packet->length != mtu) {
        job->status = VB_STATUS_BAD_RESPONSE;
        return;
    }
    if (is_atomic_answer) {
        job->address = packet->address;
        job->length = VB_ATOMIC_BYTES;
    }
    job->fetches = true;
    admission->ring = send_queue(qp);
    admission->beats = (uint8_t)(1U << context->largest_wqe_log);
}

static void take_nak(struct qp qp, const struct vb_rx_packet *packet)
{
    struct vb_qp_context *context = qp.context;
    bool outstanding = context->acked_psn != context->sent_psn;

    if (packet->aeth_kind == VB_AETH_KIND_RNR) {
        if (outstanding)
            wait_for_receiver(qp, packet->aeth_code);
    } else if (packet->aeth_code == VB_NAK_CODE_SEQUENCE) {
        if (outstanding)
            retry(context);
    } else if (packet->aeth_code == VB_NAK_CODE_INVALID_REQUEST) {
        vb_completer_fail(context, VB_STATUS_REMOTE_INVALID_REQUEST);
    } else if (packet->aeth_code == VB_NAK_CODE_REMOTE_ACCESS) {
        vb_completer_fail(context, VB_STATUS_REMOTE_ACCESS);
    } else {
        vb_completer_fail(context, VB_STATUS_REMOTE_OP);
    }
}

static bool syndrome_is_defined(const struct vb_rx_packet *packet)
{
    if (packet->aeth_kind == VB_AETH_KIND_ACK)
        return true;
    if (packet->opcode != VB_BTH_OPCODE_ACKNOWLEDGE)
        return false;
    return packet->aeth_kind == VB_AETH_KIND_RNR ||
           (packet->aeth_kind == VB_AETH_KIND_NAK && packet->aeth_code <= VB_NAK_CODE_REMOTE_OP);
}

void vb_completer_admit(struct qp qp, const struct vb_rx_packet *packet,
                        struct vb_admission *admission)
{
    struct vb_qp_context *context = qp.context;
    uint32_t distance = psn_distance(context->acked_psn, packet->psn);
    bool has_data = packet->opcode != VB_BTH_OPCODE_ACKNOWLEDGE;
    bool is_ack = !has_data && packet->aeth_kind == VB_AETH_KIND_ACK;

    /* A duplicate, or the answer to something never sent. */
    if (!awaits_answers(context) || !syndrome_is_defined(packet) ||
        distance >= psn_distance(context->acked_psn, context->highest_psn))
        return;

    uint32_t limit = coverable(context);
    uint32_t covered = distance + is_ack;
    if (has_data && is_reading(context) && distance == limit &&
        context->acked_psn != context->sent_psn) {
        take_read_data(qp, packet, admission);
        return;
    }
    acknowledge(qp, smaller(covered, limit), &admission->job);
    if (covered > limit) {
        /* It passes over a read's missing data. After a retry, the rest of the old run will too. */
        if (is_reading(context) && !context->resending)
            retry(context);
    } else if (has_data) {
        if (distance < limit)
            vb_completer_fail(context, VB_STATUS_BAD_RESPONSE);
    } else if (!is_ack) {
        take_nak(qp, packet);
    }
}

/* PSNs of a job that have not been taken back by a failure further down the pipeline. */
static uint32_t still_acknowledged(const struct vb_qp_context *context, uint32_t up_to)
{
    return smaller(psn_distance(context->landed_psn, up_to),
                   psn_distance(context->landed_psn, context->acked_psn));
}

/* Returns whether the data of a response counts. If it is at fault, the read fails at its PSN. */
static bool check_response(struct vb_qp_context *context, const struct vb_job *job)
{
    if (psn_distance(context->landed_psn, job->psn) >=
        psn_distance(context->landed_psn, context->acked_psn))
        return false;
    if (!job->status && !job->fault)
        return true;
    context->acked_psn = job->psn;
    vb_completer_fail(context, job->status ? job->status : VB_STATUS_LOCAL_PROTECTION);
    return false;
}

void vb_completer_gate(struct vb_qp_context *context, struct vb_job *job)
{
    if (!is_sending(context))
        job->kind = VB_JOB_KIND_DROP;
    else if (job->kind == VB_JOB_KIND_RESPONSE && !check_response(context, job))
        job->kind = VB_JOB_KIND_PROGRESS;
}

void vb_completer_commit(struct vb_qp_context *context, const struct vb_job *job)
{
    if (job->kind == VB_JOB_KIND_RESPONSE)
        check_response(context, job);
    context->landed_psn = wrap24(context->landed_psn + still_acknowledged(context, job->psn + 1));
}

/* An unreliable message is done with once its last frame has left. */
void vb_completer_note_departure(struct vb_qp_context *context, uint32_t psn)
{
    if (!is_sending(context))
        return;
    context->acked_psn = wrap24(psn + 1);
    context->landed_psn = context->acked_psn;
}

void vb_completer_check_timer(struct qp qp)
{
    struct vb_qp_context *context = qp.context;

    if (!timer_runs(context) || (int32_t)(qp.ticks - context->deadline) <= 0)
        return;
    if (context->halt == VB_HALT_RNR_WAIT)
        context->halt = VB_HALT_REWIND;
    else
        retry(context);
}

static void go_back(struct vb_qp_context *context)
{
    context->halt = VB_HALT_NONE;
    context->send_cursor = context->retire_cursor;
    context->send_wqe_psn = context->retire_psn;
    context->send_psn = context->acked_psn;
    context->reads_out = 0;
    context->read_head = context->read_tail;
    context->send_wanted = true;
    context->send_blocked = false;
    context->send_at_local = false;
}

/*
 * Going back waits until all that was acknowledged is retired: software may reuse the slot of a
 * completed WQE, so a retry must not start from one.
 */
static void end_halt(struct vb_qp_context *context)
{
    if (context->halt == VB_HALT_LOCAL_ERROR && context->acked_psn == context->sent_psn)
        context->halt = VB_HALT_FAILED;
    if (context->halt == VB_HALT_PAUSED && context->acked_psn == context->sent_psn)
        context->halt = VB_HALT_REWIND;
    if (context->landed_psn != context->acked_psn || can_retire(context))
        return;

    if (context->halt == VB_HALT_FAILED) {
        vb_qp_fail_sends(context);
    } else if (context->halt == VB_HALT_REWIND) {
        go_back(context);
    } else if (context->halt == VB_HALT_RECOVERING) {
        vb_qp_start_psns(context, context->highest_psn);
        go_back(context);
    }
}

/* Software may now change attributes and WQEs, so nothing that was fetched ahead can stand. */
static void end_draining(struct vb_qp_context *context)
{
    context->draining = false;
    context->send_epoch++;
    context->retire_packets = 0;
    go_back(context);
    if (context->notify_drained)
        context->notices_owed |= notice_bit(VB_EVENT_TYPE_SQ_DRAINED);
}

/* Moves on a requester that is halted or draining. */
void vb_completer_resume(struct vb_qp_context *context)
{
    end_halt(context);
    if (context->draining && is_held_back(context, context->retire_psn) && !context->halt &&
        !context->key_work_open)
        end_draining(context);
}
