#include "scoreboard/route.h"

#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

enum { FULL_MEMBER = 0x8000, PARTITION_BITS = 0x7fff };
enum {
    MIGRATED = SB_STATE_BIT(VB_SB_MIGRATED),
    REARM = SB_STATE_BIT(VB_SB_REARM),
    ARMED = SB_STATE_BIT(VB_SB_ARMED),
};
enum {
    SHOWN_IN_FRAMES = VB_SB_SET_PATH | VB_SB_SET_PKEY_INDEX | VB_SB_SET_QKEY | VB_SB_SET_MIGRATION,
};

#define CONTROLLED_QKEY 0x80000000U

bool sb_pkeys_match(uint16_t own, uint16_t other)
{
    return own & PARTITION_BITS && !((own ^ other) & PARTITION_BITS) && (own | other) & FULL_MEMBER;
}

unsigned sb_find_pkey(const struct vb_sb_engine *engine, uint16_t pkey)
{
    unsigned index = 0;

    while (index < VB_SB_PKEYS && !sb_pkeys_match(engine->pkeys[index], pkey))
        index++;
    return index;
}

static uint16_t pkey_of(const struct sb_qp *qp, const struct vb_sb_path *path)
{
    return qp->engine->pkeys[path->pkey_index % VB_SB_PKEYS];
}

static struct sb_route present_route(const struct sb_qp *qp)
{
    return (struct sb_route){qp->attributes.path, qp->life.routing.states,
                             sb_is_gsi(qp) ? SB_GSI_QKEY : qp->attributes.qkey};
}

/* ---- Changes ---- */

static void keep_former(struct sb_qp *qp)
{
    struct sb_routing *routing = &qp->life.routing;

    routing->former = present_route(qp);
    routing->former_until = SB_STILL;
    routing->requests_lag = routing->responses_lag = true;
}

static void migrate(struct sb_qp *qp, enum sb_trigger trigger)
{
    struct sb_routing *routing = &qp->life.routing;
    struct sb_debt *event = &qp->life.events[VB_SB_EVENT_MIGRATED];

    sb_cover_migration(qp, trigger);
    keep_former(qp);
    routing->former.states |= ARMED;
    qp->attributes.path = qp->attributes.alternate;
    routing->states = MIGRATED;
    routing->has_alternate = routing->armed_for_packets = false;
    routing->trigger = SB_NO_TRIGGER;
    routing->counts_afresh = true;
    *event = (struct sb_debt){event->allowed + 1, true};
}

static enum sb_trigger find_trigger(struct sb_qp *qp)
{
    const struct sb_routing *routing = &qp->life.routing;
    const struct sb_modify *modify = &qp->modify;

    if (routing->trigger)
        return routing->trigger;
    if (routing->states & ARMED && modify->pending && modify->mask & VB_SB_SET_MIGRATION &&
        modify->wanted.migration == VB_SB_MIGRATED)
        return SB_BY_COMMAND;
    return routing->states & ARMED && sb_may_be_out_of_retries(qp) ? SB_BY_RETRIES : SB_NO_TRIGGER;
}

bool sb_may_have_migrated(struct sb_qp *qp)
{
    return find_trigger(qp) != SB_NO_TRIGGER;
}

bool sb_take_migration(struct sb_qp *qp)
{
    enum sb_trigger trigger = find_trigger(qp);

    if (trigger)
        migrate(qp, trigger);
    return trigger != SB_NO_TRIGGER;
}

void sb_keep_former_route(struct sb_qp *qp)
{
    if (qp->life.connected && qp->modify.mask & SHOWN_IN_FRAMES)
        keep_former(qp);
}

void sb_begin_route_change(struct sb_qp *qp, const struct vb_sb_qp_attributes *wanted)
{
    struct sb_routing *routing = &qp->life.routing;

    routing->has_alternate |= (qp->modify.mask & VB_SB_SET_ALTERNATE_PATH) != 0;
    if (!(qp->modify.mask & VB_SB_SET_MIGRATION))
        return;
    routing->armed_for_packets = false;
    if (wanted->migration == VB_SB_REARM) {
        /* A packet that came earlier may be looked at only now. */
        bool may_arm =
            routing->states & ARMED || routing->unmigrated_packet_at > qp->engine->quiet_at;
        routing->states = REARM | (may_arm ? ARMED : 0);
    } else if (routing->states == ARMED) {
        migrate(qp, SB_BY_COMMAND);
    } else {
        if (routing->states & ARMED)
            routing->trigger = SB_BY_COMMAND;
        routing->states |= MIGRATED;
    }
}

void sb_end_route_change(struct sb_qp *qp, const struct vb_sb_qp_attributes *wanted)
{
    struct sb_routing *routing = &qp->life.routing;

    if (qp->modify.mask & VB_SB_SET_MIGRATION && wanted->migration == VB_SB_MIGRATED) {
        if (routing->states & ARMED)
            routing->trigger = SB_BY_COMMAND;
        routing->states = MIGRATED;
        routing->armed_for_packets = false;
    }
    if (qp->modify.mask & SHOWN_IN_FRAMES && routing->former_until)
        routing->former_until = sb_now(qp);
}

void sb_settle_route(struct sb_qp *qp)
{
    struct sb_routing *routing = &qp->life.routing;

    if (routing->armed_for_packets)
        routing->states = ARMED;
    routing->trigger = SB_NO_TRIGGER;
    routing->requests_lag = routing->responses_lag = false;
}

/* ---- Packets that come in ---- */

static enum sb_drop find_mismatch(const struct sb_qp *qp, const struct sb_route *route,
                                  const struct sb_packet *packet)
{
    bool is_datagram = qp->config.type == VB_SB_UD;

    if (!is_datagram && packet->source_ipv4 != route->path.address.ipv4)
        return SB_DROP_SOURCE;
    if (sb_is_gsi(qp) ? sb_find_pkey(qp->engine, packet->pkey) == VB_SB_PKEYS
                      : !sb_pkeys_match(pkey_of(qp, &route->path), packet->pkey))
        return SB_DROP_PKEY;
    return is_datagram && packet->datagram.qkey != route->qkey ? SB_DROP_QKEY : SB_NO_DROP;
}

static bool fits_alternate(const struct sb_qp *qp, const struct sb_packet *packet)
{
    return !find_mismatch(qp, &(struct sb_route){.path = qp->attributes.alternate}, packet);
}

/* Returns how the packet fares if the QP is armed. */
static enum sb_admission ask_to_migrate(struct sb_qp *qp, const struct sb_packet *packet, bool sure)
{
    struct sb_routing *routing = &qp->life.routing;
    struct sb_debt *error = &qp->life.events[VB_SB_EVENT_MIGRATION_ERROR];

    if (!fits_alternate(qp, packet)) {
        *error = (struct sb_debt){error->allowed + 1, error->owed || sure};
        return SB_DROPPED;
    }
    if (sure)
        migrate(qp, SB_BY_PACKET);
    else if (!routing->trigger)
        routing->trigger = SB_BY_PACKET;
    return SB_ENTERS;
}

static enum sb_admission either(enum sb_admission one, bool other_enters)
{
    return one == (other_enters ? SB_ENTERS : SB_DROPPED) ? one : SB_MAY_ENTER;
}

static enum sb_admission judge_path(struct sb_qp *qp, const struct sb_packet *packet, bool sure,
                                    bool fits)
{
    struct sb_routing *routing = &qp->life.routing;
    enum sb_admission admission = fits ? SB_ENTERS : SB_DROPPED;

    if (qp->modify.pending && qp->modify.mask & SHOWN_IN_FRAMES &&
        routing->former_until == SB_STILL)
        admission = either(admission, !find_mismatch(qp, &routing->former, packet));
    if (packet->migrated && routing->states & ARMED) {
        bool is_certain = sure && routing->armed_for_packets && !routing->trigger;
        enum sb_admission if_armed = ask_to_migrate(qp, packet, is_certain);
        return is_certain ? if_armed : either(admission, if_armed == SB_ENTERS);
    }
    return routing->trigger ? either(admission, fits_alternate(qp, packet)) : admission;
}

static void note_entry(struct sb_qp *qp, const struct sb_packet *packet, bool sure)
{
    struct sb_routing *routing = &qp->life.routing;

    if (qp->config.type != VB_SB_UD && qp->attributes.state <= VB_SB_RTR && !qp->life.established)
        qp->life.events[VB_SB_EVENT_ESTABLISHED] = (struct sb_debt){
            1, qp->life.events[VB_SB_EVENT_ESTABLISHED].owed || (sure && !qp->modify.pending)};
    if (packet->migrated)
        return;
    routing->unmigrated_packet_at = sb_now(qp);
    if (routing->states & (REARM | ARMED)) {
        routing->states |= ARMED;
        routing->armed_for_packets |=
            sure && !(qp->modify.pending && qp->modify.mask & VB_SB_SET_MIGRATION);
    }
}

enum sb_admission sb_admit(struct sb_qp *qp, const struct sb_packet *packet, bool sure)
{
    struct sb_route route = present_route(qp);
    enum sb_drop mismatch = SB_DROP_SERVICE;
    enum sb_admission admission = SB_DROPPED;

    if (packet->service == qp->config.type) {
        mismatch = find_mismatch(qp, &route, packet);
        admission = judge_path(qp, packet, sure, !mismatch);
    }
    if (admission != SB_ENTERS)
        qp->life.link_fault_at = sb_now(qp); /* To its peer, that is a loss. */
    if (admission == SB_DROPPED) {
        sb_cover_drop(qp, mismatch);
        return SB_DROPPED;
    }
    sure &= admission == SB_ENTERS;
    note_entry(qp, packet, sure);
    if (sure && !sb_is_gsi(qp))
        sb_cover_partition(qp, pkey_of(qp, &qp->attributes.path) & FULL_MEMBER,
                           packet->pkey & FULL_MEMBER);
    return sure ? SB_ENTERS : SB_MAY_ENTER;
}

/* ---- Frames that go out ---- */

bool sb_may_send_to(const struct sb_qp *qp, uint32_t ipv4)
{
    const struct sb_routing *routing = &qp->life.routing;

    return ipv4 == qp->attributes.path.address.ipv4 ||
           (routing->has_alternate && ipv4 == qp->attributes.alternate.address.ipv4) ||
           (routing->former_until && ipv4 == routing->former.path.address.ipv4);
}

static uint32_t expected_qkey(const struct sb_subject *about, const struct sb_route *route)
{
    uint32_t asked = about->request->destination.qkey;

    /* Devices differ on whether the GSI QP may send any other. */
    if (sb_is_gsi(about->qp) && about->packet->datagram.qkey == SB_GSI_QKEY)
        return SB_GSI_QKEY;
    return asked & CONTROLLED_QKEY ? route->qkey : asked;
}

static struct sb_difference first_difference(const struct sb_subject *about,
                                             const struct sb_route *route)
{
    const struct sb_packet *packet = about->packet;
    bool is_datagram = about->qp->config.type == VB_SB_UD;
    const struct vb_sb_address *address =
        is_datagram ? &about->request->destination.address : &route->path.address;
    bool migrated = packet->migrated ? route->states & MIGRATED : route->states == MIGRATED;
    const struct sb_difference fields[] = {
        {"destination MAC", packet->destination_mac, address->mac},
        {"destination IP address", packet->destination_ipv4, address->ipv4},
        {"traffic class", packet->traffic_class, address->traffic_class},
        {"hop limit", packet->hop_limit, address->hop_limit},
        {"P_Key", packet->pkey, pkey_of(about->qp, &route->path)},
        {"the MigReq bit", packet->migrated, migrated},
        {"Q_Key", packet->datagram.qkey, is_datagram ? expected_qkey(about, route) : 0},
    };

    return sb_first_difference(fields, sizeof fields / sizeof *fields);
}

bool sb_check_route(struct sb_qp *qp, const struct sb_subject *about)
{
    struct sb_routing *routing = &qp->life.routing;
    bool *lags = about->request ? &routing->requests_lag : &routing->responses_lag;
    struct sb_route route = present_route(qp);
    struct sb_difference difference = first_difference(about, &route);

    if (difference.field && *lags && !first_difference(about, &routing->former).field &&
        (!about->request || about->request->posted_at < routing->former_until))
        return true;
    if (difference.field && about->packet->migrated && sb_take_migration(qp)) {
        route = present_route(qp);
        difference = first_difference(about, &route);
    }
    if (difference.field)
        return sb_expect(about, difference.field, difference.seen, difference.expected);

    if (*lags && first_difference(about, &routing->former).field)
        *lags = false;
    if (about->request && routing->counts_afresh && about->packet->migrated) {
        routing->counts_afresh = false;
        sb_count_retries_afresh(qp);
    }
    return true;
}
