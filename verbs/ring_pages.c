/* Rings that the engine reaches through page lists, as it would a real kernel's. */
#include "verbs/provider.h"

#include <stdlib.h>

/* Replaces a ring's bus address by that of a list of its pages. */
static int list_pages(struct vb_object *object, struct vb_page_list *list,
                      enum vb_block_purpose purpose, uint64_t *address, uint64_t bytes)
{
    uint64_t first = *address / VB_AXI_PAGE_BYTES;
    uint32_t count = (*address + bytes - 1) / VB_AXI_PAGE_BYTES - first + 1;
    uint64_t *pages = vb_resize(NULL, count, sizeof *pages);

    for (uint32_t i = 0; i < count; i++)
        pages[i] = (first + i) * VB_AXI_PAGE_BYTES;

    int result = vb_list_ring_pages(&object->context->kernel->adapter.device, list, purpose, 0,
                                    pages, count);

    free(pages);
    *address = list->block.bus;
    return vb_errno_of(result);
}

static int page_queue(struct vb_object *object, struct vb_page_list *list, uint8_t log,
                      uint64_t extension_bytes, uint64_t *address, bool *paged, uint8_t *first_beat)
{
    /* The engine is left to refuse a ring that is too large or misaligned. */
    if (log == 0 || log == VB_REFUSED_RING_LOG || *address % VB_BEAT_BYTES != 0)
        return 0;
    *paged = true;
    *first_beat = *address % VB_AXI_PAGE_BYTES / VB_BEAT_BYTES;
    return list_pages(object, list, VB_BLOCK_QP_PAGE_LIST, address,
                      (UINT64_C(1) << log) + extension_bytes);
}

int vb_page_work_queues(struct vb_object *object, struct vb_create_qp_command *rings)
{
    uint64_t extension_bytes = rings->extension_log ? UINT64_C(1) << rings->extension_log : 0;
    int error = page_queue(object, &object->page_lists[0], rings->sq_log, extension_bytes,
                           &rings->sq_address, &rings->sq_paged, &rings->sq_first_beat);

    return error ? error
                 : page_queue(object, &object->page_lists[1], rings->rq_log, 0, &rings->rq_address,
                              &rings->rq_paged, &rings->rq_first_beat);
}

int vb_page_cq_ring(struct vb_object *object, struct vb_page_list *list,
                    struct vb_create_cq_command *ring)
{
    uint64_t bytes = (uint64_t)ring->slots * vb_cq_slot_bytes(object, ring);

    if (ring->ring_address % VB_AXI_PAGE_BYTES != 0)
        return 0;
    ring->ring_paged = true;
    return list_pages(object, list, VB_BLOCK_CQ_PAGE_LIST, &ring->ring_address, bytes);
}
