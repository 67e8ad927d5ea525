#include "tb/test.h"

enum { MLX5_PAGES_AT = 2 * VB_MLX5_BLOCK_BYTES - VB_MLX5_KEY_PAGES_BYTES };

static void expect_no_key(bool privileged, const struct vb_work *work)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = privileged));

    vb_post_doomed(pair.a, work, VB_WC_WINDOW_BIND);
    vb_reconnect(pair);
    vb_post_doomed(pair.a, VB_WORK(VB_LOCAL(vb_view_slice(work->view, 0, 8))),
                   VB_WC_LOCAL_PROTECTION);
}

static void expect_refused(bool privileged, struct vb_view *view, struct vb_sge slice)
{
    expect_no_key(privileged, VB_SHOW(view, slice, .opcode = VB_WR_FAST_REGISTER));
}

static void spoil_page_size(uint8_t *wqe)
{
    if (vb_host(0)->format == VB_FORMAT_IRDMA) {
        struct vb_irdma_fast_register size = {.page_size = VB_IRDMA_PAGE_SIZE_1_GIB + 1};
        uint8_t bits[VB_IRDMA_FAST_REGISTER_BYTES];
        vb_irdma_fast_register_pack(&size, bits);
        for (size_t i = 0; i < sizeof bits; i++)
            wqe[i] |= bits[i];
    } else {
        struct vb_mlx5_key_pages pages = vb_mlx5_key_pages_unpack(wqe + MLX5_PAGES_AT);
        pages.page_log--;
        vb_mlx5_key_pages_pack(&pages, wqe + MLX5_PAGES_AT);
    }
}

static unsigned misalignment;

static void misalign_mlx5_list(uint8_t *wqe)
{
    uint8_t *pointer = wqe + 2 * VB_MLX5_BLOCK_BYTES;
    struct vb_mellanox_data list = vb_mellanox_data_unpack(pointer);

    list.address += misalignment;
    vb_mellanox_data_pack(&list, pointer);
}

VB_TEST(key_register_refused,
        "Only a privileged QP registers a key: a free one of its PD, with valid pages",
        .opcodes = 1U << VB_WR_FAST_REGISTER)
{
    struct vb_host *host = vb_host(0);
    struct vb_sge slice = vb_slice(vb_make_region(host, VB_REGION()), 0, 100);

    expect_refused(false, vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST)), slice);
    expect_refused(true, vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST, .pd = host->pd + 1)), slice);
    expect_refused(true, vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_2)), slice);

    struct vb_view *odd = vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST));
    expect_no_key(true, VB_SHOW(odd, slice, .damage = spoil_page_size, .bad_pages = true));
    for (misalignment = 1; misalignment < 8 && host->format == VB_FORMAT_MLX5; misalignment *= 2)
        expect_no_key(true, VB_SHOW(odd, slice, .damage = misalign_mlx5_list, .bad_pages = true));

    struct vb_end *end = vb_make_pair(VB_QP(.privileged = true)).a;
    struct vb_view *fast = vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST));
    vb_perform(end, VB_SHOW(fast, slice));
    const struct vb_sge first = vb_view_slice(fast, 0, 100);
    expect_refused(true, fast, slice);
    vb_transfer(end, VB_WORK(VB_LOCAL(first)));
}
