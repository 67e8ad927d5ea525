#include "tb/test.h"

static void fail_target(bool is_write)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());
    struct vb_region *region = vb_make_region(vb_host(0), VB_REGION(.page_offset = 0));
    const uint64_t before = vb_load_word(region, 0);

    vb_on_bursts(region->host, VB_BURSTS(.is_write = is_write, .fault = VB_BUS_ERROR, .length = 1,
                                         .address = vb_bus_address(region, 0)));
    vb_say_atomic(puppet, VB_BTH_OPCODE_FETCH_ADD, 0, vb_slice(region, 0, 8), 1, 0);
    vb_hear_nak(puppet, 0, VB_NAK_CODE_REMOTE_OP);
    vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_FATAL);
    VB_CHECK_EQUAL(vb_load_word(region, 0), before);
}

static void fail_saved_result(void)
{
    struct vb_host *host = vb_host(0);
    struct vb_puppet *puppet = vb_make_puppet(host, VB_QP());
    struct vb_sge word = vb_slice(vb_make_region(host, VB_REGION(.page_offset = 0)), 0, 8);

    vb_say_atomic(puppet, VB_BTH_OPCODE_FETCH_ADD, 0, word, 1, 0);
    uint64_t original = vb_hear_original(puppet, 0);
    vb_fail_next_read(host, VB_READ_CLIENT_ATOMIC);
    vb_say_atomic(puppet, VB_BTH_OPCODE_FETCH_ADD, 0, word, 1, 0);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
    vb_say_atomic(puppet, VB_BTH_OPCODE_FETCH_ADD, 0, word, 1, 0);
    VB_CHECK_EQUAL(vb_hear_original(puppet, 0), original);
}

/* The QP fails at the write, so the atomic behind it must not run. */
static void fail_earlier_write(void)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());
    struct vb_region *region = vb_make_region(vb_host(0), VB_REGION(.page_offset = 0));
    const uint64_t before = vb_load_word(region, 0);

    vb_fail_next_write(region->host, VB_WRITE_CLIENT_PAYLOAD);
    vb_say_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 0, 8, vb_slice(region, 64, 8));
    vb_say_atomic(puppet, VB_BTH_OPCODE_FETCH_ADD, 1, vb_slice(region, 0, 8), 1, 0);
    vb_hear_nak(puppet, 0, VB_NAK_CODE_REMOTE_OP);
    vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_FATAL);
    VB_CHECK_EQUAL(vb_load_word(region, 0), before);
}

VB_TEST(bus_error_atomic,
        "A bus error on an atomic's target fails its QP; on a saved result, it costs a retry")
{
    fail_target(false);
    fail_target(true);
    fail_saved_result();
    fail_earlier_write();
}
