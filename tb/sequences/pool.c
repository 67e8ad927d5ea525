/* Each host's pool of buffers. Neighbours may share a beat, so a wrong strobe lands in live data.
 */
#include "tb/sequences/internal.h"

enum {
    GRANULE_BYTES = 16,
    MAX_SLACK_BYTES = 2 * VB_BEAT_BYTES, /* left before a buffer, to vary its alignment */
    FIRST_REGION_BYTES = 1 << 18,
    MAX_GROWTH_BYTES = 1 << 26,
    /* Several times what link and engine hold, and what a frame takes besides its payload. */
    LATE_BYTES = 1 << 19,
    FRAME_OVERHEAD_BYTES = 64,
};

struct vb_late_buffer {
    struct vb_buffer buffer;
    STAILQ_ENTRY(vb_late_buffer) link;
};

void vb_add_to_pool(struct vb_region *region)
{
    struct vb_region_state *state = (struct vb_region_state *)region;
    state->granules = region->length / GRANULE_BYTES;
    state->free_granules = state->granules;
    state->taken = vb_allocate(state->granules);

    struct vb_objects *objects = &vb_machine_of(region->host)->objects;
    struct vb_region_state **pool =
        vb_allocate((objects->pool_regions + 1) * sizeof(struct vb_region_state *));
    for (uint32_t index = 0; index < objects->pool_regions; index++)
        pool[index] = objects->pool[index];
    pool[objects->pool_regions++] = state;
    vb_free(objects->pool);
    objects->pool = pool;
    objects->pool_bytes += region->length;
}

static void grow(struct vb_host *host, uint32_t length)
{
    struct vb_objects *objects = &vb_machine_of(host)->objects;
    if (objects->pool_is_growing) {
        VB_WAIT(&objects->pool_grown, !objects->pool_is_growing, "the buffer pool to grow");
        return;
    }
    uint64_t doubling =
        objects->pool_bytes < MAX_GROWTH_BYTES ? objects->pool_bytes : MAX_GROWTH_BYTES;
    uint64_t bytes = (doubling > length ? doubling : length) + FIRST_REGION_BYTES;
    objects->pool_is_growing = true;
    vb_add_to_pool(vb_make_region(host, VB_REGION(.length = bytes)));
    objects->pool_is_growing = false;
    vb_raise(&objects->pool_grown);
}

/* Moves next_granule to the start of so many free ones, going round the region at most once. */
static bool find_room(struct vb_region_state *state, uint64_t granules)
{
    /* A region that is nearly full is not worth the search. */
    if (state->free_granules < granules || state->free_granules < state->granules / 4)
        return false;
    for (uint64_t passed = 0; passed <= state->granules;) {
        uint64_t start = state->next_granule;
        if (start + granules > state->granules) {
            passed += state->granules - start;
            state->next_granule = 0;
            continue;
        }
        const uint8_t *in_the_way = memrchr(state->taken + start, true, granules);
        if (!in_the_way)
            return true;
        state->next_granule = in_the_way + 1 - state->taken;
        passed += state->next_granule - start;
    }
    return false;
}

/* Returns the granule after the buffer's last. */
static uint64_t mark(const struct vb_buffer *buffer, bool taken)
{
    struct vb_region_state *state = buffer->pool;
    uint64_t offset = buffer->sge.address - state->region.start;
    uint64_t first = offset / GRANULE_BYTES;
    uint64_t end = (offset + buffer->sge.length + GRANULE_BYTES - 1) / GRANULE_BYTES;
    memset(state->taken + first, taken, end - first);
    state->free_granules += taken ? first - end : end - first;
    return end;
}

struct vb_buffer vb_take_buffer(struct vb_host *host, uint32_t length)
{
    const struct vb_objects *objects = &vb_machine_of(host)->objects;
    uint64_t slack = vb_between(0, MAX_SLACK_BYTES - 1);
    uint64_t granules = (slack + length) / GRANULE_BYTES + 1;
    for (;; grow(host, length)) {
        uint32_t first = vb_random_below(vb_stream(), objects->pool_regions);
        for (uint32_t tried = 0; tried < objects->pool_regions; tried++) {
            struct vb_region_state *state = objects->pool[(first + tried) % objects->pool_regions];
            if (!find_room(state, granules))
                continue;
            uint64_t offset = state->next_granule * GRANULE_BYTES + slack;
            struct vb_buffer buffer = {vb_slice(&state->region, offset, length), state};
            state->next_granule = mark(&buffer, true);
            return buffer;
        }
    }
}

struct vb_buffer vb_take_word(struct vb_host *host)
{
    struct vb_buffer buffer = vb_take_buffer(host, 2 * VB_ATOMIC_BYTES);
    mark(&buffer, false);
    buffer.sge.address += -buffer.sge.address % VB_ATOMIC_BYTES;
    buffer.sge.length = VB_ATOMIC_BYTES;
    mark(&buffer, true);
    return buffer;
}

void vb_return_buffer(struct vb_buffer *buffer)
{
    if (buffer->pool)
        mark(buffer, false);
    buffer->pool = NULL;
}

static uint64_t weight_of(const struct vb_late_buffer *late)
{
    uint64_t bytes = late->buffer.sge.length + FRAME_OVERHEAD_BYTES;
    return bytes < LATE_BYTES / 2 ? bytes : LATE_BYTES / 2;
}

void vb_return_buffer_late(struct vb_buffer *buffer)
{
    struct vb_objects *objects = &vb_machine_of(buffer->pool->region.host)->objects;
    struct vb_late_buffer *late = vb_allocate(sizeof *late);
    late->buffer = *buffer;
    buffer->pool = NULL;
    STAILQ_INSERT_TAIL(&objects->late_buffers, late, link);
    objects->late_bytes += weight_of(late);
    while (objects->late_bytes - weight_of(STAILQ_FIRST(&objects->late_buffers)) >= LATE_BYTES) {
        late = STAILQ_FIRST(&objects->late_buffers);
        STAILQ_REMOVE_HEAD(&objects->late_buffers, link);
        objects->late_bytes -= weight_of(late);
        vb_return_buffer(&late->buffer);
        vb_free(late);
    }
}
