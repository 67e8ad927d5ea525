#include "tb/test.h"

static void fail_send(enum vb_qp_type type, enum vb_read_client client, enum vb_wc_status status)
{
    struct vb_end *end = vb_make_pair(VB_QP(.type = type)).a;

    vb_fail_next_read(end->host, client);
    vb_post(end, VB_WORK());
    vb_expect_send(end, status);
    VB_CHECK_EQUAL(vb_query(end).state, vb_has_sqe(end) ? VB_QP_STATE_SQE : VB_QP_STATE_ERR);
}

static void fail_receive(enum vb_qp_type type, const struct vb_burst_rule *rule,
                         enum vb_wc_status status)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = type));

    vb_on_bursts(pair.b->host, rule);
    vb_receive(pair.b, VB_WORK(.length = 200));
    vb_receive(pair.b, VB_WORK(.length = 200)); /* a link is read only if it leads somewhere */
    vb_perform(pair.a, VB_WORK());
    vb_expect_receive(pair.b, status);
    vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FAILED);
}

/* The first look finds no receive, so the second message makes the engine look again. */
static void fail_second_look(enum vb_qp_type type)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.type = type));

    vb_fix_latency(puppet->end->host, 100);
    vb_fail_next_read(puppet->end->host, VB_READ_CLIENT_CLAIM);
    for (uint32_t packet = 0; packet < 4; packet++)
        vb_say_send(puppet, packet);
    vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_FATAL);
}

/* On mlx4 the engine reads a slot to learn that it is empty, so no send may carry the cause. */
static void fail_empty_slot(enum vb_qp_type type)
{
    struct vb_end *end = vb_make_pair(VB_QP(.type = type)).a;

    vb_transfer(end, VB_WORK());
    vb_settle();
    vb_fail_next_read(end->host, VB_READ_CLIENT_SEND_WQE);
    vb_ring(end);
    vb_expect_failed(end, VB_EVENT_TYPE_QP_FATAL);
}

#define NEXT(...) VB_BURSTS(.count = 1, .fault = VB_BUS_ERROR, __VA_ARGS__)

VB_TEST(bus_error_unreliable,
        "On UC and UD a bus error fails the send queue, or the QP that receives")
{
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++) {
        fail_send(type, VB_READ_CLIENT_PAYLOAD, VB_WC_LOCAL_PROTECTION);
        fail_receive(type, NEXT(.is_write = true, .client = VB_WRITE_CLIENT_PAYLOAD),
                     VB_WC_LOCAL_PROTECTION);
        fail_receive(type, NEXT(.client = VB_READ_CLIENT_SCATTER_WQE), VB_WC_LOCAL_QP_OP);
        fail_receive(type, NEXT(.client = vb_first_receive_read(vb_host(1))), VB_WC_LOCAL_QP_OP);
        fail_send(type, VB_READ_CLIENT_SEND_WQE, VB_WC_LOCAL_QP_OP);
        if (vb_format_has_trait(vb_host(0)->format, VB_PROBES_RECEIVES))
            fail_second_look(type);
        if (vb_host(0)->format == VB_FORMAT_MLX4)
            fail_empty_slot(type);
    }
}
