/* Posting requests and taking their completions. The scoreboard checks every field and byte. */
#ifndef VB_TB_SEQUENCES_WORK_H
#define VB_TB_SEQUENCES_WORK_H

#include "tb/operations.h"
#include "tb/sequences/ends.h"

enum { VB_MAX_SGES = 64 };

struct vb_view;

/*
 * A request for either queue. Buffers that it does not name come from the pool, at random
 * alignments and with fresh random bytes, and go back when it completes.
 */
struct vb_work {
    enum vb_wr_opcode opcode;
    uint32_t length;            /* ignored if local is given */
    uint32_t sges;              /* entries, cut at random, some perhaps empty; 0 needs length 0 */
    const struct vb_sge *local; /* if not NULL, those entries; also with inline data */
    struct vb_sge remote;       /* the target, if its key is not 0; its length is ignored */
    uint64_t immediate;         /* 32 bits; drawn unless given */
    uint64_t operand;           /* what an atomic adds, or swaps in */
    uint64_t compare;           /* a target from the pool often holds it */
    uint32_t invalidate_key;
    bool unsignalled;
    bool solicited;
    bool fence;
    bool local_fence;
    bool is_inline;
    bool no_doorbell; /* the next request's doorbell, or vb_ring, covers it */
    uint64_t step;    /* its number as a step (tb/steps.h), or 0; link faults are drawn for it */
    /* Of a NOP, with VB_FEATURE_FILLERS. */
    uint32_t filler_slots;
    bool flushable;
    /* Of a datagram. */
    const struct vb_end *to;          /* NULL: the peer */
    const struct vb_address *address; /* NULL: that of the peer */
    uint32_t qkey;                    /* that of the destination, unless given */
    /* Of a bind or a fast registration; see VB_SHOW. */
    struct vb_view *view;
    struct vb_sge shown;
    uint64_t window_length; /* if not 0, in place of that of the slice, which has only 32 bits */
    uint32_t rights;        /* all that the format can grant, unless given */
    uint32_t key_byte;      /* one that the view has not had lately, unless given */
    unsigned page_log;      /* of a registration; at most that of the region */
    bool zero_based;
    /* Faults. */
    bool bad_local_key;           /* the last entry that has bytes gets a wrong key byte */
    bool bad_remote_key;          /* likewise */
    bool malformed;               /* the WQE gets raw_opcode in place of its own */
    uint32_t raw_opcode;          /* one that the format leaves undefined, unless given */
    void (*damage)(uint8_t *wqe); /* if not NULL, it alters the WQE, in place of raw_opcode */
    bool bad_pages; /* `damage` gives a registration a page size or list that no key can have */
};

#define VB_WORK(...)                                                                               \
    (&(struct vb_work){.opcode = VB_WR_SEND,                                                       \
                       .length = 64,                                                               \
                       .sges = 1,                                                                  \
                       .immediate = UINT64_MAX,                                                    \
                       .qkey = VB_DRAWN,                                                           \
                       .rights = VB_DRAWN,                                                         \
                       .key_byte = VB_DRAWN,                                                       \
                       .page_log = 12,                                                             \
                       .raw_opcode = VB_DRAWN,                                                     \
                       __VA_ARGS__})

/* It completes, and touches no buffer on either side. */
#define VB_EMPTY_WRITE(...) VB_WORK(.opcode = VB_WR_WRITE, .length = 0, .sges = 0, __VA_ARGS__)

#define VB_ATOMIC(...)                                                                             \
    VB_WORK(.opcode = VB_WR_FETCH_ADD, .length = VB_ATOMIC_BYTES, .operand = 1, __VA_ARGS__)

/* Among the fields of VB_WORK: VB_LOCAL(vb_slice(region, 0, 10), vb_slice(region, 99, 1)). */
#define VB_LOCAL(...)                                                                              \
    .local = (const struct vb_sge[]){__VA_ARGS__},                                                 \
    .sges = sizeof((const struct vb_sge[]){__VA_ARGS__}) / sizeof(struct vb_sge)

/* Whether the end's format and type have the opcode. */
bool vb_can_post(const struct vb_end *end, enum vb_wr_opcode opcode);

/* The room that a message takes in a receive of the end, and the entries that one may have. */
uint32_t vb_receive_bytes(const struct vb_end *end, uint32_t message_bytes);
uint32_t vb_receive_sge_limit(const struct vb_end *end);

/* ---- Whole transfers ---- */

/* Posts the request, and the peer's receive if it needs one. Waits for room in either queue. */
void vb_start(struct vb_end *from, const struct vb_work *work);

/* Takes the completions of all that the end has sent, and of the receives that those used. The last
 * must be signalled. */
void vb_finish(struct vb_end *from);

/* vb_start, then vb_finish. All three demand success, and leave no completion to be taken. */
void vb_transfer(struct vb_end *from, const struct vb_work *work);

/* ---- One request at a time ---- */

/*
 * Both wait for room in the queue, and return the request's id. Ids count up over the whole run.
 * A receive that is `malformed` is posted intact, for the test to spoil before it next waits.
 */
uint64_t vb_post(struct vb_end *end, const struct vb_work *work);
uint64_t vb_receive(struct vb_end *end, const struct vb_work *work); /* its length and entries */
void vb_ring(struct vb_end *end);

/* The slot of the receive that was posted last to the end's own queue. */
uint8_t *vb_last_receive(const struct vb_end *end);

/* Posts so many receives as one chain, without waiting for room. Returns how many fitted. */
uint32_t vb_receive_list(struct vb_end *end, const struct vb_work *work, uint32_t count,
                         uint64_t *first_id);

/* vb_receive if the queue has room now. Returns whether it had. */
bool vb_offer_receive(struct vb_end *end, const struct vb_work *work);

/* vb_post, and the next send completion must be a success. It posts no receive. */
struct vb_wc vb_perform(struct vb_end *end, const struct vb_work *work);

/* The queue's next completion. They come in order; unsignalled successes have none. */
struct vb_wc vb_next_send(struct vb_end *end);
struct vb_wc vb_next_receive(struct vb_end *end);

/* Likewise, and it must have this status, or the one that the end's format reports in its place. */
struct vb_wc vb_expect_send(struct vb_end *end, enum vb_wc_status status);
struct vb_wc vb_expect_receive(struct vb_end *end, enum vb_wc_status status);

/* All that is outstanding on both queues must complete as flushed. Returns how many did. */
unsigned vb_expect_flush(struct vb_end *end);

/* Lets the cycles pass; the end must then have no completion to take. */
void vb_expect_nothing(struct vb_end *end, uint64_t cycles);

/* Without waiting or polling: the next completion of either queue, if one has been polled. */
bool vb_take_completion(struct vb_end *end, struct vb_wc *completion);

/* That of the request posted last, to any queue. */
uint64_t vb_last_id(void);

/* Requests posted whose completion has not been polled. Those in an SRQ belong to no end. */
uint32_t vb_sends_outstanding(const struct vb_end *end);
uint32_t vb_receives_outstanding(const struct vb_end *end);

#endif
