/*
 * A set-associative write-back cache of contexts, whose accesses run strictly in order.
 *
 * A lookup changes the tags at once and starts the refill; the line itself changes hands only
 * when that access reaches the head of the queue, after every earlier user of the victim. So
 * nothing is ever pinned, many misses overlap, and progress depends on memory alone.
 */
#ifndef VB_MODEL_CACHE_H
#define VB_MODEL_CACHE_H

#include "model/dma.h"

#include <stddef.h>

enum {
    MAX_CACHE_LINES = VB_CLEAR_CYCLES,
    MAX_CACHE_SETS = MAX_CACHE_LINES / VB_CACHE_WAYS,
};

_Static_assert(VB_CACHE_QUEUE_DEPTH <= VB_QP_QUEUE_DEPTH, "the QP cache has the longest queue");
_Static_assert(VB_QP_CACHE_SETS <= MAX_CACHE_SETS, "CLEAR_CYCLES is too small for the QP cache");
_Static_assert(VB_CQ_CACHE_SETS <= MAX_CACHE_SETS, "CLEAR_CYCLES is too small for the CQ cache");
_Static_assert(VB_KEY_CACHE_SETS <= MAX_CACHE_SETS, "CLEAR_CYCLES is too small for the key cache");

struct cache_shape {
    unsigned sets;
    unsigned queue_depth;
    unsigned context_bytes; /* in host memory */
    unsigned stride;        /* from one to the next there */
    size_t line_size;       /* unpacked */
    enum vb_read_client read_client;
    enum vb_write_client write_client;
    void (*pack)(const void *line, uint8_t *bytes);
    void (*unpack)(void *line, const uint8_t *bytes);
};

struct cache_way {
    uint32_t index;
    bool valid;
    bool dirty;
    uint8_t age; /* other ways that have been used since */
};

struct cache_set {
    struct cache_way ways[VB_CACHE_WAYS];
};

/* The last write-back of the contexts that share a row of the table. */
struct eviction {
    uint32_t index;
    uint16_t number;
    bool is_shared; /* an earlier one was still in flight when it began */
};

struct cache {
    FIFO(struct vb_cache_lookup, VB_LINK_DEPTH) lookups;
    FIFO(struct vb_cache_access, VB_QP_QUEUE_DEPTH) accesses; /* used to the depth of its shape */
    unsigned beats_swapped;
    uint32_t misses;
    uint16_t write_backs_started;
    uint16_t write_backs_done;
    struct eviction evictions[MAX_CACHE_LINES];
    struct cache_set sets[MAX_CACHE_SETS];
    uint8_t leaving[VB_QP_CONTEXT_BYTES];
    uint8_t arriving[VB_QP_CONTEXT_BYTES];
};

/*
 * One cycle of the cache over its owner's array of lines. Returns the access at the head of the
 * queue if its line was in place at the clock edge, else NULL.
 */
const struct vb_cache_access *vb_cache_step(struct cache *cache, const struct cache_shape *shape,
                                            void *lines, struct dma *dma, uint64_t table,
                                            struct clock *clock);

static inline bool cache_is_idle(const struct cache *cache)
{
    return !HOLDS_ANY(&cache->lookups) && !HOLDS_ANY(&cache->accesses) &&
           cache->write_backs_started == cache->write_backs_done;
}

/* Ends the access that vb_cache_step returned. */
static inline void cache_finish(struct cache *cache, const struct cache_shape *shape,
                                struct clock *clock)
{
    fifo_pop(&cache->accesses.state, shape->queue_depth, clock);
    cache->beats_swapped = 0;
}

#endif
