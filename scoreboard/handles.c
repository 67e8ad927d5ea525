/* Address handles, and where a datagram goes. */
#include "scoreboard/qp.h"

#include <stdlib.h>

struct sb_handle {
    LIST_ENTRY(sb_handle) link;
    struct vb_sb_handle config;
};

void vb_sb_add_handle(struct vb_sb_engine *engine, const struct vb_sb_handle *handle)
{
    if (!sb_observe(engine))
        return;
    if (sb_map_get(&engine->handle_by_number, handle->number)) {
        sb_fail(SB_ABOUT(.engine = engine), "address handle %#x is created while it exists",
                handle->number);
        return;
    }
    struct sb_handle *kept = sb_allocate(sizeof *kept);
    kept->config = *handle;
    LIST_INSERT_HEAD(&engine->handles, kept, link);
    sb_map_put(&engine->handle_by_number, handle->number, kept);
}

void vb_sb_remove_handle(struct vb_sb_engine *engine, uint32_t number)
{
    struct sb_handle *handle = sb_map_get(&engine->handle_by_number, number);

    if (!sb_observe(engine))
        return;
    if (!handle) {
        sb_fail(SB_ABOUT(.engine = engine), "address handle %#x does not exist", number);
        return;
    }
    sb_map_remove(&engine->handle_by_number, number);
    LIST_REMOVE(handle, link);
    free(handle);
}

void sb_free_handles(struct vb_sb_engine *engine)
{
    for (struct sb_handle *handle = LIST_FIRST(&engine->handles), *next; handle; handle = next) {
        next = LIST_NEXT(handle, link);
        free(handle);
    }
    LIST_INIT(&engine->handles);
    sb_map_free(&engine->handle_by_number);
}

uint32_t sb_handle_of(const struct vb_sb_destination *destination)
{
    bool stands_for_lid = destination->has_gid && !destination->handle;
    return stands_for_lid ? destination->address.ipv4 & UINT16_MAX : destination->handle;
}

static const struct vb_sb_handle *find_handle(const struct sb_qp *qp,
                                              const struct vb_sb_destination *destination)
{
    const struct sb_handle *handle =
        sb_map_get(&qp->engine->handle_by_number, sb_handle_of(destination));
    bool serves = handle && (handle->config.any_pd || handle->config.pd == qp->config.pd);

    return serves ? &handle->config : NULL;
}

bool sb_has_address(const struct sb_qp *qp, const struct vb_sb_destination *destination)
{
    return !destination->by_handle || find_handle(qp, destination);
}

bool sb_resolve_address(const struct sb_qp *qp, struct vb_sb_destination *destination)
{
    if (!destination->by_handle)
        return true;
    const struct vb_sb_handle *handle = find_handle(qp, destination);

    if (handle && destination->has_gid)
        destination->address.mac = handle->address.mac;
    else if (handle)
        destination->address = handle->address;
    return handle != NULL;
}
