#include "tb/test.h"

VB_TEST(key_local_gather, "Each flaw in the key of outbound data is a local protection error")
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    /* Every key may be read locally, so rights cannot be at fault. */
    for (enum vb_key_flaw flaw = 0; flaw < VB_FLAW_RIGHTS; flaw++) {
        struct vb_sge slice = vb_flawed_slice(pair.a->host, flaw, 0);
        vb_post_doomed(pair.a, VB_WORK(.opcode = flaw % VB_WR_READ, VB_LOCAL(slice)),
                       VB_WC_LOCAL_PROTECTION);
        VB_CHECK_EQUAL(vb_query(pair.b).state, VB_QP_STATE_RTS);
        vb_reconnect(pair);
    }

    /* In the last entry, after whole packets have left. */
    struct vb_region *region = vb_make_region(pair.a->host, VB_REGION());
    struct vb_sge late = vb_flawed_slice(pair.a->host, VB_FLAW_KEY_BYTE, 0);
    vb_post_doomed(pair.a,
                   VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(vb_slice(region, 0, 5000), late)),
                   VB_WC_LOCAL_PROTECTION);
}
