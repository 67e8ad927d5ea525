/* A queue pair: its control state, and the reasons for which it may have failed. */
#ifndef VB_SCOREBOARD_QP_H
#define VB_SCOREBOARD_QP_H

#include "scoreboard/atomics.h"
#include "scoreboard/board.h"
#include "scoreboard/cq.h"
#include "scoreboard/requester.h"
#include "scoreboard/responder.h"
#include "scoreboard/route.h"

/* Why a QP may be in ERR. */
enum sb_cause {
    SB_CAUSE_COMMAND = 1 << 0,         /* A move to ERR or RESET, or its destruction. */
    SB_CAUSE_SEND_REQUEST = 1 << 1,    /* One of its send requests fails. */
    SB_CAUSE_RECEIVE_LENGTH = 1 << 2,  /* A message is longer than its receive. */
    SB_CAUSE_RECEIVE_FAULT = 1 << 3,   /* A receive is malformed, or its memory is unusable. */
    SB_CAUSE_INVALID_REQUEST = 1 << 4, /* From the peer, as are the next two. */
    SB_CAUSE_REMOTE_ACCESS = 1 << 5,
    SB_CAUSE_REMOTE_BUS_ERROR = 1 << 6,
    SB_CAUSE_RINGS = 1 << 7, /* A bus error in its rings or in the engine's tables. */
    SB_CAUSE_CQ = 1 << 8,
    SB_CAUSE_INVALIDATION = 1 << 9, /* A message names a key that cannot be invalidated. */

    SB_CAUSES_IN_RECEIVE = SB_CAUSE_RECEIVE_LENGTH | SB_CAUSE_RECEIVE_FAULT | SB_CAUSE_INVALIDATION,
    SB_CAUSES_CATASTROPHIC = SB_CAUSE_RINGS | SB_CAUSE_CQ,
    SB_ANY_CAUSE = (1 << 10) - 1,
};

enum sb_legality { SB_ILLEGAL, SB_LEGAL, SB_DEVICES_CHOICE };

struct sb_modify {
    bool pending;
    enum sb_legality legality;
    unsigned mask;
    enum vb_sb_qp_state from;
    enum vb_sb_qp_state state;
    struct vb_sb_qp_attributes wanted;
    struct vb_sb_qp_attributes before;
    struct sb_routing routing_before;
    bool may_be_draining; /* These two are of its begin. */
    bool was_draining;
    uint64_t ended_at;
};

/* Where things stood when the oldest of the unanswered queries began. */
struct sb_queries {
    unsigned pending;
    uint64_t began_at;
    enum vb_sb_qp_state state;
    unsigned migration_states;
    bool was_migrating;
    int64_t send_psn;
    int64_t receive_psn;
};

#define SB_QP_EVENTS (VB_SB_EVENT_LAST_WQE + 1)

enum { SB_SMI_QPN, SB_GSI_QPN };

/* What a QP has been through since it last was in RESET. */
struct sb_life {
    uint64_t began_at;
    unsigned causes;
    bool failed;  /* It is known to be in ERR. */
    bool stopped; /* A move to ERR has been answered. */
    bool early_timeouts;
    bool raised_event;
    bool promised_status; /* Its event said that the cause is in a completion. */
    bool gave_status;
    bool sq_failed;          /* It is known to be in SQE. */
    bool may_have_recovered; /* From it, by a command that raced with the failure. */
    bool announced_sq_error; /* SQ_FAILED has come ahead of the completion. */
    bool established;
    bool gave_back_receives; /* It has raised LAST_WQE. */
    bool has_had_packets;
    uint64_t drained_at; /* In SQD, it is known to have drained. */
    struct sb_debt events[SB_QP_EVENTS];
    struct sb_routing routing;
    bool connected;         /* From the begin of the move to RTR. */
    uint64_t ready_at;      /* The end of that move. */
    uint64_t link_fault_at; /* On a frame for this QP. */
    struct sb_qp *next_with_same_peer;
    uint64_t send_successes; /* These two are for coverage. */
    uint64_t receive_successes;
};

struct sb_qp {
    TAILQ_ENTRY(sb_qp) link;
    struct vb_sb_engine *engine;
    struct vb_sb_qp config;
    struct sb_cq *send_cq;
    struct sb_cq *receive_cq;
    struct sb_pool *pool; /* Its own, or its SRQ's. */
    struct sb_owner rings;
    uint32_t send_slots; /* These two are for coverage. */
    uint32_t receive_slots;

    /* The state is the last that was commanded. The rest changes at a command's begin. */
    struct vb_sb_qp_attributes attributes;
    struct sb_modify modify;
    struct sb_queries queries;
    struct sb_life life;

    struct sb_requester requester;
    struct sb_responder responder;
};

static inline uint64_t sb_now(const struct sb_qp *qp)
{
    return qp->engine->board->now;
}

static inline const struct sb_format *sb_format_of(const struct sb_qp *qp)
{
    return &sb_formats[qp->config.format];
}

static inline bool sb_has_sqe(const struct sb_qp *qp)
{
    return qp->config.type != VB_SB_RC && sb_format_has(qp->config.format, SB_HAS_SQE);
}

static inline bool sb_is_special(const struct sb_qp *qp)
{
    return qp->config.type == VB_SB_UD && qp->config.qpn <= SB_GSI_QPN;
}

static inline bool sb_is_smi(const struct sb_qp *qp)
{
    return sb_is_special(qp) && qp->config.qpn == SB_SMI_QPN;
}

static inline bool sb_is_gsi(const struct sb_qp *qp)
{
    return sb_is_special(qp) && qp->config.qpn == SB_GSI_QPN;
}

/* The most payload in one packet. */
static inline uint32_t sb_packet_bytes(const struct sb_qp *qp)
{
    return qp->config.type == VB_SB_UD ? SB_MAX_MTU : qp->attributes.mtu;
}

/* See pool.h. */
static inline bool sb_makes_claims(const struct sb_qp *qp)
{
    return qp->config.on_srq || qp->config.type != VB_SB_RC;
}

static inline bool sb_ends_work(enum vb_sb_qp_state state)
{
    return state == VB_SB_RESET || state == VB_SB_ERR;
}

/* ---- qp.c ---- */

/* Starts an observation about a QP. NULL if a check has failed, this one included. */
struct sb_qp *sb_observe_qp(struct vb_sb_engine *engine, uint32_t qpn);
void sb_connect_qp(struct sb_qp *qp);
void sb_disconnect_qp(struct sb_qp *qp);
void sb_reset_qp(struct sb_qp *qp);
void sb_free_qp(struct sb_qp *qp);

struct vb_sb_engine *sb_engine_at(const struct vb_scoreboard *board, uint32_t ipv4);
/* The QP of this engine that would send the packet, or NULL. */
struct sb_qp *sb_find_sender(const struct vb_sb_engine *engine, const struct sb_packet *packet);
/* The watched QP that this one is connected to, if it is connected back; else NULL. */
struct sb_qp *sb_find_peer(const struct sb_qp *qp);

/* ---- moves.c, modify.c, events.c, frames.c ---- */

enum sb_legality sb_judge_move(struct sb_qp *qp, enum vb_sb_qp_state from, unsigned mask,
                               const struct vb_sb_qp_attributes *wanted);
void sb_copy_attributes(struct vb_sb_qp_attributes *to, const struct vb_sb_qp_attributes *from,
                        unsigned mask);
const char *sb_state_name(enum vb_sb_qp_state state);
enum vb_sb_qp_state sb_known_state(const struct sb_qp *qp);
void sb_check_events_quiet(struct sb_qp *qp);
/* Hands a delivered packet to a connected QP. False if the QP surely drops it at the door. */
bool sb_hand_over(struct sb_qp *qp, const struct sb_packet *packet, bool sure);

/* ---- handles.c ---- */

uint32_t sb_handle_of(const struct vb_sb_destination *destination);
/* False if it names a handle that does not serve the QP. */
bool sb_has_address(const struct sb_qp *qp, const struct vb_sb_destination *destination);
/* Likewise; and it fills in what the handle gives of the address. */
bool sb_resolve_address(const struct sb_qp *qp, struct vb_sb_destination *destination);
void sb_free_handles(struct vb_sb_engine *engine);

/* ---- causes.c ---- */

#define SB_STATUS_BIT(status) (1U << (status))

/* True if one of the wanted causes has been observed. */
bool sb_may_have_failed(struct sb_qp *qp, unsigned wanted);
void sb_note_failure(struct sb_qp *qp);
bool sb_has_ring_fault(const struct sb_qp *qp);
bool sb_may_enter_sqe(struct sb_qp *qp);
bool sb_may_be_out_of_retries(struct sb_qp *qp);
/* True if it may complete a request in error and carry on. */
bool sb_may_fail_alone(struct sb_qp *qp);

/* The error statuses, other than the flush, for which there is a cause. */
unsigned sb_send_errors(struct sb_qp *qp, const struct sb_request *request);
unsigned sb_receive_errors(const struct sb_qp *qp, const struct sb_receive *receive,
                           const struct sb_message *message);
/* Those that fail a UC or UD receive and leave the QP running. */
unsigned sb_lone_errors(const struct sb_qp *qp, const struct sb_receive *receive,
                        const struct sb_message *message);

unsigned sb_message_causes(const struct sb_qp *qp, const struct sb_message *message);
unsigned sb_read_causes(const struct sb_qp *qp, const struct sb_read *read);
unsigned sb_atomic_causes(const struct sb_qp *qp, const struct sb_atomic *atomic);

#endif
