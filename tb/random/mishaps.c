/* All that `random` does to a burst on purpose. A new kind of fault is a row in a table here. */
#include "tb/random/random.h"

enum { MAX_SPOILED_LENGTH = 6000 };

/* Gives the request bytes that go through its keys, and a receive that fits them. */
static void recast(struct vb_exchange *exchange, enum vb_wr_opcode opcode)
{
    exchange->send.opcode = opcode;
    exchange->send.is_inline = false;
    exchange->send.length = vb_between(2, vb_chance(50) ? 200 : MAX_SPOILED_LENGTH);
    exchange->send.sges += exchange->send.sges == 0;
    exchange->receive.length = exchange->send.length;
    exchange->receive.sges += exchange->receive.sges == 0;
}

static enum vb_wr_opcode any_operation(void)
{
    return vb_between(VB_WR_WRITE, VB_WR_READ);
}

static enum vb_wr_opcode any_send(void)
{
    return vb_between(VB_WR_SEND, VB_WR_SEND_IMMEDIATE);
}

static enum vb_wr_opcode any_rdma(void)
{
    return vb_chance(40) ? VB_WR_READ : vb_between(VB_WR_WRITE, VB_WR_WRITE_IMMEDIATE);
}

static void spoil_local_key(struct vb_round *round, struct vb_exchange *exchange)
{
    (void)round;
    recast(exchange, any_operation());
    exchange->send.bad_local_key = true;
}

static void spoil_remote_key(struct vb_round *round, struct vb_exchange *exchange)
{
    (void)round;
    recast(exchange, any_rdma());
    exchange->send.bad_remote_key = true;
}

static void spoil_receive_key(struct vb_round *round, struct vb_exchange *exchange)
{
    (void)round;
    recast(exchange, any_send());
    exchange->receive.bad_local_key = true;
}

static void shorten_receive(struct vb_round *round, struct vb_exchange *exchange)
{
    (void)round;
    recast(exchange, any_send());
    exchange->receive.length -= vb_chance(50) ? 1 : vb_between(1, exchange->receive.length);
}

static void spoil_opcode(struct vb_round *round, struct vb_exchange *exchange)
{
    (void)round;
    exchange->send.malformed = true;
}

/* Makes a region for one of the request's three buffers, which starts `shift` bytes into it. */
static void use_own_region(struct vb_round *round, struct vb_exchange *exchange,
                           const struct vb_region_options *options, int64_t shift)
{
    enum { LOCAL, REMOTE, RECEIVE } role = vb_between(LOCAL, RECEIVE);
    recast(exchange, role == LOCAL ? any_operation() : role == REMOTE ? any_rdma() : any_send());
    struct vb_host *host = role == LOCAL ? round->victim->host : round->victim->peer->host;
    struct vb_region_options fitted = *options;
    fitted.length = exchange->send.length;
    round->region = vb_make_region(host, &fitted);
    round->entry = vb_slice(round->region, shift, exchange->send.length);

    if (role == REMOTE) {
        exchange->send.remote = round->entry;
        return;
    }
    struct vb_work *work = role == LOCAL ? &exchange->send : &exchange->receive;
    work->local = &round->entry;
    work->sges = 1;
}

static void use_few_rights(struct vb_round *round, struct vb_exchange *exchange)
{
    static const unsigned RIGHTS[] = {0, VB_RIGHT_LOCAL_WRITE, VB_RIGHT_REMOTE_READ,
                                      VB_RIGHT_LOCAL_WRITE | VB_RIGHT_REMOTE_WRITE};
    unsigned rights = RIGHTS[vb_between(0, VB_COUNT(RIGHTS) - 1)];
    use_own_region(round, exchange, VB_REGION(.rights = rights), 0);
}

static void use_other_pd(struct vb_round *round, struct vb_exchange *exchange)
{
    /* A host's own PD lies in the upper half. */
    uint32_t pd = vb_between(0, VB_PD_NUMBERS / 2 - 1);
    use_own_region(round, exchange, VB_REGION(.pd = pd), 0);
}

static void reach_outside(struct vb_round *round, struct vb_exchange *exchange)
{
    int64_t distance = vb_chance(50) ? 1 : vb_between(1, MAX_SPOILED_LENGTH);
    use_own_region(round, exchange, VB_REGION(), vb_chance(50) ? distance : -distance);
}

static void use_doomed_key(struct vb_round *round, struct vb_exchange *exchange)
{
    use_own_region(round, exchange, VB_REGION(), 0);
}

static void destroy_key(struct vb_round *round)
{
    vb_destroy_region(round->region);
    round->region = NULL;
}

static void reconnect(const struct vb_round *round)
{
    vb_reconnect((struct vb_pair){round->victim, round->victim->peer});
}

static void deny_access(struct vb_round *round)
{
    round->victim->peer->options.access &=
        vb_chance(50) ? VB_RIGHT_REMOTE_READ : VB_RIGHT_REMOTE_WRITE;
    reconnect(round);
}

static void lower_read_limit(struct vb_round *round)
{
    round->victim->options.max_reads_out = vb_chance(20) ? 0 : VB_MAX_READS;
    round->victim->peer->options.max_reads_in = vb_between(0, 1);
    reconnect(round);
}

static void make_read(struct vb_round *round, struct vb_exchange *exchange)
{
    (void)round;
    recast(exchange, VB_WR_READ);
}

static void limit_rnr_retries(struct vb_round *round)
{
    round->victim->options.rnr_retry = vb_between(0, 6);
    reconnect(round);
}

static void withhold_receive(struct vb_round *round, struct vb_exchange *exchange)
{
    (void)round;
    recast(exchange, vb_between(VB_WR_WRITE_IMMEDIATE, VB_WR_SEND_IMMEDIATE));
    exchange->withholds_receive = true;
}

static void shorten_timeout(struct vb_round *round)
{
    round->victim->options.timeout = vb_between(1, VB_SAFE_TIMEOUT - 3);
    round->victim->options.retry_count = vb_between(0, 7);
    reconnect(round);
    vb_allow_early_timeouts_on(round->victim);
}

static void cut_link(struct vb_round *round)
{
    shorten_timeout(round);
    round->rule = vb_on_frames(VB_FRAMES(.from = round->victim, .faults = VB_FRAME_DROP));
}

static void fail_one_qp(struct vb_round *round)
{
    vb_move(round->victim, VB_QP_STATE_ERR);
}

static void reset_pair(struct vb_round *round)
{
    vb_reset_couple(round->couple);
    round->is_cut_short = true;
}

static void replace_pair(struct vb_round *round)
{
    vb_replace_couple(round->couple);
    round->is_cut_short = true;
}

/* It strikes whichever QP of the host comes first, so it need not be this pair that fails. */
static void aim_bus_error(struct vb_round *round)
{
    static const enum vb_read_client READS[] = {
        VB_READ_CLIENT_SEND_WQE,    VB_READ_CLIENT_RETIRE_WQE,  VB_READ_CLIENT_RECEIVE_PROBE,
        VB_READ_CLIENT_SCATTER_WQE, VB_READ_CLIENT_GATHER_PAGE, VB_READ_CLIENT_SCATTER_PAGE,
        VB_READ_CLIENT_PAYLOAD,
    };
    struct vb_burst_rule match = {.count = 1, .spares_engine = true};
    match.is_write = vb_chance(15);
    match.client =
        match.is_write ? VB_WRITE_CLIENT_PAYLOAD : READS[vb_between(0, VB_COUNT(READS) - 1)];
    match.skip = vb_between(0, 5);
    match.fault = vb_chance(50) ? VB_BUS_ERROR : VB_BUS_ERROR_IN_PART;
    round->rule = vb_on_bursts(round->couple->ends[vb_between(0, 1)]->host, &match);
}

static const struct vb_mishap ERRORS[] = {
    {"a bad local key", .spoil = spoil_local_key},
    {"a bad remote key", .spoil = spoil_remote_key},
    {"a bad key in a receive", .spoil = spoil_receive_key},
    {"a receive that is too short", .spoil = shorten_receive},
    {"a malformed WQE", .spoil = spoil_opcode},
    {"a key with few rights", .spoil = use_few_rights},
    {"a key of another PD", .spoil = use_other_pd},
    {"a buffer that leaves its region", .spoil = reach_outside},
    {"a key destroyed while in use", .spoil = use_doomed_key, .during = destroy_key},
    {"a peer that denies access", .before = deny_access},
    {"too many reads", .before = lower_read_limit, .spoil = make_read},
    {"a receive that never comes", .before = limit_rnr_retries, .spoil = withhold_receive},
    {"a timeout shorter than a round trip", .before = shorten_timeout},
    {"a dead link", .before = cut_link},
};

static const struct vb_mishap UPSETS[] = {
    {"a move to ERR", .during = fail_one_qp},
    {"a reset", .during = reset_pair},
    {"destruction and reuse", .during = replace_pair},
};

static const struct vb_mishap BUS_ERROR = {"a bus error", .before = aim_bus_error};

const struct vb_mishap *vb_draw_mishap(struct vb_world *world, uint32_t requests)
{
    const struct vb_mishap *mishap = NULL;
    if (vb_chance(world->bus_errors)) {
        mishap = &BUS_ERROR;
        requests = 2 * VB_MAX_BURST;
    } else if (vb_chance(world->upsets)) {
        mishap = &UPSETS[vb_between(0, VB_COUNT(UPSETS) - 1)];
    } else if (vb_chance(world->errors)) {
        mishap = &ERRORS[vb_between(0, VB_COUNT(ERRORS) - 1)];
    }
    /* What is left of the risk depends on the order of the bursts, which shrinking changes. */
    if (vb_steps_are_chosen())
        return mishap;
    if (!mishap || requests > world->risk_left)
        return NULL;
    world->risk_left -= requests;
    return mishap;
}
