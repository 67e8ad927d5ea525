/* One burst of `random`: drawing its requests, posting them, and seeing them out. */
#include "tb/random/random.h"

enum {
    MAX_PAUSE_CYCLES = 200,
    MAX_LATENESS_CYCLES = 2000,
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

static bool is_candidate(const struct vb_end *end, enum vb_wr_opcode opcode, unsigned wanted,
                         unsigned unwanted)
{
    struct vb_opcode_facts facts = vb_facts_of(opcode);
    return facts.name && (facts.traits & wanted) == wanted && !(facts.traits & unwanted) &&
           vb_can_post(end, opcode);
}

enum vb_wr_opcode vb_draw_opcode(const struct vb_end *end, unsigned wanted, unsigned unwanted)
{
    enum vb_wr_opcode candidates[VB_WR_OPCODE_LIMIT];
    unsigned count = 0;
    for (unsigned opcode = 0; opcode < VB_WR_OPCODE_LIMIT; opcode++)
        if (is_candidate(end, opcode, wanted, unwanted))
            candidates[count++] = opcode;
    return count > 0 ? candidates[vb_between(0, count - 1)] : VB_WR_SEND;
}

/* Its operands may take the room of one entry. */
static uint32_t atomic_sge_limit(const struct vb_end *end)
{
    uint32_t granted = end->qp.shape.granted.send_sges;
    return granted < 2 || vb_format_has_trait(vb_format_of(end), VB_ATOMIC_HAS_ONE_SGE)
               ? 1
               : granted - 1;
}

void vb_fit_exchange(const struct vb_end *from, struct vb_exchange *exchange)
{
    struct vb_work *send = &exchange->send;
    const struct vb_end *to = from->peer;
    if (from->qp.type == VB_QP_TYPE_UD)
        send->length = vb_at_most(send->length, VB_MAX_PAYLOAD_BYTES);
    if (to->options.srq && !vb_has_trait(send->opcode, VB_HAS_TARGET))
        send->length = vb_at_most(send->length, to->options.srq->options.receive_bytes);
    if (vb_has_trait(send->opcode, VB_IS_ATOMIC)) {
        send->length = VB_ATOMIC_BYTES;
        send->sges = vb_at_most(send->sges, atomic_sge_limit(from));
    }
    send->is_inline &= vb_has_trait(send->opcode, VB_GATHERS);
    send->sges += send->sges == 0 && send->length > 0;

    uint32_t needed =
        vb_receive_bytes(to, vb_has_trait(send->opcode, VB_HAS_TARGET) ? 0 : send->length);
    uint32_t spare = vb_chance(40) ? 0 : vb_between(1, 300);
    exchange->receive = *VB_WORK(.length = to->options.srq ? to->options.srq->options.receive_bytes
                                                           : needed + spare);
    exchange->receive.sges = draw_sge_count(exchange->receive.length, vb_receive_sge_limit(to));
}

static void draw_send(const struct vb_world *world, const struct vb_couple *couple,
                      const struct lane *lane, uint32_t number, struct vb_work *send)
{
    const struct vb_qp_caps *granted = &lane->from->qp.shape.granted;
    bool is_last = number == lane->last_request;
    *send = *VB_WORK(.step = number);
    /* Requests that change keys come from the views. Few of the rest are NOPs. */
    send->opcode = vb_draw_opcode(lane->from, 0, VB_CHANGES_KEY);
    if (vb_chance(75) && !vb_moves_data(send->opcode))
        send->opcode = vb_draw_opcode(lane->from, VB_GATHERS, VB_CHANGES_KEY);
    send->is_inline = vb_chance(15) && vb_has_trait(send->opcode, VB_GATHERS);
    uint32_t length =
        send->is_inline ? vb_between(0, granted->inline_bytes) : draw_length(world, couple);
    send->length = vb_at_most(length, world->max_length);
    send->sges = draw_sge_count(send->length, granted->send_sges);
    send->operand = vb_random_next(vb_stream());
    send->compare = vb_random_next(vb_stream());
    send->solicited = vb_chance(20);
    send->fence = vb_chance(6);
    send->local_fence =
        vb_chance(3) && vb_format_has(vb_format_of(lane->from), VB_FEATURE_LOCAL_FENCE);
    send->unsignalled = vb_chance(30) && !is_last && send->opcode != VB_WR_NOP;
    send->no_doorbell = vb_chance(40) && !is_last;
}

/* An SRQ may be full of what others have posted, and an RQ of receives whose messages were lost. */
static void offer_receive(struct vb_end *end, const struct vb_work *receive)
{
    if (!end->options.srq && end->qp.type == VB_QP_TYPE_RC)
        vb_receive(end, receive);
    else
        vb_offer_receive(end, receive);
}

static void post_request(const struct vb_world *world, struct vb_round *round, struct lane *lane,
                         uint32_t number, bool is_spoiled)
{
    struct vb_exchange exchange = {0};
    unsigned side = lane->from != round->victim;
    vb_draw_for("request", number);
    draw_send(world, round->couple, lane, number, &exchange.send);
    vb_fit_exchange(lane->from, &exchange);
    if (is_spoiled)
        round->mishap->spoil(round, &exchange);
    else
        vb_involve_views(&round->stages[side], &round->stages[!side], lane->from, &exchange);

    vb_draw_for("receive", number);
    lane->withholds_receives |= exchange.withholds_receive;
    if (vb_needs_receive(exchange.send.opcode) && !lane->withholds_receives) {
        if (vb_chance(world->late_receives) || lane->late_count > 0)
            lane->late[lane->late_count++] = exchange.receive;
        else
            offer_receive(lane->from->peer, &exchange.receive);
    }
    vb_draw_for("post", number);
    vb_post(lane->from, &exchange.send);
}

static void post_late_receives(const struct lane *lane)
{
    for (uint32_t index = 0; index < lane->late_count; index++) {
        if (index == 0 || vb_chance(20))
            vb_sleep(vb_between(0, MAX_LATENESS_CYCLES));
        offer_receive(lane->from->peer, &lane->late[index]);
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

static void see_out(struct vb_round *round)
{
    struct vb_couple *couple = round->couple;
    if (vb_chance(30))
        vb_sleep(vb_between(0, VB_MAX_NEGLECT_CYCLES));
    vb_wait_for_burst(couple);

    if (round->rule)
        vb_remove_rule(round->rule);
    /* A mishap that has prepared the pair has left attributes that the next burst cannot work with.
     */
    if (round->mishap && round->mishap->before)
        vb_rebuild(couple);
    else
        vb_recover(couple);
    if (round->view)
        vb_destroy_view(round->view);
    if (round->region)
        vb_destroy_region(round->region);
    vb_clear_stage(&round->stages[0]);
    vb_clear_stage(&round->stages[1]);
}

static bool is_woken(struct vb_couple *couple, struct vb_end *end)
{
    vb_stock_srqs(couple);
    return vb_take_events(end->host, VB_EVENT_TYPE_COMPLETION, end->send_cq->number) > 0 ||
           vb_pair_has_failed(couple) || vb_sends_outstanding(end) == 0;
}

/* Arms before, after or amid the completions, and does not poll until the interrupt has come. */
static void sleep_on_cq(struct vb_couple *couple, struct vb_end *end)
{
    vb_sleep(vb_between(0, MAX_LATENESS_CYCLES));
    vb_take_events(end->host, VB_EVENT_TYPE_COMPLETION, end->send_cq->number);
    vb_arm(end->send_cq, false);
    VB_WAIT(NULL, is_woken(couple, end), "the event of an armed CQ");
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

static const struct vb_mishap *take_mishap(struct vb_world *world, const struct vb_end *victim,
                                           const struct burst *burst)
{
    const struct vb_mishap *mishap = vb_draw_mishap(world, victim, burst->size);
    if (!mishap ||
        (mishap->spoil && !burst->lane_of[burst->spoiled_request - burst->first_request]))
        return NULL;
    return vb_take_step("mishap", burst->first_request) ? mishap : NULL;
}

/* A step that so many percent of the bursts have. */
static bool takes(const char *kind, const struct burst *burst, uint32_t percent)
{
    vb_draw_for(kind, burst->first_request);
    return vb_chance(percent) && vb_take_step(kind, burst->first_request);
}

static void play_burst(struct vb_world *world, struct vb_round *round, struct burst *burst)
{
    const struct vb_mishap *mishap = round->mishap;
    vb_draw_for("mishap", burst->first_request);
    if (mishap)
        vb_note("QP %#x on host %s meets a mishap: %s", round->victim->qp.number,
                round->victim->host->name, mishap->name);
    if (mishap && mishap->before)
        mishap->before(round);
    if (takes("views", burst, world->views)) {
        vb_set_stage(&round->stages[0], round->victim);
        vb_set_stage(&round->stages[1], round->victim->peer);
    }
    post_all(world, round, burst);
    bool has_interlude = takes("interlude", burst, world->interludes);
    if (has_interlude)
        vb_play_interlude(world, round->couple);

    vb_draw_for("outcome", burst->first_request);
    if (mishap && mishap->during) {
        vb_sleep(vb_between(0, VB_MAX_NEGLECT_CYCLES));
        mishap->during(round);
    }
    if (!mishap && vb_chance(20) && !has_interlude &&
        !vb_cq_is_shared(world, round->victim, round->victim->send_cq))
        sleep_on_cq(round->couple, round->victim);
    see_out(round);
}

void vb_run_burst(struct vb_world *world, struct vb_couple *couple)
{
    struct burst burst = {0};
    vb_draw_for("burst", couple->next_request);
    unsigned leader = couple->is_steady ? 0 : vb_between(0, 1);
    plan_burst(couple, &burst);
    struct vb_round round = {
        .couple = couple,
        .mishap = couple->is_steady ? NULL : take_mishap(world, couple->ends[leader], &burst)};
    if (!round.mishap && !burst.lanes[0].last_request && !burst.lanes[1].last_request)
        return;

    /* A late duplicate can fail a pair while it is idle. */
    vb_recover(couple);
    round.victim = couple->ends[leader];
    burst.lanes[0].from = couple->ends[leader];
    burst.lanes[1].from = couple->ends[1 - leader];
    play_burst(world, &round, &burst);
}
