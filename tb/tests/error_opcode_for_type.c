#include "tb/test.h"

/* The driver refuses these, so each replaces the opcode of a good send. */
static const struct {
    enum vb_format format;
    enum vb_qp_type type;
    uint8_t opcode;
} cases[] = {
    {VB_FORMAT_IRDMA, VB_QP_TYPE_UD, VB_IRDMA_OP_WRITE},
    {VB_FORMAT_IRDMA, VB_QP_TYPE_UD, VB_IRDMA_OP_READ},
    {VB_FORMAT_IRDMA, VB_QP_TYPE_UD, VB_IRDMA_OP_SEND_INVALIDATE},
    {VB_FORMAT_IRDMA, VB_QP_TYPE_UD, VB_IRDMA_OP_LOCAL_INVALIDATE},
    {VB_FORMAT_MLX5, VB_QP_TYPE_UD, VB_MLX5_OP_WRITE},
    {VB_FORMAT_MLX5, VB_QP_TYPE_UD, VB_MLX5_OP_SEND_INVALIDATE},
    {VB_FORMAT_MLX5, VB_QP_TYPE_UC, VB_MLX5_OP_READ},
    {VB_FORMAT_MLX5, VB_QP_TYPE_UC, VB_MLX5_OP_FETCH_ADD},
    {VB_FORMAT_MLX5, VB_QP_TYPE_UC, VB_MLX5_OP_SEND_INVALIDATE},
};

VB_TEST(error_opcode_for_type,
        "An operation that the QP's type lacks is a local QP operation error")
{
    struct vb_host *host = vb_host(0);

    for (unsigned i = 0; i < VB_COUNT(cases); i++) {
        if (cases[i].format != host->format)
            continue;
        vb_note("case %u", i);
        struct vb_pair pair = vb_make_loopback_pair(host, VB_QP(.type = cases[i].type));
        vb_post_doomed(pair.a, VB_WORK(.sges = 3, .malformed = true, .raw_opcode = cases[i].opcode),
                       VB_WC_LOCAL_QP_OP);
    }
}
