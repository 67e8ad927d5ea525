#include "tb/sequences/evictions.h"

#include "tb/contexts.h"
#include "tb/test.h"

enum { KEY_BYTE_BITS = 8 };

/* Twice, since a doorbell under way may use the context once more. */
static const uint8_t *evict(struct vb_host *host, enum vb_context_table table, uint32_t number)
{
    vb_push_out(host, table, number);
    vb_push_out(host, table, number);
    return vb_context_in_memory(host, table, number);
}

void vb_evict_cq(struct vb_host *host, const struct vb_cq *cq)
{
    const uint8_t *entry = evict(host, VB_CQ_CONTEXTS, cq->number);

    VB_WAIT_UNTIL(vb_cq_context_unpack(entry).exists);
}

void vb_evict_key(struct vb_host *host, uint32_t key)
{
    const uint8_t *entry = evict(host, VB_KEY_CONTEXTS, key >> KEY_BYTE_BITS);

    VB_WAIT_UNTIL(vb_key_context_unpack(entry).kind != VB_KEY_KIND_NONE);
}
