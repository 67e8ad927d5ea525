#include "tb/monitor.h"
#include "tb/port.h"
#include "tb/sequences/internal.h"

#include <inttypes.h>

enum { MIN_PAGE_LOG = 12, MAX_PAGE_LOG = 31, KEY_BYTE_BITS = 8 };

/* The offset in the area of a byte so far from the start of the region's first page. */
static uint64_t fold(const struct vb_region_state *state, uint64_t distance)
{
    return distance % state->area->length;
}

static void lay_out(struct vb_region_state *state, const struct vb_region_options *options,
                    uint64_t pages)
{
    struct vb_region *region = &state->region;
    bool is_aliased = options->distinct_pages > 0 && options->distinct_pages < pages;
    state->area = vb_map_pages(&vb_machine_of(region->host)->memory,
                               is_aliased ? options->distinct_pages : pages, options->page_log);

    uint64_t first_page = vb_random_next(vb_stream()) % (UINT64_MAX - (2ULL << 48));
    region->start = (first_page >> options->page_log << options->page_log) + state->page_offset;
    region->length = options->length;
    region->bytes = state->area->bytes + state->page_offset;
    if (is_aliased)
        vb_random_fill(vb_stream(), state->area->bytes, state->area->length);
    else
        vb_random_fill(vb_stream(), region->bytes, region->length);
}

static void create_key(struct vb_region_state *state, const struct vb_region_options *options,
                       const uint64_t *pages, uint64_t page_count)
{
    struct vb_region *region = &state->region;
    struct vb_host *host = region->host;
    struct vb_key_config config = {
        .index = options->index,
        .key_byte = options->key_byte == VB_DRAWN ? vb_between(0, UINT8_MAX) : options->key_byte,
        .pd = options->pd == VB_HOST_PD ? host->pd : options->pd,
        .rights = options->rights,
        .start = region->start,
        .length = region->length,
        .page_log = options->page_log,
        .pages = pages,
        .page_count = page_count,
    };
    vb_demand(host, vb_create_key(&host->device, &region->key, &config), "create a key");

    struct vb_machine *machine = vb_machine_of(host);
    vb_sb_add_key(machine->judge, &(struct vb_sb_key){.key = region->key.value,
                                                      .pd = config.pd,
                                                      .rights = config.rights,
                                                      .start = config.start,
                                                      .length = config.length,
                                                      .page_log = config.page_log,
                                                      .pages = pages});
    vb_declare_block(machine, &region->key.page_table, VB_SB_OWNER_KEY, region->key.value);
    VB_TRACE(host, "create", "key 0x%x: %" PRIu64 " bytes at 0x%" PRIx64 ", rights %u, PD %u",
             region->key.value, config.length, config.start, config.rights, config.pd);
}

struct vb_region *vb_make_region(struct vb_host *host, const struct vb_region_options *options)
{
    unsigned page_log = options->page_log;
    if (page_log < MIN_PAGE_LOG || page_log > MAX_PAGE_LOG)
        vb_fail("a region's page_log is %d to %d, not %u", MIN_PAGE_LOG, MAX_PAGE_LOG, page_log);
    uint32_t last_in_page = (1U << page_log) - 1;

    struct vb_region_state *state = vb_allocate(sizeof *state);
    state->region.host = host;
    state->page_offset = options->page_offset == VB_DRAWN ? vb_between(0, last_in_page)
                                                          : options->page_offset & last_in_page;
    uint64_t last_byte = state->page_offset + (options->length > 0 ? options->length - 1 : 0);
    uint64_t page_count = (last_byte >> page_log) + 1;
    lay_out(state, options, page_count);

    uint64_t *pages = vb_allocate(page_count * sizeof *pages);
    for (uint64_t page = 0; page < page_count; page++)
        pages[page] = vb_area_address(state->area, fold(state, page << page_log));
    create_key(state, options, pages, page_count);
    vb_free(pages);

    state->area->object = state->region.key.value >> KEY_BYTE_BITS;
    vb_machine_of(host)->objects.regions[state->area->object] = state;
    return &state->region;
}

void vb_destroy_region(struct vb_region *region)
{
    struct vb_region_state *state = (struct vb_region_state *)region;
    struct vb_machine *machine = vb_machine_of(region->host);
    uint32_t key = region->key.value;
    if (state->taken)
        vb_fail("the region of key 0x%x is in the pool, so it must stay", key);

    vb_sb_begin_destroy_key(machine->judge, key);
    vb_demand(region->host, vb_destroy_key(&region->key), "destroy a key");
    vb_sb_end_destroy_key(machine->judge, key);
    VB_TRACE(region->host, "destroy", "key 0x%x", key);
    machine->objects.regions[state->area->object] = NULL;
    vb_unmap(&machine->memory, state->area);
    vb_free(state);
}

struct vb_sge vb_slice(const struct vb_region *region, uint64_t offset, uint32_t length)
{
    return (struct vb_sge){
        .address = region->start + offset, .length = length, .key = region->key.value};
}

uint64_t vb_bus_address(const struct vb_region *region, uint64_t offset)
{
    const struct vb_region_state *state = (const struct vb_region_state *)region;
    return vb_area_address(state->area, fold(state, state->page_offset + offset));
}

uint8_t *vb_bytes_of(const struct vb_host *host, const struct vb_sge *sge)
{
    const struct vb_machine *machine = vb_machine_of(host);
    uint32_t index = sge->key >> KEY_BYTE_BITS;
    const struct vb_region_state *state =
        index >> machine->options.key_log == 0 ? machine->objects.regions[index] : NULL;
    if (state) {
        uint64_t offset = sge->address - state->region.start;
        uint64_t room = state->area->length - state->page_offset;
        if (offset <= room && sge->length <= room - offset)
            return state->region.bytes + offset;
    }
    vb_fail("host %s has no region that holds %u bytes at 0x%" PRIx64 " under key 0x%x", host->name,
            sge->length, sge->address, sge->key);
}
