/*
 * The rules of the transport, as operations on one QP's context. qp_ctx.c runs them one at a
 * time, so each is atomic; none of them waits, and each gives at most one answer.
 */
#ifndef VB_MODEL_QP_RULES_H
#define VB_MODEL_QP_RULES_H

#include "model/explain.h"

/* Counts of reads wrap at twice MAX_READS, so that a full table differs from an empty one. */
enum { READ_COUNT_BITS = 5 };

/* What an operation works on. */
struct qp {
    struct vb_qp_context *context;
    uint32_t qpn;
    uint32_t ticks;
    const struct vb_settings *settings;
    const struct vb_model *engine; /* to explain to */
};

static inline bool is_receiving(const struct vb_qp_context *context)
{
    return context->state >= VB_QP_STATE_RTR && context->state <= VB_QP_STATE_SQE;
}

static inline bool is_sending(const struct vb_qp_context *context)
{
    return context->state == VB_QP_STATE_RTS || context->state == VB_QP_STATE_SQD;
}

static inline bool is_replying(const struct vb_qp_context *context)
{
    return is_receiving(context) || context->responder_phase == VB_RESPONDER_PHASE_CLOSED;
}

static inline bool is_reliable(const struct vb_qp_context *context)
{
    return context->qp_type == VB_QP_TYPE_RC;
}

/* For the events from ESTABLISHED on. */
static inline uint8_t notice_bit(enum vb_event_type event)
{
    return (uint8_t)(1U << (event - VB_EVENT_TYPE_ESTABLISHED));
}

static inline uint16_t pkey_at(const struct vb_settings *settings, unsigned index)
{
    return (uint16_t)(settings->pkey_table >> 16 * index);
}

static inline struct vb_key_user key_user(struct qp qp)
{
    return (struct vb_key_user){qp.qpn, qp.context->pd, qp.context->privileged};
}

static inline enum vb_qp_role role_of(uint32_t qpn)
{
    return qpn == VB_SMI_QPN   ? VB_QP_ROLE_SMI
           : qpn == VB_GSI_QPN ? VB_QP_ROLE_GSI
                               : VB_QP_ROLE_PLAIN;
}

static inline struct vb_ring send_queue(struct qp qp)
{
    const struct vb_qp_context *context = qp.context;

    return (struct vb_ring){
        .address = context->sq_address,
        .first_beat = context->sq_first_beat,
        .slots = context->sq_slots,
        .size_log = context->sq_log,
        .stride_log = context->sq_stride_log,
        .extension_log = context->extension_log,
        .format = context->format,
        .kind = VB_RING_KIND_SEND,
        .role = role_of(qp.qpn),
        .paged = context->sq_paged,
        .datagrams = context->qp_type == VB_QP_TYPE_UD,
    };
}

static inline struct vb_ring receive_queue(const struct vb_qp_context *context)
{
    bool is_shared = context->on_srq || context->qp_type == VB_QP_TYPE_SRQ;

    return (struct vb_ring){
        .address = context->rq_address,
        .first_beat = context->rq_first_beat,
        .slots = context->rq_slots,
        .size_log = context->rq_log,
        .stride_log = context->rq_stride_log,
        .format = context->format,
        .kind = is_shared ? VB_RING_KIND_SHARED : VB_RING_KIND_RECEIVE,
        .paged = context->rq_paged,
    };
}

/* A fetch of up to `beats` of the SQ, which stops at the producer if the format has one. */
static inline struct vb_fetch send_queue_fetch(struct qp qp, cursor_t cursor, uint32_t beats)
{
    struct vb_ring ring = send_queue(qp);
    cursor_t producer = qp.context->sq_producer;
    uint32_t posted = format_of(ring.format)->posted_beats(&ring, cursor, producer);

    return (struct vb_fetch){
        .ring = ring,
        .qpn = qp.qpn,
        .cursor = cursor,
        .producer = producer,
        .beats = (uint8_t)smaller(beats, posted),
        .bounded = posted <= beats,
    };
}

/* A completion for the WQE at a cursor, less what came of it. */
static inline struct vb_completion completion_at(struct qp qp, bool is_send, cursor_t cursor)
{
    struct vb_ring ring = is_send ? send_queue(qp) : receive_queue(qp.context);

    return (struct vb_completion){
        .user_tag = qp.context->user_tag,
        .qpn = qp.qpn,
        .cqn = is_send ? qp.context->send_cq : qp.context->receive_cq,
        .wqe_index = format_of(ring.format)->wqe_index(&ring, cursor),
        .format = ring.format,
        .is_send = is_send,
    };
}

static inline struct vb_frame frame_to_peer(struct qp qp)
{
    return (struct vb_frame){
        .peer_mac = qp.context->peer_mac,
        .peer_ipv4 = qp.context->peer_ipv4,
        .peer_qpn = qp.context->peer_qpn,
        .qpn = qp.qpn,
        .pkey = pkey_at(qp.settings, qp.context->pkey_index),
        .traffic_class = qp.context->traffic_class,
        .hop_limit = qp.context->hop_limit,
        .migrated = qp.context->migration == VB_MIGRATION_MIGRATED,
    };
}

/* qp_ops.c */
void vb_qp_run_operation(struct vb_model *engine, struct qp qp,
                         const struct qp_operation *operation);

/* qp_commands.c and qp_modify.c */
struct vb_command_result vb_qp_run_command(struct qp qp, const uint8_t *command);
struct vb_command_result vb_qp_modify(struct qp qp, const uint8_t *bytes);

/* qp_state.c: moves that commands and the transport both cause. */
void vb_qp_enter_reset(struct vb_qp_context *context);
void vb_qp_enter_error(struct vb_qp_context *context, enum vb_event_type event);
void vb_qp_fail_sends(struct vb_qp_context *context);
void vb_qp_close_responder(struct vb_qp_context *context, enum vb_reply reply);
void vb_qp_migrate(struct vb_qp_context *context);
void vb_qp_start_psns(struct vb_qp_context *context, uint32_t psn);

/* screen.c: whether an inbound packet is for this QP at all. */
enum screening { SCREEN_PASSED, SCREEN_FOREIGN, SCREEN_BAD_PKEY, SCREEN_BAD_QKEY };

enum screening vb_screen_packet(struct qp qp, const struct vb_rx_packet *packet,
                                struct vb_job *job);

/* doorbells.c */
bool vb_doorbell_ring(struct qp qp, const struct vb_doorbell *doorbell);
void vb_doorbell_catch_up(struct vb_qp_context *context);

/* requester.c: send turns, and the gate that each request passes on its way out. */
void vb_requester_begin_turn(struct qp qp, struct vb_send_turn *turn, struct vb_fetch *fetch);
void vb_requester_end_turn(struct vb_qp_context *context, const struct vb_turn_report *report);
bool vb_requester_gate(struct qp qp, const struct vb_tx_packet *packet);
void vb_requester_address(struct qp qp, struct vb_frame *frame);

/* Whether SQD keeps the WQE that starts at a PSN from beginning. */
static inline bool is_held_back(const struct vb_qp_context *context, uint32_t wqe_psn)
{
    return context->state == VB_QP_STATE_SQD && wqe_psn == context->highest_psn;
}

static inline bool requester_has_work(const struct vb_qp_context *context)
{
    return context->send_wanted && is_sending(context) && context->halt == VB_HALT_NONE &&
           (!context->send_blocked || context->retired_since_turn) && !context->send_at_local &&
           !is_held_back(context, context->send_wqe_psn);
}

/* completer.c: acknowledgements, read responses, timers and retries. */
void vb_completer_admit(struct qp qp, const struct vb_rx_packet *packet,
                        struct vb_admission *admission);
void vb_completer_gate(struct vb_qp_context *context, struct vb_job *job);
void vb_completer_commit(struct vb_qp_context *context, const struct vb_job *job);
void vb_completer_note_departure(struct vb_qp_context *context, uint32_t psn);
void vb_completer_check_timer(struct qp qp);
void vb_completer_fail(struct vb_qp_context *context, enum vb_status status);
void vb_completer_resume(struct vb_qp_context *context);

static inline void restart_ack_timer(struct qp qp)
{
    qp.context->deadline = qp.ticks + (UINT32_C(1) << qp.context->timeout);
}

static inline bool awaits_answers(const struct vb_qp_context *context)
{
    return is_sending(context) &&
           (context->halt == VB_HALT_NONE || context->halt == VB_HALT_LOCAL_ERROR ||
            context->halt == VB_HALT_PAUSED);
}

static inline bool timer_runs(const struct vb_qp_context *context)
{
    if (awaits_answers(context))
        return context->timeout && context->sent_psn != context->acked_psn;
    return context->halt == VB_HALT_RNR_WAIT && is_sending(context);
}

/* retire.c: turns that complete or flush WQEs, and run the local ones. */
enum retire_answer { RETIRE_NOTHING, RETIRE_COMPLETES, RETIRE_CHANGES_KEY };

struct retire_outcome {
    struct vb_completion completion;
    struct vb_key_work key_work;
};

bool vb_retire_begin_turn(struct qp qp, struct vb_fetch *fetch);
enum retire_answer vb_retire_descriptor(struct qp qp, const struct vb_descriptor *descriptor,
                                        struct retire_outcome *outcome);
bool vb_retire_finish(struct qp qp, const struct vb_retirement *retirement,
                      struct vb_completion *completion);

/* flush.c */
struct vb_fetch vb_flush_begin_turn(struct qp qp);
bool vb_flush_descriptor(struct qp qp, const struct vb_descriptor *descriptor,
                         struct vb_completion *completion);
struct vb_completion vb_flush_request(struct qp qp, bool is_send, cursor_t cursor);

static inline struct vb_fetch empty_fetch(struct qp qp, cursor_t cursor)
{
    return (struct vb_fetch){.qpn = qp.qpn, .cursor = cursor, .bounded = true};
}

/* Whether the oldest WQE may be finished. */
static inline bool can_retire(const struct vb_qp_context *context)
{
    uint32_t landed = psn_distance(context->retire_psn, context->landed_psn);

    return landed && landed >= context->retire_packets;
}

/* A local WQE cannot be taken back or done twice, so it runs alone. */
static inline bool local_is_due(const struct vb_qp_context *context)
{
    return context->send_at_local && context->state == VB_QP_STATE_RTS &&
           context->halt == VB_HALT_NONE && context->retire_psn == context->send_psn;
}

/* A flush gives buffers back, so it waits until nothing in the pipeline can touch them. */
static inline bool can_flush(const struct vb_qp_context *context)
{
    return (context->sq_flush || context->rq_flush) && !context->send_turn_open &&
           !context->packets_out && (!context->packets_in || context->state != VB_QP_STATE_ERR) &&
           context->responder_phase != VB_RESPONDER_PHASE_CLOSED;
}

/* The event says whether a CQE carries the cause, which only the flush finds out. */
static inline bool event_is_due(const struct vb_qp_context *context)
{
    return context->event_owed && !(context->sq_status && context->sq_flush) &&
           !(context->rq_status && context->rq_flush) &&
           context->responder_phase != VB_RESPONDER_PHASE_CLOSED;
}

static inline bool retire_has_work(const struct vb_qp_context *context)
{
    return (can_retire(context) || context->notices_owed || local_is_due(context) ||
            event_is_due(context) || can_flush(context)) &&
           !context->key_work_open;
}

/* admission.c and responder.c: inbound requests, from admission through the gate to their commit.
 */
void vb_responder_admit(struct qp qp, const struct vb_rx_packet *packet,
                        struct vb_admission *admission);
bool vb_responder_gate(struct qp qp, struct vb_placement *placement);
bool vb_responder_commit(struct qp qp, const struct vb_placement *landed,
                         struct vb_completion *completion);

static inline bool takes_receive(const struct opcode_info *info)
{
    return info->operation == VB_OPERATION_SEND || info->has_immediate;
}

/* Of a packet that takes a receive: whether no earlier packet of its message did. */
static inline bool opens_receive(const struct opcode_info *info)
{
    return info->first || info->operation != VB_OPERATION_SEND;
}

/* Whether a job that was admitted in an epoch can still take effect. */
static inline bool admission_stands(const struct vb_qp_context *context, bool epoch)
{
    return is_receiving(context) && context->responder_phase == VB_RESPONDER_PHASE_OPEN &&
           context->receive_epoch == epoch;
}

/* receives.c: one visit of a claim, to its QP or to the SRQ. */
void vb_receives_claim(struct qp qp, struct vb_claim *claim);

/* replies.c: what the responder sends. */
void vb_replies_begin_turn(struct qp qp, struct vb_send_turn *turn, struct vb_fetch *fetch);
void vb_replies_end_turn(struct vb_qp_context *context, const struct vb_turn_report *report);
bool vb_replies_gate(struct vb_qp_context *context, const struct vb_tx_packet *packet);
struct vb_frame vb_replies_acknowledge(struct qp qp);

static inline void drop_inbound_reads(struct vb_qp_context *context)
{
    context->inbound_head = context->inbound_tail;
    context->inbound_cursor = context->inbound_tail;
    context->inbound_packets = 0;
    context->reads_in = 0;
}

static inline bool responses_are_owed(const struct vb_qp_context *context)
{
    return (int16_t)(context->inbound_written - context->inbound_cursor) > 0 &&
           is_replying(context);
}

/* An acknowledgement that overtook a read's data would tell the requester that it was lost. */
static inline bool reply_is_due(const struct vb_qp_context *context)
{
    return context->reply_owed && is_replying(context) &&
           context->inbound_head == context->inbound_tail;
}

#endif
