#include "model/cache.h"

#include <string.h>

static uint16_t *write_back_row(struct cache *cache, const struct cache_shape *shape,
                                uint32_t index)
{
    unsigned rows = shape->sets * VB_CACHE_WAYS * VB_EVICTION_ROWS_PER_LINE;

    return &cache->last_write_back[index & (rows - 1)];
}

/* A refill must not overtake the write-back of the same context. A hash collision only waits. */
static bool may_be_leaving(struct cache *cache, const struct cache_shape *shape, uint32_t index)
{
    uint16_t ahead = *write_back_row(cache, shape, index) - cache->write_backs_done - 1;

    return ahead < (uint16_t)(cache->write_backs_started - cache->write_backs_done);
}

static unsigned find_way(const struct cache_set *set, uint32_t index)
{
    unsigned way = 0;

    while (way < VB_CACHE_WAYS && !(set->ways[way].valid && set->ways[way].index == index))
        way++;
    return way;
}

static void look_up(struct cache *cache, const struct cache_shape *shape, struct dma *dma,
                    uint64_t table, struct clock *clock)
{
    const struct vb_cache_lookup *lookup = FRONT(&cache->lookups);
    unsigned set_number = lookup->index & (shape->sets - 1);
    struct cache_set *set = &cache->sets[set_number];
    unsigned way = find_way(set, lookup->index);
    struct vb_cache_access access = {.absent = lookup->absent};

    if (!lookup->absent && way == VB_CACHE_WAYS) {
        if (!can_read(dma, shape->read_client, clock) ||
            may_be_leaving(cache, shape, lookup->index))
            return;
        way = set->next_victim;
        set->next_victim = (way + 1) % VB_CACHE_WAYS;
        cache->misses++;
        access.miss = true;
        access.victim = set->ways[way].index;
        access.write_back = set->ways[way].dirty;
        if (access.write_back)
            *write_back_row(cache, shape, access.victim) = ++cache->write_backs_started;
        set->ways[way] = (struct cache_way){.index = lookup->index, .valid = true};
        start_read(dma, shape->read_client, table + (uint64_t)lookup->index * shape->stride,
                   shape->context_bytes / VB_BEAT_BYTES, clock);
    }
    if (!lookup->absent) {
        set->ways[way].dirty |= lookup->writes;
        access.line = (uint16_t)(set_number * VB_CACHE_WAYS + way);
    }
    /* Never full: the owner's queue of operations is as deep, and fills first. */
    *PUSH(&cache->accesses, clock) = access;
    DROP(&cache->lookups, clock);
}

/* Moves one beat of the victim out and one of the new context in. */
static void swap_beat(struct cache *cache, const struct cache_shape *shape, void *lines,
                      struct dma *dma, uint64_t table, struct clock *clock)
{
    const struct vb_cache_access *access = FRONT(&cache->accesses);
    void *line = (char *)lines + access->line * shape->line_size;
    unsigned beats = shape->context_bytes / VB_BEAT_BYTES;
    unsigned beat = cache->beats_swapped;
    size_t offset = (size_t)beat * VB_BEAT_BYTES;

    /* The whole refill comes first, so that the write burst never waits for a read. */
    if (fifo_level(&dma->read[shape->read_client].data, clock) < beats - beat)
        return;
    if (access->write_back) {
        uint64_t address = table + (uint64_t)access->victim * shape->stride;

        if (!can_write(dma, shape->write_client, clock))
            return;
        if (beat == 0)
            shape->pack(line, cache->leaving);
        memcpy(write_beat(dma, shape->write_client, address, beat, beats, clock)->data,
               cache->leaving + offset, VB_BEAT_BYTES);
    }
    memcpy(cache->arriving + offset, take_beat(dma, shape->read_client, clock)->data,
           VB_BEAT_BYTES);
    if (++cache->beats_swapped == beats)
        shape->unpack(line, cache->arriving);
}

const struct vb_cache_access *vb_cache_step(struct cache *cache, const struct cache_shape *shape,
                                            void *lines, struct dma *dma, uint64_t table,
                                            struct clock *clock)
{
    if (CAN_POP(&cache->lookups, clock))
        look_up(cache, shape, dma, table, clock);
    if (has_response(dma, shape->write_client, clock)) {
        take_response(dma, shape->write_client, clock);
        cache->write_backs_done++;
    }
    if (!CAN_POP(&cache->accesses, clock))
        return NULL;

    const struct vb_cache_access *access = FRONT(&cache->accesses);
    if (!access->miss || cache->beats_swapped == shape->context_bytes / VB_BEAT_BYTES)
        return access;
    swap_beat(cache, shape, lines, dma, table, clock);
    return NULL;
}
