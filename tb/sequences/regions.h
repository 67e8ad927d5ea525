/* Registered memory. A region is contiguous for the test, and scattered over the bus. */
#ifndef VB_TB_SEQUENCES_REGIONS_H
#define VB_TB_SEQUENCES_REGIONS_H

#include "tb/host.h"

#define VB_DRAWN UINT32_MAX /* an option that the seed chooses */
#define VB_HOST_PD UINT32_MAX
#define VB_REMOTE_RIGHTS (VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ | VB_RIGHT_REMOTE_ATOMIC)
#define VB_ALL_RIGHTS (VB_RIGHT_LOCAL_WRITE | VB_REMOTE_RIGHTS | VB_RIGHT_BIND)

struct vb_region_options {
    uint64_t length;
    unsigned rights;
    uint32_t pd;
    uint32_t index; /* of the key */
    uint32_t key_byte;
    unsigned page_log;
    uint32_t page_offset;    /* of the first byte */
    uint32_t distinct_pages; /* if not 0, the region repeats this many pages over and over */
    bool zero_based;
    bool privileged;
    bool contiguous; /* on the bus too, so that its key has no page table */
    bool all_memory; /* it is contiguous, and its key takes any bus address */
};

#define VB_REGION(...)                                                                             \
    (&(struct vb_region_options){.length = 65536,                                                  \
                                 .rights = VB_ALL_RIGHTS,                                          \
                                 .pd = VB_HOST_PD,                                                 \
                                 .index = VB_ANY_NUMBER,                                           \
                                 .key_byte = VB_DRAWN,                                             \
                                 .page_log = 12,                                                   \
                                 .page_offset = VB_DRAWN,                                          \
                                 __VA_ARGS__})

struct vb_region {
    struct vb_host *host;
    struct vb_key key; /* key.value is the lkey and the rkey */
    uint64_t start;    /* virtual address */
    uint64_t length;
    uint8_t *bytes; /* random at first. With distinct_pages, good only to the end of those pages */
};

struct vb_region *vb_make_region(struct vb_host *host, const struct vb_region_options *options);
/* Destroys the key and unmaps the pages, so that any later DMA to them fails the test. */
void vb_destroy_region(struct vb_region *region);
/* Returns the engine's vb_command_status; unless that is OK, the region stays. */
int vb_try_destroy_region(struct vb_region *region);

/* The 8 bytes at an offset, in the byte order that atomics use. */
uint64_t vb_load_word(const struct vb_region *region, uint64_t offset);
void vb_store_word(struct vb_region *region, uint64_t offset, uint64_t value);

/* Nothing is checked, so that a test can reach outside the region, or spoil the key afterwards. */
struct vb_sge vb_slice(const struct vb_region *region, uint64_t offset, uint32_t length);
/* Where a byte of the region lies on the bus, for a vb_burst_rule. */
uint64_t vb_bus_address(const struct vb_region *region, uint64_t offset);

/*
 * Requests that name no buffers take them from their host's pool, which grows as needed. This adds
 * a region to it, which must have all rights and the host's PD, and must stay.
 */
void vb_add_to_pool(struct vb_region *region);

#endif
