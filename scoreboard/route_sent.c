/* Frames as they leave, against the routes that their QP may have. */
#include "scoreboard/qp.h"

enum { MIGRATED = SB_STATE_BIT(VB_SB_MIGRATED), REARM = SB_STATE_BIT(VB_SB_REARM) };

#define CONTROLLED_QKEY 0x80000000U

bool sb_may_send_to(const struct sb_qp *qp, uint32_t ipv4)
{
    const struct sb_routing *routing = &qp->life.routing;

    for (size_t i = 0; i < SB_FORMER_ROUTES; i++)
        if (routing->formers[i].until && ipv4 == routing->formers[i].route.path.address.ipv4)
            return true;
    for (unsigned i = 0; i < routing->rivals.count; i++)
        if (ipv4 == routing->rivals.paths[i].address.ipv4)
            return true;
    return ipv4 == qp->attributes.path.address.ipv4 ||
           (routing->has_alternate && ipv4 == qp->attributes.alternate.address.ipv4);
}

bool sb_may_time_out(const struct sb_qp *qp)
{
    const struct sb_routing *routing = &qp->life.routing;

    for (size_t i = 0; i < SB_FORMER_ROUTES; i++)
        if (routing->formers[i].requests_lag && routing->formers[i].route.path.timeout)
            return true;
    for (unsigned i = 0; i < routing->rivals.count; i++)
        if (routing->rivals.paths[i].timeout)
            return true;
    return qp->attributes.path.timeout;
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
        {"P_Key", packet->pkey, sb_pkey_of(about->qp, &route->path)},
        {"the MigReq bit", packet->migrated, migrated},
        {"Q_Key", packet->datagram.qkey, is_datagram ? expected_qkey(about, route) : 0},
    };

    return sb_first_difference(fields, sizeof fields / sizeof *fields);
}

static bool *lag_of(struct sb_former_route *former, const struct sb_subject *about)
{
    return about->request ? &former->requests_lag : &former->responses_lag;
}

static bool fits_rival(const struct sb_rivals *rivals, struct sb_route route,
                       const struct sb_subject *about)
{
    for (unsigned i = 0; i < rivals->count; i++) {
        route.path = rivals->paths[i];
        if (!first_difference(about, &route).field)
            return true;
    }
    return false;
}

static bool fits_former(const struct sb_former_route *former, const struct sb_subject *about)
{
    return !first_difference(about, &former->route).field ||
           fits_rival(&former->rivals, former->route, about);
}

static bool fits_another_route(struct sb_routing *routing, const struct sb_subject *about)
{
    for (struct sb_former_route *former = routing->formers;
         former < routing->formers + SB_FORMER_ROUTES; former++)
        if (*lag_of(former, about) && fits_former(former, about) &&
            (!about->request || about->request->posted_at < former->until))
            return true;
    return fits_rival(&routing->rivals, (struct sb_route){.states = routing->states}, about);
}

/* Frames leave in order, so one that fits only the present route ends the others. */
static void end_lags(struct sb_routing *routing, const struct sb_subject *about)
{
    for (struct sb_former_route *former = routing->formers;
         former < routing->formers + SB_FORMER_ROUTES; former++)
        if (*lag_of(former, about) && fits_former(former, about))
            return;
    for (struct sb_former_route *former = routing->formers;
         former < routing->formers + SB_FORMER_ROUTES; former++)
        *lag_of(former, about) = false;
}

static struct sb_difference differ_from_present(const struct sb_subject *about)
{
    struct sb_route route = sb_present_route(about->qp);
    return first_difference(about, &route);
}

bool sb_check_route(struct sb_qp *qp, const struct sb_subject *about)
{
    struct sb_routing *routing = &qp->life.routing;
    struct sb_difference difference = differ_from_present(about);
    /* A QP that is rearmed before its first frame on the new path never sets MigReq there. */
    bool may_show_migration =
        about->packet->migrated || (routing->trigger && routing->states & REARM);

    if (difference.field && !fits_another_route(routing, about) && may_show_migration &&
        sb_take_migration(qp))
        difference = differ_from_present(about);
    if (difference.field)
        return fits_another_route(routing, about) ||
               sb_expect(about, difference.field, difference.seen, difference.expected);

    if (routing->formers[0].until)
        end_lags(routing, about);
    if (about->request && routing->counts_afresh && about->packet->migrated) {
        routing->counts_afresh = false;
        sb_count_retries_afresh(qp);
    }
    return true;
}
