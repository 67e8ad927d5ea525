#include "tb/test.h"

static void expect_refusal(struct vb_pair pair, enum vb_wr_opcode opcode, struct vb_sge target)
{
    vb_receive(pair.b, VB_WORK());
    vb_post_doomed(pair.a, VB_WORK(.opcode = opcode, .length = target.length, .remote = target),
                   VB_WC_REMOTE_ACCESS);
    vb_expect_receive(pair.b, VB_WC_FLUSHED);
    vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_ACCESS_ERROR);
    vb_reconnect(pair);
}

VB_TEST(key_remote, "Each flaw in the remote key of a write or read is a remote access error")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_host *host = pair.b->host;

    for (enum vb_key_flaw flaw = 0; flaw < VB_KEY_FLAWS; flaw++) {
        expect_refusal(pair, VB_WR_WRITE, vb_flawed_slice(host, flaw, VB_RIGHT_REMOTE_WRITE));
        expect_refusal(pair, VB_WR_READ, vb_flawed_slice(host, flaw, VB_RIGHT_REMOTE_READ));
    }

    /* Only the last of several packets lies outside. */
    struct vb_region *region = vb_make_region(host, VB_REGION(.length = 3000));
    expect_refusal(pair, VB_WR_WRITE, vb_slice(region, 0, 3001));
    expect_refusal(pair, VB_WR_READ, vb_slice(region, 0, 3001));
    expect_refusal(pair, VB_WR_WRITE_IMMEDIATE, vb_slice(region, 0, 3001));
}
