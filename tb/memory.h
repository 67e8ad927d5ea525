/*
 * A host's memory, as the bus sees it: areas at random places in 64 bits, with nothing between
 * them. DMA that strays from an area, or comes after it is unmapped, therefore finds a hole.
 */
#ifndef VB_TB_MEMORY_H
#define VB_TB_MEMORY_H

#include "driver/port.h"
#include "tb/task.h"

struct vb_area {
    uint8_t *bytes; /* contiguous for the processor; zero at first */
    uint64_t length;
    bool is_region; /* the pages behind a key; otherwise one of the driver's blocks */
    enum vb_block_purpose purpose; /* of a block */
    uint32_t object;               /* the number of its queue, or its key's index */
    struct vb_signal *written;     /* if not NULL, raised by each DMA write */
    /* Private. */
    uint64_t base;
    uint64_t shuffle;  /* page N takes place N ^ shuffle */
    unsigned page_log; /* 0 if it is contiguous on the bus */
    void *allocation;  /* NULL if it has pages of its own */
    bool *is_littered; /* for each 4 KiB; NULL unless it starts with random bytes */
};

struct vb_address_space {
    struct vb_random random;
    uint32_t salt;
    struct vb_area **windows; /* an address's top bits, unsalted, are an index here */
    uint32_t *free_windows;
    uint32_t free_count;
    uint32_t count;
    uint32_t capacity;
};

void vb_space_init(struct vb_address_space *space, struct vb_random random);

/* A block is contiguous on the bus. Pages are shuffled, with a hole after each. */
struct vb_area *vb_map_block(struct vb_address_space *space, uint64_t length, uint32_t alignment);
struct vb_area *vb_map_pages(struct vb_address_space *space, uint64_t length, unsigned page_log);
void vb_unmap(struct vb_address_space *space, struct vb_area *area);
void vb_unmap_all(struct vb_address_space *space);

/* The block will seem to start with random bytes. Each page gets them at its first DMA. */
void vb_litter(struct vb_area *area);

static inline bool vb_area_is_paged(const struct vb_area *area)
{
    return area->page_log != 0;
}

uint64_t vb_area_address(const struct vb_area *area, uint64_t offset);

struct vb_place {
    struct vb_area *area; /* NULL unless all the bytes lie in one */
    uint64_t offset;
};

/* The bytes must not cross a multiple of 4 KiB. */
struct vb_place vb_locate(const struct vb_address_space *space, uint64_t address, size_t length);

/* To be called before each DMA. */
void vb_touch(const struct vb_address_space *space, struct vb_place place);

/* False for what belongs to a QP, a CQ or a key. */
bool vb_area_is_the_engines(const struct vb_area *area);

/* In words, such as "byte 0x40 of the SQ of QP 5". */
void vb_describe_place(struct vb_place place, char *text, size_t size);

#endif
