/* Creating, modifying and destroying queue pairs. */
#include "driver/format.h"

/* A CQ is NULL only for rings that the caller built, if the driver did not create that CQ. */
static void count_user(const struct vb_qp *qp, int change)
{
    if (qp->send_cq)
        qp->send_cq->users += change;
    if (qp->receive_cq)
        qp->receive_cq->users += change;
    if (qp->srq)
        qp->srq->users += change;
}

static int claim_qp(struct vb_device *device, struct vb_qp *qp, const struct vb_qp_config *config)
{
    uint32_t number = config->number;

    if (!vb_claim_number(&device->qps, &number, qp))
        return VB_ERROR_NUMBER;
    *qp = (struct vb_qp){
        .type = config->type,
        .number = number,
        .device = device,
        .send_cq = config->send_cq,
        .receive_cq = config->receive_cq,
        .srq = config->srq,
    };
    count_user(qp, 1);
    return 0;
}

static void release_qp(struct vb_qp *qp)
{
    vb_release_queue(qp->device, &qp->sq);
    vb_release_queue(qp->device, &qp->rq);
    vb_release_block(qp->device, &qp->record);
    count_user(qp, -1);
    vb_free_number(&qp->device->qps, qp->number);
}

static void attach_to_srq(const struct vb_srq *srq, struct vb_create_qp_command *create)
{
    create->on_srq = true;
    create->srq = srq->number;
    create->srq_pd = srq->created.pd;
    create->rq_address = srq->created.rq_address;
    create->rq_paged = srq->created.rq_paged;
    create->rq_first_beat = srq->created.rq_first_beat;
    create->rq_log = srq->created.rq_log;
    create->rq_slots = srq->created.rq_slots;
    create->rq_stride_log = srq->created.rq_stride_log;
}

static int finish_create(struct vb_qp *qp, struct vb_create_qp_command create)
{
    uint8_t command[VB_COMMAND_BYTES];

    create.opcode = VB_COMMAND_OPCODE_CREATE_QP;
    create.number = qp->number;
    if (qp->srq)
        attach_to_srq(qp->srq, &create);
    vb_create_qp_command_pack(&create, command);

    int result = vb_run_command(qp->device, command, NULL);

    if (result)
        release_qp(qp);
    return result;
}

static bool build_rings(struct vb_qp *qp, const struct vb_qp_config *config)
{
    bool paged = config->paged;
    uint32_t sends = config->exact_depths ? qp->shape.granted.send_wrs : qp->shape.sq.slots;
    uint32_t receives = config->exact_depths ? qp->shape.granted.receive_wrs : qp->shape.rq.slots;
    struct vb_block sq = {
        .purpose = VB_BLOCK_SQ_RING,
        .object = qp->number,
        .bytes = (size_t)vb_ring_bytes(qp->shape.extension),
        .paged = paged,
    };
    struct vb_block rq = {.purpose = VB_BLOCK_RQ_RING, .object = qp->number, .paged = paged};

    qp->sq.shape = qp->shape.sq;
    qp->rq.shape = qp->shape.rq;
    return vb_build_queue(qp->device, &qp->sq, sq, sends, sizeof(struct vb_posted_request)) &&
           vb_build_queue(qp->device, &qp->rq, rq, receives, sizeof(struct vb_posted_request)) &&
           vb_allocate_block(qp->device, &qp->record, VB_BLOCK_QP_RECORD, qp->number,
                             qp->format->posting->record_bytes);
}

static void prepare_rings(struct vb_qp *qp)
{
    if (qp->page && qp->format->posting->prepare_qp)
        qp->format->posting->prepare_qp(qp);
}

static struct vb_create_qp_command describe(const struct vb_qp *qp,
                                            const struct vb_qp_config *config)
{
    struct vb_create_qp_command create = {
        .format = qp->page->format,
        .owner = qp->page->owner,
        .qp_type = qp->type,
        .privileged = config->privileged,
        .signal_all = config->signal_all,
        .sq_address = vb_ring_address(&qp->sq.ring, &qp->sq.page_list),
        .sq_paged = qp->sq.ring.paged,
        .sq_first_beat = vb_ring_first_beat(qp->device, &qp->sq.ring),
        .record_address = qp->record.bus,
        .user_tag = qp->user_tag,
        .pd = config->pd,
        .send_cq = qp->send_cq->number,
        .receive_cq = qp->receive_cq->number,
    };

    vb_locate_rq(qp->device, &qp->rq, &create);
    vb_describe_qp_shape(qp->page->format, &qp->shape, &create);
    return create;
}

/* Of a CQ or an SRQ that a QP on this page is to use. */
static int check_neighbour(const struct vb_doorbell_page *page, const struct vb_doorbell_page *its)
{
    if (!its || its->device != page->device)
        return VB_ERROR_FOREIGN_RING;
    return its->format == page->format ? 0 : VB_ERROR_FORMAT;
}

static int check_config(const struct vb_doorbell_page *page, const struct vb_qp_config *config)
{
    int result = check_neighbour(page, config->send_cq ? config->send_cq->page : NULL);

    if (result == 0)
        result = check_neighbour(page, config->receive_cq ? config->receive_cq->page : NULL);
    if (result == 0 && config->srq)
        result = check_neighbour(page, config->srq->page);
    if (result)
        return result;
    if ((config->push && !vb_format_has(page->format, VB_FEATURE_PUSH)) ||
        (config->cqe_version_0 && !vb_format_has(page->format, VB_FEATURE_CQE_VERSION_0)))
        return VB_ERROR_FEATURE;
    if (vb_is_special_qp(config->number) && config->type != VB_QP_TYPE_UD)
        return VB_ERROR_NUMBER;
    return config->pd < VB_PD_LIMIT ? 0 : VB_ERROR_RANGE;
}

static uint64_t user_tag_for(const struct vb_qp_config *config)
{
    if (config->cqe_version_0)
        return config->srq ? config->srq->number : 0;
    return config->user_tag;
}

int vb_create_qp(struct vb_doorbell_page *page, struct vb_qp *qp, const struct vb_qp_config *config)
{
    struct vb_qp_shape shape;
    int result = check_config(page, config);

    if (result == 0)
        result = vb_size_configured_qp(page->format, config, &shape);
    if (result == 0)
        result = claim_qp(page->device, qp, config);
    if (result)
        return result;
    qp->shape = shape;
    qp->page = page;
    qp->format = vb_find_ring_format(page->format);
    qp->user_tag = user_tag_for(config) & qp->format->posting->user_tag_mask;
    qp->push = config->push;
    qp->service_level = config->service_level;
    if (!build_rings(qp, config)) {
        release_qp(qp);
        return VB_ERROR_NO_MEMORY;
    }
    prepare_rings(qp);
    return finish_create(qp, describe(qp, config));
}

int vb_create_qp_on_rings(struct vb_device *device, struct vb_qp *qp,
                          const struct vb_create_qp_command *rings)
{
    struct vb_qp_config config = {
        .number = rings->number,
        .type = rings->qp_type,
        .send_cq = vb_find_object(&device->cqs, rings->send_cq),
        .receive_cq = vb_find_object(&device->cqs, rings->receive_cq),
        .srq = rings->on_srq ? vb_find_srq(device, rings->srq) : NULL,
    };

    if ((unsigned)config.type > VB_QP_TYPE_UD)
        return VB_ERROR_NOT_MODELLED;

    int result = claim_qp(device, qp, &config);

    return result ? result : finish_create(qp, *rings);
}

static void forget_completions(struct vb_qp *qp)
{
    vb_cancel_flush(qp);
    if (!qp->page)
        return;
    vb_purge_cq(qp->send_cq, qp);
    if (qp->receive_cq != qp->send_cq)
        vb_purge_cq(qp->receive_cq, qp);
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
    queue->unrung = 0;
}

struct move {
    struct vb_qp *qp;
    enum vb_qp_state state;
};

/* A CQE or an event may have told of an error that followed the command. */
static bool has_failed_since(const struct vb_qp *qp, enum vb_qp_state entered)
{
    return qp->state == VB_QP_STATE_ERR ||
           (qp->state == VB_QP_STATE_SQE && entered == VB_QP_STATE_SQD);
}

static void enter_state(void *context)
{
    struct vb_qp *qp = ((const struct move *)context)->qp;
    enum vb_qp_state state = ((const struct move *)context)->state;

    if (state == VB_QP_STATE_RESET) {
        forget_completions(qp);
        restart_queue(&qp->sq);
        restart_queue(&qp->rq);
        clear_block(&qp->record);
        prepare_rings(qp);
        qp->last_wqe = NULL;
        qp->extension_head = 0;
        qp->follows_key_work = false;
        qp->flush_resumes = 0;
        qp->state = state;
    } else if (state == VB_QP_STATE_ERR) {
        vb_note_qp_error(qp);
    } else if (!has_failed_since(qp, state)) {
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

    struct move move = {qp, vb_modify_qp_command_unpack(command).state};
    bool moves = modify.attributes & VB_QP_ATTRIBUTE_STATE;
    int result;

    /* A QP cannot leave SQE while it flushes. */
    do
        result = vb_run_command_then(qp->device, command, moves ? enter_state : NULL, &move);
    while (result == VB_COMMAND_STATUS_BUSY);
    return result;
}

int vb_move_qp(struct vb_qp *qp, enum vb_qp_state state)
{
    struct vb_modify_qp_command change = {.attributes = VB_QP_ATTRIBUTE_STATE, .state = state};

    return vb_modify_qp(qp, &change);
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
