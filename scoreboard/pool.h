/* Posted receives: those of a QP, or of an SRQ.
 *
 * An RC QP with a queue of its own gives each message the next receive. Elsewhere the pairing
 * cannot be foreseen: QPs race for an SRQ, and UC and UD drop a message that comes before its
 * receive. There a message only makes a claim on the pool, and as many of the oldest receives are
 * open as there are claims. An open receive may be written with the bytes of any claim. Its
 * completion settles which, and it must then have got just that message. */
#ifndef VB_SCOREBOARD_POOL_H
#define VB_SCOREBOARD_POOL_H

#include "scoreboard/board.h"

struct sb_receive {
    TAILQ_ENTRY(sb_receive) link;
    uint64_t id;
    uint64_t number; /* Of the posts before it. */
    uint64_t posted_at;
    bool malformed;
    bool polled;
    struct sb_message *message; /* Unless messages make claims. */

    /* While it is open. */
    struct sb_opening *openings;
    uint64_t opened_end;
    struct sb_message *guess; /* The claim that its last write fitted. */
    uint8_t *bytes;           /* What was written, */
    uint8_t *written;         /* and a flag for each byte. */
    size_t capacity;

    struct sb_buffer buffer;
    struct sb_span spans[];
};

struct sb_claim {
    TAILQ_ENTRY(sb_message) pool_link;
    TAILQ_ENTRY(sb_message) qp_link;
    struct sb_qp *qp;
    uint64_t number; /* Of its QP's claims before it. */
    uint64_t made_at;
    bool live;
    bool passed_on; /* It was abandoned, so the QP's next message has any receive that it took. */
    bool inherits;  /* It is such a next message. */
    bool may_have_receive;
    bool assured;      /* UC and UD: it surely came, and found a receive. */
    bool acknowledged; /* RC: so it has a receive. */

    struct sb_receive *guess;
    uint64_t verified; /* Bytes that the guess is known to hold. */
    uint8_t *bytes;
    size_t capacity;
    struct sb_resend *resends;
};

TAILQ_HEAD(sb_messages, sb_message);

struct sb_pool {
    struct sb_key_user user;
    struct sb_srq *srq;
    TAILQ_HEAD(sb_receives, sb_receive) receives; /* Not yet polled. */
    struct sb_receive *unused;                    /* The first that no message can have taken. */
    uint64_t posts;
    size_t count;
    bool needs_doorbell;  /* To tell the engine of a post. */
    uint64_t rung_at;     /* The last such post. */
    uint64_t known_posts; /* Those of which the engine surely knew at that moment. */

    struct sb_messages claims;
    struct sb_message *next_guess;
    size_t takers; /* Claims that were not passed on. */
    size_t lost;   /* Receives that QPs may have held when they were reset. */
    uint64_t lost_at;
    bool losses_passed; /* A later message has taken one, so all that were lost lie before that. */
    size_t open;
    size_t acknowledged;
    uint64_t taken_end; /* The receives with lower numbers are surely taken. */
    uint64_t reach;     /* No claim is longer. */
};

/* ---- pool.c ---- */

void sb_init_pool(struct sb_pool *pool, struct sb_key_user user, bool needs_doorbell);
void sb_clear_pool(struct sb_pool *pool); /* It must have no claims. */
struct sb_receive *sb_add_receive(struct sb_pool *pool, const struct vb_sb_receive *receive);
/* The caller frees it, or leaves that to its message. */
void sb_remove_receive(struct sb_pool *pool, struct sb_receive *receive);
/* Of the receives that are not yet polled, how many the engine surely knows of: the oldest. */
size_t sb_count_known(const struct sb_pool *pool);
bool sb_is_known(const struct sb_pool *pool, const struct sb_receive *receive);
/* Opens or closes receives to match the claims. Call it after either have changed. */
void sb_balance_pool(struct sb_pool *pool);

void sb_make_claim(struct sb_qp *qp, struct sb_message *message);
void sb_release_claim(struct sb_message *message);
/* With `lost`, the receives that they may have taken never come back. */
void sb_release_claims(struct sb_qp *qp, bool lost);
/* True if the pool has a receive for it, whatever the earlier claims have taken. */
bool sb_is_sure_of_receive(const struct sb_message *message);

/* ---- pool_writes.c ---- */

/* Call it before the message's length grows. */
void sb_add_claim_bytes(struct sb_message *message, const uint8_t *bytes, uint32_t length);
/* Copies of one packet can differ when its source was written in between. */
void sb_add_claim_resend(struct sb_message *message, const struct sb_packet *packet, int64_t psn);
void sb_free_claim_bytes(struct sb_message *message);

void sb_open_receive(struct sb_pool *pool, struct sb_receive *receive);
void sb_close_receive(struct sb_pool *pool, struct sb_receive *receive);
void sb_extend_openings(struct sb_pool *pool);

/* Returns how many of these bytes are some claim's, in an open receive, or 0. */
uint32_t sb_land_in_pool(struct vb_sb_engine *engine, struct sb_page *page, uint64_t address,
                         const uint8_t *bytes, uint32_t length);
/* Fails if an open receive lies at this address. */
void sb_reject_pool_write(struct vb_sb_engine *engine, const struct sb_page *page,
                          uint64_t address);
bool sb_fail_openings(struct sb_page *page, uint64_t address, uint32_t length);

/* True if the receive has got the whole message, and nothing else. */
bool sb_receive_holds(const struct sb_receive *receive, const struct sb_message *message);
/* True if some open receive has got the message up to this byte. */
bool sb_claim_has_landed(struct sb_message *message, uint64_t end);

#endif
