/* Creating, arming and destroying completion queues. */
#include "driver/format.h"

int vb_size_cq(enum vb_format format, uint32_t entries, uint32_t *slots)
{
    const struct vb_ring_format *ring_format = vb_find_ring_format(format);
    uint32_t capacity;

    return ring_format ? ring_format->size_cq(entries, slots, &capacity) : VB_ERROR_FORMAT;
}

static void release_cq(struct vb_cq *cq)
{
    vb_release_block(cq->device, &cq->ring);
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

    cq->slots = create.slots;
    create.opcode = VB_COMMAND_OPCODE_CREATE_CQ;
    create.number = cq->number;
    vb_create_cq_command_pack(&create, command);

    int result = vb_run_command(cq->device, command, NULL);

    if (result)
        release_cq(cq);
    return result;
}

static int build_ring(struct vb_cq *cq, uint32_t entries)
{
    const struct vb_ring_format *format = cq->format;
    int result = format->size_cq(entries, &cq->slots, &cq->capacity);

    if (result)
        return result;
    if (!vb_allocate_block(cq->device, &cq->ring, VB_BLOCK_CQ_RING, cq->number,
                           (uint64_t)cq->slots * format->cqe_bytes) ||
        !vb_allocate_block(cq->device, &cq->record, VB_BLOCK_CQ_RECORD, cq->number,
                           format->cq_record_bytes))
        return VB_ERROR_NO_MEMORY;
    if (format->prepare_cq)
        format->prepare_cq(cq);
    return 0;
}

int vb_create_cq(struct vb_doorbell_page *page, struct vb_cq *cq, uint32_t number, uint32_t entries)
{
    int result = claim_cq(page->device, cq, number);

    if (result)
        return result;
    cq->page = page;
    cq->format = vb_find_ring_format(page->format);
    result = build_ring(cq, entries);
    if (result) {
        release_cq(cq);
        return result;
    }

    struct vb_create_cq_command create = {
        .format = page->format,
        .owner = page->owner,
        .ring_address = cq->ring.bus,
        .record_address = cq->record.bus,
        .slots = cq->slots,
    };

    return finish_create(cq, create);
}

int vb_create_cq_on_ring(struct vb_device *device, struct vb_cq *cq,
                         const struct vb_create_cq_command *rings)
{
    int result = claim_cq(device, cq, rings->number);

    return result ? result : finish_create(cq, *rings);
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
    cq->format->arm(cq, solicited_only);
    cq->armed_solicited = solicited_only && (!cq->armed || cq->armed_solicited);
    cq->armed = true;
    return 0;
}
