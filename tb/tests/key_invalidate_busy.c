#include "tb/test.h"

enum { LENGTH = 30000 };

VB_TEST(key_invalidate_busy, "Once an invalidation has completed, no DMA goes through its key",
        .opcodes = VB_WINDOWS)
{
    struct vb_pair owner = vb_make_pair(VB_QP(.privileged = true, .mtu = 256));
    struct vb_view *view = vb_make_view(owner.b->host, VB_VIEW(vb_revocable_kind(owner.b)));
    static const enum vb_wr_opcode opcodes[] = {VB_WR_WRITE, VB_WR_READ};

    for (unsigned i = 0; i < VB_COUNT(opcodes); i++) {
        /* A window of type 2 serves only the QP that has bound it. */
        vb_reconnect(owner);
        struct vb_end *user =
            view->kind == VB_KEY_KIND_FAST ? vb_make_pair(VB_QP(.mtu = 256)).a : owner.a;
        struct vb_region *region = vb_make_region(owner.b->host, VB_REGION(.contiguous = true));
        vb_perform(owner.b, VB_SHOW(view, vb_slice(region, 0, LENGTH)));
        struct vb_rule *dma = vb_on_bursts(
            region->host, VB_BURSTS(.is_write = opcodes[i] == VB_WR_WRITE,
                                    .address = vb_bus_address(region, 0), .length = LENGTH));

        for (unsigned repeat = 0; repeat < 8; repeat++)
            vb_post(user, VB_WORK(.opcode = opcodes[i], .length = LENGTH,
                                  .remote = vb_view_slice(view, 0, 0)));
        vb_wait_for_hits(dma, 3);
        vb_perform(owner.b, VB_INVALIDATE(view->key));
        uint32_t bursts = dma->hits;
        VB_CHECK_EQUAL(vb_first_send_error(user), VB_WC_REMOTE_ACCESS);
        VB_CHECK_EQUAL(dma->hits, bursts);
    }
}
