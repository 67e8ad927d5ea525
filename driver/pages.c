/* Page lists: of keys, of the caller's rings, and of the driver's own. */
#include "driver/format.h"

/* A list is whole units of 64 bytes, in which mlx5 counts it. */
enum { LIST_UNIT_BYTES = 64 };

uint64_t vb_pages_touched(uint64_t start, uint64_t length, unsigned page_log)
{
    uint64_t mask = (1U << page_log) - 1;

    if (length == 0)
        return 0;
    return ((length - 1) >> page_log) + (((start & mask) + ((length - 1) & mask)) >> page_log) + 1;
}

static void store_entry(const struct vb_block *list, size_t index, uint64_t page, bool big_endian)
{
    uint8_t *entry = list->host + index * VB_PAGE_ENTRY_BYTES;

    for (unsigned i = 0; i < VB_PAGE_ENTRY_BYTES; i++, page >>= 8)
        entry[big_endian ? VB_PAGE_ENTRY_BYTES - 1 - i : i] = (uint8_t)page;
}

int vb_write_page_list(struct vb_device *device, struct vb_block *list, struct vb_block wanted,
                       const uint64_t *pages, uint64_t count, bool big_endian)
{
    uint64_t bytes = count * VB_PAGE_ENTRY_BYTES;

    for (size_t i = 0; i < count; i++)
        if (pages[i] % VB_RING_PAGE_BYTES != 0)
            return VB_ERROR_PAGES;
    if (!vb_allocate_like(device, list, wanted,
                          big_endian ? vb_round_up(bytes, LIST_UNIT_BYTES) : bytes))
        return VB_ERROR_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        store_entry(list, i, pages[i], big_endian);
    return 0;
}

int vb_list_key_pages(const struct vb_doorbell_page *page, struct vb_page_list *list, uint32_t key,
                      const uint64_t *pages, uint32_t count)
{
    /* irdma's WQE drops the low 12 bits of the list's address. */
    struct vb_block wanted = {
        .purpose = VB_BLOCK_PAGE_TABLE, .object = key >> 8, .alignment = VB_RING_PAGE_BYTES};

    *list = (struct vb_page_list){
        .count = count,
        .device = page->device,
        .big_endian = vb_find_ring_format(page->format)->posting->big_endian_key_pages,
    };
    return vb_write_page_list(page->device, &list->block, wanted, pages, count, list->big_endian);
}

int vb_list_ring_pages(struct vb_device *device, struct vb_page_list *list,
                       enum vb_block_purpose purpose, uint32_t object, const uint64_t *pages,
                       uint32_t count)
{
    struct vb_block wanted = {.purpose = purpose, .object = object};

    *list = (struct vb_page_list){.count = count, .device = device};
    return vb_write_page_list(device, &list->block, wanted, pages, count, false);
}

void vb_release_page_list(struct vb_page_list *list)
{
    vb_release_block(list->device, &list->block);
    list->count = 0;
}

static uint64_t locate(const struct vb_device *device, const struct vb_block *ring, size_t offset)
{
    const struct vb_port *port = &device->port;

    return port->locate ? port->locate(port->context, ring, offset) : ring->bus + offset;
}

static uint32_t offset_in_first_page(const struct vb_device *device, const struct vb_block *ring)
{
    return ring->paged ? (uint32_t)(locate(device, ring, 0) % VB_RING_PAGE_BYTES) : 0;
}

static bool list_own_pages(struct vb_device *device, const struct vb_block *ring,
                           struct vb_block *list)
{
    bool is_cq = ring->purpose == VB_BLOCK_CQ_RING;
    uint32_t skipped = offset_in_first_page(device, ring);
    uint64_t count = vb_pages_touched(skipped, ring->bytes, VB_MIN_PAGE_LOG);

    if (!vb_allocate_block(device, list, is_cq ? VB_BLOCK_CQ_PAGE_LIST : VB_BLOCK_QP_PAGE_LIST,
                           ring->object, count * VB_PAGE_ENTRY_BYTES))
        return false;
    store_entry(list, 0, locate(device, ring, 0) - skipped, false);
    for (size_t i = 1; i < count; i++)
        store_entry(list, i, locate(device, ring, i * VB_RING_PAGE_BYTES - skipped), false);
    return true;
}

bool vb_allocate_ring(struct vb_device *device, struct vb_block *ring, struct vb_block *list,
                      struct vb_block wanted, uint64_t bytes)
{
    wanted.paged = wanted.paged && bytes > 0;
    return vb_allocate_like(device, ring, wanted, bytes) &&
           (!wanted.paged || list_own_pages(device, ring, list));
}

uint64_t vb_ring_address(const struct vb_block *ring, const struct vb_block *list)
{
    return ring->paged ? list->bus : ring->bus;
}

uint8_t vb_ring_first_beat(const struct vb_device *device, const struct vb_block *ring)
{
    return (uint8_t)(offset_in_first_page(device, ring) / VB_BEAT_BYTES);
}
