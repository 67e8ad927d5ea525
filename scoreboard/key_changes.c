/* Binds, fast registrations and invalidations: which may succeed, which may fail, and what they
 * leave behind. */
#include "scoreboard/qp.h"

#include <string.h>

enum { LEAST_PAGE_LOG = 12, GREATEST_PAGE_LOG = 31, WINDOW_LENGTH_BITS = 48 };

static struct sb_key_change *new_change(struct sb_qp *qp, enum sb_change_kind kind,
                                        size_t page_bytes)
{
    struct sb_key_change *change = sb_allocate(sizeof *change + page_bytes);

    change->qp = qp;
    change->agent = &qp->requester;
    change->kind = kind;
    return change;
}

struct sb_key_change *sb_new_invalidation(struct sb_qp *qp, const void *agent, uint32_t key)
{
    struct sb_key_change *change = new_change(qp, SB_INVALIDATION, 0);

    change->agent = agent;
    change->config.key = key;
    return change;
}

struct sb_key_change *sb_new_binding(struct sb_qp *qp, const struct vb_sb_bind *bind)
{
    struct sb_key_change *change = new_change(qp, SB_BINDING, 0);

    change->parent = bind->parent;
    change->config = (struct vb_sb_key){.key = bind->key,
                                        .kind = bind->kind,
                                        .rights = bind->rights & SB_REMOTE_RIGHTS,
                                        .zero_based = bind->zero_based,
                                        .start = bind->start,
                                        .length = bind->length};
    return change;
}

static bool has_valid_pages(const struct vb_sb_key *config)
{
    return !config->pages ||
           (config->page_log >= LEAST_PAGE_LOG && config->page_log <= GREATEST_PAGE_LOG);
}

struct sb_key_change *sb_new_registration(struct sb_qp *qp,
                                          const struct vb_sb_registration *registration)
{
    const struct vb_sb_key *config = &registration->key;
    size_t page_count = has_valid_pages(config) ? sb_count_pages(config) : 0;
    struct sb_key_change *change = new_change(qp, SB_REGISTRATION, page_count * sizeof(uint64_t));

    change->config = *config;
    if (config->pages)
        change->config.pages = memcpy(change->pages, config->pages, page_count * sizeof(uint64_t));
    change->page_list = (struct vb_sb_range){.directions = VB_SB_ENGINE_READS,
                                             .address = registration->list_address,
                                             .length = registration->list_bytes};
    return change;
}

bool sb_change_ends(const struct sb_key_change *change, const struct sb_mapping *mapping)
{
    if (mapping->agent == change->agent)
        return mapping->made_at < change->began_at;
    return mapping->settled_at && mapping->settled_at < change->began_at;
}

/* ---- Can it succeed? SB_GONE stands for no, and SB_SURE for must. ---- */

/* A key as a change finds it, once its agent's earlier changes have run. */
struct prospect {
    bool known;
    uint32_t value;
    const struct sb_mapping *mapping; /* NULL if it is free. */
};

static struct prospect foresee(const struct sb_key *key, struct sb_key_change *change)
{
    const struct sb_key_change *last = TAILQ_LAST(&key->changes, sb_key_changes);
    const struct sb_mapping *mapping = TAILQ_LAST(&key->mappings, sb_mappings);
    const struct sb_key_change *other;

    TAILQ_FOREACH (other, &key->changes, link)
        change->raced |= other->agent != change->agent;
    return (struct prospect){
        .known = !change->raced && !key->doubted && !key->dying_at,
        .value = last ? last->config.key : key->value,
        .mapping = last && mapping && mapping->made_at != last->began_at ? NULL : mapping,
    };
}

static enum sb_view provided(const struct prospect *prospect, bool condition)
{
    if (!prospect->known)
        return SB_DOUBTFUL;
    return condition ? SB_SURE : SB_GONE;
}

static enum sb_view judge_invalidation(const struct sb_key_change *change, const struct sb_key *key,
                                       const struct prospect *prospect)
{
    const struct sb_mapping *mapping = prospect->mapping;
    bool is_anothers =
        key->kind == VB_SB_WINDOW_2 && mapping && mapping->qpn != change->qp->config.qpn;
    enum sb_view unbound = SB_SURE - sb_view_windows(key, change->agent);

    if (key->kind != VB_SB_FAST && key->kind != VB_SB_WINDOW_2)
        return SB_GONE;
    return MIN(unbound, provided(prospect, prospect->value == change->config.key && !is_anothers));
}

static bool parent_allows(const struct sb_mapping *parent, const struct sb_key_change *change)
{
    const struct vb_sb_key *window = &change->config;
    bool writes = window->rights & (VB_SB_REMOTE_WRITE | VB_SB_REMOTE_ATOMIC);
    unsigned needed = VB_SB_MAY_BIND | (writes ? VB_SB_LOCAL_WRITE : 0);

    return parent->root == parent && parent->key->pd == change->qp->config.pd &&
           (!parent->key->privileged || change->qp->config.privileged) &&
           (parent->rights & needed) == needed && window->start >= parent->first &&
           window->length <= parent->length &&
           window->start - parent->first <= parent->length - window->length;
}

static enum sb_view judge_binding(const struct sb_key_change *change, const struct sb_key *key,
                                  const struct prospect *prospect)
{
    bool is_type_1 = key->kind == VB_SB_WINDOW_1;

    if (key->kind < VB_SB_WINDOW_1 || key->kind != change->config.kind ||
        change->config.length >> WINDOW_LENGTH_BITS)
        return SB_GONE;
    if (!change->config.length)
        return is_type_1 ? provided(prospect, true) : SB_GONE;

    const struct sb_mapping *parent =
        sb_find_mapping(change->qp->engine, change->parent, change->agent);
    if (!parent || !parent_allows(parent, change))
        return SB_GONE;
    return MIN(sb_view_mapping(parent, change->agent),
               provided(prospect, is_type_1 || !prospect->mapping));
}

static enum sb_view judge(struct sb_key_change *change, const struct sb_key *key)
{
    if (!key || key->pd != change->qp->config.pd)
        return SB_GONE;
    struct prospect prospect = foresee(key, change);

    if (change->kind == SB_INVALIDATION)
        return judge_invalidation(change, key, &prospect);
    if (change->kind == SB_BINDING)
        return judge_binding(change, key, &prospect);
    if (key->kind != VB_SB_FAST || !change->qp->config.privileged ||
        !has_valid_pages(&change->config))
        return SB_GONE;
    return provided(&prospect, !prospect.mapping);
}

/* ---- Begin and end ---- */

static void make_mapping(struct sb_key_change *change)
{
    struct vb_sb_engine *engine = change->qp->engine;
    bool binds = change->kind == SB_BINDING;

    if (change->kind == SB_INVALIDATION || (binds && !change->config.length))
        return;
    struct sb_mapping *parent =
        binds ? sb_find_mapping(engine, change->parent, change->agent) : NULL;
    struct sb_mapping *mapping = sb_add_mapping(engine, change->key, &change->config, parent);
    mapping->agent = change->agent;
    mapping->qpn = change->qp->config.qpn;
    sb_add_range(engine, &mapping->page_table, &change->page_list);
    sb_offer_mapping(engine, mapping);
}

static bool try_to_begin(struct sb_key_change *change)
{
    struct vb_sb_engine *engine = change->qp->engine;
    struct sb_key *key = sb_find_key(engine, change->config.key);
    enum sb_view prospect = judge(change, key);

    change->may_fail |= prospect != SB_SURE;
    if (prospect == SB_GONE)
        return false;
    change->state = SB_CHANGE_BEGUN;
    change->began_at = ++engine->board->now; /* One observation may begin several, in order. */
    change->key = key;
    TAILQ_INSERT_TAIL(&key->changes, change, link);
    sb_note_key_change(engine, key, change->agent);
    make_mapping(change);
    return true;
}

void sb_begin_change(struct sb_key_change *change)
{
    struct vb_sb_engine *engine = change->qp->engine;

    if (try_to_begin(change)) {
        sb_retry_blocked_changes(engine);
    } else {
        change->state = SB_CHANGE_BLOCKED;
        LIST_INSERT_HEAD(&engine->keys.blocked_changes, change, blocked_link);
    }
}

void sb_retry_blocked_changes(struct vb_sb_engine *engine)
{
    struct sb_key_change *change = LIST_FIRST(&engine->keys.blocked_changes);

    while (change) {
        if (!try_to_begin(change)) {
            change = LIST_NEXT(change, blocked_link);
            continue;
        }
        LIST_REMOVE(change, blocked_link);
        sb_advance_requests(change->qp);
        sb_review_messages(change->qp);
        change = LIST_FIRST(&engine->keys.blocked_changes);
    }
}

static bool was_disturbed(const struct sb_key *key, const struct sb_key_change *change)
{
    if (!key)
        return true;
    bool own = key->last_agent == change->agent;
    return (own ? key->changed_by_another_at : key->changed_at) > change->began_at;
}

bool sb_change_may_fail(const struct sb_key_change *change)
{
    if (!change || change->state == SB_CHANGE_SETTLED)
        return false;
    if (change->may_fail || !change->key)
        return change->may_fail;
    if (change->kind == SB_INVALIDATION && change->key->windows_changed_at > change->began_at)
        return true;
    return was_disturbed(change->key, change) ||
           (change->kind == SB_BINDING && change->config.length &&
            was_disturbed(sb_find_key(change->qp->engine, change->parent), change));
}

static void leave_key(struct sb_key_change *change, enum sb_outcome outcome)
{
    struct vb_sb_engine *engine = change->qp->engine;
    struct sb_key *key = change->key;

    if (outcome == SB_TOOK_EFFECT) {
        key->value = change->config.key;
        key->doubted = change->raced || was_disturbed(key, change);
    }
    key->doubted |= outcome == SB_OUTCOME_UNKNOWN;
    TAILQ_REMOVE(&key->changes, change, link);
    change->key = NULL;
    sb_note_key_change(engine, key, change->agent);

    for (struct sb_mapping *mapping = TAILQ_FIRST(&key->mappings), *next; mapping; mapping = next) {
        bool is_own = mapping->made_at == change->began_at;

        next = TAILQ_NEXT(mapping, link);
        if (is_own)
            mapping->settled_at = engine->board->now;
        if (is_own ? outcome == SB_HAD_NO_EFFECT
                   : outcome == SB_TOOK_EFFECT && sb_change_ends(change, mapping))
            sb_free_mapping(engine, mapping, !is_own);
    }
}

void sb_end_change(struct sb_key_change *change, enum sb_outcome outcome)
{
    if (!change || change->state == SB_CHANGE_SETTLED)
        return;
    if (change->state == SB_CHANGE_BLOCKED)
        LIST_REMOVE(change, blocked_link);
    change->may_fail = sb_change_may_fail(change);
    change->state = outcome == SB_TOOK_EFFECT ? SB_CHANGE_SETTLED : SB_CHANGE_IDLE;
    if (change->key)
        leave_key(change, outcome);
}
