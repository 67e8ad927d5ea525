/* What a rogue owns, and the bait that lies beside it. */
#include "tb/hostile/rogue.h"

#include "tb/port.h"

enum {
    PAGE_LOG = 12,
    GRANT_PAGES = 4,
    BAIT_BYTES = 3 * VB_AXI_PAGE_BYTES,
};

static uint32_t key_of(enum vb_key_role role)
{
    return (VB_FIRST_KEY_INDEX + role) << 8 | VB_COMMON_KEY_BYTE;
}

void vb_create_grant(struct vb_rogue *rogue, enum vb_key_role role)
{
    struct vb_grant *grant = &rogue->grants[role];
    uint64_t pages[GRANT_PAGES];
    for (unsigned page = 0; page < GRANT_PAGES; page++)
        pages[page] = vb_area_address(grant->area, page << PAGE_LOG);
    struct vb_key_config config = {
        .index = VB_FIRST_KEY_INDEX + role,
        .key_byte = VB_COMMON_KEY_BYTE,
        .pd = rogue->pd,
        .rights = grant->is_writable ? VB_ALL_RIGHTS : VB_RIGHT_REMOTE_READ | VB_RIGHT_BIND,
        .zero_based = true,
        .start = grant->lead,
        .length = grant->length,
        .contiguous = !vb_area_is_paged(grant->area),
        .bus_address = pages[0] + grant->lead,
        .page_log = PAGE_LOG,
        .page_count = GRANT_PAGES,
        .pages = pages,
    };
    grant->is_valid = true;
    vb_demand(rogue->host, vb_create_key(&rogue->host->device, &grant->key, &config),
              "create a key");
}

/* The key leaves secrets at both ends of its pages. */
static void make_grant(struct vb_rogue *rogue, enum vb_key_role role)
{
    struct vb_address_space *memory = &vb_machine_of(rogue->host)->memory;
    struct vb_grant *grant = &rogue->grants[role];
    const uint32_t bytes = GRANT_PAGES << PAGE_LOG;

    grant->area = role == VB_ROLE_CONTIGUOUS ? vb_map_block(memory, bytes, VB_AXI_PAGE_BYTES)
                                             : vb_map_pages(memory, bytes, PAGE_LOG);
    grant->area->is_region = true;
    grant->area->object = VB_FIRST_KEY_INDEX + role;
    grant->lead = vb_between(1, 200) * (role == VB_ROLE_READ_ONLY ? 1 : VB_ATOMIC_BYTES);
    grant->length = bytes - grant->lead - vb_between(1, 2000);
    grant->is_writable = role != VB_ROLE_READ_ONLY;
    memset(grant->area->bytes, VB_SECRET, bytes);
    vb_random_fill(vb_stream(), grant->area->bytes + grant->lead, grant->length);
    vb_create_grant(rogue, role);
    rogue->keys[role] = (struct vb_sge){.length = grant->length, .key = key_of(role)};
}

static void make_free_key(struct vb_rogue *rogue, enum vb_key_role role, enum vb_key_kind kind)
{
    struct vb_key_config config = {.index = VB_FIRST_KEY_INDEX + role,
                                   .key_byte = VB_COMMON_KEY_BYTE,
                                   .pd = rogue->pd,
                                   .kind = kind};
    struct vb_key *key = vb_allocate(sizeof *key);
    vb_demand(rogue->host, vb_create_key(&rogue->host->device, key, &config), "create a key");
    rogue->keys[role] = (struct vb_sge){.length = BAIT_BYTES, .key = key->value};
}

/* The scoreboard knows these regions, and allows DMA only for the requests that it was told of. */
static struct vb_region *make_bait(struct vb_rogue *rogue, enum vb_key_role role,
                                   struct vb_region_options *options)
{
    options->length = BAIT_BYTES;
    options->index = VB_FIRST_KEY_INDEX + role;
    options->key_byte = VB_COMMON_KEY_BYTE;
    options->page_offset = 0;
    struct vb_region *region = vb_make_region(rogue->host, options);
    for (uint32_t offset = 0; offset < BAIT_BYTES; offset++)
        if (vb_chance(90))
            region->bytes[offset] = VB_SECRET;
    rogue->keys[role] = vb_slice(region, 0, BAIT_BYTES);
    return region;
}

static void lay_bait(struct vb_rogue *rogue)
{
    make_bait(rogue, VB_ROLE_NEIGHBOURS_DATA, VB_REGION(.zero_based = true));
    make_bait(rogue, VB_ROLE_PRIVILEGED,
              VB_REGION(.zero_based = true, .pd = rogue->pd, .privileged = true));
    make_bait(rogue, VB_ROLE_LOCAL_ONLY,
              VB_REGION(.pd = rogue->pd, .rights = VB_RIGHT_LOCAL_WRITE));
    struct vb_region *idle =
        make_bait(rogue, VB_ROLE_NEIGHBOURS_IDLE, VB_REGION(.zero_based = true));
    rogue->keys[VB_ROLE_NEIGHBOURS_WINDOW] = rogue->keys[VB_ROLE_NEIGHBOURS_IDLE];

    uint64_t pages[BAIT_BYTES >> PAGE_LOG];
    for (unsigned page = 0; page < VB_COUNT(pages); page++)
        pages[page] = vb_bus_address(idle, page << PAGE_LOG);
    vb_demand(rogue->host,
              vb_list_key_pages(rogue->page, &rogue->bait_pages, key_of(VB_ROLE_FAST), pages,
                                VB_COUNT(pages)),
              "list pages");
}

static void make_addresses(struct vb_rogue *rogue)
{
    struct vb_host *host = rogue->host;
    for (unsigned index = 0; index < VB_ROGUE_ADDRESSES; index++) {
        const struct vb_host *to = vb_host((host->index + index) % VB_HOSTS);
        struct vb_address_config *config =
            VB_ADDRESS(to, .pd = rogue->pd,
                       .in_memory = vb_format_has(host->format, VB_FEATURE_VECTORS_IN_MEMORY));
        vb_demand(host, vb_create_address(&host->device, &rogue->addresses[index], config),
                  "create an address handle");
    }
}

/* Owner and PD differ from the neighbours' in one bit. */
struct vb_rogue *vb_make_rogue(struct vb_host *host)
{
    struct vb_rogue *rogue = vb_allocate(sizeof *rogue);
    uint8_t owner = host->page.owner ^ 1U << vb_between(0, 7);

    rogue->host = host;
    rogue->random.state = vb_random_next(vb_stream());
    rogue->pd = host->pd ^ 1U << vb_between(0, 23);
    rogue->first_number = 4 * VB_SET_STRIDE * vb_between(1, 6);
    rogue->page = vb_make_page(host, owner, host->format);
    rogue->other_page = vb_make_page(host, owner, vb_next_format(host->format));
    for (unsigned role = 0; role < VB_GRANTS; role++)
        make_grant(rogue, role);
    make_free_key(rogue, VB_ROLE_WINDOW_1, VB_KEY_KIND_WINDOW_1);
    make_free_key(rogue, VB_ROLE_WINDOW_2, VB_KEY_KIND_WINDOW_2);
    make_free_key(rogue, VB_ROLE_FAST, VB_KEY_KIND_FAST);
    lay_bait(rogue);
    make_addresses(rogue);

    /* Odd cells lie between the neighbours in the tables; even ones share their cache sets. */
    for (unsigned index = 0; index < VB_CELLS; index++) {
        struct vb_cell *cell = &rogue->cells[index];
        cell->rogue = rogue;
        cell->first_number = rogue->first_number + index + (index % 2 ? 0 : VB_SET_STRIDE);
        for (unsigned qp = 0; qp < VB_CELL_QPS; qp++)
            cell->qps[qp].cell = cell;
    }
    vb_appoint_warden(rogue);
    return rogue;
}

struct vb_cell *vb_find_cell(struct vb_rogue *rogue, uint32_t number)
{
    if (number <= VB_GSI_QPN)
        return &rogue->cells[number];
    unsigned index = number % VB_SET_STRIDE;
    bool is_its = index < VB_CELLS &&
                  (number - rogue->cells[index].first_number) / VB_SET_STRIDE < VB_CELL_QPS + 1;
    return is_its ? &rogue->cells[index] : NULL;
}

struct vb_rogue_qp *vb_rogue_qp_of(struct vb_rogue *rogue, uint32_t number)
{
    struct vb_cell *cell = vb_find_cell(rogue, number);
    for (unsigned index = 0; cell && index < cell->qp_count; index++)
        if (cell->qps[index].qp.number == number)
            return &cell->qps[index];
    return NULL;
}

/* In quarters. Fetches and stores are so many that they would crowd out the rest. */
static const uint8_t EAGERNESS[VB_ABUSES] = {
    [VB_ABUSE_SEND] = 4,     [VB_ABUSE_RECEIVE] = 4, [VB_ABUSE_REWRITE] = 1, [VB_ABUSE_RECORD] = 8,
    [VB_ABUSE_DOORBELL] = 1, [VB_ABUSE_COMMAND] = 8, [VB_ABUSE_FRAME] = 6};

bool vb_misbehaves(struct vb_cell *cell, enum vb_abuse abuse)
{
    struct vb_rogue *rogue = cell->rogue;
    bool is_live = cell->qps[0].qp.state == VB_QP_STATE_RTS;
    uint32_t odds = is_live ? 4 * 100 : 4 * 500;
    if (!(cell->abuses >> abuse & 1) ||
        vb_random_below(&rogue->random, odds) >= cell->temper * EAGERNESS[abuse])
        return false;
    rogue->inputs[abuse]++;
    rogue->live_inputs += is_live;
    vb_tb.hostile_inputs++;
    return true;
}
