#include "tb/hostile/crowd.h"

enum {
    SPACING = 128, /* QPs, CQs and keys so far apart share a cache set, and evict each other */
    SCRATCH_KEYS = 2,
    SRQ_PAIR = 2,
    DEPTH = 10,
    AMPLE_CQ_ENTRIES = 3 * DEPTH,
    REQUESTS = 3,
    MAX_BYTES = 700,
};

_Static_assert(SPACING % VB_QP_CACHE_SETS == 0 && (int)VB_CROWD_PAIRS > VB_CACHE_WAYS,
               "the QPs must overfill a set");

static uint32_t number_of(unsigned index)
{
    return (index + 1) * SPACING;
}

void vb_furnish(struct vb_host *host)
{
    for (unsigned index = 0; index < VB_CROWD_PAIRS; index++)
        vb_add_to_pool(vb_make_region(host, VB_REGION(.index = number_of(index))));
}

static struct vb_cq *cq_for(struct vb_crowd *crowd, struct vb_host *host, unsigned pair)
{
    const struct vb_crowd_options *options = &crowd->options;
    unsigned place = options->cqs ? pair % options->cqs : pair;
    struct vb_cq **cq = &crowd->cqs[place * VB_HOSTS + host->index];
    if (!*cq)
        *cq = vb_make_cq(
            host, VB_CQ(.number = number_of(place), .paged = place == 0,
                        .entries = options->cq_entries ? options->cq_entries : AMPLE_CQ_ENTRIES,
                        .event_queue = place % (options->extra_event_queues + 1)));
    return *cq;
}

static struct vb_end *make_end(struct vb_crowd *crowd, struct vb_host *host, unsigned pair)
{
    struct vb_qp_options *options =
        VB_QP(.number = number_of(pair), .paged = pair == 0, .send_depth = DEPTH,
              .receive_depth = DEPTH, .mtu = 256, .timeout = 8, .retry_count = 2, .rnr_retry = 3);
    options->send_cq = cq_for(crowd, host, pair);
    if (pair >= VB_CROWD_PAIRS - 2)
        options->type = pair % 2 ? VB_QP_TYPE_UD : vb_first_unreliable_type();
    if (pair == SRQ_PAIR && host->index == 0 && vb_format_has(host->format, VB_FEATURE_SRQ))
        options->srq = crowd->srq = vb_make_srq(host, VB_SRQ(.depth = DEPTH));
    return vb_make_end(host, options);
}

struct vb_crowd vb_gather_crowd(struct vb_crowd_options options)
{
    struct vb_crowd crowd = {.options = options};
    vb_allow_early_timeouts();
    for (unsigned index = 0; index < VB_CROWD_ENDS; index++) {
        crowd.ends[index] = make_end(&crowd, vb_host(index % VB_HOSTS), index / VB_HOSTS);
        if (index % VB_HOSTS == 1)
            vb_connect(crowd.ends[index - 1], crowd.ends[index]);
    }
    return crowd;
}

/* Nobody waits for the answer, so a reset or a fatal error may come at any moment. */
static void launch_command(struct vb_host *host, enum vb_command_opcode opcode, uint32_t number)
{
    struct vb_device *device = &host->device;
    if (device->commands_written - device->commands_answered == device->command_slots)
        return;
    size_t slot = device->commands_written++ % device->command_slots;
    vb_create_key_command_pack(&(struct vb_create_key_command){.opcode = opcode,
                                                               .number = number,
                                                               .kind = VB_KEY_KIND_WINDOW_1},
                               device->commands.host + slot * VB_COMMAND_BYTES);
    vb_node_write(host->node, VB_REG_COMMAND_PRODUCER, device->commands_written, sizeof(uint64_t));
}

static void post_request(struct vb_end *end)
{
    enum vb_wr_opcode opcode;
    do
        opcode = vb_between(0, VB_WR_FETCH_ADD);
    while (!vb_can_post(end, opcode));
    if (vb_needs_receive(opcode))
        vb_offer_receive(end->peer, VB_WORK(.length = vb_receive_bytes(end->peer, MAX_BYTES),
                                            .sges = vb_between(1, 3)));
    if (vb_has_trait(opcode, VB_IS_ATOMIC)) {
        vb_post(end, VB_ATOMIC(.opcode = opcode));
        return;
    }
    uint32_t length = vb_between(0, MAX_BYTES);
    vb_post(end, VB_WORK(.opcode = opcode, .length = length, .sges = vb_between(1, 4)));
}

void vb_stir(struct vb_crowd *crowd)
{
    for (unsigned index = 0; index < VB_CROWD_ENDS; index++)
        if (crowd->cqs[index] && vb_chance(50))
            vb_arm(crowd->cqs[index], false);
    for (unsigned index = 0; index < REQUESTS * VB_CROWD_ENDS; index++) {
        struct vb_end *end = crowd->ends[index % VB_CROWD_ENDS];
        if (vb_sends_outstanding(end) < DEPTH)
            post_request(end);
    }
    for (unsigned index = 0; index < 2 * SCRATCH_KEYS; index++)
        launch_command(vb_host(0),
                       index < SCRATCH_KEYS ? VB_COMMAND_OPCODE_CREATE_KEY
                                            : VB_COMMAND_OPCODE_DESTROY_KEY,
                       number_of(VB_CROWD_PAIRS + index % SCRATCH_KEYS));
}

uint32_t vb_count_failed_cqs(struct vb_crowd *crowd)
{
    uint32_t count = 0;
    for (unsigned index = 0; index < VB_CROWD_ENDS; index++) {
        const struct vb_cq *cq = crowd->cqs[index];
        if (cq && vb_take_events(vb_host(index % VB_HOSTS), VB_EVENT_TYPE_CQ_ERROR, cq->number) > 0)
            crowd->cq_has_failed[index] = true;
        count += crowd->cq_has_failed[index];
    }
    return count;
}

static bool is_excused(const struct vb_crowd *crowd, const struct vb_end *end)
{
    for (unsigned index = 0; index < VB_CROWD_ENDS; index++)
        if (crowd->cqs[index] == end->send_cq)
            return crowd->cq_has_failed[index];
    return false;
}

static bool has_no_requests(struct vb_crowd *crowd, bool counts_receives)
{
    bool is_done = true;
    vb_count_failed_cqs(crowd);
    for (unsigned index = 0; index < VB_CROWD_ENDS; index++)
        if (crowd->cqs[index])
            vb_poll(crowd->cqs[index]);
    for (unsigned index = 0; index < VB_CROWD_ENDS; index++) {
        struct vb_end *end = crowd->ends[index];
        struct vb_wc completion;
        while (end && vb_take_completion(end, &completion))
            crowd->successes += completion.status == VB_WC_SUCCESS;
        if (end && !is_excused(crowd, end))
            is_done &= vb_sends_outstanding(end) == 0 &&
                       (!counts_receives || vb_receives_outstanding(end) == 0);
    }
    return is_done;
}

bool vb_crowd_is_done(struct vb_crowd *crowd)
{
    return has_no_requests(crowd, false);
}

void vb_lose_ends(struct vb_crowd *crowd, const struct vb_host *host)
{
    for (unsigned index = host->index; index < VB_CROWD_ENDS; index += VB_HOSTS) {
        crowd->ends[index] = NULL;
        crowd->cqs[index] = NULL;
    }
    if (host->index == 0)
        crowd->srq = NULL;
}

static void destroy_ends(struct vb_crowd *crowd, bool only_excused)
{
    for (unsigned index = 0; index < VB_CROWD_ENDS; index++) {
        struct vb_end *end = crowd->ends[index];
        if (end && (!only_excused || is_excused(crowd, end))) {
            vb_destroy_end(end);
            crowd->ends[index] = NULL;
        }
    }
}

void vb_disperse(struct vb_crowd *crowd)
{
    VB_WAIT_UNTIL(vb_crowd_is_done(crowd));
    for (unsigned index = 0; index < VB_CROWD_ENDS; index++)
        if (crowd->ends[index])
            vb_move(crowd->ends[index], VB_QP_STATE_ERR);
    VB_WAIT_UNTIL(has_no_requests(crowd, true));
    destroy_ends(crowd, true);
    vb_settle();

    destroy_ends(crowd, false);
    if (crowd->srq)
        vb_remove_srq(crowd->srq);
    for (unsigned index = 0; index < VB_CROWD_ENDS; index++)
        if (crowd->cqs[index])
            vb_remove_cq(crowd->cqs[index]);
}
