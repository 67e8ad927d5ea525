#include "verbs/iommu.h"

#include "vb_spec.h"
#include "verbs/watch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { INDEX_SHIFT = 40 };

/* Entry 0 is never used, so 0 ends the list of free ones. */
struct vb_iommu_entry {
    struct vb_window window; /* of length 0 while it is free */
    uint32_t next_free;
};

static void grow(struct vb_iommu *iommu)
{
    uint32_t old_capacity = iommu->capacity;

    iommu->capacity = 2 * old_capacity + 64;
    iommu->entries = vb_resize(iommu->entries, iommu->capacity, sizeof *iommu->entries);
    for (uint32_t index = iommu->capacity; index-- > old_capacity;) {
        iommu->entries[index] = (struct vb_iommu_entry){.next_free = iommu->first_free};
        if (index != 0)
            iommu->first_free = index;
    }
}

uint64_t vb_map_window(struct vb_iommu *iommu, const struct vb_window *window)
{
    if (iommu->first_free == 0)
        grow(iommu);

    uint64_t index = iommu->first_free;

    iommu->first_free = iommu->entries[index].next_free;
    iommu->entries[index].window = *window;
    return index << INDEX_SHIFT | window->phase;
}

void vb_unmap_window(struct vb_iommu *iommu, uint64_t bus)
{
    uint32_t index = bus >> INDEX_SHIFT;

    iommu->entries[index] = (struct vb_iommu_entry){.next_free = iommu->first_free};
    iommu->first_free = index;
}

void vb_free_iommu(struct vb_iommu *iommu)
{
    free(iommu->entries);
}

/* The offset of a bus address in its window is negative before the start. */
static const struct vb_window *find(const struct vb_iommu *iommu, uint64_t bus, int64_t *offset)
{
    static const struct vb_window nothing;
    uint64_t index = bus >> INDEX_SHIFT;
    const struct vb_window *window =
        index < iommu->capacity ? &iommu->entries[index].window : &nothing;

    *offset = (int64_t)(bus - (index << INDEX_SHIFT)) - window->phase;
    return window;
}

static bool refuse(const struct vb_iommu *iommu, const char *verb, uint64_t bus, size_t length)
{
    vb_sim_fail(iommu->sim, "dma",
                "the engine %s %zu bytes at 0x%" PRIx64 ", which no region or queue allows", verb,
                length, bus);
    return false;
}

/* A copy can mix the old body of a WQE with its new valid bit, but two equal copies cannot. */
static bool read_ring(const struct vb_client *client, uint64_t address, uint8_t *bytes,
                      size_t length)
{
    uint8_t earlier[VB_AXI_PAGE_BYTES];
    bool found = vb_read_client(client, address, bytes, length);

    do {
        memcpy(earlier, bytes, length);
        found = found && vb_read_client(client, address, bytes, length);
    } while (found && memcmp(earlier, bytes, length) != 0);
    return found;
}

static bool read_window(const struct vb_window *window, uint64_t offset, uint8_t *bytes,
                        size_t length)
{
    uint64_t address = window->address + offset;

    if (!window->client) {
        memcpy(bytes, (const void *)(uintptr_t)address, length);
        return true;
    }
    if (window->kind == VB_WINDOW_RING)
        return read_ring(window->client, address, bytes, length);
    return vb_read_client(window->client, address, bytes, length);
}

/* Reads are of whole beats. What they cover beyond the window reads as zero. */
static bool read_memory(void *context, uint64_t bus, void *bytes, size_t length)
{
    int64_t offset;
    const struct vb_window *window = find(context, bus, &offset);
    int64_t before = offset < 0 ? -offset : 0;
    int64_t excess = offset + (int64_t)length - (int64_t)window->length;
    int64_t after = excess > 0 ? excess : 0;

    if (window->length == 0 || before >= VB_BEAT_BYTES || after >= VB_BEAT_BYTES)
        return refuse(context, "reads", bus, length);
    memset(bytes, 0, length);
    return read_window(window, offset + before, (uint8_t *)bytes + before, length - before - after);
}

/* One copy stores its bytes in any order, so the one that software polls goes alone, and last. */
static bool write_in_order(const struct vb_client *client, uint64_t address, const uint8_t *bytes,
                           size_t length, size_t polled)
{
    return vb_write_client(client, address, bytes, polled) &&
           vb_write_client(client, address + polled + 1, bytes + polled + 1, length - polled - 1) &&
           vb_write_client(client, address + polled, bytes + polled, 1);
}

static bool write_slots(const struct vb_window *window, uint64_t offset, const uint8_t *bytes,
                        size_t length)
{
    for (size_t done = 0, part; done < length; done += part) {
        size_t in_slot = (offset + done) % window->slot_bytes;
        size_t polled = window->ownership_offset - in_slot;

        part = window->slot_bytes - in_slot;
        if (part > length - done)
            part = length - done;
        if (!write_in_order(window->client, window->address + offset + done, bytes + done, part,
                            polled < part ? polled : part - 1))
            return false;
    }
    return true;
}

static bool write_memory(void *context, uint64_t bus, const void *bytes, size_t length)
{
    int64_t offset;
    const struct vb_window *window = find(context, bus, &offset);
    bool is_writable = window->kind == VB_WINDOW_WRITABLE || window->kind == VB_WINDOW_CQ_RING;

    if (!is_writable || offset < 0 || offset + length > window->length)
        return refuse(context, "writes", bus, length);
    if (!window->client) {
        memcpy((void *)(uintptr_t)(window->address + offset), bytes, length);
        return true;
    }
    if (window->kind == VB_WINDOW_CQ_RING)
        return write_slots(window, offset, bytes, length);
    /* Programs also poll the last byte of a message. */
    return write_in_order(window->client, window->address + offset, bytes, length, length - 1);
}

struct vb_memory vb_iommu_as_memory(struct vb_iommu *iommu)
{
    return (struct vb_memory){.context = iommu, .read = read_memory, .write = write_memory};
}
