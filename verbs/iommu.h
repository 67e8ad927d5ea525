/*
 * All that the engine can reach by DMA. Each registered region, ring and table of the driver's is a
 * window with bus addresses of its own, exact to the byte.
 */
#ifndef VB_VERBS_IOMMU_H
#define VB_VERBS_IOMMU_H

#include "sim/sim.h"
#include "verbs/client.h"

#define VB_MAX_WINDOW_BYTES (UINT64_C(1) << 39)

enum { VB_WINDOW_ALIGNMENT = 1 << 21 };

enum vb_window_kind {
    VB_WINDOW_READ_ONLY,
    VB_WINDOW_WRITABLE,
    VB_WINDOW_RING,   /* read while the program writes it */
    VB_WINDOW_CQ_RING /* written while the program polls it */
};

struct vb_window {
    enum vb_window_kind kind;
    const struct vb_client *client; /* or NULL for this process */
    uint64_t address;
    uint64_t length;
    uint32_t phase; /* the bus address modulo VB_WINDOW_ALIGNMENT */
    /* Of a CQ's ring: */
    uint32_t slot_bytes;
    uint32_t ownership_offset; /* of the byte that hands a slot to software */
};

struct vb_iommu {
    struct vb_sim *sim; /* fails at an access outside the windows */
    /* Private. */
    struct vb_iommu_entry *entries;
    uint32_t capacity;
    uint32_t first_free;
};

/* Returns the bus address, which is never 0. */
uint64_t vb_map_window(struct vb_iommu *iommu, const struct vb_window *window);
void vb_unmap_window(struct vb_iommu *iommu, uint64_t bus);

struct vb_memory vb_iommu_as_memory(struct vb_iommu *iommu);
void vb_free_iommu(struct vb_iommu *iommu);

#endif
