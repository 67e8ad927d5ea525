#include "tb/sequences/evictions.h"

#include "tb/state.h"
#include "tb/test.h"

/* More rivals than ways, since a doorbell under way may use the context once more. */
enum { RIVALS = VB_CACHE_WAYS + 2, SPACING = 128, KEY_BYTE_BITS = 8 };

_Static_assert(SPACING % VB_CQ_CACHE_SETS == 0, "the CQs must share a set");
_Static_assert(SPACING % VB_KEY_CACHE_SETS == 0, "the keys must share a set");

static const uint8_t *find_entry(struct vb_host *host, enum vb_reg table, uint32_t number,
                                 uint64_t bytes)
{
    uint64_t address = vb_read_register(host, table) + number * bytes;
    struct vb_place place = vb_locate(&vb_machine_of(host)->memory, address, bytes);

    return place.area->bytes + place.offset;
}

void vb_evict_cq(struct vb_host *host, const struct vb_cq *cq)
{
    const uint8_t *entry = find_entry(host, VB_REG_CQ_TABLE, cq->number, VB_CQ_CONTEXT_BYTES);

    for (uint32_t rival = 1; rival <= RIVALS; rival++)
        vb_remove_cq(vb_make_cq(host, VB_CQ(.entries = 1, .number = cq->number ^ rival * SPACING)));
    VB_WAIT_UNTIL(vb_cq_context_unpack(entry).exists);
}

void vb_evict_key(struct vb_host *host, uint32_t key)
{
    const uint32_t index = key >> KEY_BYTE_BITS;
    const uint8_t *entry = find_entry(host, VB_REG_KEY_TABLE, index, VB_KEY_CONTEXT_BYTES);

    for (uint32_t rival = 1; rival <= RIVALS; rival++)
        vb_destroy_view(
            vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_1, .index = index ^ rival * SPACING)));
    VB_WAIT_UNTIL(vb_key_context_unpack(entry).kind != VB_KEY_KIND_NONE);
}
