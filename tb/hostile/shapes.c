/* Building a cell's queues in a random shape, connecting them, and taking them down. */
#include "tb/hostile/rogue.h"

#include "tb/port.h"

enum { STRANGER_QPN = 0xabcd, MIN_MTU_LOG = 8, MAX_MTU_LOG = 12 };

static const uint64_t STRANGER_MAC = 0x0276620000dd;
static const uint32_t STRANGER_IPV4 = 0xcb0071dd; /* 203.0.113.221 */

static bool draws_feature(const struct vb_cell *cell, enum vb_feature feature, uint32_t percent)
{
    return vb_chance(percent) && vb_format_has(cell->rogue->page->format, feature);
}

static void build_srq(struct vb_cell *cell)
{
    struct vb_srq_config config = {.number = cell->first_number + VB_CELL_QPS * VB_SET_STRIDE,
                                   .pd = cell->rogue->pd};
    config.wrs = vb_between(2, 20);
    config.sges = vb_between(1, 5);
    config.paged = vb_chance(20);
    vb_demand(cell->rogue->host, vb_create_srq(cell->rogue->page, &cell->srq, &config),
              "create an SRQ");
}

static void build_qp(struct vb_cell *cell, enum vb_qp_type type, uint32_t number, struct vb_qp *qp)
{
    struct vb_qp_config config = {.number = number,
                                  .type = type,
                                  .pd = cell->rogue->pd,
                                  .send_cq = &cell->cq,
                                  .receive_cq = &cell->cq,
                                  .srq = cell->has_srq ? &cell->srq : NULL,
                                  .user_tag = number};
    config.caps.send_wrs = vb_between(2, 20);
    config.caps.receive_wrs = vb_between(2, 20);
    config.caps.send_sges = vb_between(1, vb_chance(80) ? 4 : 12);
    config.caps.receive_sges = vb_between(1, vb_chance(80) ? 4 : 12);
    config.caps.inline_bytes = number <= VB_GSI_QPN ? 0 : vb_between(0, 100);
    config.signal_all = vb_chance(30);
    config.paged = vb_chance(20);
    config.push = draws_feature(cell, VB_FEATURE_PUSH, 10);
    config.illumos_sizing = draws_feature(cell, VB_FEATURE_ILLUMOS_SIZING, 30);
    vb_demand(cell->rogue->host, vb_create_qp(cell->rogue->page, qp, &config), "create a QP");
}

static enum vb_qp_type draw_type(const struct vb_cell *cell)
{
    if (vb_chance(55))
        return VB_QP_TYPE_RC;
    return draws_feature(cell, VB_FEATURE_UC, 50) ? VB_QP_TYPE_UC : VB_QP_TYPE_UD;
}

void vb_build_cell(struct vb_cell *cell)
{
    struct vb_rogue *rogue = cell->rogue;
    struct vb_cq_config config = {.number = cell->first_number};
    config.entries = vb_chance(10) ? vb_between(1, 8) : vb_between(32, 200);
    config.wide_slots = draws_feature(cell, VB_FEATURE_WIDE_CQES, 30);
    config.paged = vb_chance(20);
    cell->is_broken = false;
    vb_demand(rogue->host, vb_create_cq(rogue->page, &cell->cq, &config), "create a CQ");

    cell->has_srq = draws_feature(cell, VB_FEATURE_SRQ, 35);
    if (cell->has_srq)
        build_srq(cell);

    enum vb_qp_type type = draw_type(cell);
    uint32_t place = cell - rogue->cells;
    bool is_special = type == VB_QP_TYPE_UD && place <= VB_GSI_QPN && vb_chance(60);
    build_qp(cell, type, is_special ? place : cell->first_number, &cell->qps[0].qp);
    cell->qp_count = 1;
    if (vb_chance(20)) {
        build_qp(cell, type, cell->first_number + VB_SET_STRIDE, &cell->qps[1].qp);
        cell->qp_count = 2;
    }
}

void vb_destroy_cell(struct vb_cell *cell)
{
    struct vb_host *host = cell->rogue->host;
    for (; cell->qp_count > 0; cell->qp_count--)
        vb_demand(host, vb_destroy_qp(&cell->qps[cell->qp_count - 1].qp), "destroy an abused QP");
    if (cell->has_srq)
        vb_demand(host, vb_destroy_srq(&cell->srq), "destroy an abused SRQ");
    vb_demand(host, vb_destroy_cq(&cell->cq), "destroy an abused CQ");
}

/* The testbench's ends know which attributes each move needs. */
static void climb(struct vb_rogue_qp *user, struct vb_end *end)
{
    for (enum vb_qp_state state = VB_QP_STATE_INIT; state <= VB_QP_STATE_RTS; state++) {
        end->qp = (struct vb_qp){.type = user->qp.type, .number = user->qp.number};
        end->qp.state = state - 1;
        user->connection = vb_change_for(end, state);
        /* Frames on their way may fail it at any step. */
        if (vb_modify_qp(&user->qp, &user->connection) != 0)
            return;
    }
}

/* A lone QP talks to itself, or to a stranger that only forged frames speak for. */
void vb_connect_cell(struct vb_cell *cell)
{
    const struct vb_host *host = cell->rogue->host;
    struct vb_end end = {.options = *VB_QP(.qkey = VB_ROGUE_QKEY)};
    bool has_stranger = cell->qp_count == 1 && vb_chance(40);

    end.first_psn = vb_psn(vb_chance(30) ? -vb_between(0, 40) : vb_between(0, VB_LAST_PSN));
    end.options.mtu = 1U << vb_between(MIN_MTU_LOG, vb_chance(80) ? MIN_MTU_LOG : MAX_MTU_LOG);
    end.options.timeout = vb_between(4, 8);
    end.options.min_rnr_timer = vb_between(1, 4);
    end.options.rnr_retry = vb_between(3, 7);
    end.options.max_reads_out = vb_between(1, VB_MAX_READS);
    if (vb_chance(20))
        end.options.max_reads_in = vb_between(0, VB_MAX_READS);

    for (unsigned index = 0; index < cell->qp_count; index++) {
        struct vb_rogue_qp *user = &cell->qps[index];
        uint32_t peer = cell->qps[cell->qp_count - 1 - index].qp.number;
        end.path = has_stranger ? (struct vb_path){STRANGER_MAC, STRANGER_IPV4, .qpn = STRANGER_QPN}
                                : (struct vb_path){host->mac, host->ipv4, .qpn = peer};
        end.path.first_psn = end.first_psn;
        user->expected_psn = end.first_psn;
        user->requests_answered = user->requests_heard;
        climb(user, &end);
    }
}
