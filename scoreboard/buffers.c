/* The buffers that requests name through keys. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

static bool is_source(const struct sb_span *span)
{
    return span->right == 0 || span->right & (VB_SB_REMOTE_READ | VB_SB_REMOTE_ATOMIC);
}

static struct sb_run translate(struct sb_span *span, uint32_t offset)
{
    const struct sb_mapping *mapping = span->mapping;
    const struct sb_mapping *root = mapping->root;
    uint64_t into = span->sge.address + offset - mapping->first;
    uint64_t address = root->first_byte + mapping->root_offset + into;

    if (!root->contiguous)
        address = root->pages[address >> root->page_log] +
                  (address & ((UINT64_C(1) << root->page_log) - 1));
    return (struct sb_run){span, address, sb_rest_of_page(address, span->usable_end - offset)};
}

static void count_readers(struct sb_span *span, int change)
{
    if (!is_source(span))
        return;
    for (uint32_t offset = span->usable_start; offset < span->usable_end;) {
        struct sb_run run = translate(span, offset);
        sb_count_reader(&span->user->engine->memory, run.address, run.length, change);
        offset += run.length;
    }
}

/* ---- A span and its mapping ---- */

static enum sb_key_check check_rights(const struct sb_span *span, const struct sb_mapping *mapping)
{
    const struct sb_key *key = mapping->key;
    const struct sb_qp *qp = span->user->qp;

    if (key->pd != span->user->pd)
        return SB_KEY_OF_OTHER_PD;
    if (key->privileged && qp && !qp->config.privileged)
        return SB_KEY_PRIVILEGED;
    if (key->kind >= VB_SB_WINDOW_1 && !(span->right & SB_REMOTE_RIGHTS))
        return SB_KEY_IS_WINDOW;
    if (key->kind == VB_SB_WINDOW_2 && qp && mapping->qpn != qp->config.qpn)
        return SB_KEY_OF_OTHER_QP;
    return (mapping->rights & span->right) == span->right ? SB_KEY_ALLOWS : SB_KEY_LACKS_RIGHT;
}

/* Keys may be checked as bytes move, so the part of a span that lies in its mapping is good. */
static enum sb_key_check clip(struct sb_span *span, const struct sb_mapping *mapping)
{
    uint64_t address = span->sge.address;
    uint64_t before = address < mapping->first ? mapping->first - address : 0;
    uint64_t into = address + before - mapping->first;

    if (before >= span->sge.length || into >= mapping->length)
        return SB_KEY_TOO_SHORT;
    uint64_t usable = MIN(span->sge.length - before, mapping->length - into);
    span->usable_start = (uint32_t)before;
    span->usable_end = (uint32_t)(before + usable);
    return usable < span->sge.length ? SB_KEY_TOO_SHORT : SB_KEY_ALLOWS;
}

/* An invalidation may overtake an earlier read of its own QP. */
static bool is_in_doubt(const struct sb_span *span)
{
    const void *agent = span->right == VB_SB_REMOTE_READ ? SB_OUTSIDER : span->agent;
    return sb_view_mapping(span->mapping, agent) == SB_DOUBTFUL;
}

static void attach(struct sb_span *span, struct sb_mapping *mapping)
{
    /* Which QP takes a receive of an SRQ is not known. */
    bool may_lack_privilege = mapping->key->privileged && !span->user->qp;

    span->mapping = mapping;
    span->check = check_rights(span, mapping);
    if (span->check == SB_KEY_ALLOWS)
        span->check = clip(span, mapping);
    span->key_trouble |= span->check != SB_KEY_ALLOWS || may_lack_privilege || is_in_doubt(span);
    if (span->check == SB_KEY_ALLOWS) {
        span->has_served = true;
        span->key_class = sb_classify_key(mapping);
        span->zero_based = mapping->zero_based;
    }
    LIST_INSERT_HEAD(&mapping->spans, span, link);
    count_readers(span, 1);
}

static void open_span(struct sb_span *span)
{
    struct vb_sb_engine *engine = span->user->engine;
    struct sb_mapping *mapping = sb_find_mapping(engine, span->sge.key, span->agent);

    span->listed = true;
    if (mapping) {
        attach(span, mapping);
    } else {
        span->key_trouble = true;
        span->check = SB_KEY_MISSING;
        LIST_INSERT_HEAD(&engine->keys.keyless_spans, span, link);
    }
}

static void close_span(struct sb_span *span)
{
    if (!span->listed)
        return;
    if (span->mapping) {
        span->bus_error |= span->mapping->root->page_table.read_failed;
        span->key_trouble |= is_in_doubt(span);
        count_readers(span, -1);
    }
    LIST_REMOVE(span, link);
    span->listed = false;
    span->mapping = NULL;
    span->usable_start = 0;
    span->usable_end = 0;
}

void sb_offer_mapping(struct vb_sb_engine *engine, struct sb_mapping *mapping)
{
    for (struct sb_span *span = LIST_FIRST(&engine->keys.keyless_spans), *next; span; span = next) {
        next = LIST_NEXT(span, link);
        if (span->sge.key != mapping->value)
            continue;
        LIST_REMOVE(span, link);
        attach(span, mapping);
        sb_extend_openings(span->user->pool);
        if (span->user->qp) {
            sb_place_payloads(&span->user->qp->requester.read_data);
            sb_place_payloads(&span->user->qp->responder.request_data);
        }
    }
}

void sb_revoke_mapping(struct sb_mapping *mapping, bool invalidated)
{
    while (!LIST_EMPTY(&mapping->spans)) {
        struct sb_span *span = LIST_FIRST(&mapping->spans);

        /* Destroying a key waits for what is read through it, but not for an atomic's answer. */
        if ((invalidated || span->right == VB_SB_REMOTE_ATOMIC) && !span->usable_start)
            span->revoked_end = span->usable_end;
        close_span(span);
        span->key_trouble = true;
        span->check = SB_KEY_MISSING;
        if (!span->placed)
            open_span(span);
    }
}

/* ---- Buffers ---- */

void sb_describe_buffer(struct sb_buffer *buffer, struct sb_span *spans,
                        const struct sb_key_user *user, const struct vb_sb_sge *sges, size_t count,
                        unsigned right)
{
    *buffer = (struct sb_buffer){.spans = spans};
    for (size_t i = 0; i < count; i++) {
        if (!sges[i].length)
            continue; /* It moves no bytes, so its key is not checked. */
        struct sb_span *span = &spans[buffer->count++];
        span->user = user;
        span->sge = sges[i];
        span->right = right;
        buffer->length += sges[i].length;
    }
}

void sb_open_buffer(struct sb_buffer *buffer, const void *agent)
{
    for (size_t i = 0; i < buffer->count; i++) {
        buffer->spans[i].agent = agent;
        open_span(&buffer->spans[i]);
    }
}

void sb_close_buffer(struct sb_buffer *buffer)
{
    for (size_t i = 0; i < buffer->count; i++) {
        close_span(&buffer->spans[i]);
        buffer->spans[i].revoked_end = 0;
    }
}

/* Makes the offset one into the span that it returns. */
static struct sb_span *find_span(const struct sb_buffer *buffer, uint64_t *offset)
{
    for (size_t i = 0; i < buffer->count; i++) {
        if (*offset < buffer->spans[i].sge.length)
            return &buffer->spans[i];
        *offset -= buffer->spans[i].sge.length;
    }
    return NULL;
}

bool sb_find_run(const struct sb_buffer *buffer, uint64_t offset, uint32_t length,
                 struct sb_run *run)
{
    struct sb_span *span = find_span(buffer, &offset);

    if (!span || offset < span->usable_start || offset >= span->usable_end)
        return false;
    *run = translate(span, (uint32_t)offset);
    run->length = MIN(run->length, length);
    return true;
}

bool sb_find_atomic_run(const struct sb_buffer *buffer, struct sb_run *run)
{
    return sb_find_run(buffer, 0, SB_ATOMIC_BYTES, run) && run->length == SB_ATOMIC_BYTES &&
           run->address % SB_ATOMIC_BYTES == 0;
}

bool sb_is_mapped_askew(const struct sb_buffer *buffer)
{
    struct sb_run run;

    return buffer->length > 0 && buffer->spans[0].sge.address % buffer->length == 0 &&
           sb_find_run(buffer, 0, 1, &run) && run.address % buffer->length != 0;
}

uint32_t sb_count_revoked(const struct sb_buffer *buffer, uint64_t offset)
{
    const struct sb_span *span = find_span(buffer, &offset);
    return span && offset < span->revoked_end ? span->revoked_end - (uint32_t)offset : 0;
}

bool sb_may_have_read(const struct sb_buffer *buffer)
{
    for (size_t i = 0; i < buffer->count; i++) {
        const struct sb_span *span = &buffer->spans[i];
        if (span->usable_end - span->usable_start < span->sge.length &&
            span->revoked_end < span->sge.length)
            return false;
    }
    return true;
}

static bool any_span(const struct sb_buffer *buffer, uint64_t reach,
                     bool (*test)(const struct sb_span *span))
{
    uint64_t start = 0;
    for (size_t i = 0; i < buffer->count && start < reach; i++) {
        if (test(&buffer->spans[i]))
            return true;
        start += buffer->spans[i].sge.length;
    }
    return false;
}

static bool has_key_trouble(const struct sb_span *span)
{
    return span->key_trouble || (span->mapping && is_in_doubt(span));
}

static bool has_bus_error(const struct sb_span *span)
{
    return span->bus_error || (span->mapping && span->mapping->root->page_table.read_failed);
}

bool sb_has_key_trouble(const struct sb_buffer *buffer, uint64_t reach)
{
    return any_span(buffer, reach, has_key_trouble);
}

bool sb_has_bus_error(const struct sb_buffer *buffer, uint64_t reach)
{
    return any_span(buffer, reach, has_bus_error);
}

static bool span_touches(struct sb_span *span, uint64_t address, uint32_t length)
{
    for (uint32_t offset = span->usable_start; offset < span->usable_end;) {
        struct sb_run run = translate(span, offset);
        if (sb_overlap(run.address, run.length, address, length))
            return true;
        offset += run.length;
    }
    return false;
}

/* Pages only count their readers, so this searches. Bus errors are rare. */
void sb_fail_readers(struct vb_sb_engine *engine, uint64_t address, uint32_t length)
{
    struct sb_key *key;
    struct sb_mapping *mapping;
    struct sb_span *span;

    LIST_FOREACH (key, &engine->keys.all, link)
        TAILQ_FOREACH (mapping, &key->mappings, link)
            LIST_FOREACH (span, &mapping->spans, link)
                if (is_source(span) && span_touches(span, address, length))
                    span->bus_error = true;
}
