/* The key table, and what each key grants. */
#include "scoreboard/board.h"
#include "scoreboard/coverage_samples.h"

#include <stdlib.h>
#include <string.h>

enum { KEY_BYTE_BITS = 8 };

struct sb_key *sb_find_key(const struct vb_sb_engine *engine, uint32_t value)
{
    return sb_map_get(&engine->keys.by_index, value >> KEY_BYTE_BITS);
}

void sb_note_key_change(struct vb_sb_engine *engine, struct sb_key *key, const void *agent)
{
    if (agent != key->last_agent)
        key->changed_by_another_at = key->changed_at;
    key->last_agent = agent;
    key->changed_at = engine->board->now;
}

/* ---- Mappings ---- */

size_t sb_count_pages(const struct vb_sb_key *config)
{
    if (!config->pages || !config->length)
        return 0;
    uint64_t last = config->start + config->length - 1;
    return (last >> config->page_log) - (config->start >> config->page_log) + 1;
}

struct sb_mapping *sb_add_mapping(struct vb_sb_engine *engine, struct sb_key *key,
                                  const struct vb_sb_key *config, struct sb_mapping *parent)
{
    size_t page_bytes = sb_count_pages(config) * sizeof *config->pages;
    struct sb_mapping *mapping = sb_allocate(sizeof *mapping + page_bytes);

    mapping->key = key;
    mapping->value = config->key;
    mapping->rights = config->rights;
    mapping->zero_based = config->zero_based;
    mapping->first = config->zero_based ? 0 : config->start;
    mapping->length = config->length;
    mapping->made_at = engine->board->now;
    mapping->root = parent ? parent : mapping;
    TAILQ_INSERT_TAIL(&key->mappings, mapping, link);

    if (parent) {
        mapping->root_offset = config->start - parent->first;
        parent->key->windows_changed_at = engine->board->now;
        LIST_INSERT_HEAD(&parent->windows, mapping, window_link);
    } else if (page_bytes) {
        mapping->page_log = config->page_log;
        mapping->first_byte = config->start % (UINT64_C(1) << config->page_log);
        memcpy(mapping->pages, config->pages, page_bytes);
    } else {
        mapping->contiguous = true;
        mapping->first_byte = config->bus_address;
    }
    return mapping;
}

static void free_alone(struct vb_sb_engine *engine, struct sb_mapping *mapping, bool invalidated)
{
    TAILQ_REMOVE(&mapping->key->mappings, mapping, link);
    sb_revoke_mapping(mapping, invalidated);
    sb_free_ranges(engine, &mapping->page_table);
    if (mapping->root != mapping) {
        mapping->root->key->windows_changed_at = engine->board->now;
        LIST_REMOVE(mapping, window_link);
    }
    free(mapping);
}

/* Only windows that were in doubt can be left on a mapping that ends. */
void sb_free_mapping(struct vb_sb_engine *engine, struct sb_mapping *mapping, bool invalidated)
{
    for (struct sb_mapping *window = LIST_FIRST(&mapping->windows), *next; window; window = next) {
        next = LIST_NEXT(window, window_link);
        free_alone(engine, window, invalidated);
    }
    free_alone(engine, mapping, invalidated);
}

enum sb_view sb_view_mapping(const struct sb_mapping *mapping, const void *agent)
{
    const struct sb_key *key = mapping->key;
    bool doubtful = key->doubted || key->dying_at;
    const struct sb_key_change *change;

    TAILQ_FOREACH (change, &key->changes, link) {
        if (change->agent != agent)
            doubtful = true;
        else if (sb_change_ends(change, mapping) && !change->overtaken)
            return SB_GONE;
        else
            doubtful |= sb_change_ends(change, mapping);
    }
    return doubtful ? SB_DOUBTFUL : SB_SURE;
}

struct sb_mapping *sb_find_mapping(const struct vb_sb_engine *engine, uint32_t value,
                                   const void *agent)
{
    const struct sb_key *key = sb_find_key(engine, value);
    struct sb_mapping *mapping = key ? TAILQ_LAST(&key->mappings, sb_mappings) : NULL;

    while (mapping && (mapping->value != value || sb_view_mapping(mapping, agent) == SB_GONE))
        mapping = TAILQ_PREV(mapping, sb_mappings, link);
    return mapping;
}

enum sb_view sb_view_windows(const struct sb_key *key, const void *agent)
{
    enum sb_view view = SB_GONE;
    const struct sb_mapping *mapping;
    const struct sb_mapping *window;

    TAILQ_FOREACH (mapping, &key->mappings, link)
        LIST_FOREACH (window, &mapping->windows, window_link)
            view = MAX(view, sb_view_mapping(window, agent));
    return view;
}

/* ---- Commands ---- */

void vb_sb_add_key(struct vb_sb_engine *engine, const struct vb_sb_key *key)
{
    if (!sb_observe(engine))
        return;
    if (sb_find_key(engine, key->key)) {
        sb_fail(SB_ABOUT(.engine = engine), "key %#x is created while it exists", key->key);
        return;
    }

    struct sb_key *kept = sb_allocate(sizeof *kept);
    kept->value = key->key;
    kept->kind = key->kind;
    kept->pd = key->pd;
    kept->privileged = key->kind == VB_SB_REGION && key->privileged;
    TAILQ_INIT(&kept->mappings);
    TAILQ_INIT(&kept->changes);
    LIST_INSERT_HEAD(&engine->keys.all, kept, link);
    sb_map_put(&engine->keys.by_index, key->key >> KEY_BYTE_BITS, kept);
    sb_note_key_change(engine, kept, SB_OUTSIDER);
    if (key->kind == VB_SB_REGION)
        sb_offer_mapping(engine, sb_add_mapping(engine, kept, key, NULL));
    sb_retry_blocked_changes(engine);
}

static void free_key(struct vb_sb_engine *engine, struct sb_key *key)
{
    struct sb_key_change *change;

    sb_map_remove(&engine->keys.by_index, key->value >> KEY_BYTE_BITS);
    TAILQ_FOREACH (change, &key->changes, link) {
        change->key = NULL;
        change->may_fail = true;
    }
    for (struct sb_mapping *mapping = TAILQ_FIRST(&key->mappings), *next; mapping; mapping = next) {
        next = TAILQ_NEXT(mapping, link);
        sb_free_mapping(engine, mapping, false);
    }
    LIST_REMOVE(key, link);
    free(key);
}

void sb_free_keys(struct vb_sb_engine *engine)
{
    for (struct sb_key *key = LIST_FIRST(&engine->keys.all), *next; key; key = next) {
        next = LIST_NEXT(key, link);
        free_key(engine, key);
    }
    sb_map_free(&engine->keys.by_index);
}

static struct sb_key *observe_key(struct vb_sb_engine *engine, uint32_t value)
{
    if (!sb_observe(engine))
        return NULL;
    struct sb_key *key = sb_find_key(engine, value);
    if (!key)
        sb_fail(SB_ABOUT(.engine = engine), "key %#x does not exist", value);
    return key;
}

void vb_sb_begin_destroy_key(struct vb_sb_engine *engine, uint32_t key)
{
    struct sb_key *kept = observe_key(engine, key);

    if (!kept)
        return;
    kept->dying_at = engine->board->now;
    kept->had_windows = sb_view_windows(kept, SB_OUTSIDER) != SB_GONE;
    sb_note_key_change(engine, kept, SB_OUTSIDER);
    if (kept->kind >= VB_SB_WINDOW_1)
        sb_retry_blocked_changes(engine);
}

void vb_sb_end_destroy_key(struct vb_sb_engine *engine, uint32_t key, bool accepted)
{
    const struct sb_subject *about = SB_ABOUT(.engine = engine);
    struct sb_key *kept = observe_key(engine, key);

    if (!kept)
        return;
    if (accepted && sb_view_windows(kept, SB_OUTSIDER) == SB_SURE)
        sb_fail(about, "key %#x is destroyed while a window is bound to it", key);
    else if (!accepted && !kept->had_windows && kept->windows_changed_at < kept->dying_at)
        sb_fail(about, "the destruction of key %#x is refused, but no window is bound to it", key);
    sb_cover_key_destroy(engine, kept, accepted);
    kept->dying_at = 0;
    if (accepted)
        free_key(engine, kept);
}
