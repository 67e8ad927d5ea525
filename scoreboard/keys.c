/* Memory keys, and the buffers that requests name through them. */
#include "scoreboard/board.h"
#include "scoreboard/qp.h"

#include <stdlib.h>
#include <string.h>

static bool is_source(const struct sb_span *span)
{
    return span->right == 0 || span->right == VB_SB_REMOTE_READ;
}

static struct sb_run translate(struct sb_span *span, uint32_t offset)
{
    const struct vb_sb_key *key = &span->key->config;
    uint64_t virtual = span->sge.address + offset;
    uint64_t page = (virtual >> key->page_log) - (key->start >> key->page_log);
    uint64_t address = key->pages[page] + (virtual & ((UINT64_C(1) << key->page_log) - 1));

    return (struct sb_run){span, address, sb_rest_of_page(address, span->usable_end - offset)};
}

static void count_readers(struct sb_span *span, int change)
{
    if (!is_source(span))
        return;
    for (uint32_t offset = span->usable_start; offset < span->usable_end;) {
        struct sb_run run = translate(span, offset);
        sb_count_reader(&span->qp->engine->memory, run.address, run.length, change);
        offset += run.length;
    }
}

/* Keys may be checked as bytes move, so the part of a span that lies in its region is good. */
static void clip_to_region(struct sb_span *span, const struct vb_sb_key *key)
{
    uint64_t address = span->sge.address;
    uint64_t before = address < key->start ? key->start - address : 0;
    uint64_t into = address + before - key->start;

    if (key->pd != span->qp->config.pd || (key->rights & span->right) != span->right ||
        before >= span->sge.length || into >= key->length)
        return;
    span->usable_start = (uint32_t)before;
    span->usable_end = (uint32_t)(before + MIN(span->sge.length - before, key->length - into));
}

static void bind_span(struct sb_span *span, struct sb_key *key)
{
    span->key = key;
    clip_to_region(span, &key->config);
    span->key_trouble |= key->dying || span->usable_end - span->usable_start < span->sge.length;
    LIST_INSERT_HEAD(&key->spans, span, link);
    count_readers(span, 1);
}

static void close_span(struct sb_span *span)
{
    if (!span->listed)
        return;
    if (span->key) {
        span->bus_error |= span->key->page_table.read_failed;
        count_readers(span, -1);
    }
    LIST_REMOVE(span, link);
    span->listed = false;
    span->key = NULL;
    span->usable_end = 0;
}

static void open_span(struct sb_span *span)
{
    struct vb_sb_engine *engine = span->qp->engine;
    struct sb_key *key = sb_map_get(&engine->key_by_value, span->sge.key);

    span->listed = true;
    if (key) {
        bind_span(span, key);
    } else {
        span->key_trouble = true;
        LIST_INSERT_HEAD(&engine->memory.keyless_spans, span, link);
    }
}

void sb_open_buffer(struct sb_buffer *buffer, struct sb_span *spans, struct sb_qp *qp,
                    const struct vb_sb_sge *sges, size_t count, unsigned right)
{
    *buffer = (struct sb_buffer){.spans = spans};
    for (size_t i = 0; i < count; i++) {
        if (!sges[i].length)
            continue; /* It moves no bytes, so its key is not checked. */
        struct sb_span *span = &spans[buffer->count++];
        span->qp = qp;
        span->sge = sges[i];
        span->right = right;
        open_span(span);
        buffer->length += sges[i].length;
    }
}

void sb_close_buffer(struct sb_buffer *buffer)
{
    for (size_t i = 0; i < buffer->count; i++)
        close_span(&buffer->spans[i]);
}

bool sb_find_run(const struct sb_buffer *buffer, uint64_t offset, uint32_t length,
                 struct sb_run *run)
{
    for (size_t i = 0; i < buffer->count; i++) {
        struct sb_span *span = &buffer->spans[i];
        if (offset >= span->usable_start && offset < span->usable_end) {
            *run = translate(span, (uint32_t)offset);
            run->length = MIN(run->length, length);
            return true;
        }
        if (offset < span->sge.length)
            break;
        offset -= span->sge.length;
    }
    return false;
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
    return span->key_trouble;
}

static bool has_bus_error(const struct sb_span *span)
{
    return span->bus_error || (span->key && span->key->page_table.read_failed);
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
    struct sb_span *span;

    LIST_FOREACH (key, &engine->keys, link)
        LIST_FOREACH (span, &key->spans, link)
            if (is_source(span) && span_touches(span, address, length))
                span->bus_error = true;
}

/* A request that came before its key may yet find it. */
static void bind_keyless_spans(struct vb_sb_engine *engine, struct sb_key *key)
{
    struct sb_span *span = LIST_FIRST(&engine->memory.keyless_spans);
    while (span) {
        struct sb_span *next = LIST_NEXT(span, link);
        if (span->sge.key == key->config.key) {
            LIST_REMOVE(span, link);
            bind_span(span, key);
            sb_place_payloads(&span->qp->requester.read_data);
            sb_place_payloads(&span->qp->responder.request_data);
        }
        span = next;
    }
}

void vb_sb_add_key(struct vb_sb_engine *engine, const struct vb_sb_key *key)
{
    if (!sb_observe(engine))
        return;
    if (sb_map_get(&engine->key_by_value, key->key)) {
        sb_fail(SB_ABOUT(.engine = engine), "key %#x is created while it exists", key->key);
        return;
    }

    size_t page_count = 0;
    if (key->length)
        page_count =
            ((key->start + key->length - 1) >> key->page_log) - (key->start >> key->page_log) + 1;
    struct sb_key *kept = sb_allocate(sizeof *kept + page_count * sizeof *kept->pages);
    kept->config = *key;
    kept->config.pages = kept->pages;
    if (page_count)
        memcpy(kept->pages, key->pages, page_count * sizeof *kept->pages);
    LIST_INSERT_HEAD(&engine->keys, kept, link);
    sb_map_put(&engine->key_by_value, key->key, kept);
    bind_keyless_spans(engine, kept);
}

static struct sb_key *observe_key(struct vb_sb_engine *engine, uint32_t value)
{
    if (!sb_observe(engine))
        return NULL;
    struct sb_key *key = sb_map_get(&engine->key_by_value, value);
    if (!key)
        sb_fail(SB_ABOUT(.engine = engine), "key %#x does not exist", value);
    return key;
}

void vb_sb_begin_destroy_key(struct vb_sb_engine *engine, uint32_t key)
{
    struct sb_key *kept = observe_key(engine, key);
    struct sb_span *span;

    if (!kept)
        return;
    kept->dying = true;
    LIST_FOREACH (span, &kept->spans, link)
        span->key_trouble = true;
}

void vb_sb_end_destroy_key(struct vb_sb_engine *engine, uint32_t key)
{
    struct sb_key *kept = observe_key(engine, key);
    if (kept)
        sb_free_key(engine, kept);
}

void sb_free_key(struct vb_sb_engine *engine, struct sb_key *key)
{
    while (!LIST_EMPTY(&key->spans))
        close_span(LIST_FIRST(&key->spans));
    sb_free_ranges(engine, &key->page_table);
    sb_map_remove(&engine->key_by_value, key->config.key);
    LIST_REMOVE(key, link);
    free(key);
}
