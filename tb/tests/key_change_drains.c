#include "tb/test.h"

enum { LENGTH = 600, MOST_PACKETS_BETWEEN = 40 };

enum ending { BY_REQUEST, BY_SEND, BY_COMMAND };

static void end_key(struct vb_pair pair, struct vb_view *view, enum ending ending)
{
    if (ending == BY_REQUEST) {
        vb_perform(pair.b, VB_INVALIDATE(view->key));
    } else if (ending == BY_COMMAND) {
        vb_destroy_view(view);
    } else {
        vb_receive(pair.b, VB_WORK());
        vb_post(pair.a, VB_WORK(.opcode = VB_WR_SEND_INVALIDATE, .invalidate_key = view->key));
        vb_expect_receive(pair.b, VB_WC_SUCCESS);
    }
}

/* The request has passed its key check, and waits for the address of its page. */
static void end_key_under(struct vb_pair pair, enum vb_wr_opcode opcode, enum ending ending)
{
    struct vb_host *host = pair.b->host;
    struct vb_view *view = vb_make_view(host, VB_VIEW(vb_revocable_kind(pair.b)));
    struct vb_region *region = vb_make_region(host, VB_REGION(.page_offset = 0));
    bool is_write = opcode == VB_WR_WRITE;

    /* The engine goes by counts of packets, which so differ each time. */
    vb_exchange(pair, vb_between(1, MOST_PACKETS_BETWEEN), 0);
    vb_perform(pair.b, VB_SHOW(view, vb_slice(region, 0, 2 * VB_AXI_PAGE_BYTES)));
    struct vb_rule *late =
        vb_on_bursts(host, VB_BURSTS(.client = is_write ? VB_READ_CLIENT_SCATTER_PAGE
                                                        : VB_READ_CLIENT_GATHER_PAGE,
                                     .count = 1, .fault = VB_BUS_LATE));
    struct vb_rule *dma =
        vb_on_bursts(host, VB_BURSTS(.is_write = is_write, .address = vb_bus_address(region, 0),
                                     .length = LENGTH));
    vb_post(pair.a,
            VB_WORK(.opcode = opcode, .length = LENGTH, .remote = vb_view_slice(view, 0, 0)));
    vb_wait_for_hits(late, 1);

    end_key(pair, view, ending);
    VB_CHECK(vb_remove_rule(dma) > 0);
    vb_expect_send(pair.a, VB_WC_SUCCESS);
    if (ending == BY_SEND)
        vb_expect_send(pair.a, VB_WC_SUCCESS);
}

VB_TEST(key_change_drains, "The end of a key waits for the DMA that had passed its check",
        .opcodes = VB_WINDOWS)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = true, .timeout = 0));

    for (enum ending ending = BY_REQUEST; ending <= BY_COMMAND; ending++) {
        end_key_under(pair, VB_WR_READ, ending);
        if (ending != BY_SEND)
            end_key_under(pair, VB_WR_WRITE, ending);
    }
}
