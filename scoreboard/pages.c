#include "scoreboard/memory.h"

#include <stdlib.h>

struct sb_page *sb_find_page(const struct sb_memory *memory, uint64_t address)
{
    return sb_map_get(&memory->pages, address / SB_PAGE_BYTES);
}

struct sb_page *sb_need_page(struct sb_memory *memory, uint64_t address)
{
    struct sb_page *page = sb_find_page(memory, address);
    if (page)
        return page;
    page = sb_allocate(sizeof *page);
    page->number = address / SB_PAGE_BYTES;
    TAILQ_INIT(&page->pieces);
    TAILQ_INIT(&page->openings);
    sb_map_put(&memory->pages, page->number, page);
    return page;
}

void sb_free_page_if_unused(struct sb_memory *memory, struct sb_page *page)
{
    if (page->readers || !LIST_EMPTY(&page->ranges) || !TAILQ_EMPTY(&page->pieces) ||
        !TAILQ_EMPTY(&page->openings))
        return;
    sb_map_remove(&memory->pages, page->number);
    free(page->beat_readers);
    free(page);
}

/* Counts, and not lists, so that a read costs the same however many requests share the page. */
void sb_count_reader(struct sb_memory *memory, uint64_t address, uint32_t length, int change)
{
    struct sb_page *page = sb_need_page(memory, address);
    uint32_t start = address % SB_PAGE_BYTES;

    page->readers += (uint64_t)change;
    if (length == SB_PAGE_BYTES) {
        page->whole_readers += (uint64_t)change;
    } else {
        if (!page->beat_readers)
            page->beat_readers = sb_allocate(SB_PAGE_BEATS * sizeof *page->beat_readers);
        uint32_t last = (start + length - 1) / SB_BEAT_BYTES;
        for (uint32_t beat = start / SB_BEAT_BYTES; beat <= last; beat++)
            page->beat_readers[beat] += (uint32_t)change;
    }
    sb_free_page_if_unused(memory, page);
}

void sb_init_memory(struct sb_memory *memory)
{
    *memory = (struct sb_memory){0};
    TAILQ_INIT(&memory->atomics);
    TAILQ_INIT(&memory->steps);
}

void sb_free_memory(struct sb_memory *memory)
{
    sb_map_free(&memory->pages);
    free(memory->history);
    sb_init_memory(memory);
}
