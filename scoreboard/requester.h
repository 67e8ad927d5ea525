/* The sending half of a QP: posted requests, the packets made of them and their responses. */
#ifndef VB_SCOREBOARD_REQUESTER_H
#define VB_SCOREBOARD_REQUESTER_H

#include "scoreboard/board.h"

enum { SB_RNR_RETRY_FOR_EVER = 7 };

struct sb_operation {
    const char *name;
    enum sb_kind kind;
    bool immediate;
    enum vb_sb_completed completed;
};

struct sb_request {
    TAILQ_ENTRY(sb_request) link;
    uint64_t id;
    const struct sb_operation *operation;
    bool signalled;
    bool solicited;
    bool fence;
    bool malformed;
    bool posted_in_error;
    uint32_t immediate;
    uint32_t remote_key;
    uint64_t remote_address;
    uint64_t length;
    const uint8_t *inline_data;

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
    struct sb_request *last_sent;
    uint64_t started_at; /* The begin of the move to RTS. */
    bool reported_error;

    int64_t posted_end;
    int64_t sent_end;  /* Every PSN before it has been sent. */
    int64_t next_psn;  /* What follows the last packet. */
    int64_t acked_end; /* Delivered responses cover every PSN before it. */
    unsigned open_reads;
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

/* ---- send_queue.c ---- */

void sb_init_requester(struct sb_qp *qp);
void sb_start_requester(struct sb_qp *qp);
void sb_close_requester(struct sb_qp *qp); /* No DMA of its requests may follow. */
void sb_clear_requester(struct sb_qp *qp);

/* The errors that are plain from the request itself; with one of them it sends nothing. */
unsigned sb_request_defects(const struct sb_qp *qp, const struct sb_request *request);
bool sb_is_acked(const struct sb_qp *qp, const struct sb_request *request);
/* Takes the oldest unpolled request off the queue. */
void sb_retire_request(struct sb_qp *qp);
void sb_forget_requests_polled_before(struct sb_qp *qp, uint64_t moment);

/* ---- request_sent.c, response_delivered.c, send_polled.c ---- */

void sb_request_sent(struct sb_qp *qp, const struct sb_packet *packet);
void sb_response_delivered(struct sb_qp *qp, const struct sb_packet *packet);
void sb_send_polled(struct sb_qp *qp, const struct vb_sb_completion *completion);

#endif
