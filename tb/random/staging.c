/* The windows and registered keys of a burst. */
#include "tb/random/random.h"

enum { LENT_BYTES = 20000, SPARE_BYTES = 5000 };

static struct vb_view *make_any_view(const struct vb_end *end)
{
    enum vb_key_kind kind = vb_between(VB_KEY_KIND_FAST, VB_KEY_KIND_WINDOW_2);
    if (kind == VB_KEY_KIND_FAST)
        kind = end->options.privileged ? vb_revocable_kind(end) : VB_KEY_KIND_WINDOW_2;
    return vb_make_view(end->host, VB_VIEW(kind));
}

void vb_make_showing(struct vb_work *work, struct vb_view *view, struct vb_sge slice)
{
    work->opcode = VB_SHOW(view, slice)->opcode;
    work->view = view;
    work->shown = slice;
    work->is_inline = false;
    work->zero_based = vb_chance(20) &&
                       vb_format_has(view->host->format, work->opcode == VB_WR_BIND
                                                             ? VB_FEATURE_ZERO_BASED_WINDOWS
                                                             : VB_FEATURE_ZERO_BASED_REGISTRATION);
}

void vb_set_stage(struct vb_stage *stage, struct vb_end *end)
{
    if (!vb_chance(70) || !vb_can_post(end, VB_WR_BIND))
        return;
    struct vb_region_options options = *VB_REGION(.length = LENT_BYTES + SPARE_BYTES);
    options.page_offset = vb_between(0, UINT16_MAX) * VB_ATOMIC_BYTES;
    options.contiguous = vb_chance(20);
    options.zero_based = vb_chance(20);
    stage->region = vb_make_region(end->host, &options);
    stage->lent = make_any_view(end);
    stage->spare = make_any_view(end);
    stage->is_for_peer = vb_chance(50) || stage->lent->kind != VB_KEY_KIND_FAST;

    struct vb_work show = *VB_WORK();
    vb_make_showing(&show, stage->lent, vb_slice(stage->region, 0, LENT_BYTES));
    vb_post(end, &show);
    stage->lent_is_shown = vb_next_send(end).status == VB_WC_SUCCESS;
}

/* Each request has bytes of its own, which start at a whole word. */
static bool lend(struct vb_stage *stage, uint32_t length, struct vb_sge *slice)
{
    if (!stage->lent_is_shown || length > LENT_BYTES - stage->bytes_lent)
        return false;
    *slice = vb_view_slice(stage->lent, stage->bytes_lent, length);
    stage->bytes_lent += length + -length % VB_ATOMIC_BYTES;
    return true;
}

static void change_spare(struct vb_stage *stage, struct vb_work *work)
{
    struct vb_view *view = stage->spare;
    bool is_type_1 = view->kind == VB_KEY_KIND_WINDOW_1;
    uint32_t offset = vb_between(0, SPARE_BYTES - 1);
    uint32_t length = vb_chance(20) && is_type_1 ? 0 : vb_between(1, SPARE_BYTES - offset);
    vb_make_showing(work, view, vb_slice(stage->region, LENT_BYTES + offset, length));
    if (stage->spare_is_shown && !is_type_1) {
        work->opcode = VB_WR_LOCAL_INVALIDATE;
        work->invalidate_key = view->key;
    }
    stage->spare_is_shown = !stage->spare_is_shown;
}

static void use_near_view(struct vb_stage *stage, const struct vb_end *end,
                          struct vb_exchange *exchange)
{
    struct vb_work *send = &exchange->send;
    if (stage->is_for_peer || send->is_inline || !vb_moves_data(send->opcode) ||
        !lend(stage, send->length, &exchange->entry))
        return;
    send->local = &exchange->entry;
    send->sges = 1;
    if (send->opcode == VB_WR_READ && send->length > 0 && vb_can_post(end, VB_WR_READ_INVALIDATE)) {
        send->opcode = VB_WR_READ_INVALIDATE;
        stage->lent_is_shown = false;
    }
}

static void use_far_view(struct vb_stage *stage, const struct vb_end *end, struct vb_work *send)
{
    if (!stage->is_for_peer || !stage->lent_is_shown)
        return;
    if (vb_has_trait(send->opcode, VB_IS_ATOMIC) &&
        !vb_format_has(stage->lent->host->format, VB_FEATURE_MAPPED_ATOMICS))
        return;
    if (vb_has_trait(send->opcode, VB_HAS_TARGET)) {
        lend(stage, send->length, &send->remote);
    } else if (send->opcode == VB_WR_SEND && stage->lent->kind != VB_KEY_KIND_WINDOW_1 &&
               vb_can_post(end, VB_WR_SEND_INVALIDATE)) {
        send->opcode = VB_WR_SEND_INVALIDATE;
        send->invalidate_key = stage->lent->key;
        /* Without the fence an earlier read may find the key gone. */
        send->fence |= vb_chance(80);
        stage->lent_is_shown = false;
    }
}

void vb_involve_views(struct vb_stage *near, struct vb_stage *far, const struct vb_end *end,
                      struct vb_exchange *exchange)
{
    uint32_t choice = vb_between(0, 99);
    if (choice < 20 && near->region)
        change_spare(near, &exchange->send);
    else if (choice < 45 && near->region)
        use_near_view(near, end, exchange);
    else if (far->region)
        use_far_view(far, end, &exchange->send);
}

void vb_clear_stage(struct vb_stage *stage)
{
    if (!stage->region)
        return;
    vb_destroy_view(stage->lent);
    vb_destroy_view(stage->spare);
    vb_destroy_region(stage->region);
}
