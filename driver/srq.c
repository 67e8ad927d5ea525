/*
 * Shared receive queues. The slots form one list in the order in which the engine takes them:
 * first the posted ones, then the free ones. A slot that completes joins its end. With an index
 * ring there is no list, and first_free only says that no lower slot is free.
 */
#include "driver/format.h"

struct shared_slot {
    uint64_t id;
    uint32_t next;
    bool posted;
};

static struct shared_slot *slot_at(const struct vb_srq *srq, uint32_t slot)
{
    return (struct shared_slot *)srq->queue.requests.host + slot;
}

static bool has_index_ring(const struct vb_srq *srq)
{
    return srq->format->posting->index_entry_bytes > 0;
}

static int claim_srq(struct vb_device *device, struct vb_srq *srq, uint32_t number)
{
    if (!vb_claim_number(&device->qps, &number, srq))
        return VB_ERROR_NUMBER;
    *srq = (struct vb_srq){.type = VB_QP_TYPE_SRQ, .number = number, .device = device};
    return 0;
}

static void release_srq(struct vb_srq *srq)
{
    vb_release_queue(srq->device, &srq->queue);
    vb_release_block(srq->device, &srq->record);
    vb_free_number(&srq->device->qps, srq->number);
}

static int finish_create(struct vb_srq *srq)
{
    uint8_t command[VB_COMMAND_BYTES];

    srq->created.opcode = VB_COMMAND_OPCODE_CREATE_QP;
    srq->created.qp_type = VB_QP_TYPE_SRQ;
    srq->created.number = srq->number;
    vb_create_qp_command_pack(&srq->created, command);

    int result = vb_run_command(srq->device, command, NULL);

    if (result)
        release_srq(srq);
    return result;
}

static void start_list(struct vb_srq *srq)
{
    srq->last_free = srq->shape.granted_wrs;
    srq->last_posted = srq->last_free;
    for (uint32_t slot = 0; slot < srq->last_free; slot++)
        slot_at(srq, slot)->next = slot + 1;
    srq->format->posting->prepare_srq(srq);
}

static bool build_ring(struct vb_srq *srq, bool paged)
{
    const struct vb_posting_format *posting = srq->format->posting;
    struct vb_block wanted = {.purpose = VB_BLOCK_RQ_RING, .object = srq->number, .paged = paged};
    uint32_t record_bytes = has_index_ring(srq) ? srq->shape.ring.slots * posting->index_entry_bytes
                                                : posting->record_bytes;

    srq->queue.shape = srq->shape.ring;
    if (!vb_build_queue(srq->device, &srq->queue, wanted, srq->queue.shape.slots,
                        sizeof(struct shared_slot)) ||
        !vb_allocate_block(srq->device, &srq->record, VB_BLOCK_QP_RECORD, srq->number,
                           record_bytes))
        return false;
    if (!has_index_ring(srq))
        start_list(srq);
    return true;
}

int vb_create_srq(struct vb_doorbell_page *page, struct vb_srq *srq,
                  const struct vb_srq_config *config)
{
    struct vb_srq_shape shape;
    int result =
        config->pd < VB_PD_LIMIT ? vb_size_srq(page->format, config, &shape) : VB_ERROR_RANGE;

    if (result == 0)
        result = claim_srq(page->device, srq, config->number);
    if (result)
        return result;
    srq->shape = shape;
    srq->page = page;
    srq->format = vb_find_ring_format(page->format);
    if (!build_ring(srq, config->paged)) {
        release_srq(srq);
        return VB_ERROR_NO_MEMORY;
    }
    srq->created = (struct vb_create_qp_command){
        .format = page->format,
        .owner = page->owner,
        .record_address = srq->record.bus,
        .pd = config->pd,
    };
    vb_locate_rq(srq->device, &srq->queue, &srq->created);
    vb_describe_srq_shape(page->format, &shape, &srq->created);
    return finish_create(srq);
}

int vb_create_srq_on_ring(struct vb_device *device, struct vb_srq *srq,
                          const struct vb_create_qp_command *ring)
{
    int result = claim_srq(device, srq, ring->number);

    if (result)
        return result;
    srq->created = *ring;
    return finish_create(srq);
}

int vb_modify_srq(struct vb_srq *srq, uint32_t limit)
{
    struct vb_modify_srq_command modify = {
        .opcode = VB_COMMAND_OPCODE_MODIFY_SRQ, .limit = (uint16_t)limit, .number = srq->number};
    uint8_t command[VB_COMMAND_BYTES];

    if (limit > (srq->page ? srq->shape.granted_wrs : UINT16_MAX))
        return VB_ERROR_RANGE;
    vb_modify_srq_command_pack(&modify, command);
    return vb_run_command(srq->device, command, NULL);
}

int vb_destroy_srq(struct vb_srq *srq)
{
    if (srq->users > 0)
        return VB_ERROR_BUSY;

    int result = vb_run_short_command(srq->device, VB_COMMAND_OPCODE_DESTROY_QP, srq->number, NULL);

    if (vb_engine_let_go(result))
        release_srq(srq);
    return result;
}

static uint32_t take_slot(struct vb_srq *srq)
{
    uint32_t slot = srq->first_free;

    while (has_index_ring(srq) && slot_at(srq, slot)->posted)
        slot++;
    srq->first_free = has_index_ring(srq) ? slot + 1 : slot_at(srq, slot)->next;
    return slot;
}

static void publish(struct vb_srq *srq)
{
    srq->format->posting->publish_shared(srq);
    srq->queue.unrung = 0;
}

static int post_one(struct vb_srq *srq, const struct vb_receive_wr *wr)
{
    uint64_t length;
    int result = vb_measure_list(wr->sges, wr->sge_count, srq->shape.granted_sges, &length);

    if (result)
        return result;
    if (vb_outstanding(&srq->queue) == srq->shape.granted_wrs)
        return VB_ERROR_QUEUE_FULL;

    uint32_t slot = take_slot(srq);

    srq->format->posting->write_shared(srq, slot, wr);
    slot_at(srq, slot)->id = wr->id;
    slot_at(srq, slot)->posted = true;
    srq->last_posted = slot;
    srq->queue.posted++;
    if (++srq->queue.unrung == srq->format->posting->receives_per_doorbell)
        publish(srq);
    return 0;
}

int vb_post_srq_receive(struct vb_srq *srq, const struct vb_receive_wr *chain,
                        const struct vb_receive_wr **refused)
{
    int result = srq->page ? 0 : VB_ERROR_FOREIGN_RING;

    while (chain && result == 0) {
        result = post_one(srq, chain);
        if (result == 0)
            chain = chain->next;
    }
    if (srq->queue.unrung > 0)
        publish(srq);
    if (refused)
        *refused = chain;
    return result;
}

static void free_slot(struct vb_srq *srq, uint32_t slot)
{
    if (has_index_ring(srq)) {
        srq->first_free = vb_smaller(srq->first_free, slot);
        return;
    }
    slot_at(srq, srq->last_free)->next = slot;
    srq->format->posting->link_shared(srq, srq->last_free, slot);
    srq->last_free = slot;
}

bool vb_take_back_receive(struct vb_srq *srq, uint32_t slot, uint64_t *id)
{
    if (slot >= srq->shape.ring.slots || !slot_at(srq, slot)->posted)
        return false;
    *id = slot_at(srq, slot)->id;
    slot_at(srq, slot)->posted = false;
    free_slot(srq, slot);
    srq->queue.completed++;
    return true;
}
