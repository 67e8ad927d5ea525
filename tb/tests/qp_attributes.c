#include "tb/test.h"

enum { LAST_ATTRIBUTE = VB_QP_ATTRIBUTE_MAX_READS_OUT };

/* Turning any one attribute on or off, but for the optional ones, must spoil the move. */
static void try_other_attributes(struct vb_end *end, enum vb_qp_state state, unsigned optional)
{
    for (unsigned bit = VB_QP_ATTRIBUTE_ACCESS; bit <= LAST_ATTRIBUTE; bit <<= 1) {
        struct vb_modify_qp_command change = vb_change_for(end, state);
        change.attributes ^= bit;
        if ((bit & optional) == 0)
            VB_CHECK_EQUAL(vb_try_modify(end, &change), VB_COMMAND_STATUS_BAD_ATTRIBUTES);
    }
}

#define EXPECT_BAD_VALUE(end, state, field, value)                                                 \
    do {                                                                                           \
        struct vb_modify_qp_command change = vb_change_for(end, state);                            \
        change.field = value;                                                                      \
        VB_CHECK_EQUAL(vb_try_modify(end, &change), VB_COMMAND_STATUS_BAD_VALUE);                  \
    } while (0)

VB_TEST(qp_attributes, "A move with a missing, surplus or out-of-range attribute is refused")
{
    struct vb_pair pair =
        vb_introduce(vb_make_end(vb_host(0), VB_QP()), vb_make_end(vb_host(1), VB_QP()));
    struct vb_end *end = pair.a;

    try_other_attributes(end, VB_QP_STATE_INIT, 0);
    vb_move(end, VB_QP_STATE_INIT);

    try_other_attributes(end, VB_QP_STATE_RTR, VB_QP_ATTRIBUTE_ACCESS);
    EXPECT_BAD_VALUE(end, VB_QP_STATE_RTR, mtu_log, 7);
    EXPECT_BAD_VALUE(end, VB_QP_STATE_RTR, mtu_log, 13);
    EXPECT_BAD_VALUE(end, VB_QP_STATE_RTR, max_reads_in, VB_MAX_READS + 1);
    vb_move(end, VB_QP_STATE_RTR);

    try_other_attributes(end, VB_QP_STATE_RTS,
                         VB_QP_ATTRIBUTE_ACCESS | VB_QP_ATTRIBUTE_MIN_RNR_TIMER);
    EXPECT_BAD_VALUE(end, VB_QP_STATE_RTS, max_reads_out, VB_MAX_READS + 1);
    vb_move(end, VB_QP_STATE_RTS);

    try_other_attributes(end, VB_QP_STATE_ERR, 0);
    try_other_attributes(end, VB_QP_STATE_RESET, 0);

    for (enum vb_qp_state state = VB_QP_STATE_INIT; state <= VB_QP_STATE_RTS; state++)
        vb_move(pair.b, state);
    vb_exchange(pair, 5, 2000);
}
