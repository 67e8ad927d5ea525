#include "tb/test.h"

enum { FREE_KEY = 0xabc00 };

static void expect_refused(struct vb_pair pair, uint32_t key)
{
    vb_post_doomed(pair.b, VB_INVALIDATE(key), VB_WC_WINDOW_BIND);
    vb_reconnect(pair);

    vb_receive(pair.b, VB_WORK());
    vb_post_doomed(pair.a, VB_WORK(.opcode = VB_WR_SEND_INVALIDATE, .invalidate_key = key),
                   VB_WC_REMOTE_ACCESS);
    vb_expect_receive(pair.b, VB_WC_WINDOW_BIND);
    vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FAILED);
    vb_reconnect(pair);
}

VB_TEST(key_invalidate_refused,
        "Neither side can invalidate a key of the wrong kind, PD, QP or byte",
        .opcodes = VB_WINDOWS)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_pair owner = vb_make_pair(VB_QP(.privileged = true));
    struct vb_host *host = pair.b->host;
    struct vb_region *region = vb_make_region(host, VB_REGION());
    struct vb_view *fast = vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST));
    struct vb_view *window = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_2));

    expect_refused(pair, region->key.value);
    expect_refused(pair, vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_1))->key);
    expect_refused(pair, vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST, .pd = host->pd + 1))->key);
    expect_refused(pair, fast->key | 1U << 31);

    /* A free entry is all zeros, so for this PD and key byte only its kind is wrong. */
    struct vb_end *first_pd = vb_make_own_peer(host, VB_QP(.pd = 0));
    vb_post(first_pd, VB_INVALIDATE(FREE_KEY));
    vb_expect_send(first_pd, VB_WC_WINDOW_BIND);

    bool can_register = vb_can_post(owner.b, VB_WR_FAST_REGISTER);
    struct vb_sge parent = vb_slice(region, 0, 1000);
    if (can_register) {
        vb_perform(owner.b, VB_SHOW(fast, parent));
        expect_refused(pair, fast->key ^ 1);
        parent = vb_view_slice(fast, 0, 500);
    }
    vb_perform(owner.b, VB_SHOW(window, parent));
    expect_refused(pair, window->key);
    if (can_register) {
        expect_refused(pair, fast->key); /* it has a window */
        VB_CHECK_EQUAL(vb_try_destroy_view(fast), VB_COMMAND_STATUS_BUSY);
    }
    vb_transfer(owner.a, VB_WORK(.opcode = VB_WR_READ, .remote = vb_view_slice(window, 0, 0)));
    expect_refused(owner, window->key ^ 1);
}
