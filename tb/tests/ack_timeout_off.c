#include "tb/test.h"

static void expect_no_retry(struct vb_host *host, uint8_t timeout)
{
    struct vb_puppet *puppet = vb_make_puppet(host, VB_QP(.timeout = timeout));

    vb_post_to_puppet(puppet, VB_WR_SEND, 10);
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 0);
    vb_puppet_expect_silence(puppet, 10000);
    vb_say_ack(puppet, 0);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
}

VB_TEST(ack_timeout_off, "A timeout of 0, the longest timeout and a stopped tick all wait on")
{
    struct vb_host *fast = vb_open_host(0, VB_HOST(.tick_cycles = 1));
    struct vb_host *stopped = vb_open_host(1, VB_HOST(.tick_cycles = 0));

    expect_no_retry(fast, 0);
    expect_no_retry(fast, 31);
    expect_no_retry(stopped, 1);
}
