/* What all objects share: handles, parents, windows and asynchronous events. */
#include "verbs/kernel.h"

#include <stdlib.h>
#include <string.h>

static uint32_t free_handle(struct vb_context *context)
{
    uint32_t handle = context->lowest_free_handle;

    while (handle < context->handle_count && context->objects[handle])
        handle++;
    if (handle == context->handle_count) {
        context->handle_count = 2 * handle + 16;
        context->objects = vb_resize(context->objects, context->handle_count, sizeof(void *));
        memset(context->objects + handle, 0, (context->handle_count - handle) * sizeof(void *));
    }
    context->lowest_free_handle = handle + 1;
    return handle;
}

void *vb_new_object(struct vb_context *context, const struct vb_object_type *type)
{
    struct vb_object *object = memset(vb_resize(NULL, 1, type->bytes), 0, type->bytes);

    object->type = type;
    object->context = context;
    object->handle = free_handle(context);
    context->objects[object->handle] = object;
    return object;
}

void *vb_object_of(const struct vb_context *context, const struct vb_object_type *type,
                   uint32_t handle)
{
    struct vb_object *object = handle < context->handle_count ? context->objects[handle] : NULL;

    return object && object->type == type ? object : NULL;
}

void *vb_object_before(const struct vb_object *object, const struct vb_object_type *type,
                       uint32_t back)
{
    uint32_t count = object->context->handle_count;

    return vb_object_of(object->context, type, (object->handle + count - back) % count);
}

void vb_add_parent(struct vb_object *object, struct vb_object *parent)
{
    struct vb_object **slot = object->parents;

    while (*slot)
        slot++;
    *slot = parent;
    parent->users++;
}

int vb_map_for_object(struct vb_call *call, struct vb_object *object, struct vb_window window,
                      uint64_t *bus)
{
    bool writable = window.kind == VB_WINDOW_WRITABLE || window.kind == VB_WINDOW_CQ_RING;
    uint64_t *slot = object->windows;

    if (window.address + window.length < window.address || window.length > VB_MAX_WINDOW_BYTES)
        return EINVAL;
    if (!vb_client_has_memory(call->client, window.address, window.length, writable))
        return EFAULT;
    while (*slot)
        slot++;
    window.client = call->client;
    call->client->is_kept = true;
    *bus = *slot = vb_map_window(&call->context->kernel->adapter.iommu, &window);
    return 0;
}

void vb_unmap_for_object(struct vb_object *object, uint64_t bus)
{
    for (unsigned i = 0; i < VB_MAX_WINDOWS && bus != 0; i++) {
        if (object->windows[i] == bus) {
            vb_unmap_window(&object->context->kernel->adapter.iommu, bus);
            object->windows[i] = 0;
        }
    }
}

void vb_free_object(struct vb_object *object)
{
    struct vb_context *context = object->context;

    for (unsigned i = 0; i < VB_MAX_WINDOWS; i++)
        vb_unmap_for_object(object, object->windows[i]);
    for (size_t i = 0; i < sizeof object->page_lists / sizeof object->page_lists[0]; i++)
        vb_release_page_list(&object->page_lists[i]);
    for (unsigned i = 0; i < VB_MAX_PARENTS; i++)
        if (object->parents[i])
            object->parents[i]->users--;
    context->objects[object->handle] = NULL;
    if (object->handle < context->lowest_free_handle)
        context->lowest_free_handle = object->handle;
    free(object);
}

int vb_retire_object(struct vb_object *object)
{
    if (!object)
        return EINVAL;
    if (object->users > 0)
        return EBUSY;
    /* Any other refusal comes from an engine that has failed, which ends the run. */
    if (object->type->retire && object->type->retire(object) == VB_COMMAND_STATUS_BUSY)
        return EBUSY;
    /* libibverbs waits until as many events are acknowledged as the response says were read. */
    if (object->async_events > 0)
        object->async_events -=
            vb_withdraw_events(&object->context->async_events, object->user_handle);
    return 0;
}

int vb_destroy_with_events(struct vb_object *object, uint32_t *events)
{
    int error = vb_retire_object(object);

    if (error)
        return error;
    *events = object->async_events;
    vb_free_object(object);
    return 0;
}

int vb_destroy_object(struct vb_object *object)
{
    uint32_t events;

    return vb_destroy_with_events(object, &events);
}

int vb_abandon_object(struct vb_object *object, int error)
{
    vb_free_object(object);
    return error;
}

/* QPs go first, so that no peer meets a key that has gone while its QP still answers. */
void vb_destroy_all_objects(struct vb_context *context)
{
    for (uint32_t handle = 0; handle < context->handle_count; handle++)
        vb_destroy_object(vb_object_of(context, &vb_qp_type, handle));
    for (bool any_went = true; any_went;) {
        any_went = false;
        for (uint32_t handle = 0; handle < context->handle_count; handle++)
            any_went |= vb_destroy_object(context->objects[handle]) == 0;
    }
    free(context->objects);
}

void vb_post_async_event(struct vb_object *object, enum vb_ibv_event event)
{
    struct ib_uverbs_async_event_desc description = {object->user_handle, .event_type = event};

    object->async_events++;
    vb_post_event(&object->context->async_events, &description);
}

int vb_errno_of(int result)
{
    switch (result) {
    case 0:
        return 0;
    case VB_ERROR_FATAL:
    case VB_ERROR_TIMEOUT:
    case VB_ERROR_STRAY_ANSWER:
        return EIO;
    case VB_ERROR_NO_MEMORY:
    case VB_ERROR_NUMBER:
        return ENOMEM;
    case VB_ERROR_BUSY:
        return EBUSY;
    case VB_ERROR_FEATURE:
    case VB_ERROR_NOT_MODELLED:
        return EOPNOTSUPP;
    default:
        return EINVAL;
    }
}
