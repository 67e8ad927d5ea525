#include "tb/test.h"

VB_TEST(bus_error_ring_page, "A bus error on the page list of an SQ, RQ or CQ stops the engine")
{
    struct vb_host *host = vb_host(0);

    for (unsigned ring = 0; ring < 3; ring++) {
        struct vb_puppet *puppet = vb_make_puppet(host, VB_QP(.paged = true));
        struct vb_end *end = puppet->end;
        const struct vb_block *lists[] = {&end->qp.sq.page_list, &end->qp.rq.page_list,
                                          &end->send_cq->ring.page_list};
        vb_receive(end, VB_WORK());
        struct vb_rule *error = vb_on_bursts(
            host, VB_BURSTS(.client = VB_READ_CLIENT_RING_PAGE, .address = lists[ring]->bus,
                            .length = lists[ring]->bytes, .count = 1, .fault = VB_BUS_ERROR));

        if (lists[ring] == &end->qp.rq.page_list)
            vb_say_send(puppet, 0);
        else
            vb_post(end, VB_EMPTY_WRITE(.malformed = true));
        vb_expect_fatal(host);
        VB_CHECK_EQUAL(vb_remove_rule(error), 1);
        vb_reset_host(host);
    }
    vb_exchange(vb_make_loopback_pair(host, VB_QP(.paged = true)), VB_OPCODES, 1000);
}
