#include "tb/test.h"

enum { LENGTH = 3000 };

static const struct flaw {
    enum vb_wr_opcode opcode;
    bool at_requester;
} flaws[] = {{VB_WR_WRITE, true}, {VB_WR_WRITE, false}, {VB_WR_READ, true},
             {VB_WR_READ, false}, {VB_WR_SEND, true},   {VB_WR_SEND, false}};

static struct vb_rule *spoil(const struct vb_region *region, bool is_written, bool page_table)
{
    return vb_on_bursts(region->host,
                        VB_BURSTS(.is_write = is_written && !page_table, .fault = VB_BUS_ERROR,
                                  .length = 1,
                                  .address = page_table ? region->key.page_table.bus
                                                        : vb_bus_address(region, LENGTH / 2)));
}

static void try_flaw(struct vb_pair pair, const struct flaw *flaw, bool page_table)
{
    struct vb_region *near = vb_make_region(pair.a->host, VB_REGION(.length = LENGTH));
    struct vb_region *far = vb_make_region(pair.b->host, VB_REGION(.length = LENGTH));
    bool is_written = flaw->at_requester == (flaw->opcode == VB_WR_READ);
    struct vb_rule *rule = spoil(flaw->at_requester ? near : far, is_written, page_table);

    vb_receive(pair.b, VB_WORK(VB_LOCAL(vb_slice(far, 0, LENGTH))));
    vb_post_doomed(pair.a,
                   VB_WORK(.opcode = flaw->opcode, VB_LOCAL(vb_slice(near, 0, LENGTH)),
                           .remote = vb_slice(far, 0, 0)),
                   flaw->at_requester ? VB_WC_LOCAL_PROTECTION : VB_WC_REMOTE_OP);
    VB_CHECK(vb_remove_rule(rule) > 0);

    if (flaw->at_requester) {
        VB_CHECK_EQUAL(vb_query(pair.b).state, VB_QP_STATE_RTS);
    } else if (flaw->opcode == VB_WR_SEND) {
        vb_expect_receive(pair.b, VB_WC_LOCAL_PROTECTION);
        vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FAILED);
    } else {
        vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FATAL);
    }
    vb_reconnect(pair);
}

VB_TEST(bus_error_payload,
        "A bus error on payload or its page table fails the side that owns the buffer")
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    for (unsigned i = 0; i < VB_COUNT(flaws); i++) {
        vb_note("flaw %u", i);
        try_flaw(pair, &flaws[i], false);
        try_flaw(pair, &flaws[i], true);
    }
}
