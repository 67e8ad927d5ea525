#include "tb/test.h"

enum { LENGTH = 4097 };

static struct vb_sge whole_region(struct vb_host *host, unsigned rights)
{
    return vb_slice(vb_make_region(host, VB_REGION(.length = LENGTH, .rights = rights)), 0, LENGTH);
}

VB_TEST(key_just_enough,
        "The least rights and exact bounds pass, and a key that moves no byte is not checked")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_host *near = pair.a->host;
    struct vb_host *far = pair.b->host;
    struct vb_sge read_only = whole_region(near, 0);

    vb_transfer(pair.a,
                VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(read_only),
                        .remote = whole_region(far, VB_RIGHT_LOCAL_WRITE | VB_RIGHT_REMOTE_WRITE)));
    vb_transfer(pair.a,
                VB_WORK(.opcode = VB_WR_READ, VB_LOCAL(whole_region(near, VB_RIGHT_LOCAL_WRITE)),
                        .remote = whole_region(far, VB_RIGHT_REMOTE_READ)));

    struct vb_sge bad = vb_flawed_slice(far, VB_FLAW_KEY_BYTE, 0);
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .length = 0, .remote = bad));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE_IMMEDIATE, .length = 0, .remote = bad));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ, .length = 0, .remote = bad));

    vb_receive(pair.b, VB_WORK(VB_LOCAL(whole_region(far, VB_RIGHT_LOCAL_WRITE), bad)));
    vb_post(pair.a, VB_WORK(VB_LOCAL(read_only)));
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, LENGTH);
    vb_expect_send(pair.a, VB_WC_SUCCESS);
}
