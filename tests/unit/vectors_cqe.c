/* Compares the engine's CQEs with those of the vectors, leaving out what no provider reads. */
#include "tests/unit/vectors_file.h"

static bool gains_source_mac(const struct cq_check *check, const uint8_t *vector)
{
    return check->format == VB_FORMAT_IRDMA && check->source_mac &&
           !vb_irdma_cqe_unpack(vector).is_send;
}

static void check_extension(const struct cq_check *check, const uint8_t *written,
                            struct vb_irdma_cqe_extension wanted)
{
    uint8_t bytes[VB_IRDMA_CQE_EXTENSION_BYTES];

    wanted.source_mac = check->source_mac;
    wanted.has_source_mac = check->source_mac != 0;
    vb_irdma_cqe_extension_pack(&wanted, bytes);
    assert_memory_equal(written, bytes, sizeof bytes);
}

static void check_irdma(struct cq_check *check, const uint8_t *written, const uint8_t *vector)
{
    struct vb_irdma_cqe got = vb_irdma_cqe_unpack(written);
    struct vb_irdma_cqe wanted = vb_irdma_cqe_unpack(vector);
    uint8_t bytes[VB_IRDMA_CQE_BYTES];

    if (wanted.is_send || wanted.error)
        wanted.length = got.length;
    if (wanted.error) {
        wanted.wqe_index = got.wqe_index;
        wanted.op = got.op;
    }
    if (gains_source_mac(check, vector)) {
        if (!wanted.extended) {
            check_extension(check, written + VB_IRDMA_CQE_BYTES,
                            (struct vb_irdma_cqe_extension){.valid = wanted.valid});
            check->ahead += VB_IRDMA_CQE_BYTES;
        }
        wanted.extended = true;
        wanted.has_key_or_ipv4 = true;
    }
    vb_irdma_cqe_pack(&wanted, bytes);
    assert_memory_equal(written, bytes, sizeof bytes);
}

static void check_mlx5(const uint8_t *written, const uint8_t *vector)
{
    struct vb_mlx5_cqe got = vb_mlx5_cqe_unpack(written);
    struct vb_mlx5_cqe wanted = vb_mlx5_cqe_unpack(vector);
    bool is_send = wanted.kind == VB_MLX5_CQE_KIND_REQUEST;
    bool is_error = wanted.kind >= VB_MLX5_CQE_KIND_REQUEST_ERROR;
    uint8_t bytes[VB_MLX5_CQE_BYTES];

    if (!wanted.grh)
        wanted.source_qpn = got.source_qpn; /* verbs defines it only for UD */
    if (!is_send)
        wanted.op = got.op;
    if (is_error || (is_send && wanted.op != VB_MLX5_OP_READ))
        wanted.length = got.length;
    if (is_error || is_send)
        wanted.immediate = got.immediate;
    vb_mlx5_cqe_pack(&wanted, bytes);
    assert_memory_equal(written, bytes, sizeof bytes);
}

/* The link has no LIDs, and so no CQE of the engine has a source LID. */
static void check_mlx4(const uint8_t *written, const uint8_t *vector)
{
    struct vb_mlx4_cqe got = vb_mlx4_cqe_unpack(written);
    struct vb_mlx4_cqe wanted = vb_mlx4_cqe_unpack(vector);
    bool is_error = wanted.op == VB_MLX4_CQE_KIND_ERROR;
    uint8_t bytes[VB_MLX4_CQE_BYTES];

    wanted.source_lid = 0;
    if (!wanted.has_grh)
        wanted.source_qpn = got.source_qpn;
    if (is_error || (wanted.is_send && wanted.op != VB_MLX4_OP_READ))
        wanted.length = got.length;
    if (is_error || wanted.is_send)
        wanted.immediate = got.immediate;
    vb_mlx4_cqe_pack(&wanted, bytes);
    assert_memory_equal(written, bytes, sizeof bytes);
}

static void check_mthca_error(enum vb_format format, const uint8_t *written, const uint8_t *vector)
{
    struct vb_mthca_error_cqe wanted = vb_mthca_error_cqe_unpack(vector);
    uint8_t bytes[VB_MTHCA_ERROR_CQE_BYTES];

    wanted.vendor_error = 0;
    if (format == VB_FORMAT_ARBEL)
        wanted.doorbells = vb_mthca_error_cqe_unpack(written).doorbells;
    vb_mthca_error_cqe_pack(&wanted, bytes);
    assert_memory_equal(written, bytes, sizeof bytes);
}

/* Of a receive's opcode, the provider reads neither the service nor whether it was the only packet.
 */
static unsigned receive_kind(unsigned op)
{
    switch (op & 0x1f) {
    case VB_BTH_OPCODE_SEND_LAST:
    case VB_BTH_OPCODE_SEND_LAST_IMMEDIATE:
    case VB_BTH_OPCODE_WRITE_LAST_IMMEDIATE:
        return (op & 0x1f) + 2;
    default:
        return op & 0x1f;
    }
}

static void check_mthca(enum vb_format format, const uint8_t *written, const uint8_t *vector)
{
    struct vb_mthca_cqe got = vb_mthca_cqe_unpack(written);
    struct vb_mthca_cqe wanted = vb_mthca_cqe_unpack(vector);
    uint8_t bytes[VB_MTHCA_CQE_BYTES];

    if (wanted.op >= VB_MTHCA_RECEIVE_ERROR) {
        check_mthca_error(format, written, vector);
        return;
    }
    wanted.source_lid = 0;
    if (!wanted.has_grh)
        wanted.source_qpn = got.source_qpn;
    if (wanted.is_send && wanted.op < VB_MTHCA_OP_READ)
        wanted.length = got.length;
    if (wanted.is_send)
        wanted.immediate = got.immediate;
    else if (receive_kind(wanted.op) == receive_kind(got.op))
        wanted.op = got.op;
    vb_mthca_cqe_pack(&wanted, bytes);
    assert_memory_equal(written, bytes, sizeof bytes);
}

static void check_hns(const struct cq_check *check, const uint8_t *written, const uint8_t *vector)
{
    struct vb_hns_cqe got = vb_hns_cqe_unpack(written);
    struct vb_hns_cqe wanted = vb_hns_cqe_unpack(vector);
    bool is_error = wanted.status != VB_HNS_STATUS_SUCCESS;
    bool fetches = wanted.op >= VB_HNS_OP_READ && wanted.op <= VB_HNS_OP_FETCH_ADD;
    uint8_t bytes[VB_HNS_CQE_BYTES];

    if (wanted.has_grh) {
        wanted.reversed_source_mac = __builtin_bswap64(check->source_mac) >> 16;
    } else {
        wanted.source_qpn = got.source_qpn;
        wanted.reversed_source_mac = got.reversed_source_mac;
    }
    if (is_error || (!wanted.is_receive && !fetches))
        wanted.length = got.length;
    if (is_error || !wanted.is_receive)
        wanted.immediate = got.immediate;
    if (is_error)
        wanted.op = got.op;
    /* The provider reads the index modulo the slots, which are 64 in every scenario. */
    if (wanted.wqe_index % 64 == got.wqe_index % 64)
        wanted.wqe_index = got.wqe_index;
    vb_hns_cqe_pack(&wanted, bytes);
    assert_memory_equal(written, bytes, sizeof bytes);
}

/* Of any format but irdma. */
static void check_slot(const struct cq_check *check, const uint8_t *written, const uint8_t *vector)
{
    size_t second_half = check->slot_bytes - VB_MLX4_CQE_BYTES;

    if (check->format == VB_FORMAT_MLX5)
        check_mlx5(written, vector);
    else if (check->format == VB_FORMAT_MLX4)
        check_mlx4(written + second_half, vector + second_half);
    else if (check->format == VB_FORMAT_HNS)
        check_hns(check, written, vector);
    else
        check_mthca(check->format, written, vector);
}

size_t count_cqe_bytes(const struct cq_check *check, const json_t *patches)
{
    size_t total = 0;

    for (size_t i = 0; i < json_array_size(patches); i++) {
        uint8_t vector[MAX_CHAIN * VB_MLX5_CQE_BYTES];
        size_t length =
            decode_hex(member(json_array_get(patches, i), "hex"), vector, sizeof vector);

        total += gains_source_mac(check, vector) ? 2 * (size_t)VB_IRDMA_CQE_BYTES : length;
    }
    return total;
}

/* A patch may end at the ring's end, between the halves of an irdma CQE. */
void check_cqes(struct cq_check *check, const json_t *patches)
{
    bool is_second_half = false;

    for (size_t i = 0; i < json_array_size(patches); i++) {
        const json_t *patch = json_array_get(patches, i);
        const uint8_t *written = check->ring + number(patch, "off") + check->ahead;
        uint8_t vector[MAX_CHAIN * VB_MLX5_CQE_BYTES];
        size_t length = decode_hex(member(patch, "hex"), vector, sizeof vector);

        for (size_t at = 0; at < length; at += check->slot_bytes) {
            if (check->format != VB_FORMAT_IRDMA) {
                check_slot(check, written + at, vector + at);
            } else if (is_second_half) {
                check_extension(check, written + at, vb_irdma_cqe_extension_unpack(vector + at));
                is_second_half = false;
            } else {
                check_irdma(check, written + at, vector + at);
                is_second_half = vb_irdma_cqe_unpack(vector + at).extended;
            }
        }
    }
}
