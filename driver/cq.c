/* Creating, arming, moderating and destroying completion queues. */
#include "driver/format.h"

enum { WIDE_SLOT_BYTES = 64 };

static int size_ring(enum vb_format format, const struct vb_cq_config *config,
                     struct vb_cq_ring *ring, uint32_t *capacity)
{
    const struct vb_ring_format *found = vb_find_ring_format(format);

    if (!found)
        return VB_ERROR_FORMAT;
    if (config->wide_slots && !(found->features & VB_FEATURE_WIDE_CQES))
        return VB_ERROR_FEATURE;
    ring->slot_bytes = config->wide_slots ? WIDE_SLOT_BYTES : found->polling->cqe_bytes;
    return found->polling->size_cq(config->entries, ring, capacity);
}

int vb_size_cq(enum vb_format format, const struct vb_cq_config *config, uint32_t *slots)
{
    struct vb_cq_ring ring = {0};
    uint32_t capacity;
    int result = size_ring(format, config, &ring, &capacity);

    *slots = ring.slots;
    return result;
}

void vb_release_cq_ring(struct vb_device *device, struct vb_cq_ring *ring)
{
    vb_release_block(device, &ring->memory);
    vb_release_block(device, &ring->page_list);
}

bool vb_build_cq_ring(struct vb_cq *cq, struct vb_cq_ring *ring, bool paged)
{
    struct vb_block wanted = {
        .purpose = VB_BLOCK_CQ_RING,
        .object = cq->number,
        .alignment = paged ? VB_RING_PAGE_BYTES : 0,
        .paged = paged,
    };

    if (!vb_allocate_ring(cq->device, &ring->memory, &ring->page_list, wanted,
                          (uint64_t)ring->slots * ring->slot_bytes)) {
        vb_release_cq_ring(cq->device, ring);
        return false;
    }
    if (cq->format->polling->prepare_ring)
        cq->format->polling->prepare_ring(cq, ring);
    return true;
}

void vb_drop_oldest_cq_ring(struct vb_cq *cq)
{
    struct vb_old_cq_ring oldest = *cq->old_rings;

    cq->old_rings = oldest.next;
    vb_release_cq_ring(cq->device, &oldest.ring);
    vb_release_block(cq->device, &oldest.block);
}

static void release_cq(struct vb_cq *cq)
{
    while (cq->old_rings)
        vb_drop_oldest_cq_ring(cq);
    vb_release_cq_ring(cq->device, &cq->ring);
    vb_release_block(cq->device, &cq->record);
    vb_free_number(&cq->device->cqs, cq->number);
}

static int claim_cq(struct vb_device *device, struct vb_cq *cq, uint32_t number)
{
    if (!vb_claim_number(&device->cqs, &number, cq))
        return VB_ERROR_NUMBER;
    *cq = (struct vb_cq){.number = number, .device = device};
    return 0;
}

static int finish_create(struct vb_cq *cq, struct vb_create_cq_command create)
{
    uint8_t command[VB_COMMAND_BYTES];

    cq->ring.slots = create.slots;
    create.opcode = VB_COMMAND_OPCODE_CREATE_CQ;
    create.number = cq->number;
    vb_create_cq_command_pack(&create, command);

    int result = vb_run_command(cq->device, command, NULL);

    if (result)
        release_cq(cq);
    return result;
}

static int build_cq(struct vb_cq *cq, const struct vb_cq_config *config)
{
    int result = size_ring(cq->page->format, config, &cq->ring, &cq->capacity);

    if (result)
        return result;
    if (!vb_build_cq_ring(cq, &cq->ring, config->paged) ||
        !vb_allocate_block(cq->device, &cq->record, VB_BLOCK_CQ_RECORD, cq->number,
                           cq->format->polling->record_bytes))
        return VB_ERROR_NO_MEMORY;
    if (cq->format->polling->prepare_record)
        cq->format->polling->prepare_record(cq);
    return 0;
}

static bool has_event_queue(const struct vb_device *device, unsigned queue)
{
    return queue < VB_EVENT_QUEUES && device->event_queues[queue].ring.bytes > 0;
}

int vb_create_cq(struct vb_doorbell_page *page, struct vb_cq *cq, const struct vb_cq_config *config)
{
    if (!has_event_queue(page->device, config->event_queue))
        return VB_ERROR_RANGE;

    int result = claim_cq(page->device, cq, config->number);

    if (result)
        return result;
    cq->page = page;
    cq->format = vb_find_ring_format(page->format);
    result = build_cq(cq, config);
    if (result) {
        release_cq(cq);
        return result;
    }

    struct vb_create_cq_command create = {
        .format = page->format,
        .owner = page->owner,
        .event_queue = config->event_queue,
        .wide_slots = config->wide_slots,
        .ring_paged = config->paged,
        .ring_address = vb_ring_address(&cq->ring.memory, &cq->ring.page_list),
        .record_address = cq->record.bus,
        .slots = cq->ring.slots,
    };

    return finish_create(cq, create);
}

int vb_create_cq_on_ring(struct vb_device *device, struct vb_cq *cq,
                         const struct vb_create_cq_command *rings)
{
    if (!has_event_queue(device, rings->event_queue))
        return VB_ERROR_RANGE;

    int result = claim_cq(device, cq, rings->number);

    return result ? result : finish_create(cq, *rings);
}

int vb_moderate_cq(struct vb_cq *cq, uint16_t count, uint16_t period)
{
    struct vb_modify_cq_command modify = {
        .opcode = VB_COMMAND_OPCODE_MODIFY_CQ,
        .number = cq->number,
        .count = count,
        .period = period,
    };
    uint8_t command[VB_COMMAND_BYTES];

    vb_modify_cq_command_pack(&modify, command);
    return vb_run_command(cq->device, command, NULL);
}

int vb_destroy_cq(struct vb_cq *cq)
{
    if (cq->users > 0)
        return VB_ERROR_BUSY;

    int result = vb_run_short_command(cq->device, VB_COMMAND_OPCODE_DESTROY_CQ, cq->number, NULL);

    if (vb_engine_let_go(result))
        release_cq(cq);
    return result;
}

int vb_arm_cq(struct vb_cq *cq, bool solicited_only)
{
    if (!cq->page)
        return VB_ERROR_FOREIGN_RING;
    cq->format->polling->arm(cq, solicited_only);
    cq->armed_solicited = solicited_only && (!cq->armed || cq->armed_solicited);
    cq->armed = true;
    return 0;
}
