#include "tb/test.h"

static void answer_wrongly(enum vb_wr_opcode asked, uint8_t answer)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());

    vb_post_to_puppet(puppet, asked, VB_ATOMIC_BYTES);
    vb_puppet_next(puppet);
    vb_say_response(puppet, answer, 0, answer == VB_BTH_OPCODE_READ_RESPONSE_ONLY ? 8 : 0);
    vb_expect_send(puppet->end, VB_WC_BAD_RESPONSE);
    vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_FAILED);
}

VB_TEST(atomic_bad_response,
        "An atomic cannot take the answer of a read, nor a read that of an atomic",
        .opcodes = VB_ATOMICS)
{
    answer_wrongly(VB_WR_FETCH_ADD, VB_BTH_OPCODE_READ_RESPONSE_ONLY);
    answer_wrongly(VB_WR_COMPARE_SWAP, VB_BTH_OPCODE_READ_RESPONSE_ONLY);
    answer_wrongly(VB_WR_READ, VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE);
}
