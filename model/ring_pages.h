/*
 * The pages of rings that are reached through a page list. Each user holds the address of one
 * page, and waits out a memory read when it needs another. A contiguous ring never comes here.
 */
#ifndef VB_MODEL_RING_PAGES_H
#define VB_MODEL_RING_PAGES_H

#include "model/dma.h"

struct ring_pages {
    /* A bit for each user. */
    uint32_t known;
    uint32_t busy;   /* from its miss until the entry has come */
    uint32_t missed; /* in this cycle */
    uint32_t wanted; /* and not yet asked for */
    bool forgets;    /* in this cycle: a command has ended, so a list may have gone */
    uint64_t entry_address[VB_RING_USERS];
    uint64_t frame[VB_RING_USERS];
    FIFO(uint8_t, VB_SHORT_DEPTH) asked;
};

/* Runs after all users. */
void vb_ring_pages_step(struct ring_pages *pages, struct dma *dma, struct clock *clock);

/* Whether the location's bus address is at hand. If not, it soon will be. */
static inline bool reach_page(struct ring_pages *pages, enum vb_ring_user user,
                              const struct vb_location *location)
{
    uint32_t bit = 1U << user;

    if (!location->paged || (pages->known & bit && pages->entry_address[user] == location->address))
        return true;
    if (!(pages->busy & bit)) {
        pages->entry_address[user] = location->address;
        pages->known &= ~bit;
        pages->busy |= bit;
        pages->missed |= bit;
    }
    return false;
}

static inline uint64_t bus_address(const struct ring_pages *pages, enum vb_ring_user user,
                                   const struct vb_location *location)
{
    return location->paged ? pages->frame[user] * VB_AXI_PAGE_BYTES + location->offset
                           : location->address;
}

#endif
