#include "tb/test.h"

enum { INDEX = 77, LENGTH = 60000 };

static struct vb_region *make_region(struct vb_host *host, uint32_t key_byte)
{
    return vb_make_region(host, VB_REGION(.index = INDEX, .key_byte = key_byte, .length = LENGTH));
}

static void destroy_under(struct vb_pair pair, enum vb_wr_opcode opcode, bool at_requester)
{
    struct vb_region *near = make_region(pair.a->host, vb_between(0, 255));
    struct vb_region *far = make_region(pair.b->host, vb_between(0, 255));
    struct vb_rule *frames = vb_count_frames(opcode == VB_WR_READ ? pair.b : pair.a, VB_ALL);
    const struct vb_work *work = VB_WORK(.opcode = opcode, VB_LOCAL(vb_slice(near, 0, LENGTH)),
                                         .remote = vb_slice(far, 0, 0));

    for (unsigned i = 0; i < 12; i++)
        vb_post(pair.a, work);
    vb_wait_for_hits(frames, 5);
    vb_destroy_region(at_requester ? near : far);
    VB_CHECK_EQUAL(vb_first_send_error(pair.a),
                   at_requester ? VB_WC_LOCAL_PROTECTION : VB_WC_REMOTE_ACCESS);
    vb_expect_flush(pair.a);

    vb_reconnect(pair);
    vb_destroy_region(at_requester ? far : near);
}

static void destroy_view_under(struct vb_pair pair, enum vb_key_kind kind)
{
    struct vb_host *host = pair.b->host;
    struct vb_view *view = vb_make_view(host, VB_VIEW(kind));
    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);

    vb_perform(pair.b, VB_SHOW(view, vb_slice(vb_make_region(host, VB_REGION()), 0, LENGTH)));
    for (unsigned i = 0; i < 12; i++)
        vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .length = LENGTH,
                                .remote = vb_view_slice(view, 0, 0)));
    vb_wait_for_hits(frames, 5);
    vb_destroy_view(view);
    VB_CHECK_EQUAL(vb_first_send_error(pair.a), VB_WC_REMOTE_ACCESS);
    vb_reconnect(pair);
}

VB_TEST(key_destroy_busy,
        "A key that is destroyed in use stops all DMA, and its index serves again")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = 4096, .privileged = true));

    destroy_under(pair, VB_WR_WRITE, true);
    destroy_under(pair, VB_WR_WRITE, false);
    destroy_under(pair, VB_WR_READ, true);
    destroy_under(pair, VB_WR_READ, false);
    for (enum vb_key_kind kind = VB_KEY_KIND_FAST; kind <= VB_KEY_KIND_WINDOW_2; kind++)
        if (vb_can_post(pair.b, kind == VB_KEY_KIND_FAST ? VB_WR_FAST_REGISTER : VB_WR_BIND))
            destroy_view_under(pair, kind);

    struct vb_region *old = make_region(pair.b->host, 1);
    struct vb_sge stale = vb_slice(old, 0, 0);
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .remote = stale));
    vb_destroy_region(old);

    struct vb_sge fresh = vb_slice(make_region(pair.b->host, 2), 0, 0);
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .remote = fresh));
    fresh.key = stale.key;
    vb_post_doomed(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .remote = fresh), VB_WC_REMOTE_ACCESS);
}
