#include "tb/test.h"

static const enum vb_qp_state states[] = {VB_QP_STATE_RESET, VB_QP_STATE_INIT, VB_QP_STATE_RTR,
                                          VB_QP_STATE_RTS, VB_QP_STATE_ERR};

/* A row for each state to leave, and a column for each to enter, both in the order above. */
static const bool legal[5][5] = {
    {true, true, false, false, false}, {true, true, true, false, true},
    {true, false, false, true, true},  {true, false, false, true, true},
    {true, false, false, false, true},
};

static void try_move(struct vb_end *end, unsigned from, unsigned to)
{
    struct vb_modify_qp_command change = vb_change_for(end, states[to]);

    if (from == to)
        change.attributes = VB_QP_ATTRIBUTE_STATE;
    vb_note("%s to %s", vb_qp_state_name(states[from]), vb_qp_state_name(states[to]));
    VB_CHECK_EQUAL(vb_try_modify(end, &change),
                   legal[from][to] ? VB_COMMAND_STATUS_OK : VB_COMMAND_STATUS_BAD_TRANSITION);
    VB_CHECK_EQUAL(vb_query(end).state, states[legal[from][to] ? to : from]);
}

static void climb_to(struct vb_end *end, unsigned state)
{
    for (unsigned step = 0; step <= state; step++)
        vb_move(end, states[step]);
}

VB_TEST(qp_moves, "Every move between QP states is taken or refused as verbs says")
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    for (unsigned from = 0; from < VB_COUNT(states); from++) {
        climb_to(pair.a, from);
        for (unsigned to = 0; to < VB_COUNT(states); to++) {
            try_move(pair.a, from, to);
            if (legal[from][to] && to != from)
                climb_to(pair.a, from);
        }
    }

    vb_reconnect(pair);
    static const uint8_t not_states[] = {4, 5, 7};
    for (unsigned i = 0; i < VB_COUNT(not_states); i++) {
        struct vb_modify_qp_command change = {.attributes = VB_QP_ATTRIBUTE_STATE,
                                              .state = not_states[i]};
        VB_CHECK_EQUAL(vb_try_modify(pair.a, &change), VB_COMMAND_STATUS_BAD_TRANSITION);
    }
    vb_exchange(pair, 5, 2000);
}
