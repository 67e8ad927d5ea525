/* All that `random` does to a burst on purpose. A new kind of fault is a row in a table here. */
#include "tb/random/random.h"

enum { MAX_SPOILED_LENGTH = 6000 };

/* Gives the request an opcode with these traits, bytes that go through its keys, and a receive. */
static void recast(const struct vb_round *round, struct vb_exchange *exchange, unsigned wanted,
                   unsigned unwanted)
{
    struct vb_work *send = &exchange->send;
    send->opcode = vb_draw_opcode(round->victim, wanted, unwanted | VB_CHANGES_KEY);
    send->is_inline = false;
    send->length = vb_between(2, vb_chance(50) ? 200 : MAX_SPOILED_LENGTH);
    vb_fit_exchange(round->victim, exchange);
}

static void recast_with_bytes(const struct vb_round *round, struct vb_exchange *exchange)
{
    recast(round, exchange, vb_chance(65) ? VB_GATHERS : VB_SCATTERS, 0);
}

static void recast_as_send(const struct vb_round *round, struct vb_exchange *exchange)
{
    recast(round, exchange, VB_USES_RECEIVE, VB_HAS_TARGET);
}

/* A receive in an SRQ would outlast the burst, and so its region. */
static bool can_spoil_receive(const struct vb_round *round)
{
    return !round->victim->peer->options.srq;
}

static void spoil_local_key(struct vb_round *round, struct vb_exchange *exchange)
{
    recast_with_bytes(round, exchange);
    exchange->send.bad_local_key = true;
}

static void spoil_remote_key(struct vb_round *round, struct vb_exchange *exchange)
{
    recast(round, exchange, VB_HAS_TARGET, 0);
    exchange->send.bad_remote_key = true;
}

static void spoil_receive_key(struct vb_round *round, struct vb_exchange *exchange)
{
    recast_as_send(round, exchange);
    exchange->receive.bad_local_key = true;
}

static void shorten_receive(struct vb_round *round, struct vb_exchange *exchange)
{
    recast_as_send(round, exchange);
    uint32_t needed = vb_receive_bytes(round->victim->peer, exchange->send.length);
    exchange->receive.length = needed - (vb_chance(50) ? 1 : vb_between(1, needed));
}

static void spoil_opcode(struct vb_round *round, struct vb_exchange *exchange)
{
    (void)round;
    exchange->send.malformed = true;
}

static void spoil_qkey(struct vb_round *round, struct vb_exchange *exchange)
{
    recast_as_send(round, exchange);
    exchange->send.qkey = round->victim->path.qkey ^ 1U << vb_between(0, 31);
}

static void lengthen_datagram(struct vb_round *round, struct vb_exchange *exchange)
{
    recast_as_send(round, exchange);
    exchange->send.length = VB_MAX_PAYLOAD_BYTES + vb_between(1, vb_chance(50) ? 1 : 5000);
}

/* Where the format has no atomics, the request is a read. */
static void spoil_atomic(struct vb_round *round, struct vb_exchange *exchange)
{
    recast(round, exchange,
           vb_can_post(round->victim, VB_WR_FETCH_ADD) ? VB_IS_ATOMIC : VB_SCATTERS, 0);
    if (vb_chance(30)) {
        exchange->send.length = vb_between(0, 2 * VB_ATOMIC_BYTES);
        return;
    }
    round->region =
        vb_make_region(round->victim->peer->host, VB_REGION(.length = MAX_SPOILED_LENGTH));
    exchange->send.remote = vb_slice(round->region, 0, 0);
}

static void invalidate_region(struct vb_round *round, struct vb_exchange *exchange)
{
    struct vb_work *send = &exchange->send;
    recast_as_send(round, exchange);
    do
        send->opcode = vb_draw_opcode(round->victim, VB_CHANGES_KEY, 0);
    while (send->opcode == VB_WR_BIND || send->opcode == VB_WR_FAST_REGISTER);
    struct vb_end *owner =
        send->opcode == VB_WR_SEND_INVALIDATE ? round->victim->peer : round->victim;
    round->region = vb_make_region(owner->host, VB_REGION(.length = 1));
    send->invalidate_key = round->region->key.value;
}

/* The parent lacks the right to bind, and a registration meets another PD. */
static void spoil_view(struct vb_round *round, struct vb_exchange *exchange)
{
    struct vb_host *host = round->victim->host;
    enum vb_key_kind kind = vb_between(VB_KEY_KIND_FAST, VB_KEY_KIND_WINDOW_2);
    if (kind == VB_KEY_KIND_FAST)
        kind = vb_revocable_kind(round->victim);
    round->region = vb_make_region(host, VB_REGION(.length = 100, .rights = VB_RIGHT_LOCAL_WRITE));
    round->view = vb_make_view(host, VB_VIEW(kind, .pd = host->pd + (kind == VB_KEY_KIND_FAST)));
    vb_make_showing(&exchange->send, round->view, vb_slice(round->region, 0, 100));
}

/* Makes a region for one of the request's three buffers, which starts `shift` bytes into it. */
static void use_own_region(struct vb_round *round, struct vb_exchange *exchange,
                           const struct vb_region_options *options, int64_t shift)
{
    enum { LOCAL, REMOTE, RECEIVE } role = vb_between(LOCAL, RECEIVE);
    if ((role == REMOTE && !vb_can_post(round->victim, VB_WR_WRITE)) ||
        (role == RECEIVE && !can_spoil_receive(round)))
        role = LOCAL;
    if (role == LOCAL)
        recast_with_bytes(round, exchange);
    else if (role == REMOTE)
        recast(round, exchange, VB_HAS_TARGET, 0);
    else
        recast_as_send(round, exchange);
    struct vb_host *host = role == LOCAL ? round->victim->host : round->victim->peer->host;
    struct vb_region_options fitted = *options;
    fitted.length = role == RECEIVE ? exchange->receive.length : exchange->send.length;
    fitted.page_offset = vb_between(0, UINT16_MAX) * (role == REMOTE ? VB_ATOMIC_BYTES : 1);
    round->region = vb_make_region(host, &fitted);
    round->entry = vb_slice(round->region, shift, fitted.length);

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

static void use_privileged_key(struct vb_round *round, struct vb_exchange *exchange)
{
    use_own_region(round, exchange, VB_REGION(.privileged = true, .all_memory = true), 0);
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
    vb_release_srqs(round->couple);
    vb_reconnect((struct vb_pair){round->victim, round->victim->peer});
}

static void deny_access(struct vb_round *round)
{
    round->victim->peer->options.access &= ~(VB_RIGHT_REMOTE_WRITE << vb_between(0, 2));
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
    recast(round, exchange, VB_SCATTERS, 0);
}

static void limit_rnr_retries(struct vb_round *round)
{
    round->victim->options.rnr_retry = vb_between(0, 6);
    reconnect(round);
}

static void withhold_receive(struct vb_round *round, struct vb_exchange *exchange)
{
    recast(round, exchange, VB_USES_RECEIVE, 0);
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

static void change_partition(struct vb_round *round)
{
    round->victim->options.pkey_index = (round->victim->options.pkey_index + 1) % VB_PKEYS;
    shorten_timeout(round);
}

static void fail_one_qp(struct vb_round *round)
{
    vb_move(round->victim, VB_QP_STATE_ERR);
}

static void reset_pair(struct vb_round *round)
{
    vb_reset_couple(round->couple);
}

static void replace_pair(struct vb_round *round)
{
    vb_replace_couple(round->couple);
}

/* It strikes whichever QP of the host comes first, so it need not be this pair that fails. */
static void aim_bus_error(struct vb_round *round)
{
    static const enum vb_read_client READS[] = {
        VB_READ_CLIENT_SEND_WQE,          VB_READ_CLIENT_RETIRE_WQE,  VB_READ_CLIENT_RECEIVE_PROBE,
        VB_READ_CLIENT_SCATTER_WQE,       VB_READ_CLIENT_GATHER_PAGE, VB_READ_CLIENT_SCATTER_PAGE,
        VB_READ_CLIENT_PAYLOAD,           VB_READ_CLIENT_ATOMIC,      VB_READ_CLIENT_SEND_EXTENSION,
        VB_READ_CLIENT_SCATTER_EXTENSION,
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
    {"a bad remote key", VB_ON_RC | VB_ON_UC, .spoil = spoil_remote_key},
    {"a bad key in a receive", .spoil = spoil_receive_key},
    {"a receive that is too short", .spoil = shorten_receive},
    {"a malformed WQE", .spoil = spoil_opcode},
    {"a wrong Q_Key", VB_ON_UD, .spoil = spoil_qkey},
    {"a datagram that is too long", VB_ON_UD, .spoil = lengthen_datagram},
    {"an atomic of any address or length", VB_ON_RC, .spoil = spoil_atomic},
    {"the invalidation of a region", VB_ON_RC | VB_ON_UC, .spoil = invalidate_region,
     .opcodes = VB_WINDOWS},
    {"a bind or registration that must fail", VB_ON_RC | VB_ON_UC, .spoil = spoil_view,
     .opcodes = VB_WINDOWS},
    {"a privileged key", .spoil = use_privileged_key},
    {"a key with few rights", .spoil = use_few_rights},
    {"a key of another PD", .spoil = use_other_pd},
    {"a buffer that leaves its region", .spoil = reach_outside},
    {"a key destroyed while in use", .spoil = use_doomed_key, .during = destroy_key},
    {"a peer that denies access", VB_ON_RC | VB_ON_UC, .before = deny_access},
    {"too many reads", VB_ON_RC, .before = lower_read_limit, .spoil = make_read},
    {"a receive that never comes", .before = limit_rnr_retries, .spoil = withhold_receive},
    {"a timeout shorter than a round trip", VB_ON_RC, .before = shorten_timeout},
    {"another partition", .before = change_partition},
    {"a dead link", .before = cut_link},
};

static const struct vb_mishap UPSETS[] = {
    {"a move to ERR", .during = fail_one_qp},
    {"a reset", .during = reset_pair},
    {"destruction and reuse", .during = replace_pair},
};

static const struct vb_mishap BUS_ERROR = {"a bus error", .before = aim_bus_error};

static bool can_meet(const struct vb_end *end, const struct vb_mishap *mishap)
{
    for (unsigned opcode = 0; opcode < VB_WR_OPCODE_LIMIT; opcode++)
        if (mishap->opcodes >> opcode & 1 && !vb_can_post(end, opcode))
            return false;
    return mishap->types == 0 || mishap->types >> end->qp.type & 1;
}

static const struct vb_mishap *draw_error(const struct vb_end *victim)
{
    const struct vb_mishap *error;
    do
        error = &ERRORS[vb_between(0, VB_COUNT(ERRORS) - 1)];
    while (!can_meet(victim, error));
    return error;
}

const struct vb_mishap *vb_draw_mishap(struct vb_world *world, const struct vb_end *victim,
                                       uint32_t requests)
{
    const struct vb_mishap *mishap = NULL;
    if (vb_chance(world->bus_errors)) {
        mishap = &BUS_ERROR;
        requests = 2 * VB_MAX_BURST;
    } else if (vb_chance(world->upsets)) {
        mishap = &UPSETS[vb_between(0, VB_COUNT(UPSETS) - 1)];
    } else if (vb_chance(world->errors)) {
        mishap = draw_error(victim);
    }
    /* What is left of the risk depends on the order of the bursts, which shrinking changes. */
    if (vb_steps_are_chosen())
        return mishap;
    if (!mishap || requests > world->risk_left)
        return NULL;
    world->risk_left -= requests;
    return mishap;
}
