#include "tb/test.h"

#define EXPECT(status, end, state, attribute, field, value)                                        \
    do {                                                                                           \
        struct vb_modify_qp_command change = vb_change_for(end, VB_QP_STATE_##state);              \
        change.attributes |= VB_QP_ATTRIBUTE_##attribute;                                          \
        change.field = value;                                                                      \
        VB_CHECK_EQUAL(vb_try_modify(end, &change), VB_COMMAND_STATUS_##status);                   \
    } while (0)

VB_TEST(qp_values, "A move with an attribute out of range is refused, and changes nothing")
{
    struct vb_pair pair =
        vb_introduce(vb_make_end(vb_host(0), VB_QP()), vb_make_end(vb_host(1), VB_QP()));
    struct vb_end *end = pair.a;

    EXPECT(BAD_VALUE, end, INIT, PORT, port, 0);
    EXPECT(BAD_VALUE, end, INIT, PORT, port, VB_PORT_NUMBER + 1);
    EXPECT(BAD_VALUE, end, INIT, PKEY_INDEX, pkey_index, VB_PKEYS);
    vb_move(end, VB_QP_STATE_INIT);

    EXPECT(BAD_VALUE, end, RTR, MTU, mtu_log, 7);
    EXPECT(BAD_VALUE, end, RTR, MTU, mtu_log, 13);
    EXPECT(BAD_VALUE, end, RTR, MAX_READS_IN, max_reads_in, VB_MAX_READS + 1);
    EXPECT(BAD_VALUE, end, RTR, ALTERNATE_PATH, alternate_pkey_index, VB_PKEYS);
    vb_move(end, VB_QP_STATE_RTR);

    EXPECT(BAD_VALUE, end, RTS, MAX_READS_OUT, max_reads_out, VB_MAX_READS + 1);
    EXPECT(BAD_VALUE, end, RTS, MIGRATION, migration, VB_MIGRATION_REARM);
    EXPECT(BAD_VALUE, end, RTS, MIGRATION, migration, VB_MIGRATION_ARMED);
    struct vb_modify_qp_command arming = vb_change_for(end, VB_QP_STATE_RTS);
    arming.attributes |= VB_QP_ATTRIBUTE_ALTERNATE_PATH | VB_QP_ATTRIBUTE_MIGRATION;
    arming.migration = VB_MIGRATION_ARMED;
    VB_CHECK_EQUAL(vb_try_modify(end, &arming), VB_COMMAND_STATUS_BAD_VALUE);
    EXPECT(BAD_TRANSITION, end, RTS, CURRENT_STATE, current_state, VB_QP_STATE_RTS);
    vb_move(end, VB_QP_STATE_RTS);

    vb_climb_to(pair.b, VB_QP_STATE_RTS);
    vb_exchange(pair, 5, 2000);
}
