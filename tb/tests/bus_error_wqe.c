#include "tb/test.h"

static void fail_first_fetch(struct vb_pair pair)
{
    vb_fail_next_read(pair.a->host, VB_READ_CLIENT_SEND_WQE);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    vb_expect_send(pair.a, VB_WC_LOCAL_QP_OP);
    vb_expect_failed(pair.a, VB_EVENT_TYPE_QP_FAILED);
}

static void fail_read_scatter(struct vb_pair pair)
{
    vb_fail_next_read(pair.a->host, VB_READ_CLIENT_SCATTER_WQE);
    vb_post_doomed(pair.a, VB_WORK(.opcode = VB_WR_READ), VB_WC_LOCAL_QP_OP);
}

static void fail_receive(struct vb_pair pair, enum vb_read_client client)
{
    vb_fail_next_read(pair.b->host, client);
    vb_receive(pair.b, VB_WORK());
    vb_receive(pair.b, VB_WORK()); /* a link is read only if it leads somewhere */
    vb_post_doomed(pair.a, VB_WORK(), VB_WC_REMOTE_OP);
    vb_expect_receive(pair.b, VB_WC_LOCAL_QP_OP);
    vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FAILED);
}

/* The request was acknowledged, but nothing can say so any more. */
static void fail_completion(struct vb_pair pair)
{
    vb_fail_next_read(pair.a->host, VB_READ_CLIENT_RETIRE_WQE);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    vb_expect_send(pair.a, VB_WC_FLUSHED);
    vb_expect_failed(pair.a, VB_EVENT_TYPE_QP_FATAL);
}

/* Its PSN is lost with it, and a NAK at any other would blame an innocent request. */
static void fail_inbound_read(void)
{
    struct vb_host *host = vb_host(0);
    struct vb_puppet *puppet = vb_make_puppet(host, VB_QP());
    struct vb_sge target = vb_slice(vb_make_region(host, VB_REGION()), 0, 8);

    vb_fail_next_read(host, VB_READ_CLIENT_SEND_WQE);
    vb_say_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 0, 0, target);
    vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_FATAL);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
}

VB_TEST(bus_error_wqe, "A bus error on any fetch of a WQE fails its QP, and no other")
{
    struct vb_pair bystander = vb_make_pair(VB_QP());

    fail_first_fetch(vb_make_pair(VB_QP()));
    fail_read_scatter(vb_make_pair(VB_QP()));
    fail_receive(vb_make_pair(VB_QP()), vb_first_receive_read(vb_host(1)));
    fail_receive(vb_make_pair(VB_QP()), VB_READ_CLIENT_SCATTER_WQE);
    fail_completion(vb_make_pair(VB_QP()));
    vb_exchange(bystander, VB_OPCODES, 2000);
    fail_inbound_read();
}
