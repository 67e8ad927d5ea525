#include "tb/test.h"

enum { PIECE = 20 };

static void send_with_gap(struct vb_pair pair, const struct vb_region *region, uint32_t entries,
                          uint32_t empty)
{
    const struct vb_host *host = pair.a->host;
    const uint64_t reads = host->reads[VB_READ_CLIENT_PAYLOAD];
    struct vb_sge list[3];

    for (uint32_t i = 0; i < entries; i++)
        list[i] = vb_slice(region, 100 * i, PIECE);
    list[empty] = (struct vb_sge){.address = 0xdead0000, .key = 0xfffffe00};
    vb_receive(pair.b, VB_WORK());
    vb_perform(pair.a, VB_WORK(.local = list, .sges = entries));

    struct vb_mellanox_data segment = vb_mellanox_data_unpack(
        vb_last_wqe(&pair.a->qp) + VB_MLX4_CONTROL_BYTES + empty * VB_MELLANOX_DATA_BYTES);
    VB_CHECK(segment.is_inline && segment.length == 0);
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, (entries - 1) * PIECE);
    VB_CHECK_EQUAL(host->reads[VB_READ_CLIENT_PAYLOAD] - reads, entries - 1);
}

VB_TEST(mlx4_empty_entry, "An empty entry is an empty inline segment, which adds and reads nothing",
        .formats = VB_ONLY(MLX4))
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *region = vb_make_region(pair.a->host, VB_REGION(.page_offset = 0));

    for (uint32_t empty = 0; empty < 3; empty++)
        send_with_gap(pair, region, 3, empty);
    send_with_gap(pair, region, 1, 0);
}
