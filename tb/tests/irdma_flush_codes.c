#include "tb/test.h"

/* Polling rewrites the CQE, so this looks first. It is the first of a new CQ. */
static void expect_code(struct vb_end *end, enum vb_irdma_flush code)
{
    const uint8_t *slot = end->send_cq->ring.memory.host;

    VB_WAIT_UNTIL(vb_irdma_cqe_unpack(slot).valid);
    struct vb_irdma_cqe cqe = vb_irdma_cqe_unpack(slot);
    VB_CHECK(cqe.error && cqe.is_send);
    VB_CHECK_EQUAL(cqe.major_error, VB_IRDMA_FLUSH_MAJOR);
    VB_CHECK_EQUAL(cqe.minor_error, code);
    vb_next_send(end);
}

/* Its receives complete elsewhere. */
static struct vb_puppet *make_puppet(void)
{
    struct vb_cq *cq = vb_make_cq(vb_host(0), VB_CQ(.entries = 4));
    return vb_make_puppet(vb_host(0), VB_QP(.receive_cq = cq, .timeout = 8, .retry_count = 0));
}

static void fail_locally(const struct vb_work *work, enum vb_irdma_flush code)
{
    struct vb_end *end = make_puppet()->end;

    vb_post(end, work);
    expect_code(end, code);
}

static struct vb_puppet *begin_read(void)
{
    struct vb_puppet *puppet = make_puppet();

    vb_post_to_puppet(puppet, VB_WR_READ, 8);
    vb_puppet_next(puppet);
    return puppet;
}

static void fail_by_nak(enum vb_nak_code nak, enum vb_irdma_flush code)
{
    struct vb_puppet *puppet = begin_read();

    vb_say_nak(puppet, 0, nak);
    expect_code(puppet->end, code);
}

VB_TEST(irdma_flush_codes, "Each of irdma's ten flush codes appears in the CQE of its cause",
        .formats = VB_ONLY(IRDMA))
{
    struct vb_region *region = vb_make_region(vb_host(0), VB_REGION());
    const struct vb_sge half = vb_slice(region, 0, 1U << 30);

    fail_locally(VB_WORK(.bad_local_key = true), VB_IRDMA_FLUSH_PROTECTION);
    fail_locally(VB_WORK(.malformed = true), VB_IRDMA_FLUSH_LOCAL_QP_OP);
    fail_locally(VB_WORK(VB_LOCAL(half, half)), VB_IRDMA_FLUSH_LOCAL_LENGTH);
    fail_locally(VB_INVALIDATE(region->key.value), VB_IRDMA_FLUSH_WINDOW_BIND);
    fail_by_nak(VB_NAK_CODE_REMOTE_ACCESS, VB_IRDMA_FLUSH_REMOTE_ACCESS);
    fail_by_nak(VB_NAK_CODE_REMOTE_OP, VB_IRDMA_FLUSH_REMOTE_OP);
    fail_by_nak(VB_NAK_CODE_INVALID_REQUEST, VB_IRDMA_FLUSH_REMOTE_INVALID_REQUEST);
    expect_code(begin_read()->end, VB_IRDMA_FLUSH_RETRY_EXCEEDED);

    struct vb_puppet *puppet = begin_read();
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 0, 12);
    expect_code(puppet->end, VB_IRDMA_FLUSH_FATAL);

    puppet = begin_read();
    vb_move(puppet->end, VB_QP_STATE_ERR);
    expect_code(puppet->end, VB_IRDMA_FLUSH_GENERAL);
}
