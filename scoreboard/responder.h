/* The receiving half of a QP: posted receives, delivered requests and the responses to them.
 *
 * Which packets a responder takes, and in what order, follows from their PSNs. When it takes one
 * does not: a packet may race with a command or with the post of its receive, and be dropped until
 * it comes again. So the expected PSN is known only to lie between two bounds. */
#ifndef VB_SCOREBOARD_RESPONDER_H
#define VB_SCOREBOARD_RESPONDER_H

#include "scoreboard/board.h"

struct sb_receive {
    TAILQ_ENTRY(sb_receive) link;
    uint64_t id;
    uint64_t posted_at;
    bool malformed;
    bool polled;
    bool failed;
    uint64_t due_at; /* From then on its success may be in the CQ. */
    struct sb_message *message;
    struct sb_buffer buffer;
    struct sb_span spans[];
};

/* An inbound request, kept until it has been answered and its receive has been polled. */
struct sb_message {
    TAILQ_ENTRY(sb_message) link;
    enum sb_kind kind;
    uint64_t delivered_at;
    int64_t first_psn;
    int64_t end_psn; /* So far, like the length. */
    uint64_t length;
    bool complete;
    bool answered;
    bool may_be_invalid;
    bool solicited;
    bool has_immediate;
    uint32_t immediate;

    struct sb_receive *receive;
    uint64_t unmet_deliveries; /* Those that found no receive; each allows an RNR NAK. */

    struct sb_target target;
    struct sb_buffer remote; /* Of a write. */
    struct sb_span remote_span;
};

/* A delivery of a read request, first or duplicate, that may still be served. */
struct sb_read {
    TAILQ_ENTRY(sb_read) link;
    uint64_t delivered_at;
    int64_t first_psn;
    int64_t next_psn;
    int64_t end_psn;
    struct sb_buffer remote;
    struct sb_span remote_span;
};

/* The last moments at which the QP may have granted a remote right, and may have denied it. */
struct sb_grant {
    uint64_t held_at;
    uint64_t missing_at;
};

struct sb_responder {
    TAILQ_HEAD(, sb_receive) receives; /* Not yet polled. */
    struct sb_receive *unused_receive;

    TAILQ_HEAD(sb_messages, sb_message) messages;
    struct sb_message *unanswered;
    struct sb_message *open;    /* Its last packet is still to come. */
    struct sb_message *starved; /* The first that lacks a receive. */
    struct sb_message *recent;  /* Where a search starts. */
    struct sb_stream request_data;

    int64_t surely_taken_end;
    int64_t maybe_taken_end;
    int64_t answered_end; /* Sent responses cover every PSN before it. */
    uint64_t complete_messages;
    uint64_t answered_messages;

    TAILQ_HEAD(, sb_read) reads;
    struct sb_read *serving;
    unsigned unanswered_reads;
    uint64_t duplicate_read_at;
    uint64_t peer_started_at;

    struct sb_grant write_grant;
    struct sb_grant read_grant;
    uint32_t rnr_timers; /* A bit for each value that the QP has had. */

    /* PSNs that may have been expected when a later one came. */
    int64_t gap_first;
    int64_t gap_end;

    int64_t refused_psn;
    int64_t owed_end; /* Responses must reach this far. */

    bool gap_reported; /* A NAK has named maybe_taken_end. */
    bool refusing;     /* A packet at refused_psn is invalid. */
    bool halted;       /* And it has surely been seen. */
    bool sent_fatal_nak;
    bool reported_error;
    bool owes_response;
    bool owes_sequence_nak;
};

static inline bool sb_needs_receive(const struct sb_message *message)
{
    return message->kind == SB_SEND || message->has_immediate;
}

/* The packet that takes the receive. */
static inline int64_t sb_receive_psn(const struct sb_message *message)
{
    return message->kind == SB_SEND ? message->first_psn : message->end_psn - 1;
}

/* ---- receive_queue.c ---- */

void sb_init_responder(struct sb_qp *qp);
void sb_start_responder(struct sb_qp *qp);
void sb_close_responder(struct sb_qp *qp); /* No DMA of its messages may follow. */
void sb_clear_responder(struct sb_qp *qp);
/* Says which remote rights the QP may have, and which it surely has, from now on. */
void sb_set_rights(struct sb_qp *qp, unsigned possible, unsigned sure);

/* Gives receives to the messages that wait for one. */
void sb_match_receives(struct sb_qp *qp);
void sb_update_due(struct sb_qp *qp, const struct sb_message *message);
/* The unanswered message with this PSN, or NULL. */
struct sb_message *sb_find_message(struct sb_responder *responder, int64_t psn);
void sb_retire_receive(struct sb_qp *qp, struct sb_receive *receive);
void sb_free_message_if_done(struct sb_responder *responder, struct sb_message *message);
void sb_free_read(struct sb_responder *responder, struct sb_read *read);

/* ---- request_delivered.c, response_sent.c, receive_polled.c ---- */

/* Without `sure`, the engine is free to drop the packet. */
void sb_request_delivered(struct sb_qp *qp, const struct sb_packet *packet, bool sure);
void sb_response_sent(struct sb_qp *qp, const struct sb_packet *packet);
void sb_receive_polled(struct sb_qp *qp, const struct vb_sb_completion *completion);

#endif
