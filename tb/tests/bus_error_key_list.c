#include "tb/test.h"

VB_TEST(bus_error_key_list,
        "A bus error on a registered key's page list fails the request that uses it",
        .opcodes = 1U << VB_WR_FAST_REGISTER)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = true));
    struct vb_host *host = pair.a->host;
    struct vb_view *fast = vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST));

    vb_perform(pair.a, VB_SHOW(fast, vb_slice(vb_make_region(host, VB_REGION()), 0, 100)));
    vb_fail_next_read(host, VB_READ_CLIENT_GATHER_PAGE);
    vb_post(pair.a, VB_WORK(VB_LOCAL(vb_view_slice(fast, 0, 100))));
    vb_expect_send(pair.a, VB_WC_LOCAL_PROTECTION);

    vb_reconnect(pair);
    vb_fail_next_read(host, VB_READ_CLIENT_SCATTER_PAGE);
    vb_post(pair.b, VB_WORK(.opcode = VB_WR_WRITE, .remote = vb_view_slice(fast, 0, 0)));
    vb_expect_send(pair.b, VB_WC_REMOTE_OP);
    vb_expect_failed(pair.a, VB_EVENT_TYPE_QP_FATAL);
}
