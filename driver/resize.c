/* Giving a CQ another ring, without losing or reordering what it holds. */
#include "driver/format.h"

/* All that the switch needs is allocated first, so that it cannot fail for want of memory. */
struct resize {
    struct vb_cq *cq;
    struct vb_cq_ring ring;
    uint32_t capacity;
    struct vb_block keeper; /* for a vb_old_cq_ring, if the format drains them */
    int result;
};

uint32_t vb_count_cqes(const struct vb_cq *cq, const struct vb_cq_ring *ring)
{
    struct vb_parsed_cqe cqe;
    uint32_t count = 0;

    for (uint32_t seen = 0;
         seen < ring->slots && cq->format->polling->read_cqe(cq, ring, seen, &cqe);
         seen += cqe.slots)
        count++;
    return count;
}

static uint32_t count_unpolled(const struct vb_cq *cq)
{
    uint32_t count = vb_count_cqes(cq, &cq->ring);

    for (const struct vb_old_cq_ring *old = cq->old_rings; old; old = old->next)
        count += vb_count_cqes(cq, &old->ring);
    return count;
}

static void keep_ring(struct vb_cq *cq, const struct vb_cq_ring *ring,
                      const struct vb_block *keeper)
{
    struct vb_old_cq_ring **link = &cq->old_rings;

    while (*link)
        link = &(*link)->next;
    *link = (struct vb_old_cq_ring *)keeper->host;
    /* An assignment would make some compilers call memmove, which a port need not have. */
    memcpy(&(*link)->ring, ring, sizeof *ring);
    memcpy(&(*link)->block, keeper, sizeof *keeper);
}

/* It runs as the answer comes, so that a purge for a later command sees the new ring. */
static void switch_rings(void *context)
{
    struct resize *resize = context;
    struct vb_cq *cq = resize->cq;
    const struct vb_polling_format *polling = cq->format->polling;
    struct vb_cq_ring old = cq->ring;

    cq->ring = resize->ring;
    cq->capacity = resize->capacity;
    cq->resizes++;
    cq->resizing = false;
    resize->result = polling->take_over(cq, &old);
    if (polling->drains_old_rings && vb_count_cqes(cq, &old) > 0) {
        keep_ring(cq, &old, &resize->keeper);
    } else {
        vb_release_cq_ring(cq->device, &old);
        vb_release_block(cq->device, &resize->keeper);
    }
}

static int prepare(struct resize *resize, uint32_t entries)
{
    struct vb_cq *cq = resize->cq;
    const struct vb_polling_format *polling = cq->format->polling;
    int result = cq->format->features & VB_FEATURE_CQ_RESIZE
                     ? polling->size_cq(entries, &resize->ring, &resize->capacity)
                     : VB_ERROR_FEATURE;

    if (result)
        return result;
    if (count_unpolled(cq) > entries)
        return VB_ERROR_BACKLOG;
    if (!vb_allocate_block(cq->device, &resize->keeper, VB_BLOCK_DRIVER_STATE, cq->number,
                           polling->drains_old_rings ? sizeof(struct vb_old_cq_ring) : 0))
        return VB_ERROR_NO_MEMORY;
    if (!vb_build_cq_ring(cq, &resize->ring, cq->ring.memory.paged)) {
        vb_release_block(cq->device, &resize->keeper);
        return VB_ERROR_NO_MEMORY;
    }
    return 0;
}

static void pack_resize(const struct vb_cq *cq, struct vb_create_cq_command ring, uint8_t *command)
{
    ring.opcode = VB_COMMAND_OPCODE_RESIZE_CQ;
    ring.number = cq->number;
    vb_create_cq_command_pack(&ring, command);
}

int vb_resize_cq(struct vb_cq *cq, uint32_t entries)
{
    struct resize resize = {.cq = cq, .ring.slot_bytes = cq->ring.slot_bytes};
    int result = cq->page ? prepare(&resize, entries) : VB_ERROR_FOREIGN_RING;

    if (result)
        return result;

    struct vb_create_cq_command ring = {
        .ring_paged = resize.ring.memory.paged,
        .ring_address = vb_ring_address(&resize.ring.memory, &resize.ring.page_list),
        .slots = resize.ring.slots,
    };
    uint8_t command[VB_COMMAND_BYTES];

    pack_resize(cq, ring, command);
    cq->resizing = true;
    result = vb_run_command_then(cq->device, command, switch_rings, &resize);
    if (result == 0)
        return resize.result;
    cq->resizing = false;
    vb_release_block(cq->device, &resize.keeper);
    if (result > 0 || vb_engine_let_go(result))
        vb_release_cq_ring(cq->device, &resize.ring);
    return result;
}

int vb_resize_cq_on_ring(struct vb_cq *cq, const struct vb_create_cq_command *ring)
{
    uint8_t command[VB_COMMAND_BYTES];

    if (cq->page)
        return VB_ERROR_FOREIGN_RING;
    pack_resize(cq, *ring, command);

    int result = vb_run_command(cq->device, command, NULL);

    if (result == 0)
        cq->ring.slots = ring->slots;
    return result;
}
