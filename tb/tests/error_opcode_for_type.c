#include "tb/test.h"

/* The driver refuses it, so it replaces the opcode of a good send. */
static void expect_refused(enum vb_qp_type type, uint8_t opcode)
{
    struct vb_pair pair = vb_make_loopback_pair(vb_host(0), VB_QP(.type = type));
    vb_note("opcode %#x", opcode);
    vb_post_doomed(pair.a, VB_WORK(.sges = 3, .malformed = true, .raw_opcode = opcode),
                   VB_WC_LOCAL_QP_OP);
}

VB_TEST(error_opcode_for_type,
        "An operation that the QP's type lacks is a local QP operation error")
{
    enum vb_format format = vb_host(0)->format;
    const struct vb_raw_opcodes *raw = &vb_formats[format].opcodes;
    const uint8_t reliable[] = {raw->read, raw->fetch_add, raw->send_invalidate};

    for (unsigned i = 0; i < VB_COUNT(reliable); i++) {
        expect_refused(VB_QP_TYPE_UD, reliable[i]);
        if (vb_format_has(format, VB_FEATURE_UC))
            expect_refused(VB_QP_TYPE_UC, reliable[i]);
    }
    expect_refused(VB_QP_TYPE_UD, raw->write);
    expect_refused(VB_QP_TYPE_UD, raw->local_invalidate);
}
