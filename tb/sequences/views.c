#include "tb/port.h"
#include "tb/sequences/internal.h"

#include <inttypes.h>

struct page_list {
    struct vb_page_list list;
    struct page_list *older;
};

struct view_state {
    struct vb_view view;
    struct vb_key key;
    struct page_list *lists; /* the engine reads them in place, so all stay as long as the key */
};

static enum vb_sb_key_kind judged_kind(enum vb_key_kind kind)
{
    if (kind == VB_KEY_KIND_FAST)
        return VB_SB_FAST;
    return kind == VB_KEY_KIND_WINDOW_1 ? VB_SB_WINDOW_1 : VB_SB_WINDOW_2;
}

struct vb_view *vb_make_view(struct vb_host *host, const struct vb_view_options *options)
{
    struct view_state *state = vb_allocate(sizeof *state);
    struct vb_key_config config = {.index = options->index,
                                   .key_byte = vb_between(0, UINT8_MAX),
                                   .pd = vb_pd_of(host, options->pd),
                                   .kind = options->kind};
    vb_demand(host, vb_create_key(&host->device, &state->key, &config), "create a key");
    state->view = (struct vb_view){.host = host, .kind = config.kind, .key = state->key.value};
    vb_sb_add_key(vb_judge_of(host), &(struct vb_sb_key){.key = state->key.value,
                                                         .kind = judged_kind(config.kind),
                                                         .pd = config.pd});
    VB_TRACE(host, "create", "key 0x%x: %s, PD %u", state->key.value, vb_key_kind_name(config.kind),
             config.pd);
    return &state->view;
}

enum vb_key_kind vb_revocable_kind(const struct vb_end *end)
{
    return vb_can_post(end, VB_WR_FAST_REGISTER) ? VB_KEY_KIND_FAST : VB_KEY_KIND_WINDOW_2;
}

int vb_try_destroy_view(struct vb_view *view)
{
    struct view_state *state = (struct view_state *)view;
    int result = vb_remove_key(view->host, &state->key);
    if (result != 0)
        return result;
    while (state->lists) {
        struct page_list *pages = state->lists;
        state->lists = pages->older;
        vb_release_page_list(&pages->list);
        vb_free(pages);
    }
    vb_free(state);
    return 0;
}

void vb_destroy_view(struct vb_view *view)
{
    const struct vb_host *host = view->host;
    vb_demand(host, vb_try_destroy_view(view), "destroy a key");
}

struct vb_sge vb_view_slice(const struct vb_view *view, uint64_t offset, uint32_t length)
{
    return (struct vb_sge){.address = view->start + offset, .length = length, .key = view->key};
}

static unsigned rights_for(const struct vb_end *end, const struct vb_work *work)
{
    if (work->rights != VB_DRAWN)
        return work->rights;
    unsigned rights = VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ;
    if (vb_format_has(vb_format_of(end), VB_FEATURE_MAPPED_ATOMICS))
        rights |= VB_RIGHT_REMOTE_ATOMIC;
    return work->opcode == VB_WR_BIND ? rights : rights | VB_RIGHT_LOCAL_WRITE | VB_RIGHT_BIND;
}

static void word_bind(const struct vb_work *work, struct vb_wording *wording, uint32_t key)
{
    struct vb_mapping *mapping = &wording->posted.mapping;
    mapping->start = work->shown.address;
    if (work->window_length > 0)
        mapping->length = work->window_length;
    mapping->window_kind = work->view->kind;
    mapping->parent_key = work->shown.key;
    wording->judged.bind = (struct vb_sb_bind){.key = key,
                                               .kind = judged_kind(mapping->window_kind),
                                               .parent = mapping->parent_key,
                                               .rights = mapping->rights,
                                               .zero_based = mapping->zero_based,
                                               .start = mapping->start,
                                               .length = mapping->length};
}

static void list_pages(const struct vb_end *end, struct vb_view *view, struct vb_wording *wording,
                       uint32_t count)
{
    struct view_state *state = (struct view_state *)view;
    struct page_list *pages = vb_allocate(sizeof *pages);
    vb_demand(end->host,
              vb_list_key_pages(vb_page_of(end), &pages->list, view->key, wording->pages, count),
              "list the pages of a key");
    pages->older = state->lists;
    state->lists = pages;
    wording->posted.mapping.pages = &pages->list;
    wording->judged.registration.key.pages = wording->pages;
    wording->judged.registration.list_address = pages->list.block.bus;
    wording->judged.registration.list_bytes = pages->list.block.bytes;
}

/* The key gets an address of its own, which agrees with the region's only within a page. */
static void word_registration(const struct vb_end *end, const struct vb_work *work,
                              struct vb_wording *wording, uint32_t key)
{
    const struct vb_region_state *region = vb_region_holding(end->host, &work->shown);
    uint64_t offset = work->shown.address - region->region.start;
    uint64_t in_page = (region->page_offset + offset) % (1ULL << work->page_log);
    uint32_t count = vb_count_pages(in_page, work->shown.length, work->page_log);
    wording->pages = vb_list_bus_pages(&region->region, offset - in_page, count, work->page_log);

    struct vb_mapping *mapping = &wording->posted.mapping;
    mapping->start = vb_draw_virtual_page(work->page_log) + in_page;
    mapping->page_log = work->page_log;
    mapping->first_page = wording->pages[0];
    enum vb_format format = vb_format_of(end);
    wording->judged.registration.key = (struct vb_sb_key){
        .key = key,
        .rights = mapping->rights |
                  (vb_format_has_trait(format, VB_REGISTRATION_GRANTS_BIND) ? VB_RIGHT_BIND : 0),
        .zero_based = mapping->zero_based,
        .start = mapping->start,
        .length = mapping->length,
        .page_log = work->bad_pages ? 0 : mapping->page_log,
        .bus_address = mapping->first_page + in_page};
    if (vb_area_is_paged(region->area) ||
        !vb_format_has(format, VB_FEATURE_CONTIGUOUS_REGISTRATION))
        list_pages(end, work->view, wording, count);
}

void vb_word_mapping(const struct vb_end *end, const struct vb_work *work,
                     struct vb_wording *wording)
{
    struct vb_view *view = work->view;
    if (!view)
        vb_fail("a %s needs a view; see VB_SHOW", vb_facts_of(work->opcode).name);
    struct vb_mapping *mapping = &wording->posted.mapping;
    *mapping = (struct vb_mapping){
        .key = view->key,
        .key_byte = work->key_byte == VB_DRAWN ? view->key + vb_between(1, 15) : work->key_byte,
        .rights = rights_for(end, work),
        .zero_based = work->zero_based,
        .length = work->shown.length};
    uint32_t key = (view->key & ~(uint32_t)UINT8_MAX) | mapping->key_byte;
    if (work->opcode == VB_WR_BIND)
        word_bind(work, wording, key);
    else
        word_registration(end, work, wording, key);

    view->key = key;
    view->start = mapping->zero_based ? 0 : mapping->start;
    VB_TRACE(end->host, "show",
             "key 0x%x: %" PRIu64 " bytes of key 0x%x at 0x%" PRIx64 ", rights %u", key,
             mapping->length, work->shown.key, view->start, mapping->rights);
}
