/* Rings and tables, which the scoreboard knows only as ranges of memory. */
#include "scoreboard/board.h"
#include "scoreboard/cq.h"
#include "scoreboard/qp.h"
#include "scoreboard/srq.h"

#include <stdlib.h>

struct sb_range_link {
    LIST_ENTRY(sb_range_link) link;
    struct sb_range *range;
};

struct sb_range {
    struct sb_range *next;  /* Of the same owner. */
    struct sb_owner *owner; /* Who is told of writes and bus errors. */
    struct vb_sb_range config;
    size_t page_count;
    struct sb_range_link pages[];
};

static struct sb_owner *find_owner(struct vb_sb_engine *engine, const struct vb_sb_range *range)
{
    switch (range->owner) {
    case VB_SB_OWNER_QP: {
        struct sb_qp *qp = sb_map_get(&engine->qp_by_number, range->number);
        return qp ? &qp->rings : NULL;
    }
    case VB_SB_OWNER_CQ: {
        struct sb_cq *cq = sb_map_get(&engine->cq_by_number, range->number);
        return cq ? &cq->ring : NULL;
    }
    case VB_SB_OWNER_KEY: {
        struct sb_key *key = sb_find_key(engine, range->number);
        return key && key->kind == VB_SB_REGION ? &TAILQ_FIRST(&key->mappings)->page_table : NULL;
    }
    case VB_SB_OWNER_SRQ: {
        struct sb_srq *srq = sb_map_get(&engine->srq_by_number, range->number);
        return srq ? &srq->ring : NULL;
    }
    default:
        return &engine->tables;
    }
}

void sb_add_range(struct vb_sb_engine *engine, struct sb_owner *owner,
                  const struct vb_sb_range *range)
{
    if (!range->length)
        return;

    size_t page_count = (range->address % SB_PAGE_BYTES + range->length - 1) / SB_PAGE_BYTES + 1;
    struct sb_range *kept = sb_allocate(sizeof *kept + page_count * sizeof *kept->pages);
    *kept = (struct sb_range){owner->ranges, range->is_page_list ? &engine->tables : owner, *range,
                              page_count};
    owner->ranges = kept;
    for (size_t i = 0; i < page_count; i++) {
        struct sb_page *page = sb_need_page(&engine->memory, range->address + i * SB_PAGE_BYTES);
        kept->pages[i].range = kept;
        LIST_INSERT_HEAD(&page->ranges, &kept->pages[i], link);
    }
}

void vb_sb_declare_range(struct vb_sb_engine *engine, const struct vb_sb_range *range)
{
    if (!sb_observe(engine) || !range->length)
        return;
    struct sb_owner *owner = find_owner(engine, range);
    if (owner)
        sb_add_range(engine, owner, range);
    else
        sb_fail(SB_ABOUT(.engine = engine), "a range is declared for %#x, which does not exist",
                range->number);
}

static void free_range(struct vb_sb_engine *engine, struct sb_range **place)
{
    struct sb_range *range = *place;

    *place = range->next;
    for (size_t i = 0; i < range->page_count; i++) {
        uint64_t address = range->config.address + i * SB_PAGE_BYTES;
        LIST_REMOVE(&range->pages[i], link);
        sb_free_page_if_unused(&engine->memory, sb_find_page(&engine->memory, address));
    }
    free(range);
}

void vb_sb_withdraw_range(struct vb_sb_engine *engine, const struct vb_sb_range *range)
{
    if (!sb_observe(engine))
        return;
    struct sb_owner *owner = find_owner(engine, range);
    struct sb_range **place = owner ? &owner->ranges : NULL;

    while (place && *place && (*place)->config.address != range->address)
        place = &(*place)->next;
    if (place && *place)
        free_range(engine, place);
    else
        sb_fail(SB_ABOUT(.engine = engine),
                "the range at %#" PRIx64 " is withdrawn, but %#x has none there", range->address,
                range->number);
}

void sb_free_ranges(struct vb_sb_engine *engine, struct sb_owner *owner)
{
    while (owner->ranges)
        free_range(engine, &owner->ranges);
    *owner = (struct sb_owner){0};
}

static bool allows(const struct sb_range *range, enum vb_sb_direction direction, uint64_t address,
                   uint32_t length)
{
    return range->config.directions & direction &&
           sb_overlap(range->config.address, range->config.length, address, length);
}

uint64_t sb_access_range(struct vb_sb_engine *engine, struct sb_page *page,
                         enum vb_sb_direction direction, uint64_t address)
{
    uint32_t unit = direction == VB_SB_ENGINE_READS ? SB_BEAT_BYTES : 1;
    struct sb_range_link *entry;

    LIST_FOREACH (entry, &page->ranges, link) {
        const struct sb_range *range = entry->range;
        if (!allows(range, direction, address, unit))
            continue;
        if (direction == VB_SB_ENGINE_WRITES)
            range->owner->written_at = engine->board->now;
        return roundup(range->config.address + range->config.length, unit) - address;
    }
    return 0;
}

bool sb_fail_ranges(struct sb_page *page, enum vb_sb_direction direction, uint64_t address,
                    uint32_t length)
{
    bool hit = false;
    struct sb_range_link *entry;

    LIST_FOREACH (entry, &page->ranges, link) {
        if (!allows(entry->range, direction, address, length))
            continue;
        if (direction == VB_SB_ENGINE_READS)
            entry->range->owner->read_failed = true;
        else
            entry->range->owner->write_failed = true;
        hit = true;
    }
    return hit;
}
