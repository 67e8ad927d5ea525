/* The event queues, and what the driver itself learns from an event. */
#include "driver/internal.h"

static void note_completion(struct vb_cq *cq)
{
    cq->armed = false;
    cq->arm_sequence++;
}

static void note_qp_event(struct vb_qp *qp, enum vb_event_type type)
{
    switch (type) {
    case VB_EVENT_TYPE_QP_FATAL:
        vb_resume_flush(qp);
        break;
    case VB_EVENT_TYPE_QP_FAILED:
    case VB_EVENT_TYPE_QP_REQUEST_ERROR:
    case VB_EVENT_TYPE_QP_ACCESS_ERROR:
        vb_note_qp_error(qp);
        break;
    case VB_EVENT_TYPE_SQ_FAILED:
        if (qp->state == VB_QP_STATE_RTS || qp->state == VB_QP_STATE_SQD)
            qp->state = VB_QP_STATE_SQE;
        break;
    default:
        break;
    }
}

static void handle_event(struct vb_device *device, const struct vb_event_entry *event)
{
    if (event->event_type == VB_EVENT_TYPE_COMMAND_DONE) {
        vb_take_answer(device, event);
        return;
    }

    struct vb_cq *cq = vb_find_object(&device->cqs, event->number);
    struct vb_qp *qp = vb_find_qp(device, event->number);

    if (cq && event->event_type == VB_EVENT_TYPE_COMPLETION)
        note_completion(cq);
    if (qp)
        note_qp_event(qp, event->event_type);
    if (device->port.on_event)
        device->port.on_event(device->port.context, event);
}

static bool take_event(const struct vb_device *device, struct vb_event_queue *queue,
                       struct vb_event_entry *event)
{
    uint32_t slot = queue->consumed % device->event_slots;
    bool phase = (queue->consumed & device->event_slots) == 0;
    const uint8_t *entry = queue->ring.host + (size_t)slot * VB_EVENT_ENTRY_BYTES;

    if (vb_event_entry_unpack(entry).phase != phase)
        return false;
    vb_dma_barrier(device);
    *event = vb_event_entry_unpack(entry);
    queue->consumed++;
    return true;
}

unsigned vb_process_event_queue(struct vb_device *device, unsigned queue)
{
    struct vb_event_entry event;
    unsigned count = 0;

    if (queue >= VB_EVENT_QUEUES || device->event_queues[queue].ring.bytes == 0)
        return 0;
    for (; take_event(device, &device->event_queues[queue], &event); count++)
        handle_event(device, &event);
    if (count > 0) {
        vb_dma_barrier(device);
        vb_set_register(device, VB_REG_EVENT_CONSUMER + queue * VB_EVENT_QUEUE_STRIDE,
                        device->event_queues[queue].consumed);
        vb_submit_owed_flushes(device);
    }
    return count;
}

/* Queue 0 goes first, so that no event of a CQ outlives the call that destroys it. */
unsigned vb_process_events(struct vb_device *device)
{
    unsigned count = 0;

    for (unsigned queue = 0; queue < VB_EVENT_QUEUES; queue++)
        count += vb_process_event_queue(device, queue);
    return count;
}
