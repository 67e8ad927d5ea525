#include "tb/test.h"

static void expect_refused(const struct vb_work *work)
{
    vb_post_doomed(vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD)).a, work, VB_WC_LOCAL_QP_OP);
}

static void make_gid_ipv6(uint8_t *wqe)
{
    uint8_t *gid = wqe + VB_MLX5_CONTROL_BYTES + VB_MLX5_DESTINATION_BYTES + VB_MLX5_ROUTE_BYTES;

    vb_gid_pack(&(struct vb_gid){.prefix = 0xfe80ULL << 48, .peer_ipv4 = 1}, gid);
}

VB_TEST(ud_bad_address,
        "A handle that is missing, foreign or a key, or a GID that is no IPv4, fails")
{
    struct vb_host *host = vb_host(0);

    if (host->format == VB_FORMAT_MLX5) {
        expect_refused(VB_WORK(.malformed = true, .damage = make_gid_ipv6));
        return;
    }
    struct vb_address *foreign = vb_make_address(host, VB_ADDRESS(vb_host(1), .pd = host->pd + 1));
    expect_refused(VB_WORK(.address = foreign));

    struct vb_address wrong = *foreign;
    wrong.number = vb_make_region(host, VB_REGION())->key.value >> 8;
    expect_refused(VB_WORK(.address = &wrong));
    wrong.number = (1 << VB_MAX_ADDRESS_LOG) - 1;
    expect_refused(VB_WORK(.address = &wrong));
}
