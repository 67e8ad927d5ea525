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
    MAX_CACHE_LINES = VB_CLEAR_CYCLES / VB_EVICTION_ROWS_PER_LINE,
    MAX_CACHE_SETS = MAX_CACHE_LINES / VB_CACHE_WAYS,
};

_Static_assert(VB_QP_CACHE_SETS <= MAX_CACHE_SETS, "CLEAR_CYCLES is too small for the QP cache");
_Static_assert(VB_CQ_CACHE_SETS <= MAX_CACHE_SETS, "CLEAR_CYCLES is too small for the CQ cache");
_Static_assert(VB_KEY_CACHE_SETS <= MAX_CACHE_SETS, "CLEAR_CYCLES is too small for the key cache");

struct cache_shape {
    unsigned sets;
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
};

struct cache_set {
    struct cache_way ways[VB_CACHE_WAYS];
    unsigned next_victim;
};

struct cache {
    FIFO(struct vb_cache_lookup, VB_LINK_DEPTH) lookups;
    FIFO(struct vb_cache_access, VB_CACHE_QUEUE_DEPTH) accesses;
    unsigned beats_swapped;
    uint32_t misses;
    uint16_t write_backs_started;
    uint16_t write_backs_done;
    uint16_t last_write_back[MAX_CACHE_LINES * VB_EVICTION_ROWS_PER_LINE]; /* by hashed index */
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
static inline void cache_finish(struct cache *cache, struct clock *clock)
{
    DROP(&cache->accesses, clock);
    cache->beats_swapped = 0;
}

#endif
