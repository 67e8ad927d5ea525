#include "verbs/provider.h"

static const struct vb_provider *const PROVIDERS[] = {&vb_irdma_provider, &vb_mlx5_provider};

const struct vb_provider *vb_find_provider(enum vb_format format)
{
    for (size_t i = 0; i < sizeof PROVIDERS / sizeof PROVIDERS[0]; i++)
        if (PROVIDERS[i]->format == format)
            return PROVIDERS[i];
    return NULL;
}

int vb_map_ring(struct vb_call *call, struct vb_object *object, uint64_t address, uint64_t length,
                uint64_t *bus)
{
    struct vb_window window = {.kind = VB_WINDOW_RING, .address = address, .length = length};

    window.phase = address % VB_AXI_PAGE_BYTES;
    return length == 0 ? 0 : vb_map_for_object(call, object, window, bus);
}

int vb_map_cq_ring(struct vb_call *call, struct vb_object *object, uint64_t address, uint32_t slots,
                   uint32_t slot_bytes, uint32_t ownership_offset, uint64_t *bus)
{
    struct vb_window window = {
        .kind = VB_WINDOW_CQ_RING,
        .address = address,
        .length = (uint64_t)slots * slot_bytes,
        .phase = address % VB_AXI_PAGE_BYTES,
        .slot_bytes = slot_bytes,
        .ownership_offset = ownership_offset,
    };

    return slots == 0 ? 0 : vb_map_for_object(call, object, window, bus);
}

uint8_t vb_ring_log(uint64_t bytes)
{
    enum { REFUSED = 31 };

    if (bytes == 0)
        return 0;
    return bytes == 1 || (bytes & (bytes - 1)) || bytes >> REFUSED ? REFUSED
                                                                   : __builtin_ctzll(bytes);
}
