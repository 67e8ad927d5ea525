#include "tb/test.h"

enum { XRC = 4, MULTICAST_IPV4 = 0xe0000001, MULTICAST_QPN = 0xffffff, UNKNOWN_FLAG = 16 };

#define REFUSED_WITHOUT(feature, call)                                                             \
    VB_CHECK(vb_format_has(host->format, VB_FEATURE_##feature) || (call) == VB_ERROR_FEATURE)

static int create_qp(const struct vb_end *like, struct vb_qp_config config)
{
    struct vb_qp qp;

    config.number = VB_ANY_NUMBER;
    config.send_cq = like->send_cq;
    config.receive_cq = like->send_cq;
    config.caps = like->qp.shape.granted;
    return vb_create_qp(&like->host->page, &qp, &config);
}

static void refuse_objects(const struct vb_end *like)
{
    struct vb_host *host = like->host;
    struct vb_address address;
    struct vb_srq srq;
    struct vb_cq cq;

    VB_CHECK_EQUAL(create_qp(like, (struct vb_qp_config){.type = (enum vb_qp_type)XRC}),
                   VB_ERROR_NOT_MODELLED);
    VB_CHECK_EQUAL(vb_create_address(&host->device, &address,
                                     VB_ADDRESS(host, .pd = 0, .ipv4 = MULTICAST_IPV4)),
                   VB_ERROR_NOT_MODELLED);
    const struct vb_cq_config wide = {.number = VB_ANY_NUMBER, .entries = 1, .wide_slots = true};
    const struct vb_srq_config shared = {.number = VB_ANY_NUMBER, .wrs = 1, .sges = 1};
    REFUSED_WITHOUT(WIDE_CQES, vb_create_cq(&host->page, &cq, &wide));
    REFUSED_WITHOUT(CQ_RESIZE, vb_resize_cq(like->send_cq, 1000));
    REFUSED_WITHOUT(SRQ, vb_create_srq(&host->page, &srq, &shared));
    REFUSED_WITHOUT(UC, create_qp(like, (struct vb_qp_config){.type = VB_QP_TYPE_UC}));
    REFUSED_WITHOUT(PUSH, create_qp(like, (struct vb_qp_config){.push = true}));
    REFUSED_WITHOUT(CQE_VERSION_0, create_qp(like, (struct vb_qp_config){.cqe_version_0 = true}));
    REFUSED_WITHOUT(ILLUMOS_SIZING, create_qp(like, (struct vb_qp_config){.illumos_sizing = true}));
}

#define POST(end, ...) vb_post_send(&(end)->qp, &(struct vb_send_wr){__VA_ARGS__}, NULL)

static void refuse_requests(struct vb_end *reliable, struct vb_end *datagram)
{
    struct vb_host *host = reliable->host;
    const struct vb_address *address = vb_make_address(host, VB_ADDRESS(host));

    for (unsigned opcode = 0; opcode <= VB_WR_OPCODE_LIMIT; opcode++)
        if (!vb_can_post(reliable, opcode))
            VB_CHECK_EQUAL(POST(reliable, .opcode = opcode), VB_ERROR_OPCODE);
    REFUSED_WITHOUT(LOCAL_FENCE, POST(reliable, .flags = VB_WR_LOCAL_FENCE));
    VB_CHECK_EQUAL(POST(reliable, .opcode = VB_WR_READ, .flags = VB_WR_INLINE), VB_ERROR_INLINE);
    VB_CHECK_EQUAL(POST(reliable, .flags = UNKNOWN_FLAG), VB_ERROR_NOT_MODELLED);
    VB_CHECK_EQUAL(POST(datagram, .opcode = VB_WR_WRITE), VB_ERROR_OPCODE);
    VB_CHECK_EQUAL(POST(datagram, .opcode = VB_WR_SEND), VB_ERROR_ADDRESS);
    VB_CHECK_EQUAL(POST(datagram, .opcode = VB_WR_SEND, .destination = {address, MULTICAST_QPN, 0}),
                   VB_ERROR_NOT_MODELLED);
}

VB_TEST(driver_refusals,
        "What a format cannot say, or the engine lacks, is refused and leaves no trace")
{
    struct vb_pair reliable = vb_make_pair(VB_QP());
    struct vb_pair datagram = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD));

    refuse_objects(reliable.a);
    refuse_requests(reliable.a, datagram.a);
    vb_exchange(reliable, VB_OPCODES, 1000);
    vb_exchange(datagram, 2, 1000);
}
