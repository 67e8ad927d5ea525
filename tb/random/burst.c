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
    uint32_t last_request; /* of those that are taken; 0 if none is */
    bool withholds_receives;
    uint32_t late_count;
    struct vb_work late[VB_MAX_BURST]; /* receives that are posted after the sends */
};

struct burst {
    uint32_t first_request; /* its number, which is also that of the burst and its mishap */
    uint32_t size;
    uint32_t spoiled_request;
    struct lane lanes[2];
    struct lane *lane_of[2 * VB_MAX_BURST]; /* NULL for a request that is left out */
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
                      const struct lane *lane, uint32_t number, struct vb_work *send)
{
    const struct vb_qp_caps *granted = &lane->from->qp.shape.granted;
    bool is_last = number == lane->last_request;
    *send = *VB_WORK(.opcode = vb_between(VB_WR_WRITE, VB_WR_READ), .step = number);
    send->is_inline = send->opcode != VB_WR_READ && vb_chance(15);
    uint32_t length =
        send->is_inline ? vb_between(0, granted->inline_bytes) : draw_length(world, couple);
    send->length = vb_at_most(length, world->max_length);
    send->sges = draw_sge_count(send->length, granted->send_sges);
    send->solicited = vb_chance(20);
    send->fence = vb_chance(6);
    send->unsignalled = vb_chance(30) && !is_last;
    send->no_doorbell = vb_chance(40) && !is_last;
}

static void draw_receive(const struct vb_end *to, const struct vb_work *send,
                         struct vb_work *receive)
{
    uint32_t needed = send->opcode == VB_WR_WRITE_IMMEDIATE ? 0 : send->length;
    *receive = *VB_WORK(.length = needed + (vb_chance(40) ? 0 : vb_between(1, 300)));
    receive->sges = draw_sge_count(receive->length, to->qp.shape.granted.receive_sges);
}

static void post_request(const struct vb_world *world, struct vb_round *round, struct lane *lane,
                         uint32_t number, bool is_spoiled)
{
    struct vb_exchange exchange = {0};
    vb_draw_for("request", number);
    draw_send(world, round->couple, lane, number, &exchange.send);
    draw_receive(lane->from->peer, &exchange.send, &exchange.receive);
    if (is_spoiled)
        round->mishap->spoil(round, &exchange);

    lane->withholds_receives |= exchange.withholds_receive;
    if (vb_needs_receive(exchange.send.opcode) && !lane->withholds_receives) {
        if (vb_chance(world->late_receives) || lane->late_count > 0)
            lane->late[lane->late_count++] = exchange.receive;
        else
            vb_receive(lane->from->peer, &exchange.receive);
    }
    vb_draw_for("post", number);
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

static void post_all(const struct vb_world *world, struct vb_round *round, struct burst *burst)
{
    bool spoils = round->mishap && round->mishap->spoil;
    for (uint32_t index = 0; index < burst->size; index++) {
        uint32_t number = burst->first_request + index;
        if (!burst->lane_of[index])
            continue;
        post_request(world, round, burst->lane_of[index], number,
                     spoils && number == burst->spoiled_request);
        potter(round->couple);
    }
    vb_draw_for("late receives", burst->first_request);
    post_late_receives(&burst->lanes[0]);
    post_late_receives(&burst->lanes[1]);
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

static uint32_t claim_requests(struct vb_couple *couple, uint32_t wanted)
{
    uint32_t granted = vb_at_most(couple->requests_left, wanted);
    couple->requests_left -= granted;
    couple->next_request += granted;
    return granted;
}

/* Shares the pair's next requests between the two directions. */
static void plan_burst(struct vb_couple *couple, struct burst *burst)
{
    burst->first_request = couple->next_request;
    uint32_t left[2];
    left[0] =
        claim_requests(couple, couple->is_steady ? couple->depth : vb_between(1, couple->depth));
    left[1] = claim_requests(couple, vb_chance(40) ? 0 : vb_between(1, couple->depth));
    burst->size = left[0] + left[1];

    uint32_t spoil_when_left = vb_between(1, left[0]);
    for (uint32_t index = 0; index < burst->size; index++) {
        uint32_t number = burst->first_request + index;
        unsigned side = vb_between(1, left[0] + left[1]) > left[0];
        if (side == 0 && left[0] == spoil_when_left)
            burst->spoiled_request = number;
        left[side]--;
        if (vb_take_step("request", number)) {
            burst->lane_of[index] = &burst->lanes[side];
            burst->lanes[side].last_request = number;
        }
    }
}

static const struct vb_mishap *take_mishap(struct vb_world *world, const struct burst *burst)
{
    const struct vb_mishap *mishap = vb_draw_mishap(world, burst->size);
    if (!mishap ||
        (mishap->spoil && !burst->lane_of[burst->spoiled_request - burst->first_request]))
        return NULL;
    return vb_take_step("mishap", burst->first_request) ? mishap : NULL;
}

static void play_burst(const struct vb_world *world, struct vb_round *round, struct burst *burst)
{
    const struct vb_mishap *mishap = round->mishap;
    vb_draw_for("mishap", burst->first_request);
    if (mishap)
        vb_note("QP %#x on host %s meets a mishap: %s", round->victim->qp.number,
                round->victim->host->name, mishap->name);
    if (mishap && mishap->before)
        mishap->before(round);
    post_all(world, round, burst);

    vb_draw_for("outcome", burst->first_request);
    if (mishap && mishap->during) {
        vb_sleep(vb_between(0, MAX_NEGLECT_CYCLES));
        mishap->during(round);
    }
    if (!mishap && vb_chance(15) && burst->lanes[0].last_request &&
        !is_shared(world, round->victim))
        sleep_on_cq(round->victim);
    see_out(round);
}

void vb_run_burst(struct vb_world *world, struct vb_couple *couple)
{
    struct burst burst = {0};
    vb_draw_for("burst", couple->next_request);
    unsigned leader = couple->is_steady ? 0 : vb_between(0, 1);
    plan_burst(couple, &burst);
    struct vb_round round = {.couple = couple,
                             .mishap = couple->is_steady ? NULL : take_mishap(world, &burst)};
    if (!round.mishap && !burst.lanes[0].last_request && !burst.lanes[1].last_request)
        return;

    /* A late duplicate can fail a pair while it is idle. */
    if (has_failed(couple))
        rebuild(couple);
    round.victim = couple->ends[leader];
    burst.lanes[0].from = couple->ends[leader];
    burst.lanes[1].from = couple->ends[1 - leader];
    play_burst(world, &round, &burst);
}
