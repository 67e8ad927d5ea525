/* Waiting for a burst, and what follows when it has left its pair failed. */
#include "tb/random/random.h"

/* A QP that is idle may hold one receive for good, and the QPs of a pair may share an SRQ. */
enum { SRQ_STOCK = 2 * VB_COUPLES_ON_SRQS + 1, MAX_STRAGGLE_CYCLES = 1000 };

bool vb_pair_has_failed(const struct vb_couple *couple)
{
    return couple->ends[0]->qp.state >= VB_QP_STATE_SQE ||
           couple->ends[1]->qp.state >= VB_QP_STATE_SQE;
}

void vb_stock_srqs(const struct vb_couple *couple)
{
    for (unsigned index = 0; index < 2; index++) {
        struct vb_end *end = couple->ends[index];
        const struct vb_shared *srq = end->options.srq;
        if (!srq)
            continue;
        /* Which task finds it low depends on timing, so its own draws must stay as they are. */
        struct vb_random stream = *vb_stream();
        while (vb_shared_outstanding(srq) < SRQ_STOCK)
            vb_offer_receive(end, VB_WORK(.length = srq->options.receive_bytes));
        *vb_stream() = stream;
    }
}

static bool is_drained(struct vb_couple *couple, bool with_receives)
{
    uint32_t outstanding = 0;
    for (unsigned index = 0; index < 2; index++) {
        struct vb_end *end = couple->ends[index];
        vb_poll(end->send_cq);
        vb_poll(end->receive_cq);
        for (struct vb_wc judged; vb_take_completion(end, &judged);)
            continue;
        outstanding +=
            vb_sends_outstanding(end) + (with_receives ? vb_receives_outstanding(end) : 0);
    }
    return outstanding == 0;
}

static bool is_done(struct vb_couple *couple)
{
    vb_stock_srqs(couple);
    return is_drained(couple, vb_is_reliable(couple)) || vb_pair_has_failed(couple);
}

void vb_wait_for_burst(struct vb_couple *couple)
{
    VB_WAIT(NULL, is_done(couple), "the completions of a burst");

    /* Nothing tells whether a UC or UD message has been lost, or is still on its way. */
    uint64_t limit = vb_now() + vb_between(0, MAX_STRAGGLE_CYCLES);
    VB_WAIT(NULL, is_drained(couple, true) || vb_now() >= limit, NULL);
}

void vb_release_srqs(struct vb_couple *couple)
{
    for (unsigned index = 0; index < 2; index++) {
        struct vb_end *end = couple->ends[index];
        if (!end->options.srq || end->qp.state == VB_QP_STATE_RESET)
            continue;
        if (end->qp.state != VB_QP_STATE_ERR)
            vb_move(end, VB_QP_STATE_ERR);
        vb_expect_event(end->host, VB_EVENT_TYPE_LAST_WQE, end->qp.number);
        vb_poll(end->receive_cq);
        vb_move(end, VB_QP_STATE_RESET);
        vb_take_events(end->host, VB_EVENT_TYPE_LAST_WQE, end->qp.number);
    }
}

void vb_rebuild(struct vb_couple *couple)
{
    /* The other end may be about to learn of the failure, and deserves the chance. */
    vb_sleep(vb_between(0, 3 * VB_MAX_NEGLECT_CYCLES));
    if (vb_chance(80)) {
        for (unsigned index = 0; index < 2; index++)
            if (vb_chance(20) || couple->ends[index]->qp.state != VB_QP_STATE_ERR)
                vb_move(couple->ends[index], VB_QP_STATE_ERR);
        VB_WAIT(NULL, is_drained(couple, true), "the flush of a failed pair");
    }
    if (vb_chance(70))
        vb_reset_couple(couple);
    else
        vb_replace_couple(couple);
}

/* The QP may fail altogether meanwhile, and then refuses. */
static void leave_sqe(struct vb_couple *couple)
{
    for (unsigned index = 0; index < 2; index++)
        if (couple->ends[index]->qp.state == VB_QP_STATE_SQE)
            vb_try_move(couple->ends[index], VB_QP_STATE_RTS);
    vb_wait_for_burst(couple);
}

static bool holds_receives(const struct vb_couple *couple)
{
    return vb_receives_outstanding(couple->ends[0]) + vb_receives_outstanding(couple->ends[1]) > 0;
}

void vb_recover(struct vb_couple *couple)
{
    if (vb_chance(70) && vb_pair_has_failed(couple) && !vb_is_reliable(couple))
        leave_sqe(couple);
    /* Receives whose messages were lost are too short for many of the next. */
    if ((vb_chance(30) && holds_receives(couple)) || vb_pair_has_failed(couple))
        vb_rebuild(couple);
}
