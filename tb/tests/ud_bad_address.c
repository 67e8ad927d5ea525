#include "tb/test.h"

enum { KEY_LOG = 16 };

static struct vb_end *make_sender(void)
{
    return vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD)).a;
}

static void expect_refused(const struct vb_work *work)
{
    vb_post_doomed(make_sender(), work, VB_WC_LOCAL_QP_OP);
}

/* The GID is in the first slot, wherever the format has it. */
static void make_gid_ipv6(uint8_t *wqe)
{
    uint8_t gid[VB_GID_BYTES];
    vb_gid_pack(&(struct vb_gid){.mapping = VB_GID_MAPS_IPV4, .peer_ipv4 = vb_host(1)->ipv4}, gid);
    uint8_t *place = memmem(wqe, 64, gid, sizeof gid);
    VB_CHECK(place != NULL);
    vb_gid_pack(&(struct vb_gid){.prefix = 0xfe80ULL << 48, .peer_ipv4 = 1}, place);
}

/* Once the handle is gone, a key takes its number. */
static void lose_handle(const struct vb_address_config *config)
{
    struct vb_host *host = vb_host(0);
    struct vb_address *address = vb_make_address(host, config);
    const struct vb_address stale = vb_keep_address(host, address);

    vb_remove_address(host, address);
    if (!vb_names_handle(make_sender(), &stale))
        return;
    expect_refused(VB_WORK(.address = &stale));
    vb_make_region(host, VB_REGION(.index = stale.number));
    expect_refused(VB_WORK(.address = &stale));
}

VB_TEST(ud_bad_address,
        "A handle that is missing, foreign or a key, or a GID that is no IPv4, fails")
{
    struct vb_host *host = vb_open_host(0, VB_HOST(.key_log = KEY_LOG));

    lose_handle(VB_ADDRESS(vb_host(1), .number = 1000));
    lose_handle(VB_ADDRESS(vb_host(1), .by_gid = true));
    if (vb_format_has_trait(host->format, VB_CARRIES_MAC)) {
        expect_refused(VB_WORK(.malformed = true, .damage = make_gid_ipv6));
        return;
    }
    struct vb_address foreign =
        vb_keep_address(host, vb_make_address(host, VB_ADDRESS(vb_host(1), .pd = host->pd + 1)));
    expect_refused(VB_WORK(.address = &foreign));
    foreign.number = (1 << VB_MAX_ADDRESS_LOG) - 1;
    if (!vb_format_has_trait(host->format, VB_CARRIES_LID))
        expect_refused(VB_WORK(.address = &foreign));
}
