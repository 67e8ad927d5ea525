#include "tb/test.h"

static void try_type(enum vb_qp_type type)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = type));

    vb_climb_to(pair.b, VB_QP_STATE_RTR);
    vb_start_mix(pair.a, 4, 2000);
    vb_finish(pair.a);
    vb_settle();
    VB_CHECK_EQUAL(vb_take_events(pair.b->host, VB_EVENT_TYPE_ESTABLISHED, pair.b->qp.number),
                   type != VB_QP_TYPE_UD);
    VB_CHECK_EQUAL(vb_take_events(pair.a->host, VB_EVENT_TYPE_ESTABLISHED, pair.a->qp.number), 0);
}

VB_TEST(qp_established, "The first packet for a connected QP in RTR raises one event")
{
    try_type(VB_QP_TYPE_RC);
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++)
        try_type(type);
}
