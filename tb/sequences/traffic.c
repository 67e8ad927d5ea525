#include "tb/sequences/traffic.h"

#include "tb/test.h"

uint32_t vb_nth_psn(const struct vb_end *end, uint32_t packet)
{
    return vb_psn(end->first_psn + packet);
}

static enum vb_wr_opcode nth_opcode(const struct vb_end *end, unsigned number)
{
    switch (end->qp.type) {
    case VB_QP_TYPE_UC:
        return number % VB_WR_READ;
    case VB_QP_TYPE_UD:
        return VB_WR_SEND + number % 2;
    default:
        return number % VB_OPCODES;
    }
}

void vb_start_mix(struct vb_end *from, unsigned requests, uint32_t max_length)
{
    for (unsigned i = 0; i < requests; i++) {
        uint32_t length = vb_between(0, max_length);
        uint32_t sges = vb_between(1, from->options.send_sges);
        vb_start(from, VB_WORK(.opcode = nth_opcode(from, i), .length = length, .sges = sges));
    }
}

struct mix {
    struct vb_end *from;
    unsigned requests;
    uint32_t max_length;
};

static void run_mix(void *argument)
{
    const struct mix *mix = argument;

    vb_start_mix(mix->from, mix->requests, mix->max_length);
    vb_finish(mix->from);
}

void vb_exchange(struct vb_pair pair, unsigned requests, uint32_t max_length)
{
    struct mix back = {pair.b, requests, max_length};
    struct vb_task *task = vb_spawn(run_mix, &back);

    run_mix(&(struct mix){pair.a, requests, max_length});
    vb_join(task);
}

static void post_every_kind(struct vb_end *from)
{
    const uint32_t length = from->qp.type == VB_QP_TYPE_UD ? 4000 : 6000;

    for (unsigned i = 0; i < 4 * VB_OPCODES; i++) {
        enum vb_wr_opcode opcode = nth_opcode(from, i);
        if (vb_needs_receive(opcode))
            vb_receive(from->peer, VB_WORK(.length = vb_receive_bytes(from->peer, length)));
        vb_post(from, VB_WORK(.opcode = opcode, .length = length, .sges = 2));
    }
}

void vb_make_busy(struct vb_pair pair)
{
    post_every_kind(pair.a);
    post_every_kind(pair.b);
}

/* Raises one of the caps for as long as the format grants it. */
static uint32_t largest(enum vb_format format, struct vb_qp_caps *caps, uint32_t *cap)
{
    struct vb_qp_shape shape;
    const uint32_t before = *cap;
    uint32_t granted = 0;

    for (*cap = 1; vb_size_qp(format, VB_QP_TYPE_RC, caps, &shape) == 0; ++*cap)
        granted = *cap;
    *cap = before;
    return granted;
}

struct vb_qp_caps vb_largest_lists(enum vb_format format)
{
    struct vb_qp_caps asked = {.send_wrs = 1, .receive_wrs = 1, .receive_sges = 1};
    struct vb_qp_caps most = asked;

    most.send_sges = largest(format, &asked, &asked.send_sges);
    most.receive_sges = largest(format, &asked, &asked.receive_sges);
    most.inline_bytes = largest(format, &asked, &asked.inline_bytes);
    return most;
}

enum vb_qp_type vb_first_unreliable_type(void)
{
    for (unsigned index = 0; index < VB_HOSTS; index++)
        if (!vb_format_has(vb_host(index)->format, VB_FEATURE_UC))
            return VB_QP_TYPE_UD;
    return VB_QP_TYPE_UC;
}

void vb_fix_latency(struct vb_host *host, uint32_t cycles)
{
    vb_node_set_timing(host->node, &(struct vb_bus_timing){.min_latency = cycles});
}
