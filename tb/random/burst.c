/* One burst of `random`: drawing its requests, posting them, and seeing them out. */
#include "tb/random/random.h"

enum {
    MAX_PAUSE_CYCLES = 200,
    MAX_LATENESS_CYCLES = 2000,
    MAX_NEGLECT_CYCLES = 600, /* before a CQ is first polled, or a failed pair attended to */
};

/* One direction of a burst. */
struct lane {
    struct vb_end *from;
    uint32_t left;
    uint32_t spoil_when_left; /* 0: never */
    bool withholds_receives;
    uint32_t late_count;
    struct vb_work late[VB_MAX_BURST]; /* receives that are posted after the sends */
};

static uint32_t draw_length(const struct vb_world *world, const struct vb_couple *couple)
{
    uint32_t mtu = couple->ends[0]->options.mtu;
    uint32_t kind = vb_between(0, couple->is_steady && vb_chance(80) ? 54 : 99);
    if (kind < 4)
        return 0;
    if (kind < 35)
        return vb_between(1, 64);
    if (kind < 55)
        return vb_between(1, 300);
    if (kind < 70) {
        uint32_t packets = vb_between(1, 3);
        return packets * mtu + vb_between(0, 2) - 1;
    }
    return vb_between(1, kind < 97 ? 5000 : world->max_length);
}

static uint32_t draw_sge_count(uint32_t length, uint32_t limit)
{
    if (length == 0 && vb_chance(50))
        return 0;
    if (vb_chance(10))
        return vb_at_most(limit, VB_MAX_SGES);
    return vb_chance(50) ? 1 : vb_between(1, vb_at_most(limit, 6));
}

static void draw_send(const struct vb_world *world, const struct vb_couple *couple,
                      const struct lane *lane, struct vb_work *send)
{
    const struct vb_qp_caps *granted = &lane->from->qp.shape.granted;
    bool is_last = lane->left == 1;
    *send = *VB_WORK(.opcode = vb_between(VB_WR_WRITE, VB_WR_READ));
    send->is_inline = send->opcode != VB_WR_READ && vb_chance(15);
    uint32_t length =
        send->is_inline ? vb_between(0, granted->inline_bytes) : draw_length(world, couple);
    send->length = vb_at_most(length, world->max_length);
    send->sges = draw_sge_count(send->length, granted->send_sges);
    send->solicited = vb_chance(20);
    send->fence = vb_chance(6);
    send->unsignalled = !is_last && vb_chance(30);
    send->no_doorbell = !is_last && vb_chance(40);
}

static void draw_receive(const struct vb_end *to, const struct vb_work *send,
                         struct vb_work *receive)
{
    uint32_t needed = send->opcode == VB_WR_WRITE_IMMEDIATE ? 0 : send->length;
    *receive = *VB_WORK(.length = needed + (vb_chance(40) ? 0 : vb_between(1, 300)));
    receive->sges = draw_sge_count(receive->length, to->qp.shape.granted.receive_sges);
}

static void post_next(const struct vb_world *world, struct vb_round *round, struct lane *lane)
{
    struct vb_exchange exchange = {0};
    draw_send(world, round->couple, lane, &exchange.send);
    draw_receive(lane->from->peer, &exchange.send, &exchange.receive);
    if (round->mishap && lane->left == lane->spoil_when_left)
        round->mishap->spoil(round, &exchange);
    lane->left--;

    lane->withholds_receives |= exchange.withholds_receive;
    if (vb_needs_receive(exchange.send.opcode) && !lane->withholds_receives) {
        if (lane->late_count > 0 || vb_chance(world->late_receives))
            lane->late[lane->late_count++] = exchange.receive;
        else
            vb_receive(lane->from->peer, &exchange.receive);
    }
    vb_post(lane->from, &exchange.send);
}

static void post_late_receives(const struct lane *lane)
{
    for (uint32_t index = 0; index < lane->late_count; index++) {
        if (index == 0 || vb_chance(20))
            vb_sleep(vb_between(0, MAX_LATENESS_CYCLES));
        vb_receive(lane->from->peer, &lane->late[index]);
    }
}

/* What else software does while requests are under way. */
static void potter(struct vb_couple *couple)
{
    struct vb_end *end = couple->ends[vb_between(0, 1)];
    if (vb_chance(4)) {
        struct vb_cq *cq = vb_chance(50) ? end->send_cq : end->receive_cq;
        vb_arm(cq, vb_chance(40));
    }
    if (vb_chance(1))
        vb_query(end);
    if (vb_chance(10))
        vb_sleep(vb_between(1, MAX_PAUSE_CYCLES));
}

static void post_all(const struct vb_world *world, struct vb_round *round, struct lane lanes[2])
{
    while (lanes[0].left + lanes[1].left > 0) {
        bool takes_first = vb_between(1, lanes[0].left + lanes[1].left) <= lanes[0].left;
        post_next(world, round, &lanes[takes_first ? 0 : 1]);
        potter(round->couple);
    }
    post_late_receives(&lanes[0]);
    post_late_receives(&lanes[1]);
}

static bool has_failed(const struct vb_couple *couple)
{
    return couple->ends[0]->qp.state != VB_QP_STATE_RTS ||
           couple->ends[1]->qp.state != VB_QP_STATE_RTS;
}

static bool is_drained(struct vb_couple *couple)
{
    uint32_t outstanding = 0;
    for (unsigned index = 0; index < 2; index++) {
        struct vb_end *end = couple->ends[index];
        vb_poll(end->send_cq);
        vb_poll(end->receive_cq);
        for (struct vb_wc judged; vb_take_completion(end, &judged);)
            continue;
        outstanding += vb_sends_outstanding(end) + vb_receives_outstanding(end);
    }
    return outstanding == 0;
}

static void rebuild(struct vb_couple *couple)
{
    /* The other end may be about to learn of the failure, and deserves the chance. */
    vb_sleep(vb_between(0, 3 * MAX_NEGLECT_CYCLES));
    if (vb_chance(80)) {
        for (unsigned index = 0; index < 2; index++)
            if (couple->ends[index]->qp.state != VB_QP_STATE_ERR || vb_chance(20))
                vb_move(couple->ends[index], VB_QP_STATE_ERR);
        VB_WAIT(NULL, is_drained(couple), "the flush of a failed pair");
    }
    if (vb_chance(70))
        vb_reset_couple(couple);
    else
        vb_replace_couple(couple);
}

static void see_out(struct vb_round *round)
{
    struct vb_couple *couple = round->couple;
    if (vb_chance(30))
        vb_sleep(vb_between(0, MAX_NEGLECT_CYCLES));
    VB_WAIT(NULL, is_drained(couple) || has_failed(couple), "the completions of a burst");

    if (round->rule)
        vb_remove_rule(round->rule);
    /* A mishap may have left attributes that the next burst cannot work with. */
    if (!round->is_cut_short && (round->mishap || has_failed(couple)))
        rebuild(couple);
    if (round->region)
        vb_destroy_region(round->region);
}

static bool is_shared(const struct vb_world *world, const struct vb_end *end)
{
    for (unsigned index = 0; index < VB_SHARED_CQS; index++)
        if (end->send_cq == world->hosts[end->host->index].shared_cqs[index])
            return true;
    return false;
}

/* Arms before, after or amid the completions, and does not poll until the interrupt has come. */
static void sleep_on_cq(struct vb_end *end)
{
    vb_sleep(vb_between(0, MAX_LATENESS_CYCLES));
    vb_take_events(end->host, VB_EVENT_TYPE_COMPLETION, end->send_cq->number);
    vb_arm(end->send_cq, false);
    VB_WAIT(NULL,
            vb_take_events(end->host, VB_EVENT_TYPE_COMPLETION, end->send_cq->number) > 0 ||
                end->peer->qp.state == VB_QP_STATE_ERR,
            "the event of an armed CQ");
}

static uint32_t claim_requests(struct vb_world *world, uint32_t wanted)
{
    uint32_t granted = vb_at_most(world->requests_left, wanted);
    world->requests_left -= granted;
    return granted;
}

void vb_run_burst(struct vb_world *world, struct vb_couple *couple)
{
    /* A late duplicate can fail a pair while it is idle. */
    if (has_failed(couple))
        rebuild(couple);

    unsigned leader = couple->is_steady ? 0 : vb_between(0, 1);
    struct lane lanes[2] = {{.from = couple->ends[leader]}, {.from = couple->ends[1 - leader]}};
    lanes[0].left =
        claim_requests(world, couple->is_steady ? couple->depth : vb_between(1, couple->depth));
    lanes[1].left = claim_requests(world, vb_chance(40) ? 0 : vb_between(1, couple->depth));
    if (lanes[0].left == 0)
        return;

    struct vb_round round = {.couple = couple, .victim = lanes[0].from};
    if (!couple->is_steady)
        round.mishap = vb_draw_mishap(world, lanes[0].left + lanes[1].left);
    const struct vb_mishap *mishap = round.mishap;
    if (mishap)
        vb_note("QP %#x on host %s meets a mishap: %s", round.victim->qp.number,
                round.victim->host->name, mishap->name);
    if (mishap && mishap->spoil)
        lanes[0].spoil_when_left = vb_between(1, lanes[0].left);
    if (mishap && mishap->before)
        mishap->before(&round);
    post_all(world, &round, lanes);
    if (mishap && mishap->during) {
        vb_sleep(vb_between(0, MAX_NEGLECT_CYCLES));
        mishap->during(&round);
    }
    if (!mishap && !is_shared(world, round.victim) && vb_chance(15))
        sleep_on_cq(round.victim);
    see_out(&round);
}
