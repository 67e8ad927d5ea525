#include "model/cache.h"

#include <string.h>

static struct eviction *eviction_row(struct cache *cache, const struct cache_shape *shape,
                                     uint32_t index)
{
    return &cache->evictions[index & (shape->sets * VB_CACHE_WAYS - 1)];
}

static bool is_in_flight(const struct cache *cache, const struct eviction *eviction)
{
    uint16_t ahead = eviction->number - cache->write_backs_done - 1;

    return ahead < (uint16_t)(cache->write_backs_started - cache->write_backs_done);
}

/* A refill must not overtake the write-back of the same context. A false alarm only waits. */
static bool may_be_leaving(struct cache *cache, const struct cache_shape *shape, uint32_t index)
{
    const struct eviction *last = eviction_row(cache, shape, index);

    return is_in_flight(cache, last) && (last->index == index || last->is_shared);
}

static void start_write_back(struct cache *cache, const struct cache_shape *shape, uint32_t index)
{
    struct eviction *last = eviction_row(cache, shape, index);
    bool is_shared = is_in_flight(cache, last);

    *last = (struct eviction){index, ++cache->write_backs_started, is_shared};
}

static unsigned find_way(const struct cache_set *set, uint32_t index)
{
    unsigned way = 0;

    while (way < VB_CACHE_WAYS && !(set->ways[way].valid && set->ways[way].index == index))
        way++;
    return way;
}

static unsigned oldest_way(const struct cache_set *set)
{
    unsigned oldest = 0;

    for (unsigned way = 1; way < VB_CACHE_WAYS; way++)
        if (set->ways[way].age > set->ways[oldest].age)
            oldest = way;
    return oldest;
}

/* Ways that have never been used are of one age. */
static void make_youngest(struct cache_set *set, unsigned used)
{
    uint8_t age = set->ways[used].age;

    for (unsigned way = 0; way < VB_CACHE_WAYS; way++)
        set->ways[way].age += set->ways[way].age <= age;
    set->ways[used].age = 0;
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
        way = oldest_way(set);
        cache->misses++;
        access.miss = true;
        access.victim = set->ways[way].index;
        access.write_back = set->ways[way].dirty;
        if (access.write_back)
            start_write_back(cache, shape, access.victim);
        set->ways[way] =
            (struct cache_way){lookup->index, .valid = true, .age = set->ways[way].age};
        start_read(dma, shape->read_client, table + (uint64_t)lookup->index * shape->stride,
                   shape->context_bytes / VB_BEAT_BYTES, clock);
    }
    if (!lookup->absent) {
        set->ways[way].dirty |= lookup->writes;
        if (access.miss || set->ways[way].age)
            make_youngest(set, way);
        access.line = (uint16_t)(set_number * VB_CACHE_WAYS + way);
    }
    /* Never full: the owner's queue of operations is as deep, and fills first. */
    cache->accesses.items[fifo_push(&cache->accesses.state, shape->queue_depth, clock)] = access;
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
