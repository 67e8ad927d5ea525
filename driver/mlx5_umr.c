/* mlx5's UMR WQEs. Binds and invalidations are the provider's, and registrations the kernel's. */
#include "driver/mlx5.h"

enum {
    /* Where the parts of the WQE begin. */
    UMR_AT = VB_MLX5_CONTROL_BYTES,
    RIGHTS_AT = VB_MLX5_BLOCK_BYTES,
    RANGE_AT = RIGHTS_AT + VB_SEGMENT_BYTES,
    PAGES_AT = RIGHTS_AT + 3 * VB_SEGMENT_BYTES,
    DATA_AT = 2 * VB_MLX5_BLOCK_BYTES,

    NO_QPN = 0xffffff,
    ALWAYS_SET = VB_MLX5_UMR_FIELD_FREE | VB_MLX5_UMR_FIELD_KEY_BYTE,
    SET_BY_A_MAPPING = VB_MLX5_UMR_FIELD_LENGTH | VB_MLX5_UMR_FIELD_START |
                       VB_MLX5_UMR_FIELD_LOCAL_WRITE | VB_MLX5_UMR_FIELD_REMOTE_READ |
                       VB_MLX5_UMR_FIELD_REMOTE_WRITE | VB_MLX5_UMR_FIELD_REMOTE_ATOMIC,
};

struct umr_wqe {
    struct vb_mlx5_umr umr;
    struct vb_mlx5_key_rights rights;
    struct vb_mlx5_key_range range;
    struct vb_mlx5_key_pages pages;
    struct vb_mellanox_data data;
};

/* A type 2 bind of no length would be the bytes of an invalidation. */
static bool can_map(const struct vb_send_wr *wr)
{
    const struct vb_mapping *mapping = &wr->mapping;

    if (wr->opcode == VB_WR_FAST_REGISTER)
        return mapping->pages->block.bytes / VB_SEGMENT_BYTES <= UINT16_MAX;
    return mapping->length <= VB_MAX_MESSAGE_BYTES &&
           (mapping->length > 0 || mapping->window_kind == VB_KEY_KIND_WINDOW_1);
}

int vb_mlx5_check_mapping(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    bool maps = wr->opcode == VB_WR_BIND || wr->opcode == VB_WR_FAST_REGISTER;

    (void)qp;
    return !maps || can_map(wr) ? 0 : VB_ERROR_FEATURE;
}

static bool frees_key(const struct vb_send_wr *wr)
{
    return wr->opcode == VB_WR_LOCAL_INVALIDATE ||
           (wr->opcode == VB_WR_BIND && wr->mapping.length == 0);
}

uint32_t vb_mlx5_umr_bytes(const struct vb_send_wr *wr)
{
    if (frees_key(wr))
        return DATA_AT;
    return DATA_AT + (wr->opcode == VB_WR_BIND ? VB_MLX5_BLOCK_BYTES : VB_MELLANOX_DATA_BYTES);
}

static struct umr_wqe describe_freeing(const struct vb_send_wr *wr)
{
    bool invalidates = wr->opcode == VB_WR_LOCAL_INVALIDATE;

    return (struct umr_wqe){
        .umr = {.checks_qpn = invalidates,
                .has_offset = true,
                .is_inline = true,
                .mask = ALWAYS_SET | (invalidates ? VB_MLX5_UMR_FIELD_QPN : 0)},
        .rights = {.free = true, .qpn = NO_QPN, .key_byte = invalidates ? 0 : wr->mapping.key_byte},
    };
}

static struct umr_wqe describe_mapping(const struct vb_mapping *mapping)
{
    return (struct umr_wqe){
        .umr.mask = ALWAYS_SET | SET_BY_A_MAPPING,
        .rights = {.local_write = mapping->rights & VB_RIGHT_LOCAL_WRITE,
                   .remote_read = mapping->rights & VB_RIGHT_REMOTE_READ,
                   .remote_write = mapping->rights & VB_RIGHT_REMOTE_WRITE,
                   .remote_atomic = mapping->rights & VB_RIGHT_REMOTE_ATOMIC,
                   .qpn = NO_QPN,
                   .key_byte = mapping->key_byte},
        .range = {.start = mapping->zero_based ? 0 : mapping->start, .length = mapping->length},
    };
}

static struct umr_wqe describe_bind(const struct vb_mapping *mapping, uint32_t qp_number)
{
    struct umr_wqe wqe = describe_mapping(mapping);

    wqe.umr.has_offset = true;
    wqe.umr.is_inline = true;
    wqe.umr.list_units = VB_MLX5_BLOCK_BYTES / VB_SEGMENT_BYTES;
    if (mapping->window_kind == VB_KEY_KIND_WINDOW_2) {
        wqe.umr.checks_free = true;
        wqe.umr.mask |= VB_MLX5_UMR_FIELD_QPN;
        wqe.rights.qpn = qp_number;
    }
    wqe.data = (struct vb_mellanox_data){
        .length = (uint32_t)mapping->length, .key = mapping->parent_key, .address = mapping->start};
    return wqe;
}

static struct umr_wqe describe_registration(const struct vb_mapping *mapping)
{
    const struct vb_block *list = &mapping->pages->block;
    struct umr_wqe wqe = describe_mapping(mapping);

    wqe.umr.mask |= VB_MLX5_UMR_FIELD_PAGE_SIZE | VB_MLX5_UMR_FIELD_LOCAL_READ;
    wqe.rights.local_read = true;
    wqe.pages.list_units = (uint32_t)(list->bytes / VB_SEGMENT_BYTES);
    wqe.pages.page_log = mapping->page_log;
    wqe.umr.list_units = (uint16_t)wqe.pages.list_units;
    wqe.data = (struct vb_mellanox_data){.length = (uint32_t)list->bytes, .address = list->bus};
    return wqe;
}

static struct umr_wqe describe(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    if (frees_key(wr))
        return describe_freeing(wr);
    if (wr->opcode == VB_WR_BIND)
        return describe_bind(&wr->mapping, qp->number);
    return describe_registration(&wr->mapping);
}

uint32_t vb_mlx5_write_umr(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    const struct vb_work_queue *sq = &qp->sq;
    struct umr_wqe wqe = describe(qp, wr);

    for (uint32_t at = UMR_AT; at < vb_mlx5_umr_bytes(wr); at += VB_SEGMENT_BYTES)
        memset(vb_mlx5_wqe_byte(sq, at), 0, VB_SEGMENT_BYTES);
    vb_mlx5_umr_pack(&wqe.umr, vb_mlx5_wqe_byte(sq, UMR_AT));
    vb_mlx5_key_rights_pack(&wqe.rights, vb_mlx5_wqe_byte(sq, RIGHTS_AT));
    vb_mlx5_key_range_pack(&wqe.range, vb_mlx5_wqe_byte(sq, RANGE_AT));
    vb_mlx5_key_pages_pack(&wqe.pages, vb_mlx5_wqe_byte(sq, PAGES_AT));
    if (!frees_key(wr))
        vb_mellanox_data_pack(&wqe.data, vb_mlx5_wqe_byte(sq, DATA_AT));
    if (wr->opcode == VB_WR_FAST_REGISTER)
        return vb_mapped_key(&wr->mapping);
    return wr->opcode == VB_WR_BIND ? wr->mapping.key : wr->invalidate_key;
}
