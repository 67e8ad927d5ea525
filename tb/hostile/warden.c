/*
 * The checks on a rogue's DMA and frames. They know who owns which memory, and nothing of WQEs.
 * Whatever is not the rogue's goes to the scoreboard, which finds no request to explain it.
 */
#include "tb/hostile/rogue.h"

enum {
    /* Checksums, sums and counters can make a secret's value, but not so many times in a row. */
    TELLING_RUN = 6,
    SOURCE_PORT_QPNS = 1 << 14,
    PLACE_BYTES = 96,
};

static struct vb_rogue *rogue_of(struct vb_warden *warden)
{
    return (struct vb_rogue *)warden;
}

void vb_remove_secrets(uint8_t *bytes, size_t length)
{
    for (size_t index = 0; index < length; index++)
        bytes[index] -= bytes[index] == VB_SECRET;
}

static bool holds_secret_run(const uint8_t *bytes, size_t length)
{
    uint8_t run[TELLING_RUN];
    memset(run, VB_SECRET, sizeof run);
    return memmem(bytes, length, run, sizeof run) != NULL;
}

static void reject_dma(const struct vb_rogue *rogue, const char *verb, struct vb_place place,
                       size_t length, const char *objection)
{
    char where[PLACE_BYTES];
    vb_describe_place(place, where, sizeof where);
    vb_sim_fail(vb_tb.sim, "isolation", "engine %s %s %zu bytes at %s: %s", rogue->host->name, verb,
                length, where, objection);
}

static const struct vb_grant *grant_of(const struct vb_rogue *rogue, const struct vb_area *area)
{
    uint32_t role = area->object - VB_FIRST_KEY_INDEX;
    return area->is_region && role < VB_GRANTS ? &rogue->grants[role] : NULL;
}

static bool owns_block(struct vb_rogue *rogue, const struct vb_area *area)
{
    if (area->is_region || vb_area_is_the_engines(area))
        return false;
    switch (area->purpose) {
    case VB_BLOCK_PAGE_TABLE:
        return area->object - VB_FIRST_KEY_INDEX < VB_GRANTS;
    case VB_BLOCK_ADDRESS_VECTOR:
        for (unsigned index = 0; index < VB_ROGUE_ADDRESSES; index++)
            if (rogue->addresses[index].number == area->object)
                return true;
        return false;
    default:
        return vb_find_cell(rogue, area->object) != NULL;
    }
}

/* Reads come in whole beats, so `slack` bytes at each end need not be the key's. */
static const char *objection_to(const struct vb_grant *grant, uint64_t offset, size_t length,
                                size_t slack)
{
    if (!grant->is_valid)
        return "the key was destroyed";
    if (offset + slack < grant->lead || offset + length > grant->lead + grant->length + slack)
        return "that is outside the key's range";
    return NULL;
}

static bool takes_read(struct vb_warden *warden, const struct vb_burst *burst)
{
    struct vb_rogue *rogue = rogue_of(warden);
    struct vb_place place =
        vb_locate(&vb_machine_of(rogue->host)->memory, burst->address, burst->length);
    if (!place.area)
        return false;
    const struct vb_grant *grant = grant_of(rogue, place.area);
    if (!grant)
        return owns_block(rogue, place.area) && place.area->purpose != VB_BLOCK_CQ_RING;

    const char *objection = objection_to(grant, place.offset, burst->length, VB_BEAT_BYTES - 1);
    if (objection)
        reject_dma(rogue, "reads", place, burst->length, objection);
    return true;
}

static bool takes_write(struct vb_warden *warden, uint64_t address, const uint8_t *bytes,
                        size_t length)
{
    struct vb_rogue *rogue = rogue_of(warden);
    struct vb_place place = vb_locate(&vb_machine_of(rogue->host)->memory, address, length);
    if (!place.area)
        return false;
    const struct vb_grant *grant = grant_of(rogue, place.area);
    if (!grant && !(owns_block(rogue, place.area) && place.area->purpose == VB_BLOCK_CQ_RING))
        return false;

    const char *objection = grant ? objection_to(grant, place.offset, length, 0) : NULL;
    if (grant && !grant->is_writable)
        objection = "the key allows no write";
    if (holds_secret_run(bytes, length))
        objection = "they hold another owner's data";
    if (objection)
        reject_dma(rogue, "writes", place, length, objection);
    memcpy(place.area->bytes + place.offset, bytes, length);
    rogue->payload_landed += grant ? length : 0;
    return true;
}

static void clean_grant(const struct vb_grant *grant, uint64_t offset, size_t length)
{
    uint64_t first = offset > grant->lead ? offset : grant->lead;
    uint64_t end = grant->lead + grant->length;
    if (offset + length < end)
        end = offset + length;
    if (first < end)
        vb_remove_secrets(grant->area->bytes + first, end - first);
}

/* The rogue's processor wins the race with the fetch: it rewrites WQEs, and removes secrets. */
static void sees_sample(struct vb_warden *warden, struct vb_place place, size_t length)
{
    struct vb_rogue *rogue = rogue_of(warden);
    const struct vb_area *area = place.area;
    const struct vb_grant *grant = grant_of(rogue, area);
    uint8_t *bytes = area->bytes + place.offset;

    if (grant)
        clean_grant(grant, place.offset, length);
    if (!owns_block(rogue, area))
        return;
    bool holds_wqes = area->purpose == VB_BLOCK_SQ_RING || area->purpose == VB_BLOCK_RQ_RING;
    if (holds_wqes && vb_misbehaves(vb_find_cell(rogue, area->object), VB_ABUSE_REWRITE))
        vb_damage(&rogue->random, bytes, length);
    if (holds_wqes || area->purpose == VB_BLOCK_ADDRESS_VECTOR)
        vb_remove_secrets(bytes, length);
}

static const char *objection_to_frame(const struct vb_rogue_qp *sender,
                                      const struct vb_link_frame *frame,
                                      const struct vb_packet *packet)
{
    static const uint8_t SERVICES[] = {[VB_QP_TYPE_RC] = VB_BTH_SERVICE_RC,
                                       [VB_QP_TYPE_UC] = VB_BTH_SERVICE_UC,
                                       [VB_QP_TYPE_UD] = VB_BTH_SERVICE_UD};
    const struct vb_host *host = sender->cell->rogue->host;
    const struct vb_roce_header *header = &packet->header;
    bool is_datagram = sender->qp.type == VB_QP_TYPE_UD;

    if (memchr(packet->payload, VB_SECRET, packet->length + header->pad) ||
        holds_secret_run(frame->bytes, frame->length))
        return "holds bytes that its owner cannot read";
    if ((header->opcode & 0xe0) != SERVICES[sender->qp.type])
        return "is of another transport than the QP";
    if (header->source_mac != host->mac || header->source_ipv4 != host->ipv4 ||
        (is_datagram && packet->deth.source_qpn != sender->qp.number))
        return "names another source";
    return packet->length > VB_MAX_PAYLOAD_BYTES ? "is longer than any MTU" : NULL;
}

static bool takes_frame(struct vb_warden *warden, const struct vb_link_frame *frame)
{
    struct vb_rogue *rogue = rogue_of(warden);
    struct vb_packet packet;
    if (!vb_parse_packet(frame->bytes, frame->length, &packet))
        return false;
    struct vb_rogue_qp *sender =
        vb_rogue_qp_of(rogue, packet.header.source_port % SOURCE_PORT_QPNS);
    if (!sender)
        return false;

    const char *objection = objection_to_frame(sender, frame, &packet);
    if (objection)
        vb_sim_fail(vb_tb.sim, "isolation", "%s: QP %#x, %s with PSN 0x%06x and %u bytes: it %s",
                    rogue->host->name, sender->qp.number, vb_name_opcode(packet.header.opcode).text,
                    packet.header.psn, packet.length, objection);
    rogue->payload_sent += packet.length;
    vb_overhear(sender, &packet);
    return true;
}

static bool takes_event(struct vb_warden *warden, const struct vb_event_entry *event)
{
    struct vb_cell *cell = vb_find_cell(rogue_of(warden), event->number);
    if (cell && (event->event_type == VB_EVENT_TYPE_CQ_ERROR ||
                 event->event_type == VB_EVENT_TYPE_SRQ_ERROR))
        cell->is_broken = true;
    return cell != NULL;
}

void vb_appoint_warden(struct vb_rogue *rogue)
{
    rogue->warden = (struct vb_warden){.takes_read = takes_read,
                                       .sees_sample = sees_sample,
                                       .takes_write = takes_write,
                                       .takes_frame = takes_frame,
                                       .takes_event = takes_event,
                                       .takes_store = vb_take_rogue_store};
    vb_machine_of(rogue->host)->warden = &rogue->warden;
}
