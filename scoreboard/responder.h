/* The receiving half of a QP: posted receives, delivered requests and the responses to them.
 *
 * Which packets a responder takes, and in what order, follows from their PSNs. When it takes one
 * does not: a packet may race with a command or with the post of its receive, and be dropped until
 * it comes again. So the expected PSN is known only to lie between two bounds. */
#ifndef VB_SCOREBOARD_RESPONDER_H
#define VB_SCOREBOARD_RESPONDER_H

#include "scoreboard/pool.h"

struct sb_sender {
    uint64_t mac;
    uint32_t qpn;
    uint16_t pkey;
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
    bool is_void; /* It is or follows an invalid request, and at most takes a receive to flush. */
    bool solicited;
    bool has_immediate;
    uint32_t immediate; /* Or the key to invalidate. */
    struct sb_key_change *invalidation;
    uint64_t last_delivered_at; /* These two are for UC and UD. */
    struct sb_sender source;

    struct sb_receive *receive; /* Unless it makes a claim. */
    struct sb_claim claim;
    unsigned polled_errors;    /* The status of its receive, as a bit, if that has failed. */
    uint64_t due_at;           /* From then on its success may be in the CQ. */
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

struct sb_moment {
    uint64_t at;
    int64_t psn;
};

struct sb_responder {
    struct sb_pool own; /* Empty if the QP is on an SRQ. */
    struct sb_messages claims;
    uint64_t claims_made;
    uint64_t next_receive_number; /* None below it may complete. */

    struct sb_messages messages;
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
    TAILQ_HEAD(sb_atomics, sb_atomic) atomics;
    struct sb_moment last_step; /* The latest write of an atomic that was answered. */
    unsigned unanswered_reads;  /* And atomics. */
    uint64_t duplicate_read_at;
    uint64_t peer_started_at;

    struct sb_grant write_grant;
    struct sb_grant read_grant;
    struct sb_grant atomic_grant;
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
void sb_retire_receive(struct sb_qp *qp, struct sb_receive *receive);
void sb_free_read(struct sb_responder *responder, struct sb_read *read);

/* ---- messages.c ---- */

void sb_describe_remote(struct sb_qp *qp, const struct sb_packet *packet, struct sb_buffer *buffer,
                        struct sb_span *span, unsigned right);
/* What the request with this PSN may find in the buffer. */
struct sb_source sb_remote_source(const struct sb_qp *qp, const struct sb_buffer *buffer,
                                  uint64_t delivered_at, int64_t psn);
/* For a packet of a connected QP that starts a message, or goes on with the open one. */
bool sb_has_valid_length(const struct sb_qp *qp, const struct sb_packet *packet);
struct sb_message *sb_start_message(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn);
void sb_take_payload(struct sb_qp *qp, struct sb_message *message, const struct sb_packet *packet,
                     int64_t psn);
void sb_add_void_message(struct sb_qp *qp);
/* Call it when a send or write may have got its receive. */
void sb_update_message(struct sb_qp *qp, struct sb_message *message);
/* Call it when an invalidation has become possible. */
void sb_review_messages(struct sb_qp *qp);
/* The unanswered message with this PSN, or NULL. */
struct sb_message *sb_find_message(struct sb_responder *responder, int64_t psn);
void sb_free_message(struct sb_responder *responder, struct sb_message *message);
void sb_free_message_if_done(struct sb_responder *responder, struct sb_message *message);

/* ---- unreliable.c ---- */

void sb_unreliable_delivered(struct sb_qp *qp, const struct sb_packet *packet, bool sure);
/* True if the message must complete, unless its QP fails. */
bool sb_is_owed(const struct sb_message *message);
void sb_drop_claim(struct sb_message *message);
/* A command may have overtaken the messages, and made them unwelcome. */
void sb_doubt_claims(struct sb_qp *qp);
void sb_check_unreliable_quiet(struct sb_qp *qp);

/* ---- request_delivered.c, response_sent.c, receive_polled.c ---- */

/* Without `sure`, the engine is free to drop the packet. */
void sb_request_delivered(struct sb_qp *qp, const struct sb_packet *packet, bool sure);
void sb_response_sent(struct sb_qp *qp, const struct sb_packet *packet);
void sb_receive_polled(struct sb_qp *qp, const struct vb_sb_completion *completion);

#endif
