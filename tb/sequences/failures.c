#include "tb/sequences/failures.h"

#include "tb/test.h"

void vb_expect_failed(struct vb_end *end, enum vb_event_type event)
{
    vb_expect_event(end->host, event, end->qp.number);
    vb_expect_flush(end);
    VB_CHECK_EQUAL(vb_query(end).state, VB_QP_STATE_ERR);
}

void vb_post_doomed(struct vb_end *end, const struct vb_work *work, enum vb_wc_status status)
{
    enum vb_wr_opcode good = vb_can_post(end, VB_WR_WRITE) ? VB_WR_WRITE : VB_WR_SEND;

    if (!vb_has_sqe(end))
        vb_receive(end, VB_WORK());
    vb_post(end, VB_WORK(.opcode = good, .length = 1500));
    uint64_t id = vb_post(end, work);
    vb_post(end, VB_WORK(.opcode = good));
    vb_post(end, VB_WORK(.opcode = vb_can_post(end, VB_WR_READ) ? VB_WR_READ : good,
                         .unsignalled = true));

    vb_expect_send(end, VB_WC_SUCCESS);
    VB_CHECK_EQUAL(vb_expect_send(end, status).id, id);
    vb_expect_send(end, VB_WC_FLUSHED);
    vb_expect_send(end, VB_WC_FLUSHED);
    if (vb_has_sqe(end)) {
        vb_expect_event(end->host, VB_EVENT_TYPE_SQ_FAILED, end->qp.number);
        VB_CHECK_EQUAL(vb_query(end).state, VB_QP_STATE_SQE);
    } else {
        vb_expect_receive(end, VB_WC_FLUSHED);
        vb_expect_failed(end, VB_EVENT_TYPE_QP_FAILED);
    }
}

void vb_expect_access_refused(struct vb_end *from, const struct vb_work *work)
{
    vb_post_doomed(from, work, VB_WC_REMOTE_ACCESS);
    vb_expect_failed(from->peer, VB_EVENT_TYPE_QP_ACCESS_ERROR);
    vb_reconnect((struct vb_pair){from, from->peer});
}

struct vb_sge vb_flawed_slice(struct vb_host *host, enum vb_key_flaw flaw, unsigned right_needed)
{
    enum { LENGTH = 200 };
    struct vb_region *region = vb_make_region(
        host, VB_REGION(.length = LENGTH, .pd = host->pd + (flaw == VB_FLAW_OTHER_PD),
                        .rights = VB_ALL_RIGHTS & ~(flaw == VB_FLAW_RIGHTS ? right_needed : 0)));
    struct vb_sge slice = vb_slice(region, 0, LENGTH);

    vb_note("key flaw %u", flaw);
    switch (flaw) {
    case VB_FLAW_KEY_BYTE:
        slice.key ^= 1U << vb_between(0, 7);
        break;
    case VB_FLAW_DESTROYED_KEY:
        vb_destroy_region(region);
        break;
    case VB_FLAW_KEY_OUTSIDE_TABLE:
        slice.key |= 1U << 31;
        break;
    case VB_FLAW_BEFORE_START:
        slice.address--;
        break;
    case VB_FLAW_PAST_END:
        slice.address++;
        break;
    case VB_FLAW_ADDRESS_WRAPS:
        slice.address = UINT64_MAX - LENGTH / 2;
        break;
    default:
        break;
    }
    return slice;
}

enum vb_wc_status vb_first_send_error(struct vb_end *end)
{
    enum vb_wc_status status;

    do
        status = vb_next_send(end).status;
    while (status == VB_WC_SUCCESS);
    return status;
}

unsigned vb_drain(struct vb_end *end)
{
    struct vb_wc completion;
    unsigned flushed = 0;

    while (vb_sends_outstanding(end) > 0)
        flushed += vb_next_send(end).status == VB_WC_FLUSHED;
    while (vb_receives_outstanding(end) > 0)
        flushed += vb_next_receive(end).status == VB_WC_FLUSHED;
    while (vb_take_completion(end, &completion))
        flushed += completion.status == VB_WC_FLUSHED;
    return flushed;
}
