/* Decides whether an inbound packet is for its QP, and follows the peer's migration. */
#include "model/qp_rules.h"

static bool pkeys_match(uint16_t ours, uint16_t theirs)
{
    uint16_t partition = ours & ~VB_PKEY_FULL_MEMBER;

    return partition && partition == (theirs & ~VB_PKEY_FULL_MEMBER) &&
           (ours | theirs) & VB_PKEY_FULL_MEMBER;
}

static bool has_pkey(struct qp qp, unsigned index, const struct vb_rx_packet *packet)
{
    return pkeys_match(pkey_at(qp.settings, index), packet->pkey);
}

static enum screening screen_datagram(struct qp qp, const struct vb_rx_packet *packet,
                                      struct vb_job *job)
{
    job->pkey_index = qp.context->pkey_index;
    if (qp.qpn == VB_SMI_QPN)
        return SCREEN_PASSED;
    if (qp.qpn == VB_GSI_QPN)
        for (unsigned index = VB_PKEYS; index-- > 0;)
            if (has_pkey(qp, index, packet))
                job->pkey_index = (uint8_t)index;

    if (!has_pkey(qp, job->pkey_index, packet))
        return SCREEN_BAD_PKEY;
    return packet->key == qp.context->qkey ? SCREEN_PASSED : SCREEN_BAD_QKEY;
}

static enum screening screen_connected(struct qp qp, const struct vb_rx_packet *packet)
{
    struct vb_qp_context *context = qp.context;

    if (context->migration == VB_MIGRATION_ARMED && packet->migrated) {
        if (packet->source_ipv4 != context->alternate_ipv4 ||
            !has_pkey(qp, context->alternate_pkey_index, packet)) {
            context->notices_owed |= notice_bit(VB_EVENT_TYPE_MIGRATION_ERROR);
            return SCREEN_FOREIGN;
        }
        vb_qp_migrate(context);
    } else if (packet->source_ipv4 != context->peer_ipv4) {
        return SCREEN_FOREIGN;
    } else if (!has_pkey(qp, context->pkey_index, packet)) {
        return SCREEN_BAD_PKEY;
    }

    if (context->migration == VB_MIGRATION_REARM && !packet->migrated)
        context->migration = VB_MIGRATION_ARMED;
    if (context->state == VB_QP_STATE_RTR && !context->established) {
        context->established = true;
        context->notices_owed |= notice_bit(VB_EVENT_TYPE_ESTABLISHED);
    }
    return SCREEN_PASSED;
}

static void explain(struct qp qp, const struct vb_rx_packet *packet, enum screening screening)
{
    if (screening == SCREEN_BAD_PKEY)
        vb_explain(qp.engine, "QP 0x%x: a packet with P_Key 0x%04x is dropped", qp.qpn,
                   packet->pkey);
    else if (screening == SCREEN_BAD_QKEY)
        vb_explain(qp.engine, "QP 0x%x: a packet with Q_Key 0x%x is dropped; its own is 0x%x",
                   qp.qpn, packet->key, qp.context->qkey);
    else if (is_receiving(qp.context))
        vb_explain(qp.engine, "QP 0x%x: a packet of another transport or peer is dropped", qp.qpn);
    else if (qp.context->state != VB_QP_STATE_ERR)
        vb_explain(qp.engine, "QP 0x%x: a packet is dropped, since the QP is not yet in RTR",
                   qp.qpn);
}

enum screening vb_screen_packet(struct qp qp, const struct vb_rx_packet *packet, struct vb_job *job)
{
    enum screening screening = SCREEN_FOREIGN;

    if (is_receiving(qp.context) && service_of(packet->opcode) == service_for(qp.context->qp_type))
        screening = is_datagram(packet->opcode) ? screen_datagram(qp, packet, job)
                                                : screen_connected(qp, packet);
    if (screening != SCREEN_PASSED)
        explain(qp, packet, screening);
    return screening;
}
