#include "tb/test.h"

static struct vb_pair make_pair(void)
{
    return vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD));
}

static void expect_refused(struct vb_address address, enum vb_wc_status status)
{
    struct vb_pair pair = make_pair();
    struct vb_rule *packets = vb_count_frames(pair.a, VB_ALL);

    vb_post_doomed(pair.a, VB_WORK(.address = &address), status);
    VB_CHECK_EQUAL(packets->hits, 1);
    vb_move(pair.a, VB_QP_STATE_RTS);
    vb_transfer(pair.a, VB_WORK());
}

/* A vector anywhere in a region serves, through the region's page table. */
static struct vb_address copy_into(struct vb_region *region, uint64_t offset,
                                   const struct vb_address *good)
{
    struct vb_address copy = *good;

    memcpy(region->bytes + offset, good->vector.host, VB_MTHCA_VECTOR_BYTES);
    copy.vector_key = region->key.value;
    copy.vector_address = region->start + offset;
    return copy;
}

static void fail_read(const struct vb_address *address, uint64_t bus_address)
{
    struct vb_rule *error = vb_on_bursts(
        vb_host(0), VB_BURSTS(.address = bus_address, .length = 1, .fault = VB_BUS_ERROR));

    expect_refused(*address, VB_WC_LOCAL_PROTECTION);
    VB_CHECK(vb_remove_rule(error) > 0);
}

/* Without a GID only the LID counts. */
static void send_through_noise(struct vb_region *region)
{
    const struct vb_address *local =
        vb_make_address(region->host, VB_ADDRESS(vb_host(1), .by_lid = true, .without_gid = true));
    const struct vb_address copy = copy_into(region, 0, local);
    struct vb_end *end = make_pair().a;

    for (unsigned round = 0; round < 8; round++) {
        vb_random_fill(vb_stream(), region->bytes, VB_MTHCA_VECTOR_BYTES);
        struct vb_mellanox_route route = vb_mellanox_route_unpack(region->bytes);
        route.lid = local->number;
        route.is_global = false;
        vb_mellanox_route_pack(&route, region->bytes);
        vb_transfer(end, VB_WORK(.address = &copy));
    }
}

VB_TEST(ud_vector,
        "An address vector in memory needs its key, its alignment and a bus that answers",
        .features = VB_FEATURE_VECTORS_IN_MEMORY)
{
    struct vb_host *host = vb_host(0);
    const struct vb_address *good = vb_make_address(host, VB_ADDRESS(vb_host(1)));
    struct vb_region *region = vb_make_region(host, VB_REGION(.page_offset = 0, .rights = 0));
    struct vb_address flawed = *good;

    flawed.vector_key ^= 1;
    expect_refused(flawed, VB_WC_LOCAL_PROTECTION);
    flawed = *good;
    flawed.vector_address += VB_MTHCA_VECTOR_BYTES;
    expect_refused(flawed, VB_WC_LOCAL_PROTECTION);
    expect_refused(
        copy_into(vb_make_region(host, VB_REGION(.page_offset = 0, .pd = host->pd + 1)), 0, good),
        VB_WC_LOCAL_PROTECTION);
    expect_refused(copy_into(region, VB_MTHCA_VECTOR_BYTES / 2, good), VB_WC_LOCAL_QP_OP);
    /* Its address in this region is aligned, but not that on the bus. */
    const struct vb_region_options *askew =
        VB_REGION(.page_offset = VB_MTHCA_VECTOR_BYTES / 2, .zero_based = true);
    expect_refused(copy_into(vb_make_region(host, askew), 0, good), VB_WC_LOCAL_PROTECTION);
    fail_read(good, good->vector.bus);

    const struct vb_address moved =
        copy_into(region, VB_AXI_PAGE_BYTES - VB_MTHCA_VECTOR_BYTES, good);
    fail_read(&moved, region->key.page_table.bus);
    vb_transfer(make_pair().a, VB_WORK(.address = &moved));
    send_through_noise(region);
}
