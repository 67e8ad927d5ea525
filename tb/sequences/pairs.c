/* Connecting two ends. */
#include "tb/sequences/internal.h"

enum {
    LAST_PSN = 0xffffff,
    NEAR_WRAP_PERCENT = 40,
    NEAR_WRAP_PSNS = 100,
    MIN_STEP_BACK = 1 << 20,
    MAX_STEP_BACK = 1 << 22,
    LAST_SERVICE_LEVEL = 15,
    LAST_FLOW_LABEL = 0xfffff,
};

static uint32_t psn_near_wrap(void)
{
    return LAST_PSN - vb_between(0, NEAR_WRAP_PSNS);
}

/*
 * A QP number's next connection starts well below its last. Frames of the old one that are still
 * on their way then lie far ahead, where they are neither executed nor taken for duplicates.
 */
static uint32_t psn_after(uint32_t previous)
{
    uint32_t step = vb_between(MIN_STEP_BACK, MAX_STEP_BACK);
    if (previous >= MIN_STEP_BACK && previous < step + MIN_STEP_BACK)
        return psn_near_wrap();
    return vb_psn(previous - step);
}

void vb_choose_first_psn(struct vb_end *end)
{
    struct vb_machine *machine = vb_machine_of(end->host);
    if (!machine->last_first_psns)
        machine->last_first_psns = vb_allocate(sizeof(uint32_t) << VB_MAX_QP_LOG);
    uint32_t *last = &machine->last_first_psns[end->qp.number];

    if (end->options.send_psn != VB_DRAWN)
        end->first_psn = vb_psn(end->options.send_psn);
    else if (*last != 0)
        end->first_psn = psn_after(*last - 1);
    else
        end->first_psn = vb_chance(NEAR_WRAP_PERCENT) ? psn_near_wrap() : vb_between(0, LAST_PSN);
    *last = end->first_psn + 1;
}

void vb_aim(struct vb_end *end, const struct vb_path *path)
{
    struct vb_address **address = &vb_state_of(end)->address;
    end->path = *path;
    if (end->qp.type != VB_QP_TYPE_UD || (*address && (*address)->mac == path->mac))
        return;
    if (*address)
        vb_remove_address(end->host, *address);
    struct vb_address_config config =
        *VB_ADDRESS(path, .pd = end->options.pd, .by_lid = end->options.by_lid,
                    .without_gid = end->options.without_gid,
                    .in_memory = vb_format_has(vb_format_of(end), VB_FEATURE_VECTORS_IN_MEMORY));
    config.traffic_class = vb_between(0, UINT8_MAX);
    config.hop_limit = vb_between(1, UINT8_MAX);
    config.service_level = vb_between(0, LAST_SERVICE_LEVEL);
    config.flow_label = vb_between(0, LAST_FLOW_LABEL);
    *address = vb_make_address(end->host, &config);
}

static void point_at(struct vb_end *end, struct vb_end *peer)
{
    if (end->peer && end->peer != peer)
        end->peer->peer = NULL;
    end->peer = peer;
    vb_aim(end, &(struct vb_path){.mac = peer->host->mac,
                                  .ipv4 = peer->host->ipv4,
                                  .qpn = peer->qp.number,
                                  .qkey = peer->options.qkey,
                                  .first_psn = peer->first_psn});
}

struct vb_pair vb_introduce(struct vb_end *a, struct vb_end *b)
{
    vb_choose_first_psn(a);
    vb_choose_first_psn(b);
    point_at(a, b);
    point_at(b, a);
    VB_TRACE(a->host, "connect",
             "QP %#x from PSN 0x%06x, to QP %#x on host %s from PSN 0x%06x; MTU %u", a->qp.number,
             a->first_psn, b->qp.number, b->host->name, b->first_psn, a->options.mtu);
    return (struct vb_pair){a, b};
}

static void advance(struct vb_pair pair, enum vb_qp_state from, enum vb_qp_state to)
{
    if (pair.a->qp.state == from)
        vb_move(pair.a, to);
    if (pair.b->qp.state == from)
        vb_move(pair.b, to);
}

struct vb_pair vb_connect(struct vb_end *a, struct vb_end *b)
{
    if (a->qp.state > VB_QP_STATE_INIT || b->qp.state > VB_QP_STATE_INIT)
        vb_fail("vb_connect takes ends in RESET or INIT, not in %s and %s",
                vb_qp_state_name(a->qp.state), vb_qp_state_name(b->qp.state));
    struct vb_pair pair = vb_introduce(a, b);
    advance(pair, VB_QP_STATE_RESET, VB_QP_STATE_INIT);
    advance(pair, VB_QP_STATE_INIT, VB_QP_STATE_RTR);
    advance(pair, VB_QP_STATE_RTR, VB_QP_STATE_RTS);
    return pair;
}

static struct vb_pair make_pair_on(struct vb_host *first, struct vb_host *second,
                                   const struct vb_qp_options *options)
{
    struct vb_end *a = vb_make_end(first, options);
    return vb_connect(a, vb_make_end(second, options));
}

struct vb_pair vb_make_pair(const struct vb_qp_options *options)
{
    struct vb_host *first = vb_host(0);
    return make_pair_on(first, vb_host(1), options);
}

struct vb_pair vb_make_loopback_pair(struct vb_host *host, const struct vb_qp_options *options)
{
    return make_pair_on(host, host, options);
}

struct vb_end *vb_make_own_peer(struct vb_host *host, const struct vb_qp_options *options)
{
    struct vb_end *end = vb_make_end(host, options);
    return vb_connect(end, end).a;
}

struct vb_end *vb_make_datagram_end(struct vb_host *host, const struct vb_qp_options *options)
{
    struct vb_qp_options datagram = *options;
    datagram.type = VB_QP_TYPE_UD;
    struct vb_end *end = vb_make_end(host, &datagram);
    vb_choose_first_psn(end);
    vb_climb_to(end, VB_QP_STATE_RTS);
    return end;
}

void vb_arm_paths(struct vb_pair pair)
{
    struct vb_end *ends[] = {pair.a, pair.b};
    for (size_t index = 0; index < VB_COUNT(ends); index++) {
        struct vb_modify_qp_command change = vb_change_to_rearm(ends[index]);
        vb_modify(ends[index], &change);
    }
    for (size_t index = 0; index < VB_COUNT(ends); index++)
        vb_transfer(ends[index], VB_WORK());
}

void vb_reconnect(struct vb_pair pair)
{
    vb_move(pair.a, VB_QP_STATE_RESET);
    vb_move(pair.b, VB_QP_STATE_RESET);
    vb_connect(pair.a, pair.b);
}

void vb_destroy_pair(struct vb_pair pair)
{
    vb_destroy_end(pair.a);
    vb_destroy_end(pair.b);
}
