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

/* A read and its repetition have passed the gate when the write ahead of them fails. */
static void fail_ahead_of_repeated_read(struct vb_host *host)
{
    struct vb_puppet *puppet = vb_make_puppet(host, VB_QP());
    struct vb_sge target = vb_slice(vb_make_region(host, VB_REGION()), 0, 64);

    vb_fix_latency(host, 300);
    vb_fail_next_write(host, VB_WRITE_CLIENT_PAYLOAD);
    vb_say_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 0, target.length, target);
    for (unsigned copy = 0; copy < 2; copy++)
        vb_say_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 1, 0, target);
    vb_hear_nak(puppet, 0, VB_NAK_CODE_REMOTE_OP);
    vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_FATAL);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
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
    fail_ahead_of_repeated_read(pair.b->host);
}
