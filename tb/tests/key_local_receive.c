#include "tb/test.h"

VB_TEST(key_local_receive,
        "Each flaw in a receive's key is a protection error there, and a remote one for the sender")
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    for (enum vb_key_flaw flaw = 0; flaw < VB_KEY_FLAWS; flaw++) {
        struct vb_sge slice = vb_flawed_slice(pair.b->host, flaw, VB_RIGHT_LOCAL_WRITE);
        vb_receive(pair.b, VB_WORK(VB_LOCAL(slice)));
        vb_receive(pair.b, VB_WORK());
        vb_post_doomed(pair.a, VB_WORK(.length = slice.length), VB_WC_REMOTE_OP);

        vb_expect_receive(pair.b, VB_WC_LOCAL_PROTECTION);
        vb_expect_receive(pair.b, VB_WC_FLUSHED);
        vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FAILED);
        vb_reconnect(pair);
    }
}
