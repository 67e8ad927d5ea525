/* The sending half of a QP: posted requests, the packets made of them and their responses. */
#ifndef VB_SCOREBOARD_REQUESTER_H
#define VB_SCOREBOARD_REQUESTER_H

#include "scoreboard/board.h"

enum { SB_RNR_RETRY_FOR_EVER = 7 };

struct sb_operation {
    const char *name;
    enum sb_kind kind;
    enum sb_variant variant;
    enum vb_sb_completed completed;
    unsigned types; /* A bit for each type of QP that has it. */
};

/* A request that starts only when all before it have completed: a local one, or one with a local
 * fence. */
struct sb_barrier {
    uint64_t posted_at; /* All that was posted until then is over once a later request starts. */
    int64_t psn;
};

struct sb_request {
    TAILQ_ENTRY(sb_request) link;
    uint64_t id;
    enum vb_sb_operation code;
    const struct sb_operation *operation;
    bool signalled;
    bool signalled_by_qp; /* These two are for coverage. */
    bool fence_held;
    bool solicited;
    bool fence;
    bool local_fence;
    bool malformed;
    bool posted_in_error;
    uint32_t immediate; /* Or the key that the peer is to invalidate. */
    uint32_t remote_key;
    uint64_t remote_address;
    uint64_t length;
    const uint8_t *inline_data;
    uint64_t compare;
    uint64_t swap_or_add;
    struct vb_sb_destination destination; /* With the address of its handle, if that is known. */
    bool has_address;
    bool lacked_address;
    struct sb_buffer vector; /* Empty unless its address vector is in memory. */
    struct sb_span vector_span;
    struct sb_key_change *change;

    bool reached; /* Nothing before it holds it back. */
    bool done; /* It was acknowledged, or sent whole on UC or UD, or is local and may have run. */
    bool condemned; /* It was in the SQ when that failed, and is never sent. */
    bool must_flush;
    struct sb_barrier barrier; /* The last one up to it. */
    uint64_t started_at;
    int64_t first_psn;
    int64_t end_psn;
    uint64_t posted_at;
    uint64_t polled_at;
    uint64_t due_at; /* From then on its success may be in the CQ. */

    unsigned remote_errors; /* Statuses that delivered responses call for. */
    uint64_t rnr_naks;
    /* The QP's count of retries when this became the oldest unacknowledged request, and when a
     * fatal NAK came for it: later retries do not excuse the wrong status. */
    uint64_t retries_at_start;
    uint64_t retries_at_refusal;
    bool refused;

    struct sb_target target;
    struct sb_buffer buffer;
    struct sb_span spans[];
};

TAILQ_HEAD(sb_requests, sb_request);

/* What has happened since the responses last made progress. */
struct sb_stall {
    uint64_t rewinds;
    uint64_t rnr_naks;
    uint64_t rnr_rounds; /* RNR NAKs with a transmission between them. */
    bool resting;        /* Nothing was resent since the last RNR NAK. */
    bool began_with_nak;
};

enum sb_last_nak { SB_NO_NAK, SB_SEQUENCE_NAK, SB_RNR_NAK, SB_IMPLIED_NAK };

struct sb_requester {
    /* Polled requests stay at the front for a while, since a packet may still be on its way out. */
    struct sb_requests requests;
    struct sb_request *unpolled;
    struct sb_request *unacked;
    struct sb_request *unreached;
    struct sb_request *unsettled; /* The first that may have a key change still open. */
    struct sb_request *last_sent;
    struct sb_request
        *faulty; /* It led to SQE, and its first packets may still be on their way out. */
    struct sb_barrier barrier;
    uint64_t started_at; /* The begin of the move to RTS. */
    bool paused;         /* In SQD. */
    uint64_t paused_at;
    bool reported_error;

    int64_t posted_end;
    int64_t sent_end;    /* Every PSN before it has been sent. */
    int64_t next_psn;    /* What follows the last packet. */
    int64_t acked_end;   /* Delivered responses cover every PSN before it. */
    unsigned open_reads; /* And atomics. */
    struct sb_stream read_data;

    uint64_t retries; /* An upper bound: every rewind and every response that asks for one. */
    uint64_t unused_naks;
    uint64_t nak_at;
    struct sb_stall stall;
    enum sb_last_nak last_nak; /* Since the last rewind; for coverage. */
};

static inline bool sb_is_read(const struct sb_request *request)
{
    return request->operation->kind == SB_READ;
}

static inline bool sb_is_fetch(const struct sb_request *request)
{
    return sb_fetches(request->operation->kind);
}

static inline bool sb_is_local(const struct sb_request *request)
{
    return request->operation->kind == SB_LOCAL;
}

/* ---- send_queue.c ---- */

void sb_init_requester(struct sb_qp *qp);
void sb_start_requester(struct sb_qp *qp);
void sb_close_requester(struct sb_qp *qp); /* No DMA of its requests may follow. */
void sb_clear_requester(struct sb_qp *qp);

/* The errors that are plain from the request itself; with one of them it sends nothing. */
unsigned sb_request_defects(const struct sb_qp *qp, const struct sb_request *request);
void sb_assign_psns(const struct sb_qp *qp, struct sb_request *request, int64_t first_psn);
/* Takes the oldest unpolled request off the queue. */
void sb_retire_request(struct sb_qp *qp);
void sb_forget_requests_polled_before(struct sb_qp *qp, uint64_t moment);

/* ---- send_progress.c ---- */

/* Lets through whatever nothing holds back any more. */
void sb_advance_requests(struct sb_qp *qp);
/* Moves on within the oldest request that is not done. */
void sb_progress_to(struct sb_qp *qp, int64_t end_psn);
/* The requests that were posted up to then have succeeded, and so have their key changes. */
void sb_settle_requests(struct sb_qp *qp, uint64_t posted_until);
void sb_count_retries_afresh(struct sb_qp *qp);

void sb_pause_requester(struct sb_qp *qp, bool paused);
bool sb_is_draining(const struct sb_qp *qp); /* A request is surely under way. */
/* The request has failed, and has taken its QP to SQE. */
void sb_fail_send_queue(struct sb_qp *qp, struct sb_request *request);
void sb_recover_requester(struct sb_qp *qp); /* From SQE. */

/* ---- request_sent.c, response_delivered.c, send_polled.c ---- */

void sb_request_sent(struct sb_qp *qp, const struct sb_packet *packet);
void sb_response_delivered(struct sb_qp *qp, const struct sb_packet *packet);
void sb_send_polled(struct sb_qp *qp, const struct vb_sb_completion *completion);

#endif
