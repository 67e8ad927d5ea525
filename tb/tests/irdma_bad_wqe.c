#include "tb/test.h"

#define CHANGE(name, change)                                                                       \
    static void name(uint8_t *bytes)                                                               \
    {                                                                                              \
        struct vb_irdma_wqe wqe = vb_irdma_wqe_unpack(bytes);                                      \
        (change);                                                                                  \
        vb_irdma_wqe_pack(&wqe, bytes);                                                            \
    }

/* The WQE is the second of its chunk, so it cannot have a whole chunk's quanta. */
CHANGE(leave_chunk, wqe.extra_fragments = 2 * (VB_IRDMA_CHUNK_QUANTA - 1))
CHANGE(make_inline, wqe.is_inline = true)
CHANGE(add_immediate, wqe.has_immediate = true)

static void expect_refused(enum vb_wr_opcode opcode, void (*damage)(uint8_t *))
{
    vb_post_doomed(vb_make_pair(VB_QP()).a,
                   VB_WORK(.opcode = opcode, .malformed = true, .damage = damage),
                   VB_WC_LOCAL_QP_OP);
}

VB_TEST(irdma_bad_wqe,
        "A WQE that leaves its chunk, or a read with inline data or an immediate, fails",
        .formats = VB_ONLY(IRDMA))
{
    expect_refused(VB_WR_WRITE, leave_chunk);
    expect_refused(VB_WR_READ, make_inline);
    expect_refused(VB_WR_READ, add_immediate);
}
