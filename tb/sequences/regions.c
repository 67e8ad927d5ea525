#include "tb/monitor.h"
#include "tb/port.h"
#include "tb/sequences/internal.h"

#include <endian.h>
#include <inttypes.h>

enum { MIN_PAGE_LOG = 12, MAX_PAGE_LOG = 31, KEY_BYTE_BITS = 8 };

/* The offset in the area of a byte so far from the start of the region's first page. */
static uint64_t fold(const struct vb_region_state *state, uint64_t distance)
{
    return distance % state->area->length;
}

uint64_t vb_draw_virtual_page(unsigned page_log)
{
    return vb_random_next(vb_stream()) % (UINT64_MAX - (2ULL << 48)) >> page_log << page_log;
}

uint64_t vb_count_pages(uint64_t offset_in_page, uint64_t length, unsigned page_log)
{
    return ((offset_in_page + (length > 0 ? length - 1 : 0)) >> page_log) + 1;
}

uint64_t *vb_list_bus_pages(const struct vb_region *region, uint64_t offset, uint64_t count,
                            unsigned page_log)
{
    uint64_t *pages = vb_allocate(count * sizeof *pages);
    for (uint64_t page = 0; page < count; page++)
        pages[page] = vb_bus_address(region, offset + (page << page_log));
    return pages;
}

static void lay_out(struct vb_region_state *state, const struct vb_region_options *options,
                    uint64_t pages)
{
    struct vb_region *region = &state->region;
    struct vb_address_space *memory = &vb_machine_of(region->host)->memory;
    bool is_aliased = options->distinct_pages > 0 && options->distinct_pages < pages;
    uint64_t bytes = (is_aliased ? options->distinct_pages : pages) << options->page_log;
    state->area = options->contiguous || options->all_memory
                      ? vb_map_block(memory, bytes, VB_AXI_PAGE_BYTES)
                      : vb_map_pages(memory, bytes, options->page_log);
    state->area->is_region = true;

    region->length = options->length;
    region->bytes = state->area->bytes + state->page_offset;
    if (is_aliased)
        vb_random_fill(vb_stream(), state->area->bytes, state->area->length);
    else
        vb_random_fill(vb_stream(), region->bytes, region->length);
}

/* All of the key but its pages. It also settles the address of the region's first byte. */
static struct vb_key_config plan_key(struct vb_region_state *state,
                                     const struct vb_region_options *options)
{
    struct vb_region *region = &state->region;
    struct vb_key_config config = {
        .index = options->index,
        .key_byte = options->key_byte == VB_DRAWN ? vb_between(0, UINT8_MAX) : options->key_byte,
        .pd = vb_pd_of(region->host, options->pd),
        .rights = options->rights,
        .zero_based = options->zero_based,
        .privileged = options->privileged,
        .length = region->length,
        .contiguous = !vb_area_is_paged(state->area),
        .page_log = options->page_log,
    };
    if (options->all_memory) {
        region->start = vb_bus_address(region, 0);
        config.length = VB_ALL_MEMORY;
        return config;
    }
    config.start = vb_draw_virtual_page(options->page_log) + state->page_offset;
    config.bus_address = config.contiguous ? vb_bus_address(region, 0) : 0;
    region->start = options->zero_based ? 0 : config.start;
    return config;
}

static void create_key(struct vb_region *region, const struct vb_key_config *config)
{
    struct vb_host *host = region->host;
    vb_demand(host, vb_create_key(&host->device, &region->key, config), "create a key");
    vb_sb_add_key(vb_judge_of(host), &(struct vb_sb_key){.key = region->key.value,
                                                         .pd = config->pd,
                                                         .rights = config->rights,
                                                         .privileged = config->privileged,
                                                         .zero_based = config->zero_based,
                                                         .start = config->start,
                                                         .length = config->length,
                                                         .page_log = config->page_log,
                                                         .pages = config->pages,
                                                         .bus_address = config->bus_address});
    vb_declare_block(vb_machine_of(host), &region->key.page_table, VB_SB_OWNER_KEY,
                     region->key.value);
    VB_TRACE(host, "create", "key 0x%x: %" PRIu64 " bytes at 0x%" PRIx64 ", rights %u, PD %u",
             region->key.value, region->length, region->start, config->rights, config->pd);
}

struct vb_region *vb_make_region(struct vb_host *host, const struct vb_region_options *options)
{
    unsigned page_log = options->page_log;
    if (page_log < MIN_PAGE_LOG || page_log > MAX_PAGE_LOG)
        vb_fail("a region's page_log is %d to %d, not %u", MIN_PAGE_LOG, MAX_PAGE_LOG, page_log);
    uint32_t last_in_page = (1U << page_log) - 1;

    struct vb_region_state *state = vb_allocate(sizeof *state);
    struct vb_region *region = &state->region;
    region->host = host;
    state->page_offset = options->page_offset == VB_DRAWN ? vb_between(0, last_in_page)
                                                          : options->page_offset & last_in_page;
    uint64_t page_count = vb_count_pages(state->page_offset, options->length, page_log);
    lay_out(state, options, page_count);

    struct vb_key_config config = plan_key(state, options);
    uint64_t *pages = NULL;
    if (!config.contiguous) {
        pages = vb_list_bus_pages(region, -state->page_offset, page_count, page_log);
        config.pages = pages;
        config.page_count = page_count;
    }
    create_key(region, &config);
    vb_free(pages);

    state->area->object = region->key.value >> KEY_BYTE_BITS;
    vb_machine_of(host)->objects.regions[state->area->object] = state;
    return region;
}

int vb_remove_key(struct vb_host *host, struct vb_key *key)
{
    uint32_t value = key->value;
    vb_sb_begin_destroy_key(vb_judge_of(host), value);
    int result = vb_destroy_key(key);
    vb_demand(host, result < 0 ? result : 0, "destroy a key");
    vb_sb_end_destroy_key(vb_judge_of(host), value, result == 0);
    VB_TRACE(host, "destroy", "key 0x%x: %s", value, vb_command_status_name(result));
    return result;
}

int vb_try_destroy_region(struct vb_region *region)
{
    struct vb_region_state *state = (struct vb_region_state *)region;
    struct vb_machine *machine = vb_machine_of(region->host);
    if (state->taken)
        vb_fail("the region of key 0x%x is in the pool, so it must stay", region->key.value);

    int result = vb_remove_key(region->host, &region->key);
    if (result != 0)
        return result;
    machine->objects.regions[state->area->object] = NULL;
    vb_unmap(&machine->memory, state->area);
    vb_free(state);
    return 0;
}

void vb_destroy_region(struct vb_region *region)
{
    const struct vb_host *host = region->host;
    vb_demand(host, vb_try_destroy_region(region), "destroy a key");
}

uint64_t vb_load_word(const struct vb_region *region, uint64_t offset)
{
    uint64_t word;
    memcpy(&word, region->bytes + offset, sizeof word);
    return le64toh(word);
}

void vb_store_word(struct vb_region *region, uint64_t offset, uint64_t value)
{
    uint64_t word = htole64(value);
    memcpy(region->bytes + offset, &word, sizeof word);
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

const struct vb_region_state *vb_region_holding(const struct vb_host *host,
                                                const struct vb_sge *sge)
{
    const struct vb_machine *machine = vb_machine_of(host);
    uint32_t index = sge->key >> KEY_BYTE_BITS;
    const struct vb_region_state *state =
        index >> machine->options.key_log == 0 ? machine->objects.regions[index] : NULL;
    if (state) {
        uint64_t offset = sge->address - state->region.start;
        uint64_t room = state->area->length - state->page_offset;
        if (offset <= room && sge->length <= room - offset)
            return state;
    }
    vb_fail("host %s has no region that holds %u bytes at 0x%" PRIx64 " under key 0x%x", host->name,
            sge->length, sge->address, sge->key);
}
