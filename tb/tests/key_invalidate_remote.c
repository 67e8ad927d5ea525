#include "tb/test.h"

static void invalidate_by_send(struct vb_pair pair, enum vb_key_kind kind, uint32_t length)
{
    struct vb_view *view = vb_make_view(pair.b->host, VB_VIEW(kind));
    struct vb_region *region = vb_make_region(pair.b->host, VB_REGION());
    vb_perform(pair.b, VB_SHOW(view, vb_slice(region, 0, 4000)));
    const struct vb_work write =
        *VB_WORK(.opcode = VB_WR_WRITE, .length = 4000, .remote = vb_view_slice(view, 0, 0));

    vb_receive(pair.b, VB_WORK(.length = length));
    vb_start(pair.a, &write);
    vb_perform(pair.a, VB_WORK(.opcode = VB_WR_SEND_INVALIDATE, .length = length,
                               .invalidate_key = view->key, .solicited = length > 0));
    struct vb_wc completion = vb_expect_receive(pair.b, VB_WC_SUCCESS);
    VB_CHECK(completion.has_invalidated_key && !completion.has_immediate);
    VB_CHECK_EQUAL(completion.invalidated_key, view->key);

    vb_expect_access_refused(pair.a, &write);
    vb_destroy_region(region);
}

static void write_right_behind(struct vb_pair pair)
{
    struct vb_view *view = vb_make_view(pair.b->host, VB_VIEW(vb_revocable_kind(pair.b)));

    vb_perform(pair.b, VB_SHOW(view, vb_slice(vb_make_region(pair.b->host, VB_REGION()), 0, 64)));
    vb_start(pair.a, VB_WORK(.opcode = VB_WR_SEND_INVALIDATE, .invalidate_key = view->key,
                             .no_doorbell = true));
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .remote = vb_view_slice(view, 0, 0)));
    vb_expect_send(pair.a, VB_WC_REMOTE_ACCESS);
}

/* The QP fails at the write ahead of it, when the send has arrived too. */
static void flush_send(void)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = true));
    struct vb_view *view = vb_make_view(pair.b->host, VB_VIEW(vb_revocable_kind(pair.b)));

    vb_perform(pair.b, VB_SHOW(view, vb_slice(vb_make_region(pair.b->host, VB_REGION()), 0, 64)));
    vb_receive(pair.b, VB_WORK());
    vb_fix_latency(pair.a->host, 10);
    vb_fix_latency(pair.b->host, 300);
    struct vb_rule *error = vb_fail_next_write(pair.b->host, VB_WRITE_CLIENT_PAYLOAD);
    struct vb_rule *sends = vb_count_frames(pair.a, VB_BTH_OPCODE_SEND_ONLY_INVALIDATE);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .no_doorbell = true));
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_SEND_INVALIDATE, .invalidate_key = view->key));
    vb_expect_send(pair.a, VB_WC_REMOTE_OP);
    vb_expect_receive(pair.b, VB_WC_FLUSHED);
    VB_CHECK(sends->hits > 0 && sends->last_cycle < error->last_cycle);
}

VB_TEST(key_invalidate_remote,
        "A send with invalidate ends a key after the writes before it, and says so",
        .opcodes = VB_WINDOWS)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = true));

    invalidate_by_send(pair, vb_revocable_kind(pair.b), 2500);
    invalidate_by_send(pair, VB_KEY_KIND_WINDOW_2, 0);
    write_right_behind(pair);
    flush_send();
}
