#include "tb/test.h"

VB_TEST(key_local_read, "Each flaw in the key of a read's buffer is a local protection error")
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    for (enum vb_key_flaw flaw = 0; flaw < VB_KEY_FLAWS; flaw++) {
        struct vb_sge slice = vb_flawed_slice(pair.a->host, flaw, VB_RIGHT_LOCAL_WRITE);
        vb_post_doomed(pair.a, VB_WORK(.opcode = VB_WR_READ, VB_LOCAL(slice)),
                       VB_WC_LOCAL_PROTECTION);
        VB_CHECK_EQUAL(vb_query(pair.b).state, VB_QP_STATE_RTS);
        vb_reconnect(pair);
    }
}
