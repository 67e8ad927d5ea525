#include "scoreboard/route.h"

#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

#include <string.h>

enum { FULL_MEMBER = 0x8000, PARTITION_BITS = 0x7fff };
enum {
    MIGRATED = SB_STATE_BIT(VB_SB_MIGRATED),
    REARM = SB_STATE_BIT(VB_SB_REARM),
    ARMED = SB_STATE_BIT(VB_SB_ARMED),
};
enum {
    SHOWN_IN_FRAMES = VB_SB_SET_PATH | VB_SB_SET_PKEY_INDEX | VB_SB_SET_QKEY | VB_SB_SET_MIGRATION,
    PRIMARY_PATH = VB_SB_SET_PATH | VB_SB_SET_PKEY_INDEX | VB_SB_SET_TIMEOUT,
};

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

uint16_t sb_pkey_of(const struct sb_qp *qp, const struct vb_sb_path *path)
{
    return qp->engine->pkeys[path->pkey_index % VB_SB_PKEYS];
}

struct sb_route sb_present_route(const struct sb_qp *qp)
{
    return (struct sb_route){qp->attributes.path, qp->life.routing.states,
                             sb_is_gsi(qp) ? SB_GSI_QKEY : qp->attributes.qkey};
}

/* ---- Changes ---- */

static void keep_former(struct sb_qp *qp)
{
    struct sb_routing *routing = &qp->life.routing;

    memmove(routing->formers + 1, routing->formers,
            sizeof routing->formers - sizeof *routing->formers);
    routing->formers[0] =
        (struct sb_former_route){sb_present_route(qp), SB_STILL, true, true, routing->rivals};
    routing->changed_at = SB_STILL;
}

void sb_note_route_changed(struct sb_qp *qp)
{
    struct sb_routing *routing = &qp->life.routing;

    routing->changed_at = MIN(routing->changed_at, sb_now(qp));
    for (size_t i = 0; i < SB_FORMER_ROUTES; i++)
        routing->formers[i].until = MIN(routing->formers[i].until, sb_now(qp));
}

static bool is_setting(const struct sb_qp *qp, unsigned attributes)
{
    return qp->modify.pending && qp->modify.legality != SB_ILLEGAL && qp->modify.mask & attributes;
}

static bool is_asked_to_be(const struct sb_qp *qp, enum vb_sb_migration state)
{
    return is_setting(qp, VB_SB_SET_MIGRATION) && qp->modify.wanted.migration == state;
}

/* The oldest goes, since a migration shows soon and a cause that has led to none may linger. */
static void add_rival(struct sb_rivals *rivals, struct vb_sb_path path)
{
    memmove(rivals->paths + 1, rivals->paths, sizeof rivals->paths - sizeof path);
    rivals->paths[0] = path;
    rivals->count += rivals->count < SB_RIVAL_PATHS;
}

/* A command that ran after the migration has changed the new path, and not the old. */
static void allow_overriding(struct sb_qp *qp, const struct vb_sb_path *commanded)
{
    struct sb_routing *routing = &qp->life.routing;
    unsigned mask = routing->overriding;

    if (is_setting(qp, PRIMARY_PATH) && !is_asked_to_be(qp, VB_SB_MIGRATED))
        mask |= qp->modify.mask;
    routing->overriding = 0;
    if (!(mask & PRIMARY_PATH))
        return;

    if (!routing->rivals.count)
        add_rival(&routing->rivals, qp->attributes.path);
    for (unsigned i = 0; i < routing->rivals.count; i++) {
        struct vb_sb_qp_attributes result = {.path = routing->rivals.paths[i]};
        sb_copy_attributes(&result, &(struct vb_sb_qp_attributes){.path = *commanded},
                           mask & PRIMARY_PATH);
        routing->rivals.paths[i] = result.path;
    }
}

/* A command that is under way may run before the migration, or after it. */
static void migrate(struct sb_qp *qp, enum sb_trigger trigger)
{
    struct sb_routing *routing = &qp->life.routing;
    struct sb_debt *event = &qp->life.events[VB_SB_EVENT_MIGRATED];

    sb_cover_migration(qp, trigger);
    keep_former(qp);
    routing->formers[0].route.states |= ARMED;
    qp->attributes.path = qp->attributes.alternate;
    routing->has_alternate = is_setting(qp, VB_SB_SET_ALTERNATE_PATH);
    routing->rivals = routing->replaced;
    if (routing->has_alternate && qp->modify.routing_before.has_alternate)
        add_rival(&routing->rivals, qp->modify.before.alternate);
    routing->states = MIGRATED | (is_asked_to_be(qp, VB_SB_REARM) ? REARM | ARMED : 0);
    if (routing->replaced.count) {
        routing->has_alternate = true;
        routing->states |= REARM | ARMED;
    }
    allow_overriding(qp, &routing->formers[0].route.path);
    routing->replaced.count = 0;
    routing->armed_for_packets = false;
    routing->trigger = SB_NO_TRIGGER;
    routing->counts_afresh = true;
    *event = (struct sb_debt){event->allowed + 1, true};
}

static enum sb_trigger find_trigger(struct sb_qp *qp)
{
    const struct sb_routing *routing = &qp->life.routing;

    if (routing->trigger)
        return routing->trigger;
    if (routing->states & ARMED && is_asked_to_be(qp, VB_SB_MIGRATED))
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
    /* It may overtake a packet that asks to migrate. */
    if (qp->modify.mask & (VB_SB_SET_MIGRATION | VB_SB_SET_ALTERNATE_PATH)) {
        qp->life.events[VB_SB_EVENT_MIGRATED].owed &= routing->trigger == SB_NO_TRIGGER;
        qp->life.events[VB_SB_EVENT_MIGRATION_ERROR].owed = false;
    }
    if (qp->modify.mask & VB_SB_SET_PATH)
        routing->rivals.count = 0;
    if (!(qp->modify.mask & VB_SB_SET_MIGRATION))
        return;
    routing->armed_for_packets = false;
    if (wanted->migration == VB_SB_REARM) {
        /* A packet that came earlier may be looked at only now. */
        bool may_arm =
            routing->states & ARMED || routing->unmigrated_packet_at > qp->engine->quiet_at;
        routing->states = REARM | (may_arm ? ARMED : 0);
    } else if (routing->states == ARMED) {
        migrate(qp, routing->trigger ? routing->trigger : SB_BY_COMMAND);
    } else {
        routing->states |= MIGRATED;
    }
}

void sb_end_route_change(struct sb_qp *qp, const struct vb_sb_qp_attributes *wanted)
{
    struct sb_routing *routing = &qp->life.routing;

    if (qp->modify.mask & VB_SB_SET_ALTERNATE_PATH && qp->modify.routing_before.has_alternate &&
        routing->trigger)
        add_rival(&routing->replaced, qp->modify.before.alternate);
    if (routing->trigger)
        routing->overriding |= qp->modify.mask;
    if (qp->modify.mask & VB_SB_SET_MIGRATION && wanted->migration == VB_SB_MIGRATED) {
        if (routing->states & ARMED && !routing->trigger)
            routing->trigger = SB_BY_COMMAND;
        routing->states = MIGRATED;
        routing->armed_for_packets = false;
    }
    if (qp->modify.mask & SHOWN_IN_FRAMES || !qp->life.events[VB_SB_EVENT_MIGRATED].allowed)
        sb_note_route_changed(qp);
}

void sb_settle_route(struct sb_qp *qp)
{
    struct sb_routing *routing = &qp->life.routing;

    if (routing->armed_for_packets)
        routing->states = ARMED;
    routing->trigger = SB_NO_TRIGGER;
    routing->replaced.count = 0;
    routing->overriding = 0;
    sb_note_route_changed(qp);
    memset(routing->formers, 0, sizeof routing->formers);
}

/* ---- Packets that come in ---- */

static enum sb_drop find_mismatch(const struct sb_qp *qp, const struct sb_route *route,
                                  const struct sb_packet *packet)
{
    bool is_datagram = qp->config.type == VB_SB_UD;

    if (sb_is_smi(qp))
        return SB_NO_DROP;
    if (!is_datagram && packet->source_ipv4 != route->path.address.ipv4)
        return SB_DROP_SOURCE;
    if (sb_is_gsi(qp) ? sb_find_pkey(qp->engine, packet->pkey) == VB_SB_PKEYS
                      : !sb_pkeys_match(sb_pkey_of(qp, &route->path), packet->pkey))
        return SB_DROP_PKEY;
    return is_datagram && packet->datagram.qkey != route->qkey ? SB_DROP_QKEY : SB_NO_DROP;
}

static bool fits_path(const struct sb_qp *qp, const struct vb_sb_path *path,
                      const struct sb_packet *packet)
{
    return !find_mismatch(qp, &(struct sb_route){.path = *path}, packet);
}

/* Returns how the packet fares if the QP is armed. */
static enum sb_admission ask_to_migrate(struct sb_qp *qp, const struct sb_packet *packet, bool sure)
{
    struct sb_routing *routing = &qp->life.routing;
    struct sb_debt *error = &qp->life.events[VB_SB_EVENT_MIGRATION_ERROR];

    if (!fits_path(qp, &qp->attributes.alternate, packet)) {
        *error = (struct sb_debt){error->allowed + 1, error->owed || sure};
        return SB_DROPPED;
    }
    qp->life.events[VB_SB_EVENT_MIGRATED].owed |= sure;
    if (!routing->trigger)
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

    if (is_setting(qp, SHOWN_IN_FRAMES) && routing->formers[0].until == SB_STILL)
        admission = either(admission, !find_mismatch(qp, &routing->formers[0].route, packet));
    for (unsigned i = 0; i < routing->rivals.count; i++)
        admission = either(admission, fits_path(qp, &routing->rivals.paths[i], packet));
    if (packet->migrated && routing->states & ARMED) {
        bool is_certain = sure && routing->armed_for_packets && !routing->trigger &&
                          !is_setting(qp, VB_SB_SET_ALTERNATE_PATH);
        enum sb_admission if_armed = ask_to_migrate(qp, packet, is_certain);
        return is_certain ? if_armed : either(admission, if_armed == SB_ENTERS);
    }
    return routing->trigger ? either(admission, fits_path(qp, &qp->attributes.alternate, packet))
                            : admission;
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
            sure && !(routing->states & MIGRATED) && !is_setting(qp, VB_SB_SET_MIGRATION);
    }
}

enum sb_admission sb_admit(struct sb_qp *qp, const struct sb_packet *packet, bool sure)
{
    struct sb_route route = sb_present_route(qp);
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
    if (sure && sb_is_special(qp))
        sb_cover_special_qp(qp, !sb_pkeys_match(sb_pkey_of(qp, &qp->attributes.path), packet->pkey),
                            packet->datagram.qkey != sb_present_route(qp).qkey);
    else if (sure)
        sb_cover_partition(qp, sb_pkey_of(qp, &qp->attributes.path) & FULL_MEMBER,
                           packet->pkey & FULL_MEMBER);
    return sure ? SB_ENTERS : SB_MAY_ENTER;
}
