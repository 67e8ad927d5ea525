/* Which moves between QP states verbs allows, with which attributes. The facts are those of the
 * table that Linux applies to every device, in drivers/infiniband/core/verbs.c. */
#include "scoreboard/qp.h"

#include <string.h>

enum { READS_ALWAYS_GRANTED = 16, ONLY_PORT = 1 };

enum {
    CURRENT = VB_SB_SET_CURRENT_STATE,
    ACCESS = VB_SB_SET_ACCESS,
    PKEY = VB_SB_SET_PKEY_INDEX,
    QKEY = VB_SB_SET_QKEY,
    PORT = VB_SB_SET_PORT,
    ALTERNATE = VB_SB_SET_ALTERNATE_PATH,
    RNR_TIMER = VB_SB_SET_MIN_RNR_TIMER,
    NOTIFY = VB_SB_SET_NOTIFY_DRAINED,

    PEER = VB_SB_SET_PATH | VB_SB_SET_MTU | VB_SB_SET_PEER_QPN | VB_SB_SET_RECEIVE_PSN,
    RC_INBOUND = VB_SB_SET_MAX_READS_IN | RNR_TIMER,
    RC_OUTBOUND =
        VB_SB_SET_TIMEOUT | VB_SB_SET_RETRY_COUNT | VB_SB_SET_RNR_RETRY | VB_SB_SET_MAX_READS_OUT,
    WHILE_RUNNING = ACCESS | ALTERNATE | VB_SB_SET_MIGRATION,
    WHILE_DRAINED = WHILE_RUNNING | VB_SB_SET_PATH | PKEY,
};

#define FROM(state) SB_STATE_BIT(VB_SB_##state)

/* Besides these, any state may move to RESET, and any other to ERR, with no attribute. The columns
 * are RC, UC and UD. The GSI QP is as UD, but has no port to set. */
/* clang-format off */
static const struct move {
    unsigned from;
    enum vb_sb_qp_state to;
    unsigned required[VB_SB_QP_TYPES];
    unsigned optional[VB_SB_QP_TYPES];
} moves[] = {
    {FROM(RESET), VB_SB_INIT,
        .required = {PKEY | PORT | ACCESS, PKEY | PORT | ACCESS, PKEY | PORT | QKEY}},
    {FROM(INIT), VB_SB_INIT,
        .optional = {PKEY | PORT | ACCESS, PKEY | PORT | ACCESS, PKEY | PORT | QKEY}},
    {FROM(INIT), VB_SB_RTR,
        .required = {PEER | RC_INBOUND, PEER, 0},
        .optional = {PKEY | ACCESS | ALTERNATE, PKEY | ACCESS | ALTERNATE, PKEY | QKEY}},
    {FROM(RTR), VB_SB_RTS,
        .required = {VB_SB_SET_SEND_PSN | RC_OUTBOUND, VB_SB_SET_SEND_PSN, VB_SB_SET_SEND_PSN},
        .optional = {CURRENT | WHILE_RUNNING | RNR_TIMER, CURRENT | WHILE_RUNNING, CURRENT | QKEY}},
    {FROM(RTS) | FROM(SQD), VB_SB_RTS,
        .optional = {CURRENT | WHILE_RUNNING | RNR_TIMER, CURRENT | WHILE_RUNNING, CURRENT | QKEY}},
    {FROM(RTS), VB_SB_SQD,
        .optional = {NOTIFY, NOTIFY, NOTIFY}},
    {FROM(SQD), VB_SB_SQD,
        .optional = {WHILE_DRAINED | PORT | RC_INBOUND | RC_OUTBOUND, WHILE_DRAINED, PKEY | QKEY}},
    {FROM(SQE), VB_SB_RTS,
        .optional = {0, CURRENT | ACCESS, CURRENT | QKEY}},
};
/* clang-format on */

#define FIELD(bit, name)                                                                           \
    {                                                                                              \
        bit, offsetof(struct vb_sb_qp_attributes, name),                                           \
            sizeof((struct vb_sb_qp_attributes){0}.name)                                           \
    }

static const struct {
    unsigned bit;
    size_t offset;
    size_t bytes;
} fields[] = {
    FIELD(VB_SB_SET_NOTIFY_DRAINED, notify_drained),
    FIELD(VB_SB_SET_ACCESS, access),
    FIELD(VB_SB_SET_PKEY_INDEX, path.pkey_index),
    FIELD(VB_SB_SET_QKEY, qkey),
    FIELD(VB_SB_SET_PATH, path.address),
    FIELD(VB_SB_SET_MTU, mtu),
    FIELD(VB_SB_SET_TIMEOUT, path.timeout),
    FIELD(VB_SB_SET_RETRY_COUNT, retry_count),
    FIELD(VB_SB_SET_RNR_RETRY, rnr_retry),
    FIELD(VB_SB_SET_RECEIVE_PSN, receive_psn),
    FIELD(VB_SB_SET_MAX_READS_OUT, max_reads_out),
    FIELD(VB_SB_SET_ALTERNATE_PATH, alternate),
    FIELD(VB_SB_SET_MIN_RNR_TIMER, min_rnr_timer),
    FIELD(VB_SB_SET_SEND_PSN, send_psn),
    FIELD(VB_SB_SET_MAX_READS_IN, max_reads_in),
    FIELD(VB_SB_SET_PEER_QPN, peer_qpn),
};

void sb_copy_attributes(struct vb_sb_qp_attributes *to, const struct vb_sb_qp_attributes *from,
                        unsigned mask)
{
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (mask & fields[i].bit)
            memcpy((char *)to + fields[i].offset, (const char *)from + fields[i].offset,
                   fields[i].bytes);
    to->access &= SB_REMOTE_RIGHTS;
    to->receive_psn = sb_wire_psn(to->receive_psn);
    to->send_psn = sb_wire_psn(to->send_psn);
}

const char *sb_state_name(enum vb_sb_qp_state state)
{
    static const char *const names[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
    return state <= VB_SB_ERR ? names[state] : "no state";
}

static enum sb_legality judge_migration(struct sb_qp *qp, unsigned mask,
                                        enum vb_sb_migration wanted)
{
    const struct sb_routing *routing = &qp->life.routing;

    if (wanted == VB_SB_MIGRATED)
        return routing->states & SB_STATE_BIT(VB_SB_REARM) ? SB_DEVICES_CHOICE : SB_LEGAL;
    if (wanted != VB_SB_REARM || !(mask & ALTERNATE || routing->has_alternate))
        return SB_ILLEGAL;
    /* A migration may use up the alternate path at any moment. */
    return mask & ALTERNATE || !(routing->states & SB_STATE_BIT(VB_SB_ARMED)) ? SB_LEGAL
                                                                              : SB_DEVICES_CHOICE;
}

static enum sb_legality judge_values(struct sb_qp *qp, enum vb_sb_qp_state from, unsigned mask,
                                     const struct vb_sb_qp_attributes *wanted)
{
    uint32_t mtu = wanted->mtu;
    enum sb_legality legality =
        mask & VB_SB_SET_MIGRATION ? judge_migration(qp, mask, wanted->migration) : SB_LEGAL;

    if (legality == SB_ILLEGAL || (mask & CURRENT && wanted->current_state != from) ||
        (mask & VB_SB_SET_MTU && (mtu < 256 || mtu > SB_MAX_MTU || !powerof2(mtu))) ||
        (mask & PORT && wanted->port != ONLY_PORT) ||
        (mask & PKEY && wanted->path.pkey_index >= VB_SB_PKEYS) ||
        (mask & ALTERNATE && wanted->alternate.pkey_index >= VB_SB_PKEYS))
        return SB_ILLEGAL;
    if ((mask & VB_SB_SET_MAX_READS_IN && wanted->max_reads_in > READS_ALWAYS_GRANTED) ||
        (mask & VB_SB_SET_MAX_READS_OUT && wanted->max_reads_out > READS_ALWAYS_GRANTED) ||
        (mask & ACCESS && wanted->access & ~SB_REMOTE_RIGHTS))
        return SB_DEVICES_CHOICE;
    return legality;
}

enum sb_legality sb_judge_move(struct sb_qp *qp, enum vb_sb_qp_state from, unsigned mask,
                               const struct vb_sb_qp_attributes *wanted)
{
    enum vb_sb_qp_state to = mask & VB_SB_SET_STATE ? wanted->state : from;
    unsigned settable = sb_is_special(qp) ? ~(unsigned)PORT : ~0U;

    mask &= ~VB_SB_SET_STATE;
    if (sb_ends_work(to) && mask)
        return SB_ILLEGAL;
    if (sb_ends_work(to))
        return from == VB_SB_RESET && to == VB_SB_ERR ? SB_ILLEGAL : SB_LEGAL;
    for (const struct move *move = moves; move < moves + sizeof moves / sizeof *moves; move++) {
        unsigned required = move->required[qp->config.type] & settable;
        unsigned optional = move->optional[qp->config.type] & settable;

        if (move->from & SB_STATE_BIT(from) && move->to == to && (mask & ~optional) == required)
            return judge_values(qp, from, mask, wanted);
    }
    return SB_ILLEGAL;
}
