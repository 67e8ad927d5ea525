/*
 * The bursts that host memory owes an answer to, in one direction. Each first moves its bytes and
 * is then answered, both in order within its ID and at times that it drew for itself.
 */
#ifndef VB_SIM_BURST_QUEUE_H
#define VB_SIM_BURST_QUEUE_H

#include <sys/queue.h>

#include "sim/site.h"

enum {
    VB_AXI_IDS = 32,
    VB_MAX_BURST_BEATS = VB_AXI_PAGE_BYTES / VB_BEAT_BYTES,
    VB_MAX_BURSTS = 512 /* in each direction; beyond that the address channel waits */
};

/* The pins of an address channel. */
struct vb_axi_address {
    unsigned id;
    uint64_t address;
    unsigned length_code;
    unsigned size_code;
    unsigned burst_code;
};

struct vb_transaction {
    STAILQ_ENTRY(vb_transaction) next;
    struct vb_burst burst;
    struct vb_random random;
    unsigned beats;
    unsigned beats_moved;
    unsigned beats_on_bus; /* those that the R or W channel has carried */
    bool split;
    bool is_late;
    unsigned first_lost_beat; /* an injected error takes the beats from here up to end_lost_beat */
    unsigned end_lost_beat;
    uint64_t move_cycle;
    uint64_t answer_cycle;
    /* Each has an element for every beat. */
    uint8_t *order;     /* in which a split burst moves its beats */
    uint8_t *responses; /* vb_axi_response */
    uint32_t *strobes;
    uint8_t bytes[];
};

STAILQ_HEAD(vb_transaction_list, vb_transaction);

struct vb_burst_queue {
    struct vb_site *site;
    bool is_write;
    unsigned open; /* accepted and not yet closed */
    uint64_t next_move_cycle;
    uint64_t next_answer_cycle;
    unsigned next_answer_id;
    uint32_t ids_to_move;
    uint32_t ids_to_answer;
    struct vb_burst_lane {
        struct vb_transaction_list transactions;
        struct vb_transaction *to_move; /* the oldest that has bytes left to move */
        struct vb_random random;
    } lanes[VB_AXI_IDS];
};

void vb_burst_queue_init(struct vb_burst_queue *queue, struct vb_site *site, bool is_write);
void vb_burst_queue_clear(struct vb_burst_queue *queue);
void vb_transaction_list_free(struct vb_transaction_list *list);

/* Checks an accepted address and makes its transaction. Returns NULL after a failure. */
struct vb_transaction *vb_burst_queue_open(struct vb_burst_queue *queue,
                                           const struct vb_axi_address *pins);
/* Starts a transaction's latency. */
void vb_burst_queue_schedule(struct vb_burst_queue *queue, struct vb_transaction *transaction);
/* Samples or commits all that is due. For a cycle that has reached next_move_cycle. */
void vb_burst_queue_move(struct vb_burst_queue *queue);

/* When bytes next move or an answer is next due, or VB_NEVER. */
static inline uint64_t vb_burst_queue_next_cycle(const struct vb_burst_queue *queue)
{
    return queue->next_move_cycle < queue->next_answer_cycle ? queue->next_move_cycle
                                                             : queue->next_answer_cycle;
}

static inline bool vb_burst_queue_is_busy(const struct vb_burst_queue *queue, uint64_t now)
{
    return vb_burst_queue_next_cycle(queue) <= now;
}

/* The transaction that has waited longest for its answer, or NULL if none is due. */
static inline struct vb_transaction *vb_burst_queue_due(const struct vb_burst_queue *queue)
{
    if (queue->next_answer_cycle > queue->site->run->cycle)
        return NULL;
    return STAILQ_FIRST(&queue->lanes[queue->next_answer_id].transactions);
}

/* Lets other IDs go before the rest of a transaction's answer. */
void vb_burst_queue_postpone(struct vb_burst_queue *queue, struct vb_transaction *transaction,
                             uint32_t cycles);
/* Frees a transaction that has been answered. */
void vb_burst_queue_close(struct vb_burst_queue *queue, struct vb_transaction *transaction);

#endif
