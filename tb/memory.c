#include "tb/memory.h"

#include "tb/pages.h"
#include "tb/scheduler.h"
#include "tb/state.h"

#include <inttypes.h>

/* Each area has a window of the address space to itself, so finding one takes no search. */
enum { WINDOW_LOG = 40, WINDOWS = 1 << (64 - WINDOW_LOG), STRADDLING_PERCENT = 10 };

/* A smaller area shares its pages with others. */
enum { OWN_PAGES_FROM_BYTES = 2 * VB_AXI_PAGE_BYTES };

static const uint64_t MAX_AREA_BYTES = 1ULL << (WINDOW_LOG - 4);

static const struct {
    const char *name;
    const char *owner; /* NULL: the engine */
} BLOCKS[] = {
    [VB_BLOCK_QP_TABLE] = {"QP table", NULL},
    [VB_BLOCK_CQ_TABLE] = {"CQ table", NULL},
    [VB_BLOCK_KEY_TABLE] = {"key table", NULL},
    [VB_BLOCK_LIST_TABLE] = {"list table", NULL},
    [VB_BLOCK_READ_TABLE] = {"read table", NULL},
    [VB_BLOCK_COMMAND_RING] = {"command ring", NULL},
    [VB_BLOCK_EVENT_RING] = {"event queue", NULL},
    [VB_BLOCK_SQ_RING] = {"SQ", "QP"},
    [VB_BLOCK_RQ_RING] = {"RQ", "QP"},
    [VB_BLOCK_QP_RECORD] = {"doorbell record", "QP"},
    [VB_BLOCK_CQ_RING] = {"ring", "CQ"},
    [VB_BLOCK_CQ_RECORD] = {"record", "CQ"},
    [VB_BLOCK_PAGE_TABLE] = {"page table", "key index"},
    [VB_BLOCK_QP_PAGE_LIST] = {"page list", "QP"},
    [VB_BLOCK_CQ_PAGE_LIST] = {"page list", "CQ"},
    [VB_BLOCK_ADDRESS_VECTOR] = {"vector", "address handle"},
};

void vb_space_init(struct vb_address_space *space, struct vb_random random)
{
    *space = (struct vb_address_space){.random = random};
    space->salt = vb_random_below(&space->random, WINDOWS);
}

static void grow_windows(struct vb_address_space *space)
{
    if (space->capacity == WINDOWS)
        vb_stop("harness", "a host's memory holds at most %d rings, tables and regions", WINDOWS);
    space->capacity = space->capacity ? 2 * space->capacity : 256;
    struct vb_area **windows = vb_allocate(space->capacity * sizeof(struct vb_area *));
    for (uint32_t window = 0; window < space->count; window++)
        windows[window] = space->windows[window];
    vb_free(space->windows);
    vb_free(space->free_windows);
    space->windows = windows;
    space->free_windows = vb_allocate(space->capacity * sizeof *space->free_windows);
}

static uint32_t take_window(struct vb_address_space *space)
{
    if (space->free_count > 0)
        return space->free_windows[--space->free_count];
    if (space->count == space->capacity)
        grow_windows(space);
    return space->count++;
}

static uint32_t window_of(const struct vb_address_space *space, uint64_t address)
{
    return (uint32_t)(address >> WINDOW_LOG) ^ space->salt;
}

/* Somewhere in the middle half of a window; at times across a multiple of 4 GiB. */
static uint64_t draw_place(struct vb_address_space *space, uint64_t length, uint32_t alignment)
{
    uint64_t quarter = 1ULL << (WINDOW_LOG - 2);
    uint64_t place = quarter + vb_random_next(&space->random) % (2 * quarter);
    if (vb_random_percent(&space->random, STRADDLING_PERCENT))
        place = (place >> 32 << 32) - vb_random_next(&space->random) % length;
    return place - place % alignment;
}

struct vb_area *vb_map_block(struct vb_address_space *space, uint64_t length, uint32_t alignment)
{
    if (length > MAX_AREA_BYTES)
        vb_stop("harness", "%" PRIu64 " bytes are too many for one block or region", length);
    struct vb_area *area = vb_allocate(sizeof *area);
    area->length = length;
    if (length >= OWN_PAGES_FROM_BYTES) {
        area->bytes = vb_allocate_pages(length);
    } else {
        area->allocation = vb_allocate(length + alignment);
        area->bytes = (uint8_t *)area->allocation + -(uintptr_t)area->allocation % alignment;
    }

    uint32_t window = take_window(space);
    space->windows[window] = area;
    area->base = (uint64_t)(window ^ space->salt) << WINDOW_LOG;
    area->base |= draw_place(space, length, alignment);
    return area;
}

struct vb_area *vb_map_pages(struct vb_address_space *space, uint64_t length, unsigned page_log)
{
    struct vb_area *area = vb_map_block(space, length, VB_AXI_PAGE_BYTES);
    area->page_log = page_log;
    area->shuffle = vb_random_next(&space->random) % (((length - 1) >> page_log) + 1);
    return area;
}

void vb_unmap(struct vb_address_space *space, struct vb_area *area)
{
    uint32_t window = window_of(space, area->base);
    space->windows[window] = NULL;
    space->free_windows[space->free_count++] = window;
    if (area->allocation)
        vb_free(area->allocation);
    else
        vb_free_pages(area->bytes, area->length);
    vb_free(area->is_littered);
    vb_free(area);
}

void vb_unmap_all(struct vb_address_space *space)
{
    for (uint32_t window = 0; window < space->count; window++)
        if (space->windows[window])
            vb_unmap(space, space->windows[window]);
}

static uint64_t offset_in_page(const struct vb_area *area, uint64_t offset)
{
    return offset & ((1ULL << area->page_log) - 1);
}

uint64_t vb_area_address(const struct vb_area *area, uint64_t offset)
{
    if (!vb_area_is_paged(area))
        return area->base + offset;
    uint64_t place = offset >> area->page_log ^ area->shuffle;
    return area->base + (2 * place << area->page_log) + offset_in_page(area, offset);
}

struct vb_place vb_locate(const struct vb_address_space *space, uint64_t address, size_t length)
{
    uint32_t window = window_of(space, address);
    struct vb_area *area = window < space->count ? space->windows[window] : NULL;
    if (!area || address < area->base)
        return (struct vb_place){0};

    uint64_t offset = address - area->base;
    if (vb_area_is_paged(area)) {
        uint64_t place = offset >> area->page_log;
        if (place % 2 != 0)
            return (struct vb_place){0};
        offset = ((place / 2 ^ area->shuffle) << area->page_log) + offset_in_page(area, offset);
    }
    return (struct vb_place){offset + length <= area->length ? area : NULL, offset};
}

void vb_litter(struct vb_area *area)
{
    area->is_littered = vb_allocate(area->length / VB_AXI_PAGE_BYTES + 1);
}

void vb_touch(const struct vb_address_space *space, struct vb_place place)
{
    const struct vb_area *area = place.area;
    uint64_t page = place.offset / VB_AXI_PAGE_BYTES;
    if (!area->is_littered || area->is_littered[page])
        return;

    uint64_t start = page * VB_AXI_PAGE_BYTES;
    uint64_t rest = area->length - start;
    struct vb_random random = vb_random_child((struct vb_random){space->salt}, area->base + start);
    vb_random_fill(&random, area->bytes + start,
                   rest < VB_AXI_PAGE_BYTES ? rest : VB_AXI_PAGE_BYTES);
    area->is_littered[page] = true;
}

bool vb_area_is_the_engines(const struct vb_area *area)
{
    return !area->is_region && !BLOCKS[area->purpose].owner;
}

void vb_describe_place(struct vb_place place, char *text, size_t size)
{
    const struct vb_area *area = place.area;
    if (!area) {
        snprintf(text, size, "no memory");
        return;
    }
    const char *name = area->is_region ? "pages" : BLOCKS[area->purpose].name;
    const char *owner = area->is_region ? "key index" : BLOCKS[area->purpose].owner;
    char of_owner[32] = "";
    if (owner)
        snprintf(of_owner, sizeof of_owner, " of %s %#x", owner, area->object);
    snprintf(text, size, "byte 0x%" PRIx64 " of the %s%s", place.offset, name, of_owner);
}
