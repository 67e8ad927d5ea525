/* Completion queues and their channels. */
#include "verbs/provider.h"

#include <stdlib.h>

static int retire_cq(struct vb_object *object)
{
    struct vb_cq_object *cq = (struct vb_cq_object *)object;
    int result = vb_destroy_cq(&cq->cq);

    object->context->kernel->cqs[cq->cq.number] = NULL;
    if (!cq->channel)
        return result;
    if (cq->completion_events > 0)
        cq->completion_events -= vb_withdraw_events(&cq->channel->file, object->user_handle);
    cq->channel->users--;
    return result;
}

const struct vb_object_type vb_cq_type = {sizeof(struct vb_cq_object), retire_cq};

int vb_on_create_channel(struct vb_call *call)
{
    struct vb_channel *channel = vb_resize(NULL, 1, sizeof *channel);

    channel->users = 0;
    call->file = vb_open_event_file(&channel->file, sizeof(struct ib_uverbs_comp_event_desc));
    if (call->file < 0) {
        free(channel);
        return EMFILE;
    }
    LIST_INSERT_HEAD(&call->context->channels, channel, next);
    return 0;
}

void vb_post_completion_event(struct vb_object *object)
{
    struct vb_cq_object *cq = (struct vb_cq_object *)object;

    if (!cq->channel)
        return;
    cq->completion_events++;
    vb_post_event(&cq->channel->file, &(struct ib_uverbs_comp_event_desc){object->user_handle});
}

static struct vb_channel *find_channel(const struct vb_call *call, int file)
{
    ino_t inode = vb_client_file(call->client, file);
    struct vb_channel *channel;

    LIST_FOREACH (channel, &call->context->channels, next)
        if (channel->file.inode == inode)
            return channel;
    return NULL;
}

static struct ib_uverbs_ex_create_cq request_of(const struct vb_call *call)
{
    const struct ib_uverbs_create_cq *plain = call->request;

    if (call->is_extended)
        return *(const struct ib_uverbs_ex_create_cq *)call->request;
    return (struct ib_uverbs_ex_create_cq){.user_handle = plain->user_handle,
                                           .cqe = plain->cqe,
                                           .comp_vector = plain->comp_vector,
                                           .comp_channel = plain->comp_channel};
}

static int create_in_engine(struct vb_call *call, struct vb_cq_object *cq,
                            const struct ib_uverbs_ex_create_cq *request)
{
    struct vb_kernel *kernel = call->context->kernel;
    struct vb_create_cq_command rings = {
        .format = kernel->provider->format,
        .owner = call->context->page.owner,
        .event_queue = request->comp_vector,
        .number = VB_ANY_NUMBER,
    };
    int error = kernel->provider->describe_cq(call, &cq->object, request->cqe, &rings);

    cq->ring_window = rings.ring_address;
    cq->is_paged = vb_takes_other_way(&kernel->cqs_created);
    if (error == 0 && cq->is_paged)
        error = vb_page_cq_ring(&cq->object, &cq->object.page_lists[0], &rings);
    return error ? error
                 : vb_errno_of(vb_create_cq_on_ring(&kernel->adapter.device, &cq->cq, &rings));
}

int vb_on_create_cq(struct vb_call *call)
{
    struct ib_uverbs_ex_create_cq request = request_of(call);
    struct ib_uverbs_ex_create_cq_resp *response = call->response;
    struct vb_kernel *kernel = call->context->kernel;
    struct vb_channel *channel = NULL;

    if (request.comp_mask || request.reserved || request.comp_vector >= VB_EVENT_QUEUES ||
        request.cqe == 0)
        return EINVAL;
    if (request.flags)
        return EOPNOTSUPP;
    if (request.comp_channel >= 0) {
        channel = find_channel(call, request.comp_channel);
        if (!channel)
            return EBADF;
    }

    struct vb_cq_object *cq = vb_new_object(call->context, &vb_cq_type);
    int error = create_in_engine(call, cq, &request);

    if (error)
        return vb_abandon_object(&cq->object, error);
    cq->object.user_handle = request.user_handle;
    cq->channel = channel;
    if (channel)
        channel->users++;
    kernel->cqs[cq->cq.number] = &cq->object;
    response->base.cq_handle = cq->object.handle;
    response->base.cqe = cq->cq.ring.slots - kernel->provider->spare_cq_slots;
    kernel->provider->answer_cq(call, &cq->cq);
    response->response_length = sizeof *response;
    return 0;
}

/* The provider holds the CQ's lock meanwhile, and sees to the CQEs of the old ring. */
int vb_on_resize_cq(struct vb_call *call)
{
    const struct ib_uverbs_resize_cq *request = call->request;
    struct ib_uverbs_resize_cq_resp *response = call->response;
    const struct vb_provider *provider = call->context->kernel->provider;
    struct vb_cq_object *cq = vb_object_of(call->context, &vb_cq_type, request->cq_handle);
    struct vb_create_cq_command ring = {0};
    struct vb_page_list pages = {0};

    if (!provider->describe_new_cq_ring)
        return EOPNOTSUPP;
    if (!cq)
        return EINVAL;

    int error = provider->describe_new_cq_ring(call, &cq->object, request->cqe, &ring);
    uint64_t window = ring.ring_address;

    if (error == 0 && cq->is_paged)
        error = vb_page_cq_ring(&cq->object, &pages, &ring);
    if (error == 0)
        error = vb_errno_of(vb_resize_cq_on_ring(&cq->cq, &ring));
    vb_unmap_for_object(&cq->object, error ? window : cq->ring_window);
    vb_release_page_list(error ? &pages : &cq->object.page_lists[0]);
    if (error)
        return error;
    cq->ring_window = window;
    cq->object.page_lists[0] = pages;
    response->cqe = ring.slots - provider->spare_cq_slots;
    return 0;
}

int vb_on_modify_cq(struct vb_call *call)
{
    const struct ib_uverbs_ex_modify_cq *request = call->request;
    struct vb_cq_object *cq = vb_object_of(call->context, &vb_cq_type, request->cq_handle);
    uint32_t nanoseconds = request->attr.cq_period * 1000;

    if (!cq || request->attr_mask == 0 || request->reserved)
        return EINVAL;
    if (request->attr_mask != VB_IBV_CQ_MODERATE)
        return EOPNOTSUPP;
    return vb_errno_of(
        vb_moderate_cq(&cq->cq, request->attr.cq_count,
                       (nanoseconds + VB_TICK_NANOSECONDS - 1) / VB_TICK_NANOSECONDS));
}

int vb_on_destroy_cq(struct vb_call *call)
{
    const struct ib_uverbs_destroy_cq *request = call->request;
    struct ib_uverbs_destroy_cq_resp *response = call->response;
    struct vb_cq_object *cq = vb_object_of(call->context, &vb_cq_type, request->cq_handle);
    int error = vb_retire_object((struct vb_object *)cq);

    if (error)
        return error;
    response->comp_events_reported = cq->completion_events;
    response->async_events_reported = cq->object.async_events;
    vb_free_object(&cq->object);
    return 0;
}
