/* MODIFY_QP: the moves of the QP state machine, and the attributes that each takes. */
#include "model/qp_rules.h"

#define ATTRIBUTE(name) VB_QP_ATTRIBUTE_##name

enum {
    MIN_MTU_LOG = 8,
    MAX_MTU_LOG = 12,
    REMOTE_RIGHTS = VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ | VB_RIGHT_REMOTE_ATOMIC,

    RETRIES = ATTRIBUTE(TIMEOUT) | ATTRIBUTE(RETRY_COUNT) | ATTRIBUTE(RNR_RETRY) |
              ATTRIBUTE(MAX_READS_OUT),
    RESPONSES = ATTRIBUTE(MAX_READS_IN) | ATTRIBUTE(MIN_RNR_TIMER),
    PEER = ATTRIBUTE(PATH) | ATTRIBUTE(MTU) | ATTRIBUTE(PEER_QPN) | ATTRIBUTE(RECEIVE_PSN),
    PATHS = ATTRIBUTE(ALTERNATE_PATH) | ATTRIBUTE(MIGRATION),
    KEYS = ATTRIBUTE(PKEY_INDEX) | ATTRIBUTE(QKEY) | ATTRIBUTE(ACCESS),
    TO_RTS = ATTRIBUTE(CURRENT_STATE) | ATTRIBUTE(QKEY) | ATTRIBUTE(ACCESS),
    IN_RTS = TO_RTS | PATHS | ATTRIBUTE(MIN_RNR_TIMER),
};

/* The attributes of all types of QP together. Each type takes those that it has. */
struct move {
    bool legal;
    uint32_t required;
    uint32_t optional;
};

static const struct move moves[VB_QP_STATE_ERR + 1][VB_QP_STATE_SQD + 1] = {
    [VB_QP_STATE_RESET][VB_QP_STATE_INIT] = {true, KEYS | ATTRIBUTE(PORT), 0},
    [VB_QP_STATE_INIT][VB_QP_STATE_INIT] = {true, 0, KEYS | ATTRIBUTE(PORT)},
    [VB_QP_STATE_INIT][VB_QP_STATE_RTR] = {true, PEER | RESPONSES,
                                           KEYS | ATTRIBUTE(ALTERNATE_PATH)},
    [VB_QP_STATE_RTR][VB_QP_STATE_RTS] = {true, ATTRIBUTE(SEND_PSN) | RETRIES, IN_RTS},
    [VB_QP_STATE_RTS][VB_QP_STATE_RTS] = {true, 0, IN_RTS},
    [VB_QP_STATE_RTS][VB_QP_STATE_SQD] = {true, 0, ATTRIBUTE(NOTIFY_DRAINED)},
    [VB_QP_STATE_SQD][VB_QP_STATE_RTS] = {true, 0, IN_RTS},
    [VB_QP_STATE_SQD][VB_QP_STATE_SQD] = {true, 0,
                                          KEYS | PATHS | RETRIES | RESPONSES | ATTRIBUTE(PATH)},
    [VB_QP_STATE_SQE][VB_QP_STATE_RTS] = {true, 0, TO_RTS},
};

static uint32_t attributes_of(struct qp qp)
{
    if (qp.context->qp_type == VB_QP_TYPE_UD)
        return ~(PEER | PATHS | RETRIES | RESPONSES | ATTRIBUTE(ACCESS) |
                 (role_of(qp.qpn) ? ATTRIBUTE(PORT) : 0));
    return ~(ATTRIBUTE(QKEY) | (is_reliable(qp.context) ? 0 : RETRIES | RESPONSES));
}

static struct move move_to(struct qp qp, unsigned to)
{
    unsigned from = qp.context->state;

    if (to == VB_QP_STATE_RESET)
        return (struct move){.legal = true};
    if (to > VB_QP_STATE_SQD)
        return (struct move){.legal = to == VB_QP_STATE_ERR && from != VB_QP_STATE_RESET};

    struct move move = moves[from][to];
    if (from == VB_QP_STATE_SQD && to == VB_QP_STATE_SQD && is_reliable(qp.context))
        move.optional |= ATTRIBUTE(PORT);
    return (struct move){move.legal, move.required & attributes_of(qp),
                         move.optional & attributes_of(qp)};
}

static bool gives(const struct vb_modify_qp_command *command, uint32_t attribute)
{
    return command->attributes & attribute;
}

static bool migrates(const struct vb_qp_context *context,
                     const struct vb_modify_qp_command *command)
{
    return gives(command, ATTRIBUTE(MIGRATION)) && command->migration == VB_MIGRATION_MIGRATED &&
           context->migration == VB_MIGRATION_ARMED;
}

static const char *objection_to_values(const struct vb_qp_context *context,
                                       const struct vb_modify_qp_command *command)
{
    bool has_alternate = context->has_alternate || gives(command, ATTRIBUTE(ALTERNATE_PATH));

    if (gives(command, ATTRIBUTE(PORT)) && command->port != VB_PORT_NUMBER)
        return "there is no such port";
    if ((gives(command, ATTRIBUTE(PKEY_INDEX)) && command->pkey_index >= VB_PKEYS) ||
        (gives(command, ATTRIBUTE(ALTERNATE_PATH)) && command->alternate_pkey_index >= VB_PKEYS))
        return "the P_Key index lies outside the table";
    if (gives(command, ATTRIBUTE(MTU)) &&
        (command->mtu_log < MIN_MTU_LOG || command->mtu_log > MAX_MTU_LOG))
        return "mtu_log is out of range";
    if ((gives(command, ATTRIBUTE(MAX_READS_IN)) && command->max_reads_in > VB_MAX_READS) ||
        (gives(command, ATTRIBUTE(MAX_READS_OUT)) && command->max_reads_out > VB_MAX_READS))
        return "max_reads_in or max_reads_out is above MAX_READS";
    if (gives(command, ATTRIBUTE(MIGRATION)) && command->migration > VB_MIGRATION_REARM)
        return "only the engine can arm a QP";
    if (gives(command, ATTRIBUTE(MIGRATION)) && command->migration && !has_alternate)
        return "it has no alternate path to rearm with";
    return NULL;
}

static enum vb_command_status check(struct qp qp, const struct vb_modify_qp_command *command,
                                    unsigned to)
{
    const struct vb_qp_context *context = qp.context;
    struct move move = move_to(qp, to);
    uint32_t missing = move.required & ~command->attributes;
    uint32_t extra = command->attributes & ~(move.required | move.optional | ATTRIBUTE(STATE));
    uint32_t wrong = missing ? missing : extra;
    const char *from = vb_qp_state_name(context->state);
    const char *objection = objection_to_values(context, command);

    if (!move.legal)
        return vb_refuse(qp.engine, VB_COMMAND_STATUS_BAD_TRANSITION,
                         "there is no move from %s to %s", from, vb_qp_state_name(to));
    if (wrong)
        return vb_refuse(qp.engine, VB_COMMAND_STATUS_BAD_ATTRIBUTES,
                         "the move of a %s QP from %s to %s %s %s",
                         vb_qp_type_name(context->qp_type), from, vb_qp_state_name(to),
                         missing ? "needs" : "does not take", vb_qp_attribute_name(wrong & -wrong));
    if (gives(command, ATTRIBUTE(CURRENT_STATE)) && command->current_state != context->state)
        return vb_refuse(qp.engine, VB_COMMAND_STATUS_BAD_TRANSITION, "it is in %s", from);
    if (context->state == VB_QP_STATE_SQD && context->draining &&
        (to == VB_QP_STATE_RTS || to == VB_QP_STATE_SQD))
        return vb_refuse(qp.engine, VB_COMMAND_STATUS_BAD_TRANSITION, "it is still draining");
    return objection ? vb_refuse(qp.engine, VB_COMMAND_STATUS_BAD_VALUE, "%s", objection)
                     : VB_COMMAND_STATUS_OK;
}

/* A migration comes first, so that one command can also load the next alternate path. */
static void set_paths(struct vb_qp_context *context, const struct vb_modify_qp_command *command)
{
    if (migrates(context, command))
        vb_qp_migrate(context);
    if (gives(command, ATTRIBUTE(MIGRATION)))
        context->migration = command->migration;
    if (gives(command, ATTRIBUTE(PKEY_INDEX)))
        context->pkey_index = command->pkey_index;
    if (gives(command, ATTRIBUTE(PATH))) {
        context->peer_mac = command->peer_mac;
        context->peer_ipv4 = command->peer_ipv4;
        context->traffic_class = command->traffic_class;
        context->hop_limit = command->hop_limit;
    }
    if (gives(command, ATTRIBUTE(ALTERNATE_PATH))) {
        context->alternate_mac = command->alternate_mac;
        context->alternate_ipv4 = command->alternate_ipv4;
        context->alternate_traffic_class = command->alternate_traffic_class;
        context->alternate_hop_limit = command->alternate_hop_limit;
        context->alternate_pkey_index = command->alternate_pkey_index;
        context->alternate_timeout = command->alternate_timeout;
        context->has_alternate = true;
    }
}

static void set_responder(struct qp qp, const struct vb_modify_qp_command *command)
{
    struct vb_qp_context *context = qp.context;

    if (gives(command, ATTRIBUTE(QKEY))) {
        context->qkey = qp.qpn == VB_GSI_QPN ? VB_GSI_QKEY : command->qkey;
        context->mtu_log = MAX_MTU_LOG;
    }
    if (gives(command, ATTRIBUTE(ACCESS)))
        context->access = command->access & REMOTE_RIGHTS;
    if (gives(command, ATTRIBUTE(MIN_RNR_TIMER)))
        context->min_rnr_timer = command->min_rnr_timer;
    if (gives(command, ATTRIBUTE(MAX_READS_IN)))
        context->max_reads_in = command->max_reads_in;
    /* These three come together. */
    if (gives(command, ATTRIBUTE(RECEIVE_PSN))) {
        context->peer_qpn = command->peer_qpn;
        context->mtu_log = command->mtu_log;
        context->expected_psn = command->receive_psn;
        context->committed_psn = command->receive_psn;
        context->inbound_end_psn = command->receive_psn;
    }
}

static void set_requester(struct vb_qp_context *context, const struct vb_modify_qp_command *command)
{
    if (gives(command, ATTRIBUTE(TIMEOUT)))
        context->timeout = command->timeout;
    if (gives(command, ATTRIBUTE(RETRY_COUNT)))
        context->retry_count = command->retry_count;
    if (gives(command, ATTRIBUTE(RNR_RETRY)))
        context->rnr_retry = command->rnr_retry;
    if (gives(command, ATTRIBUTE(MAX_READS_OUT)))
        context->max_reads_out = command->max_reads_out;
    if (gives(command, ATTRIBUTE(SEND_PSN)))
        vb_qp_start_psns(context, command->send_psn);
}

static void enter(struct vb_qp_context *context, const struct vb_modify_qp_command *command,
                  uint8_t state)
{
    if (state == VB_QP_STATE_RESET) {
        vb_qp_enter_reset(context);
    } else if (state == VB_QP_STATE_ERR) {
        vb_qp_enter_error(context, VB_EVENT_TYPE_NONE);
        if (context->responder_phase == VB_RESPONDER_PHASE_CLOSED)
            context->responder_phase = VB_RESPONDER_PHASE_ENDED;
    } else if (context->state == VB_QP_STATE_SQE) {
        context->state = state;
        context->halt = VB_HALT_RECOVERING;
        context->notices_owed &= ~notice_bit(VB_EVENT_TYPE_SQ_FAILED);
    } else if (context->state != state) {
        context->state = state;
        context->draining = state == VB_QP_STATE_SQD;
        context->notify_drained =
            gives(command, ATTRIBUTE(NOTIFY_DRAINED)) && command->notify_drained;
    }
}

struct vb_command_result vb_qp_modify(struct qp qp, const uint8_t *bytes)
{
    struct vb_modify_qp_command command = vb_modify_qp_command_unpack(bytes);
    struct vb_qp_context *context = qp.context;
    uint8_t state = gives(&command, ATTRIBUTE(STATE)) ? command.state : context->state;
    struct vb_command_result result = {.status = (uint8_t)check(qp, &command, state)};

    if (result.status)
        return result;
    /* Not every format shows where the posts to a QP in SQE end and the later ones begin. */
    if (context->state == VB_QP_STATE_SQE && state == VB_QP_STATE_RTS &&
        (context->sq_flush || context->on_retire_list))
        return (struct vb_command_result){
            .status = vb_refuse(qp.engine, VB_COMMAND_STATUS_BUSY, "its flush is not over")};
    /* On leaving SQE too, so that no SQ_FAILED follows the answer. */
    result.drains =
        state == VB_QP_STATE_RESET || state >= VB_QP_STATE_SQD || context->state == VB_QP_STATE_SQE;
    set_paths(context, &command);
    set_responder(qp, &command);
    set_requester(context, &command);
    enter(context, &command, state);
    return result;
}
