#include "sim/boundaries.h"

#include "model/engine.h"

#include <stdio.h>

enum { MAX_FIELD_BYTES = 64 };

/* One queue on both sides. If the RTL lacks it, the signals are zeroed and it seems to stay empty.
 */
struct pair {
    const struct vb_boundary *boundary;
    char name[128];
    const struct fifo_state *state;
    const uint8_t *model_items;
    struct vb_rtl_signal head, tail, items;
};

struct vb_queue_pairs {
    size_t count;
    struct pair pairs[];
};

static bool find_pair(struct pair *pair, const struct vb_engine *engine,
                      const struct vb_boundary *boundary, unsigned index)
{
    const uint8_t *model = (const uint8_t *)engine->model + index * boundary->stride;
    const char *star = strchr(boundary->instance, '*');
    struct vb_rtl *rtl = engine->rtl;
    unsigned site = engine->site->index;

    *pair = (struct pair){boundary, .state = (const void *)(model + boundary->state_offset),
                          .model_items = model + boundary->items_offset};
    if (star)
        snprintf(pair->name, sizeof pair->name, "%.*s%u%s", (int)(star - boundary->instance),
                 boundary->instance, index, star + 1);
    else
        snprintf(pair->name, sizeof pair->name, "%s", boundary->instance);
    return rtl->find_signal && rtl->find_signal(rtl, site, pair->name, "items_q", &pair->items) &&
           rtl->find_signal(rtl, site, pair->name, "head_q", &pair->head) &&
           rtl->find_signal(rtl, site, pair->name, "tail_q", &pair->tail);
}

static struct vb_queue_pairs *find_pairs(const struct vb_engine *engine)
{
    size_t count = 0;
    bool found_any = false;

    for (size_t row = 0; row < vb_boundary_count; row++)
        count += vb_boundaries[row].count;
    struct vb_queue_pairs *all =
        vb_site_allocate(engine->site, sizeof *all + count * sizeof all->pairs[0]);
    if (!all)
        return NULL;

    all->count = 0;
    for (size_t row = 0; row < vb_boundary_count; row++)
        for (unsigned index = 0; index < vb_boundaries[row].count; index++)
            found_any |= find_pair(&all->pairs[all->count++], engine, &vb_boundaries[row], index);
    if (!found_any)
        vb_site_fail(engine->site, "harness", "this RTL shows none of the model's queues");
    return all;
}

static uint32_t value_of(const struct vb_rtl_signal *pointer)
{
    uint32_t value = 0;

    if (pointer->bytes)
        memcpy(&value, pointer->bytes, pointer->element_bytes);
    return value;
}

static uint32_t index_in(const struct vb_rtl_signal *pointer, unsigned depth)
{
    return value_of(pointer) % depth;
}

/* The index of a queue of one never moves, so only its level shows a handshake. */
static bool levels_differ(const struct pair *pair)
{
    return (value_of(&pair->tail) - value_of(&pair->head)) % (2 * pair->boundary->depth) !=
           pair->state->count;
}

/* In hexadecimal, as a waveform viewer shows it. */
static void spell_bits(char *text, const uint8_t *bytes, unsigned first, unsigned width)
{
    for (unsigned digit = (width + 3) / 4; digit-- > 0;) {
        unsigned value = 0;

        for (unsigned bit = 4 * digit; bit < 4 * digit + 4 && bit < width; bit++)
            value |= (bytes[(first + bit) / 8] >> (first + bit) % 8 & 1U) << bit % 4;
        *text++ = "0123456789abcdef"[value];
    }
    *text = '\0';
}

static bool has_meaning(const struct vb_field_place *fields, const char *name, const uint8_t *item)
{
    for (const struct vb_guarded_field *guarded = vb_guarded_fields; guarded->fields; guarded++) {
        if (guarded->fields != fields || strcmp(guarded->name, name) != 0)
            continue;
        for (const struct vb_field_place *field = fields; field->name; field++)
            if (strcmp(field->name, guarded->guard) == 0)
                return item[field->offset] != 0;
    }
    return true;
}

static void compare_item(const struct pair *pair, unsigned slot, struct vb_site *site)
{
    const uint8_t *in_model = pair->model_items + slot * pair->boundary->item_bytes;
    const uint8_t *in_rtl = pair->items.bytes + (size_t)slot * pair->items.element_bytes;

    for (const struct vb_field_place *field = pair->boundary->fields; field->name; field++) {
        char model[2 * MAX_FIELD_BYTES + 1], rtl[2 * MAX_FIELD_BYTES + 1] = "";

        if (field->bit + field->width > pair->items.bits || field->width > 8 * MAX_FIELD_BYTES) {
            vb_site_fail(site, "boundary", "%s: %s is not in the RTL's item, or is too wide",
                         pair->name, field->name);
            return;
        }
        spell_bits(model, in_model + field->offset, 0, field->width);
        spell_bits(rtl, in_rtl, field->bit, field->width);
        if (strcmp(model, rtl) != 0 && has_meaning(pair->boundary->fields, field->name, in_model))
            vb_site_fail(site, "boundary", "%s: %s is 0x%s in the model and 0x%s in the RTL",
                         pair->name, field->name, model, rtl);
    }
}

static void blame_handshake(const struct pair *pair, const char *signal, bool in_model,
                            struct vb_site *site)
{
    vb_site_fail(site, "boundary", "%s: %s is %d in the model and %d in the RTL%s", pair->name,
                 signal, in_model, !in_model, pair->items.bytes ? "" : ", which has no such queue");
}

/* Both sides start at slot 0 and have agreed so far, so a pointer tells of the last cycle. */
static void compare_push(const struct pair *pair, stamp_t now, struct vb_site *site)
{
    unsigned depth = pair->boundary->depth;
    unsigned tail = (pair->state->head + pair->state->count) % depth;
    bool pushed = pair->state->pushed_at == now && pair->state->count > 0;

    if (pair->items.bytes && pair->items.elements != depth)
        vb_site_fail(site, "boundary", "%s: the depth is %u in the model and %u in the RTL",
                     pair->name, depth, pair->items.elements);
    else if (tail != index_in(&pair->tail, depth))
        blame_handshake(pair, "push", pushed, site);
    else if (pushed && pair->items.bytes && (depth > 1 || !levels_differ(pair)))
        compare_item(pair, (tail + depth - 1) % depth, site);
}

void vb_check_boundaries(struct vb_engine *engine)
{
    if (!engine->queue_pairs)
        engine->queue_pairs = find_pairs(engine);
    if (!engine->queue_pairs)
        return;

    const struct pair *first = engine->queue_pairs->pairs;
    const struct pair *end = first + engine->queue_pairs->count;
    stamp_t now = engine->model->clock.now;

    for (const struct pair *pair = first; pair != end; pair++)
        compare_push(pair, now, engine->site);
    for (const struct pair *pair = first; pair != end; pair++) {
        if (pair->state->head != index_in(&pair->head, pair->boundary->depth))
            blame_handshake(pair, "pop", pair->state->popped_at == now, engine->site);
        else if (levels_differ(pair))
            blame_handshake(pair, "valid", pair->state->count != 0, engine->site);
    }
}
