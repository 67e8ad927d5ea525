/* Hands each operation of the QP unit to its rules, and queues and counts the answer. */
#include "model/qp_rules.h"

static void begin_send_turn(struct vb_model *engine, struct qp qp)
{
    struct vb_qp_context *context = qp.context;
    bool requests = requester_has_work(context);
    bool responds = responses_are_owed(context) && !(requests && context->responded_last);

    if (!requests && !responds) {
        context->on_send_list = false;
        return;
    }

    struct vb_send_turn *turn = PUSH(&engine->qp_ctx.turns, &engine->clock);
    struct vb_fetch *fetch = PUSH(&engine->send_reader.fetches, &engine->clock);
    if (responds)
        vb_replies_begin_turn(qp, turn, fetch);
    else
        vb_requester_begin_turn(qp, turn, fetch);
    context->responded_last = responds;
    context->send_turn_open = true;
    engine->entered[VB_STREAM_SEND_TURNS]++;
}

static void end_send_turn(struct vb_model *engine, struct vb_qp_context *context,
                          const struct vb_turn_report *report)
{
    if (report->responds)
        vb_replies_end_turn(context, report);
    else
        vb_requester_end_turn(context, report);
    context->on_send_list = false;
    context->send_turn_open = false;
    context->packets_out += report->packets;
    engine->left[VB_STREAM_SEND_TURNS]++;
}

static void gate_packet(struct vb_model *engine, struct qp qp, const struct vb_tx_packet *packet)
{
    bool passes =
        packet->responds ? vb_replies_gate(qp.context, packet) : vb_requester_gate(qp, packet);
    struct vb_frame *frame = PUSH(&engine->qp_ctx.frames, &engine->clock);

    *frame = frame_to_peer(qp);
    frame->transport = packet->transport;
    frame->rows = packet->rows;
    frame->reported = passes && !is_reliable(qp.context) && info_of(packet->transport.opcode)->last;
    frame->discard = !passes;
    if (qp.context->qp_type == VB_QP_TYPE_UD)
        vb_requester_address(qp, frame);
    qp.context->packets_out--;
    engine->left[VB_STREAM_PACKETS]++;
    engine->entered[VB_STREAM_FRAMES] += passes;
    engine->entered[VB_STREAM_DEPARTURES] += frame->reported;
}

static void acknowledge(struct vb_model *engine, struct qp qp)
{
    qp.context->on_ack_list = false;
    if (!reply_is_due(qp.context))
        return;
    count(engine, VB_COUNTER_NAKS_SENT, qp.context->reply_owed != VB_REPLY_ACK);
    *PUSH(&engine->qp_ctx.frames, &engine->clock) = vb_replies_acknowledge(qp);
    engine->entered[VB_STREAM_FRAMES]++;
}

static void begin_retire_turn(struct vb_model *engine, struct qp qp)
{
    struct vb_fetch fetch;

    qp.context->on_retire_list = vb_retire_begin_turn(qp, &fetch);
    if (!qp.context->on_retire_list)
        return;
    *PUSH(&engine->retire_reader.fetches, &engine->clock) = fetch;
    engine->entered[VB_STREAM_RETIRE_TURNS]++;
}

static void complete(struct vb_model *engine, const struct vb_completion *completion)
{
    *PUSH(&engine->qp_ctx.completions, &engine->clock) = *completion;
    engine->entered[VB_STREAM_COMPLETIONS]++;
}

static void retire(struct vb_model *engine, struct qp qp, const struct vb_descriptor *descriptor)
{
    struct retire_outcome outcome;
    enum retire_answer answer = vb_retire_descriptor(qp, descriptor, &outcome);

    if (answer == RETIRE_COMPLETES) {
        complete(engine, &outcome.completion);
    } else if (answer == RETIRE_CHANGES_KEY) {
        *PUSH(&engine->qp_ctx.key_work, &engine->clock) = outcome.key_work;
        engine->entered[VB_STREAM_KEY_WORK]++;
    }
    if (descriptor->last_of_fetch) {
        qp.context->on_retire_list = false;
        engine->left[VB_STREAM_RETIRE_TURNS]++;
    }
}

static void finish_key_work(struct vb_model *engine, struct qp qp,
                            const struct vb_retirement *retirement)
{
    struct vb_completion completion;

    if (vb_retire_finish(qp, retirement, &completion))
        complete(engine, &completion);
    engine->left[VB_STREAM_KEY_WORK]++;
}

static void count_retry(struct vb_model *engine, const struct vb_qp_context *context,
                        uint8_t earlier_epoch)
{
    count(engine, VB_COUNTER_RETRIES,
          context->send_epoch != earlier_epoch && context->halt != VB_HALT_FAILED);
}

static void check_timer(struct vb_model *engine, struct qp qp)
{
    uint8_t epoch = qp.context->send_epoch;

    qp.context->on_timer_list = false;
    engine->qp_ctx.timers--;
    vb_completer_check_timer(qp);
    count_retry(engine, qp.context, epoch);
}

static void admit(struct vb_model *engine, struct qp qp, const struct vb_rx_packet *packet)
{
    struct vb_qp_context *context = qp.context;
    struct vb_admission *admission = PUSH(&engine->qp_ctx.admissions, &engine->clock);
    bool is_answer = packet->opcode >= VB_BTH_OPCODE_READ_RESPONSE_FIRST &&
                     packet->opcode <= VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE;
    uint8_t epoch = context->send_epoch;

    *admission = (struct vb_admission){
        .job = {.immediate = packet->immediate,
                .qpn = qp.qpn,
                .pd = context->pd,
                .psn = packet->psn,
                .row = packet->row,
                .length = packet->length,
                .rows = packet->rows,
                .opcode = packet->opcode,
                .privileged = context->privileged,
                .solicited = packet->solicited,
                .ack_request = packet->ack_request},
    };

    enum screening screening = vb_screen_packet(qp, packet, &admission->job);
    if (screening == SCREEN_PASSED && is_answer)
        vb_completer_admit(qp, packet, admission);
    else if (screening == SCREEN_PASSED)
        vb_responder_admit(qp, packet, admission);
    count(engine, VB_COUNTER_PKEY_VIOLATIONS, screening == SCREEN_BAD_PKEY);
    count(engine, VB_COUNTER_QKEY_VIOLATIONS, screening == SCREEN_BAD_QKEY);
    count_retry(engine, context, epoch);
    admission->job.counted = admission->job.kind != VB_JOB_KIND_DROP;
    context->packets_in += admission->job.counted;
    engine->entered[VB_STREAM_JOBS]++;
}

static void serve_claim(struct vb_model *engine, struct qp qp, const struct vb_claim *claim)
{
    struct vb_claim *answer = PUSH(&engine->claimer.answers, &engine->clock);

    *answer = *claim;
    vb_receives_claim(qp, answer);
}

static bool is_completers(const struct vb_job *job)
{
    return job->kind == VB_JOB_KIND_RESPONSE || job->kind == VB_JOB_KIND_PROGRESS;
}

static void gate_job(struct vb_model *engine, struct qp qp, const struct vb_placement *collected)
{
    struct vb_placement *placement = PUSH(&engine->qp_ctx.gated, &engine->clock);

    *placement = *collected;
    if (is_completers(&placement->job))
        vb_completer_gate(qp.context, &placement->job);
    else if (placement->job.kind != VB_JOB_KIND_DROP)
        count(engine, VB_COUNTER_RECEIVES_MISSING, vb_responder_gate(qp, placement));
}

/* What passed the gate is in memory by now, so it commits even if the QP has since entered ERR. */
static void commit(struct vb_model *engine, struct qp qp, const struct vb_placement *landed)
{
    const struct vb_job *job = &landed->job;
    struct vb_completion completion;

    qp.context->packets_in -= job->counted;
    engine->left[VB_STREAM_JOBS]++;
    if (qp.context->state == VB_QP_STATE_RESET)
        return;
    if (is_completers(job)) {
        vb_completer_commit(qp.context, job);
    } else if (job->kind != VB_JOB_KIND_DROP && vb_responder_commit(qp, landed, &completion)) {
        complete(engine, &completion);
    } else if (job->owns_receive && qp.context->on_srq) {
        /* The QP has failed, and only this job knows of the receive. */
        completion = vb_flush_request(qp, false, job->cursor);
        complete(engine, &completion);
    }
}

void vb_qp_run_operation(struct vb_model *engine, struct qp qp,
                         const struct qp_operation *operation)
{
    switch (operation->op) {
    case VB_QP_OP_COMMAND:
        *PUSH(&engine->control.results, &engine->clock) =
            vb_qp_run_command(qp, engine->control.command);
        break;
    case VB_QP_OP_DOORBELL:
        count(engine, VB_COUNTER_DOORBELLS_DROPPED, !vb_doorbell_ring(qp, &operation->doorbell));
        break;
    case VB_QP_OP_SEND_TURN:
        begin_send_turn(engine, qp);
        break;
    case VB_QP_OP_SEND_END:
        end_send_turn(engine, qp.context, &operation->report);
        break;
    case VB_QP_OP_TX_GATE:
        gate_packet(engine, qp, &operation->tx_packet);
        break;
    case VB_QP_OP_ACK_TURN:
        acknowledge(engine, qp);
        break;
    case VB_QP_OP_TIMER:
        check_timer(engine, qp);
        break;
    case VB_QP_OP_RETIRE_TURN:
        begin_retire_turn(engine, qp);
        break;
    case VB_QP_OP_RETIRE:
        retire(engine, qp, &operation->descriptor);
        break;
    case VB_QP_OP_ADMIT:
        admit(engine, qp, &operation->rx_packet);
        break;
    case VB_QP_OP_RX_GATE:
        gate_job(engine, qp, &operation->placement);
        break;
    case VB_QP_OP_COMMIT:
        commit(engine, qp, &operation->placement);
        break;
    case VB_QP_OP_CQE_LOST:
        vb_qp_enter_error(qp.context, VB_EVENT_TYPE_QP_FATAL);
        break;
    case VB_QP_OP_DEPARTED:
        vb_completer_note_departure(qp.context, operation->departure.psn);
        engine->left[VB_STREAM_DEPARTURES]++;
        break;
    case VB_QP_OP_CLAIM:
        serve_claim(engine, qp, &operation->claim);
        break;
    case VB_QP_OP_KEY_DONE:
        finish_key_work(engine, qp, &operation->retirement);
        break;
    }
}
