#include "tb/test.h"

enum { INLINE_BYTES = 12, DATA_AT = VB_MLX5_CONTROL_BYTES + VB_MELLANOX_REMOTE_BYTES };

static void lengthen_inline(uint8_t *wqe)
{
    struct vb_mellanox_data data = vb_mellanox_data_unpack(wqe + DATA_AT);
    data.length++;
    vb_mellanox_data_pack(&data, wqe + DATA_AT);
}

static void make_inline(uint8_t *wqe)
{
    struct vb_mellanox_data data = vb_mellanox_data_unpack(wqe + DATA_AT);
    data.is_inline = true;
    vb_mellanox_data_pack(&data, wqe + DATA_AT);
}

/* An invalidation then is a bind that ends before it has named its parent. */
static void keep_key(uint8_t *wqe)
{
    struct vb_mlx5_key_rights key = vb_mlx5_key_rights_unpack(wqe + VB_MLX5_BLOCK_BYTES);
    key.free = false;
    vb_mlx5_key_rights_pack(&key, wqe + VB_MLX5_BLOCK_BYTES);
}

static void expect_refused(struct vb_work work, void (*damage)(uint8_t *))
{
    work.malformed = true;
    work.damage = damage;
    vb_post_doomed(vb_make_pair(VB_QP()).a, &work, VB_WC_LOCAL_QP_OP);
}

VB_TEST(mlx5_bad_wqe, "A WQE too short for its inline data or its bind, or an inline read, fails",
        .formats = VB_ONLY(MLX5))
{
    struct vb_view *window = vb_make_view(vb_host(0), VB_VIEW(VB_KEY_KIND_WINDOW_2));

    expect_refused(*VB_WORK(.opcode = VB_WR_WRITE, .length = INLINE_BYTES, .is_inline = true),
                   lengthen_inline);
    expect_refused(*VB_WORK(.opcode = VB_WR_READ, .length = INLINE_BYTES), make_inline);
    expect_refused(*VB_INVALIDATE(window->key), keep_key);
}
