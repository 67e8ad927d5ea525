/* Compares the engine's CQEs with those of the vectors, leaving out what no provider reads. */
#include "tests/unit/vectors_file.h"

static void check_irdma(const uint8_t *written, const uint8_t *vector)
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

    wanted.source_qpn = got.source_qpn; /* verbs defines it only for UD */
    if (!is_send)
        wanted.op = got.op;
    if (is_error || (is_send && wanted.op != VB_MLX5_OP_READ))
        wanted.length = got.length;
    if (is_error || is_send || wanted.kind == VB_MLX5_CQE_KIND_RECEIVE_SEND)
        wanted.immediate = got.immediate;
    vb_mlx5_cqe_pack(&wanted, bytes);
    assert_memory_equal(written, bytes, sizeof bytes);
}

/* A patch may end at the ring's end, between the halves of an irdma CQE. */
void check_cqes(enum vb_format format, const json_t *patches, const uint8_t *ring)
{
    size_t slot_bytes = format == VB_FORMAT_IRDMA ? VB_IRDMA_CQE_BYTES : VB_MLX5_CQE_BYTES;
    bool is_second_half = false;

    for (size_t i = 0; i < json_array_size(patches); i++) {
        const json_t *patch = json_array_get(patches, i);
        const uint8_t *written = ring + number(patch, "off");
        uint8_t vector[MAX_CHAIN * VB_MLX5_CQE_BYTES];
        size_t length = decode_hex(member(patch, "hex"), vector, sizeof vector);

        for (size_t at = 0; at < length; at += slot_bytes) {
            if (format == VB_FORMAT_MLX5) {
                check_mlx5(written + at, vector + at);
            } else if (is_second_half) {
                assert_memory_equal(written + at, vector + at, slot_bytes);
                is_second_half = false;
            } else {
                check_irdma(written + at, vector + at);
                is_second_half = vb_irdma_cqe_unpack(vector + at).extended;
            }
        }
    }
}
