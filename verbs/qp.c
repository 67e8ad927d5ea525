/* Creating and destroying queue pairs. */
#include "verbs/provider.h"

#include <string.h>

static int retire_qp(struct vb_object *object)
{
    struct vb_qp *qp = &((struct vb_qp_object *)object)->qp;
    int result = vb_destroy_qp(qp);

    vb_stop_watching_receives((struct vb_qp_object *)object);
    object->context->kernel->qps[qp->number] = NULL;
    return result;
}

const struct vb_object_type vb_qp_type = {sizeof(struct vb_qp_object), retire_qp};

/* A plain request is the start of an extended one, after the address of its response. */
static struct ib_uverbs_ex_create_qp request_of(const struct vb_call *call)
{
    const size_t skipped = offsetof(struct ib_uverbs_create_qp, user_handle);
    struct ib_uverbs_ex_create_qp request;

    memcpy(&request, (const uint8_t *)call->request + (call->is_extended ? 0 : skipped),
           sizeof request);
    return request;
}

static int attach(struct vb_qp_object *qp, const struct ib_uverbs_ex_create_qp *request,
                  struct vb_create_qp_command *rings)
{
    const struct vb_context *context = qp->object.context;
    struct vb_pd_object *pd = vb_object_of(context, &vb_pd_type, request->pd_handle);
    struct vb_cq_object *send_cq = vb_object_of(context, &vb_cq_type, request->send_cq_handle);
    struct vb_cq_object *receive_cq = vb_object_of(context, &vb_cq_type, request->recv_cq_handle);
    struct vb_srq_object *srq = vb_object_of(context, &vb_srq_type, request->srq_handle);

    if (!pd || !send_cq || !receive_cq || (request->is_srq && !srq))
        return EINVAL;
    if (request->is_srq) {
        vb_add_parent(&qp->object, &srq->object);
        rings->on_srq = true;
        rings->srq = srq->srq.number;
    }
    vb_add_parent(&qp->object, &pd->object);
    vb_add_parent(&qp->object, &send_cq->object);
    vb_add_parent(&qp->object, &receive_cq->object);
    rings->pd = pd->number;
    rings->send_cq = send_cq->cq.number;
    rings->receive_cq = receive_cq->cq.number;
    return 0;
}

_Static_assert(VB_QP_TYPE_RC == 0 && VB_QP_TYPE_UD == VB_IBV_QPT_UD - VB_IBV_QPT_RC,
               "the types are in the order of verbs");

static int create_in_engine(struct vb_call *call, struct vb_qp_object *qp,
                            const struct ib_uverbs_ex_create_qp *request, struct vb_qp_caps *caps)
{
    struct vb_kernel *kernel = call->context->kernel;
    struct vb_create_qp_command rings = {
        .format = kernel->provider->format,
        .owner = call->context->page.owner,
        .qp_type = request->qp_type - VB_IBV_QPT_RC,
        .signal_all = request->sq_sig_all,
        .number = VB_ANY_NUMBER,
    };
    bool other_way = vb_takes_other_way(&kernel->qps_created);
    int error = attach(qp, request, &rings);

    qp->pushes = other_way;
    if (error == 0)
        error = kernel->provider->describe_qp(call, qp, caps, &rings);
    if (error == 0 && other_way)
        error = vb_page_work_queues(&qp->object, &rings);
    return error ? error
                 : vb_errno_of(vb_create_qp_on_rings(&kernel->adapter.device, &qp->qp, &rings));
}

static void answer(struct vb_call *call, struct vb_qp_object *qp, const struct vb_qp_caps *caps)
{
    struct ib_uverbs_ex_create_qp_resp *response = call->response;
    const struct vb_provider *provider = call->context->kernel->provider;

    response->base.qp_handle = qp->object.handle;
    response->base.qpn = qp->qp.number;
    response->base.max_send_wr = qp->given.max_send_wr = caps->send_wrs;
    response->base.max_recv_wr = qp->given.max_recv_wr = caps->receive_wrs;
    response->base.max_send_sge = qp->given.max_send_sge = caps->send_sges;
    response->base.max_recv_sge = qp->given.max_recv_sge = caps->receive_sges;
    response->base.max_inline_data = qp->given.max_inline_data = caps->inline_bytes;
    response->response_length = sizeof *response;
    if (provider->answer_qp)
        provider->answer_qp(call, qp);
}

int vb_on_create_qp(struct vb_call *call)
{
    struct ib_uverbs_ex_create_qp request = request_of(call);
    struct vb_qp_caps caps = {request.max_send_wr, request.max_recv_wr, request.max_send_sge,
                              request.max_recv_sge, request.max_inline_data};

    if (request.qp_type < VB_IBV_QPT_RC || request.qp_type > VB_IBV_QPT_UD || request.comp_mask ||
        request.create_flags)
        return EOPNOTSUPP;

    struct vb_qp_object *qp = vb_new_object(call->context, &vb_qp_type);
    int error = create_in_engine(call, qp, &request, &caps);

    if (error)
        return vb_abandon_object(&qp->object, error);
    qp->object.user_handle = request.user_handle;
    qp->client = call->client;
    qp->given.sq_sig_all = request.sq_sig_all;
    call->context->kernel->qps[qp->qp.number] = &qp->object;
    answer(call, qp, &caps);
    return 0;
}

int vb_on_destroy_qp(struct vb_call *call)
{
    const struct ib_uverbs_destroy_qp *request = call->request;
    struct ib_uverbs_destroy_qp_resp *response = call->response;

    return vb_destroy_with_events(vb_object_of(call->context, &vb_qp_type, request->qp_handle),
                                  &response->events_reported);
}
