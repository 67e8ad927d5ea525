/* The engine's side of a CQ, for each format. */
#include "tests/unit/driver_bench.h"

struct producer producer;

static uint8_t *produce_slot(bool *odd_lap)
{
    *odd_lap = producer.count / producer.slots % 2;
    return producer.ring + (size_t)(producer.count++ % producer.slots) * queues.cq.ring.slot_bytes;
}

static void write_irdma_cqe(struct test_cqe what)
{
    bool odd_lap;
    uint8_t *slot = produce_slot(&odd_lap);
    uint16_t major_error = what.lone ? VB_IRDMA_LONE_MAJOR : VB_IRDMA_FLUSH_MAJOR;
    struct vb_irdma_cqe cqe = {
        .user_tag = USER_TAG + what.wrong_tag,
        .qpn = what.qp_number,
        .minor_error = what.failed ? VB_IRDMA_FLUSH_LOCAL_LENGTH : 0,
        .major_error = what.failed ? major_error : 0,
        .wqe_index = (uint16_t)(what.index % (what.is_send ? qp->shape.sq : qp->shape.rq).slots),
        .extended = what.immediate != 0,
        .error = what.failed,
        .op = what.op,
        .is_send = what.is_send,
        .valid = !odd_lap,
    };

    vb_irdma_cqe_pack(&cqe, slot);
    if (!cqe.extended)
        return;
    slot = cq_config.wide_slots ? slot + VB_IRDMA_CQE_BYTES : produce_slot(&odd_lap);
    vb_irdma_cqe_extension_pack(&(struct vb_irdma_cqe_extension){.immediate = what.immediate,
                                                                 .has_immediate = true,
                                                                 .valid = !odd_lap},
                                slot);
}

static void write_mlx5_cqe(struct test_cqe what)
{
    struct vb_mlx5_cqe cqe = {
        .user_index = USER_TAG + what.wrong_tag,
        .immediate = what.immediate,
        .syndrome = VB_MELLANOX_SYNDROME_LOCAL_LENGTH,
        .op = what.op,
        .qpn = what.qp_number,
        .wqe_index = (uint16_t)what.index,
        .kind = what.immediate ? VB_MLX5_CQE_KIND_RECEIVE_SEND_IMMEDIATE
                               : VB_MLX5_CQE_KIND_RECEIVE_SEND,
    };
    uint8_t *slot = produce_slot(&cqe.owner);

    if (what.failed)
        cqe.kind = what.is_send ? VB_MLX5_CQE_KIND_REQUEST_ERROR : VB_MLX5_CQE_KIND_RECEIVE_ERROR;
    else if (what.is_send)
        cqe.kind = VB_MLX5_CQE_KIND_REQUEST;
    vb_mlx5_cqe_pack(&cqe, slot);
}

static void write_mlx4_cqe(struct vb_mlx4_cqe cqe)
{
    uint8_t *slot = produce_slot(&cqe.owner);

    vb_mlx4_cqe_pack(&cqe, slot + queues.cq.ring.slot_bytes - VB_MLX4_CQE_BYTES);
}

static struct vb_mlx4_cqe mlx4_cqe_for(struct test_cqe what)
{
    uint8_t kind =
        what.immediate ? VB_MLX4_CQE_KIND_RECEIVE_SEND_IMMEDIATE : VB_MLX4_CQE_KIND_RECEIVE_SEND;
    uint8_t op = what.is_send ? what.op : kind;

    return (struct vb_mlx4_cqe){
        .qpn = what.qp_number,
        .immediate = what.immediate,
        .wqe_index = (uint16_t)what.index,
        .syndrome = VB_MELLANOX_SYNDROME_LOCAL_LENGTH,
        .op = what.failed ? VB_MLX4_CQE_KIND_ERROR : op,
        .is_send = what.is_send,
    };
}

static void write_mthca_cqe(struct test_cqe what)
{
    struct vb_ring_shape ring = what.is_send ? qp->shape.sq : qp->shape.rq;
    uint32_t offset = ring.origin + (what.index % ring.slots << ring.stride_log);
    uint8_t kind = what.immediate ? VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE : VB_BTH_OPCODE_SEND_ONLY;
    struct vb_mthca_cqe cqe = {
        .qpn = what.qp_number,
        .immediate = what.immediate,
        .address = offset / VB_MTHCA_ADDRESS_UNIT,
        .op = what.is_send ? what.op : kind,
        .is_send = what.is_send,
    };
    struct vb_mthca_error_cqe error = {
        .qpn = cqe.qpn,
        .syndrome = VB_MELLANOX_SYNDROME_LOCAL_LENGTH,
        .doorbells = what.doorbells,
        .address = cqe.address,
        .op = what.is_send ? VB_MTHCA_SEND_ERROR : VB_MTHCA_RECEIVE_ERROR,
    };
    bool odd_lap;
    uint8_t *slot = produce_slot(&odd_lap);

    if (what.failed)
        vb_mthca_error_cqe_pack(&error, slot);
    else
        vb_mthca_cqe_pack(&cqe, slot);
}

static void write_hns_cqe(struct test_cqe what)
{
    uint8_t kind = what.immediate ? VB_HNS_RECEIVE_KIND_SEND_IMMEDIATE : VB_HNS_RECEIVE_KIND_SEND;
    bool odd_lap;
    uint8_t *slot = produce_slot(&odd_lap);
    struct vb_hns_cqe cqe = {
        .op = what.is_send ? what.op : kind,
        .is_receive = !what.is_send,
        .owner = !odd_lap,
        .status = what.failed ? VB_HNS_STATUS_LOCAL_LENGTH : VB_HNS_STATUS_SUCCESS,
        .wqe_index = (uint16_t)what.index,
        .immediate = what.immediate,
        .qpn = what.qp_number,
    };

    vb_hns_cqe_pack(&cqe, slot);
}

void write_cqe(struct test_cqe what)
{
    if (format == VB_FORMAT_IRDMA)
        write_irdma_cqe(what);
    else if (format == VB_FORMAT_MLX5)
        write_mlx5_cqe(what);
    else if (format == VB_FORMAT_MLX4)
        write_mlx4_cqe(mlx4_cqe_for(what));
    else if (format == VB_FORMAT_HNS)
        write_hns_cqe(what);
    else
        write_mthca_cqe(what);
}

void follow_resize(const uint8_t *command)
{
    struct vb_create_cq_command resize = vb_create_cq_command_unpack(command);

    if (format == VB_FORMAT_MLX5) {
        struct vb_mlx5_cqe cqe = {.kind = VB_MLX5_CQE_KIND_RESIZE};
        uint8_t *slot = produce_slot(&cqe.owner);

        vb_mlx5_cqe_pack(&cqe, slot);
    } else if (format == VB_FORMAT_MLX4) {
        write_mlx4_cqe((struct vb_mlx4_cqe){.op = VB_MLX4_CQE_KIND_RESIZE});
    } else if (format == VB_FORMAT_TAVOR) {
        producer.count %= producer.slots;
    } else if (format == VB_FORMAT_IRDMA) {
        producer.count = 0;
    }
    producer.ring = fake_memory(resize.ring_address);
    producer.slots = resize.slots;
}
