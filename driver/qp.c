/* Creating, modifying and destroying queue pairs. */
#include "driver/format.h"

int vb_size_qp(enum vb_format format, const struct vb_qp_caps *asked, struct vb_qp_shape *shape)
{
    const struct vb_ring_format *ring_format = vb_find_ring_format(format);

    *shape = (struct vb_qp_shape){.granted = *asked};
    return ring_format ? ring_format->size_qp(asked, shape) : VB_ERROR_FORMAT;
}

/* A CQ is NULL only for rings that the caller built, if the driver did not create that CQ. */
static int claim_qp(struct vb_device *device, struct vb_qp *qp, uint32_t number,
                    struct vb_cq *send_cq, struct vb_cq *receive_cq)
{
    if (!vb_claim_number(&device->qps, &number, qp))
        return VB_ERROR_NUMBER;
    *qp = (struct vb_qp){
        .number = number,
        .device = device,
        .send_cq = send_cq,
        .receive_cq = receive_cq,
    };
    if (send_cq)
        send_cq->users++;
    if (receive_cq)
        receive_cq->users++;
    return 0;
}

static void release_qp(struct vb_qp *qp)
{
    struct vb_block *blocks[] = {&qp->sq.ring, &qp->sq.requests, &qp->rq.ring, &qp->rq.requests,
                                 &qp->record};

    for (size_t i = 0; i < sizeof blocks / sizeof blocks[0]; i++)
        vb_release_block(qp->device, blocks[i]);
    if (qp->send_cq)
        qp->send_cq->users--;
    if (qp->receive_cq)
        qp->receive_cq->users--;
    vb_free_number(&qp->device->qps, qp->number);
}

static int finish_create(struct vb_qp *qp, struct vb_create_qp_command create)
{
    uint8_t command[VB_COMMAND_BYTES];

    create.opcode = VB_COMMAND_OPCODE_CREATE_QP;
    create.number = qp->number;
    vb_create_qp_command_pack(&create, command);

    int result = vb_run_command(qp->device, command, NULL);

    if (result)
        release_qp(qp);
    return result;
}

static uint64_t ring_bytes(struct vb_ring_shape shape)
{
    return (uint64_t)shape.slots << shape.stride_log;
}

static bool build_queue(struct vb_qp *qp, struct vb_work_queue *queue, struct vb_ring_shape shape,
                        enum vb_block_purpose purpose)
{
    queue->shape = shape;
    return vb_allocate_block(qp->device, &queue->ring, purpose, qp->number, ring_bytes(shape)) &&
           vb_allocate_block(qp->device, &queue->requests, VB_BLOCK_DRIVER_STATE, qp->number,
                             (uint64_t)shape.slots * sizeof(struct vb_posted_request));
}

static int build_rings(struct vb_qp *qp, const struct vb_qp_caps *asked)
{
    int result = vb_size_qp(qp->page->format, asked, &qp->shape);

    if (result)
        return result;
    if (!build_queue(qp, &qp->sq, qp->shape.sq, VB_BLOCK_SQ_RING) ||
        !build_queue(qp, &qp->rq, qp->shape.rq, VB_BLOCK_RQ_RING) ||
        !vb_allocate_block(qp->device, &qp->record, VB_BLOCK_QP_RECORD, qp->number,
                           qp->format->qp_record_bytes))
        return VB_ERROR_NO_MEMORY;
    return 0;
}

static struct vb_create_qp_command describe(const struct vb_qp *qp, uint32_t pd)
{
    return (struct vb_create_qp_command){
        .format = qp->page->format,
        .owner = qp->page->owner,
        .sq_address = qp->sq.ring.bus,
        .rq_address = qp->rq.ring.bus,
        .record_address = qp->record.bus,
        .user_tag = qp->user_tag,
        .pd = pd,
        .send_cq = qp->send_cq->number,
        .receive_cq = qp->receive_cq->number,
        .sq_log = (uint8_t)vb_log_up(ring_bytes(qp->shape.sq)),
        .rq_log = (uint8_t)vb_log_up(ring_bytes(qp->shape.rq)),
        .rq_stride_log = (uint8_t)qp->shape.rq.stride_log,
    };
}

static int check_config(const struct vb_doorbell_page *page, const struct vb_qp_config *config)
{
    const struct vb_cq *cqs[] = {config->send_cq, config->receive_cq};

    for (size_t i = 0; i < sizeof cqs / sizeof cqs[0]; i++) {
        if (!cqs[i] || !cqs[i]->page || cqs[i]->device != page->device)
            return VB_ERROR_FOREIGN_RING;
        if (cqs[i]->page->format != page->format)
            return VB_ERROR_FORMAT;
    }
    return config->pd < VB_PD_LIMIT ? 0 : VB_ERROR_RANGE;
}

int vb_create_qp(struct vb_doorbell_page *page, struct vb_qp *qp, const struct vb_qp_config *config)
{
    int result = check_config(page, config);

    if (result == 0)
        result = claim_qp(page->device, qp, config->number, config->send_cq, config->receive_cq);
    if (result)
        return result;
    qp->page = page;
    qp->format = vb_find_ring_format(page->format);
    qp->user_tag = config->user_tag & qp->format->user_tag_mask;
    qp->signal_all = config->signal_all;
    result = build_rings(qp, &config->caps);
    if (result) {
        release_qp(qp);
        return result;
    }
    return finish_create(qp, describe(qp, config->pd));
}

int vb_create_qp_on_rings(struct vb_device *device, struct vb_qp *qp,
                          const struct vb_create_qp_command *rings)
{
    int result = claim_qp(device, qp, rings->number, vb_find_object(&device->cqs, rings->send_cq),
                          vb_find_object(&device->cqs, rings->receive_cq));

    return result ? result : finish_create(qp, *rings);
}

static void forget_completions(struct vb_qp *qp)
{
    vb_cancel_flush(qp);
    if (!qp->page)
        return;
    vb_purge_cq(qp->send_cq, qp->number);
    if (qp->receive_cq != qp->send_cq)
        vb_purge_cq(qp->receive_cq, qp->number);
}

static void clear_block(const struct vb_block *block)
{
    if (block->bytes > 0)
        memset(block->host, 0, block->bytes);
}

/* The engine starts again on the first lap, where old valid bits would pass for new work. */
static void restart_queue(struct vb_work_queue *queue)
{
    clear_block(&queue->ring);
    queue->posted = 0;
    queue->completed = 0;
    queue->head = 0;
    queue->tail = 0;
}

static void enter_state(struct vb_qp *qp, enum vb_qp_state state)
{
    if (state == VB_QP_STATE_RESET) {
        forget_completions(qp);
        restart_queue(&qp->sq);
        restart_queue(&qp->rq);
        clear_block(&qp->record);
        qp->last_wqe = NULL;
        qp->flush_resumes = 0;
        qp->state = state;
    } else if (state == VB_QP_STATE_ERR) {
        vb_note_qp_error(qp);
    } else if (qp->state != VB_QP_STATE_ERR) {
        /* An error event may have followed the answer before this call woke up. */
        qp->state = state;
    }
}

int vb_modify_qp(struct vb_qp *qp, const struct vb_modify_qp_command *change)
{
    struct vb_modify_qp_command modify = *change;
    uint8_t command[VB_COMMAND_BYTES];

    modify.opcode = VB_COMMAND_OPCODE_MODIFY_QP;
    modify.number = qp->number;
    vb_modify_qp_command_pack(&modify, command);

    int result = vb_run_command(qp->device, command, NULL);

    if (result == 0 && (modify.attributes & VB_QP_ATTRIBUTE_STATE))
        enter_state(qp, vb_modify_qp_command_unpack(command).state);
    return result;
}

int vb_move_qp(struct vb_qp *qp, enum vb_qp_state state)
{
    struct vb_modify_qp_command change = {.attributes = VB_QP_ATTRIBUTE_STATE, .state = state};

    return vb_modify_qp(qp, &change);
}

int vb_query_qp(struct vb_qp *qp, struct vb_qp_report *report)
{
    struct vb_event_entry answer;
    int result = vb_run_short_command(qp->device, VB_COMMAND_OPCODE_QUERY_QP, qp->number, &answer);

    if (result == 0)
        *report = vb_qp_report_unpack(answer.report);
    return result;
}

int vb_destroy_qp(struct vb_qp *qp)
{
    int result = vb_run_short_command(qp->device, VB_COMMAND_OPCODE_DESTROY_QP, qp->number, NULL);

    if (vb_engine_let_go(result)) {
        forget_completions(qp);
        release_qp(qp);
    }
    return result;
}
