/* Shared receive queues. */
#include "verbs/provider.h"

static int retire_srq(struct vb_object *object)
{
    struct vb_srq *srq = &((struct vb_srq_object *)object)->srq;
    int result = vb_destroy_srq(srq);

    object->context->kernel->qps[srq->number] = NULL;
    return result;
}

const struct vb_object_type vb_srq_type = {sizeof(struct vb_srq_object), retire_srq};

static int create_in_engine(struct vb_call *call, struct vb_srq_object *srq, uint32_t pd)
{
    struct vb_kernel *kernel = call->context->kernel;
    struct vb_create_qp_command ring = {
        .format = kernel->provider->format,
        .owner = call->context->page.owner,
        .number = VB_ANY_NUMBER,
        .pd = pd,
    };
    int error = kernel->provider->describe_srq(call, srq, &ring);

    if (error == 0 && vb_takes_other_way(&kernel->srqs_created))
        error = vb_page_work_queues(&srq->object, &ring);
    return error ? error
                 : vb_errno_of(vb_create_srq_on_ring(&kernel->adapter.device, &srq->srq, &ring));
}

int vb_on_create_srq(struct vb_call *call)
{
    const struct ib_uverbs_create_srq *request = call->request;
    struct ib_uverbs_create_srq_resp *response = call->response;
    struct vb_kernel *kernel = call->context->kernel;
    struct vb_pd_object *pd = vb_object_of(call->context, &vb_pd_type, request->pd_handle);

    if (!kernel->provider->describe_srq)
        return EOPNOTSUPP;
    if (!pd)
        return EINVAL;

    struct vb_srq_object *srq = vb_new_object(call->context, &vb_srq_type);

    vb_add_parent(&srq->object, &pd->object);
    srq->object.user_handle = request->user_handle;
    srq->requests = request->max_wr;
    srq->sges = request->max_sge;

    int error = create_in_engine(call, srq, pd->number);

    if (error)
        return vb_abandon_object(&srq->object, error);
    kernel->qps[srq->srq.number] = &srq->object;
    *response = (struct ib_uverbs_create_srq_resp){srq->object.handle, srq->requests, srq->sges,
                                                   srq->srq.number};
    kernel->provider->answer_srq(call, &srq->srq);
    return 0;
}

/* As on most devices, the limit can be changed and the size cannot. */
int vb_on_modify_srq(struct vb_call *call)
{
    const struct ib_uverbs_modify_srq *request = call->request;
    struct vb_srq_object *srq = vb_object_of(call->context, &vb_srq_type, request->srq_handle);

    if (!srq || (request->attr_mask & ~VB_IBV_SRQ_LIMIT))
        return EINVAL;
    return request->attr_mask ? vb_errno_of(vb_modify_srq(&srq->srq, request->srq_limit)) : 0;
}

int vb_on_query_srq(struct vb_call *call)
{
    const struct ib_uverbs_query_srq *request = call->request;
    struct ib_uverbs_query_srq_resp *response = call->response;
    struct vb_srq_object *srq = vb_object_of(call->context, &vb_srq_type, request->srq_handle);
    struct vb_srq_report report;

    if (!srq)
        return EINVAL;

    int error = vb_errno_of(vb_query_srq(&srq->srq, &report));

    if (error == 0)
        *response = (struct ib_uverbs_query_srq_resp){srq->requests, srq->sges, report.limit, 0};
    return error;
}

int vb_on_destroy_srq(struct vb_call *call)
{
    const struct ib_uverbs_destroy_srq *request = call->request;
    struct ib_uverbs_destroy_srq_resp *response = call->response;

    return vb_destroy_with_events(vb_object_of(call->context, &vb_srq_type, request->srq_handle),
                                  &response->events_reported);
}
