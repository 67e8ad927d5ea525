#include "tb/test.h"

enum {
    CURRENT = VB_QP_ATTRIBUTE_CURRENT_STATE,
    ACCESS = VB_QP_ATTRIBUTE_ACCESS,
    PKEY = VB_QP_ATTRIBUTE_PKEY_INDEX,
    PORT = VB_QP_ATTRIBUTE_PORT,
    QKEY = VB_QP_ATTRIBUTE_QKEY,
    NOTIFY = VB_QP_ATTRIBUTE_NOTIFY_DRAINED,
    ALTERNATE = VB_QP_ATTRIBUTE_ALTERNATE_PATH,
    RNR_TIMER = VB_QP_ATTRIBUTE_MIN_RNR_TIMER,
    UC_RTS = CURRENT | ACCESS | ALTERNATE | VB_QP_ATTRIBUTE_MIGRATION,
    UC_SQD = VB_QP_ATTRIBUTE_PATH | ALTERNATE | ACCESS | PKEY | VB_QP_ATTRIBUTE_MIGRATION,
    RC_SQD = UC_SQD | PORT | RNR_TIMER | VB_QP_ATTRIBUTE_TIMEOUT | VB_QP_ATTRIBUTE_RETRY_COUNT |
             VB_QP_ATTRIBUTE_RNR_RETRY | VB_QP_ATTRIBUTE_MAX_READS_OUT |
             VB_QP_ATTRIBUTE_MAX_READS_IN,
    BEYOND_THE_LAST = VB_QP_ATTRIBUTE_PEER_QPN << 1,
};

/* Each move starts where the one before has ended. vb_change_for knows the required attributes. */
static const struct {
    enum vb_qp_state to;
    unsigned optional[VB_QP_TYPE_UD + 1];
} moves[] = {
    {VB_QP_STATE_INIT, {0}},
    {VB_QP_STATE_INIT, {PKEY | PORT | ACCESS, PKEY | PORT | ACCESS, PKEY | PORT | QKEY}},
    {VB_QP_STATE_RTR, {ALTERNATE | ACCESS | PKEY, ALTERNATE | ACCESS | PKEY, PKEY | QKEY}},
    {VB_QP_STATE_RTS, {UC_RTS | RNR_TIMER, UC_RTS, CURRENT | QKEY}},
    {VB_QP_STATE_RTS, {UC_RTS | RNR_TIMER, UC_RTS, CURRENT | QKEY}},
    {VB_QP_STATE_SQD, {NOTIFY, NOTIFY, NOTIFY}},
    {VB_QP_STATE_SQD, {RC_SQD, UC_SQD, PKEY | QKEY}},
    {VB_QP_STATE_RTS, {UC_RTS | RNR_TIMER, UC_RTS, CURRENT | QKEY}},
    {VB_QP_STATE_ERR, {0}},
    {VB_QP_STATE_RESET, {0}},
};

/* Turning any other attribute on or off must spoil the move; with all optional ones it is taken. */
static void try_move(struct vb_end *end, enum vb_qp_state state, unsigned optional)
{
    struct vb_modify_qp_command change = vb_change_for(end, state);

    for (unsigned bit = CURRENT; bit <= BEYOND_THE_LAST; bit <<= 1) {
        struct vb_modify_qp_command spoiled = change;
        spoiled.attributes ^= bit;
        if ((bit & optional) == 0)
            VB_CHECK_EQUAL(vb_try_modify(end, &spoiled), VB_COMMAND_STATUS_BAD_ATTRIBUTES);
    }
    change.attributes |= optional;
    vb_modify(end, &change);
}

static void try_type(enum vb_qp_type type, uint32_t number)
{
    struct vb_end *end = vb_make_end(vb_host(0), VB_QP(.type = type, .number = number));
    unsigned absent = number <= VB_GSI_QPN ? PORT : 0;

    vb_introduce(end, end);
    for (unsigned i = 0; i < VB_COUNT(moves); i++)
        try_move(end, moves[i].to, moves[i].optional[type] & ~absent);
    if (vb_has_sqe(end)) {
        vb_climb_to(end, VB_QP_STATE_SQE);
        try_move(end, VB_QP_STATE_RTS, CURRENT | (type == VB_QP_TYPE_UD ? QKEY : ACCESS));
    }
}

VB_TEST(qp_attributes,
        "Each move of each type needs its required attributes, and takes no strange one")
{
    vb_fix_latency(vb_host(0), 2);
    try_type(VB_QP_TYPE_RC, VB_ANY_NUMBER);
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++)
        try_type(type, VB_ANY_NUMBER);
    try_type(VB_QP_TYPE_UD, VB_SMI_QPN);
    try_type(VB_QP_TYPE_UD, VB_GSI_QPN);
}
