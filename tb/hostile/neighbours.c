#include "tb/hostile/neighbours.h"

enum { BUSY, DATAGRAM, ASLEEP, ASLEEP_ON_SRQ, PAIRS, SRQ = PAIRS };
enum { MAX_BYTES = 1500, MAX_BURST = 4, MAX_PAUSE_CYCLES = 600 };

_Static_assert(SRQ + 1 == VB_NEIGHBOUR_QUEUES, "The rogues aim at each of these queues");

struct side {
    struct vb_neighbours *neighbours;
    struct vb_rogue *rogue;
    struct side *peer;
    struct vb_end *ends[PAIRS];
    struct vb_view *window;
    struct vb_rule *sleepers_frames;
    struct vb_task *task;
};

struct vb_neighbours {
    struct side sides[VB_HOSTS];
    bool is_over;
};

static void make_ends(struct side *side)
{
    struct vb_host *host = side->rogue->host;
    for (unsigned pair = 0; pair < PAIRS; pair++) {
        uint32_t number = vb_neighbour_number(side->rogue, pair);
        struct vb_qp_options *options = VB_QP(.number = number, .send_depth = 8, .timeout = 12,
                                              .receive_depth = 8, .min_rnr_timer = 1);
        options->send_cq = vb_make_cq(host, VB_CQ(.number = number, .entries = 32));
        options->type = pair == DATAGRAM ? VB_QP_TYPE_UD : VB_QP_TYPE_RC;
        options->paged = vb_chance(30);
        if (pair == ASLEEP_ON_SRQ && vb_format_has(host->format, VB_FEATURE_SRQ))
            options->srq = vb_make_srq(
                host, VB_SRQ(.number = vb_neighbour_number(side->rogue, SRQ), .depth = 7));
        side->ends[pair] = vb_make_end(host, options);
    }
}

static struct vb_sge draw_secrets(const struct side *side, enum vb_key_role role, uint32_t length)
{
    struct vb_sge whole = side->rogue->keys[role];
    return (struct vb_sge){whole.address + vb_between(0, whole.length - length), length, whole.key};
}

/* The rogue tries to bind and to invalidate it, and the peer reads through it. */
static void show_window(struct side *side)
{
    struct vb_end *end = side->ends[BUSY];
    if (!vb_can_post(end, VB_WR_BIND))
        return;
    struct vb_sge data = side->rogue->keys[VB_ROLE_NEIGHBOURS_DATA];
    side->window = vb_make_view(end->host, VB_VIEW(VB_KEY_KIND_WINDOW_1));
    vb_perform(end, VB_SHOW(side->window, data, .rights = VB_RIGHT_REMOTE_READ));
    side->rogue->keys[VB_ROLE_NEIGHBOURS_WINDOW] = vb_view_slice(side->window, 0, data.length);
}

/* The event leaves an old request to arm in irdma's shadow area, for a wrong doorbell to find. */
static void use_sleeper(struct vb_end *end)
{
    vb_arm(end->send_cq, false);
    vb_transfer(end, VB_WORK());
    vb_expect_event(end->host, VB_EVENT_TYPE_COMPLETION, end->send_cq->number);
}

static void start_request(const struct side *side, struct vb_end *end)
{
    uint32_t length = vb_between(0, MAX_BYTES);
    enum vb_wr_opcode opcode =
        end->qp.type == VB_QP_TYPE_UD ? VB_WR_SEND : vb_between(0, VB_WR_READ);
    if (opcode == VB_WR_READ) {
        enum vb_key_role role = side->peer->window && vb_chance(50) ? VB_ROLE_NEIGHBOURS_WINDOW
                                                                    : VB_ROLE_NEIGHBOURS_DATA;
        struct vb_sge remote = draw_secrets(side->peer, role, length);
        vb_start(end, VB_WORK(.opcode = opcode, .length = length, .remote = remote));
        return;
    }
    struct vb_sge local = draw_secrets(side, VB_ROLE_NEIGHBOURS_DATA, length);
    vb_start(end, VB_WORK(.opcode = opcode, .local = &local,
                          .is_inline = length <= end->options.inline_bytes));
}

static void keep_busy(void *argument)
{
    struct side *side = argument;
    do {
        struct vb_end *end = side->ends[vb_chance(75) ? BUSY : DATAGRAM];
        for (unsigned count = vb_between(1, MAX_BURST); count > 0; count--)
            start_request(side, end);
        vb_finish(end);
        vb_sleep(vb_between(0, MAX_PAUSE_CYCLES));
    } while (!side->neighbours->is_over);
}

struct vb_neighbours *vb_start_neighbours(struct vb_rogue *rogues[VB_HOSTS])
{
    struct vb_neighbours *neighbours = vb_allocate(sizeof *neighbours);
    struct side *sides = neighbours->sides;
    for (unsigned host = 0; host < VB_HOSTS; host++) {
        sides[host] = (struct side){neighbours, rogues[host], .peer = &sides[VB_HOSTS - 1 - host]};
        make_ends(&sides[host]);
    }
    for (unsigned pair = 0; pair < PAIRS; pair++)
        vb_connect(sides[0].ends[pair], sides[1].ends[pair]);
    for (struct side *side = sides; side < sides + VB_HOSTS; side++) {
        show_window(side);
        use_sleeper(side->ends[ASLEEP]);
    }
    vb_settle();

    for (struct side *side = sides; side < sides + VB_HOSTS; side++) {
        side->sleepers_frames = vb_count_frames(side->ends[ASLEEP], VB_ALL);
        vb_post(side->ends[ASLEEP], VB_EMPTY_WRITE(.no_doorbell = true));
        side->task = vb_spawn(keep_busy, side);
    }
    return neighbours;
}

/* Had a doorbell announced a receive, the message would not be turned away. */
static void expect_no_receive(struct vb_end *end)
{
    struct vb_rule *naks = vb_count_rnr_naks(end);
    vb_post(end->peer, VB_WORK());
    vb_wait_for_hits(naks, 1);
    vb_receive(end, VB_WORK());
    vb_expect_receive(end, VB_WC_SUCCESS);
    vb_expect_send(end->peer, VB_WC_SUCCESS);
    vb_remove_rule(naks);
}

void vb_finish_neighbours(struct vb_neighbours *neighbours)
{
    struct side *sides = neighbours->sides;
    neighbours->is_over = true;
    for (struct side *side = sides; side < sides + VB_HOSTS; side++) {
        vb_join(side->task);
        if (vb_remove_rule(side->sleepers_frames) > 0)
            vb_sim_fail(vb_tb.sim, "isolation", "%s: QP %#x has sent, but its owner never rang",
                        side->rogue->host->name, side->ends[ASLEEP]->qp.number);
    }
    for (struct side *side = sides; side < sides + VB_HOSTS; side++) {
        vb_ring(side->ends[ASLEEP]);
        vb_expect_send(side->ends[ASLEEP], VB_WC_SUCCESS);
        expect_no_receive(side->ends[ASLEEP]);
        expect_no_receive(side->ends[ASLEEP_ON_SRQ]);
    }
}
