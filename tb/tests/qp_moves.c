#include "tb/test.h"

enum { RESET, INIT, RTR, RTS, SQD, SQE, ERR, NO_STATE };

/* For each state, a bit for each that software can move it to. */
static const unsigned legal[] = {
    [RESET] = 1 << RESET | 1 << INIT,
    [INIT] = 1 << RESET | 1 << ERR | 1 << INIT | 1 << RTR,
    [RTR] = 1 << RESET | 1 << ERR | 1 << RTS,
    [RTS] = 1 << RESET | 1 << ERR | 1 << RTS | 1 << SQD,
    [SQD] = 1 << RESET | 1 << ERR | 1 << RTS | 1 << SQD,
    [SQE] = 1 << RESET | 1 << ERR | 1 << RTS,
    [ERR] = 1 << RESET | 1 << ERR,
};

static void try_moves_from(struct vb_end *end, unsigned from)
{
    for (unsigned to = RESET; to <= NO_STATE; to++) {
        bool is_legal = legal[from] >> to & 1;
        if (end->qp.state != from)
            vb_climb_to(end, from);
        struct vb_modify_qp_command change = vb_change_for(end, to);
        if (is_legal) {
            struct vb_modify_qp_command spoiled = change;
            spoiled.attributes |= VB_QP_ATTRIBUTE_PEER_QPN << 1;
            VB_CHECK_EQUAL(vb_try_modify(end, &spoiled), VB_COMMAND_STATUS_BAD_ATTRIBUTES);
        }
        VB_CHECK_EQUAL(vb_try_modify(end, &change),
                       is_legal ? VB_COMMAND_STATUS_OK : VB_COMMAND_STATUS_BAD_TRANSITION);
        if (is_legal || to == NO_STATE)
            VB_CHECK_EQUAL(vb_query(end).state, is_legal ? to : from);
    }
}

static void try_type(enum vb_qp_type type)
{
    struct vb_pair pair = vb_make_loopback_pair(vb_host(0), VB_QP(.type = type));

    for (unsigned from = RESET; from <= ERR; from++)
        if (from != SQE || vb_has_sqe(pair.a))
            try_moves_from(pair.a, from);
    vb_reconnect(pair);
    vb_exchange(pair, 2, 2000);
}

VB_TEST(qp_moves, "Every move between QP states is taken or refused as verbs says, on every type")
{
    vb_fix_latency(vb_host(0), 2);
    try_type(VB_QP_TYPE_RC);
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++)
        try_type(type);
}
