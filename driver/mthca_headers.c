/* The InfiniBand headers that software builds for a send on QP 0 or 1 of tavor and arbel. */
#include "driver/mthca.h"

enum {
    LRH_BYTES = 8,
    WORD_BYTES = 4,
    MANAGEMENT_LANE = 15,
    GRH_VERSION = 6,
    GRH_PRECEDES_BTH = 0x1b,
};

static uint32_t header_bytes(bool has_grh, bool has_immediate)
{
    return LRH_BYTES + (has_grh ? VB_GRH_BYTES : 0) + VB_MTHCA_BTH_BYTES + VB_DETH_BYTES +
           (has_immediate ? VB_IMMEDIATE_HEADER_BYTES : 0);
}

static uint32_t segment_bytes(uint32_t inline_bytes)
{
    return (uint32_t)vb_round_up(VB_INLINE_HEADER_BYTES + inline_bytes, VB_SEGMENT_BYTES);
}

uint32_t vb_mthca_special_overhead(bool has_grh, bool has_immediate)
{
    return VB_MTHCA_NEXT_BYTES + segment_bytes(header_bytes(has_grh, has_immediate)) +
           segment_bytes(VB_MTHCA_ICRC_BYTES);
}

bool vb_mthca_has_grh(const struct vb_qp *qp, const struct vb_address *address)
{
    return qp->number == VB_GSI_QPN && !address->without_gid;
}

static void write_grh(const struct vb_address *address, uint32_t payload_length, uint8_t *bytes)
{
    struct vb_mthca_grh grh = {
        .version = GRH_VERSION,
        .traffic_class = address->traffic_class,
        .flow_label = address->flow_label,
        .payload_length = (uint16_t)payload_length,
        .next_header = GRH_PRECEDES_BTH,
        .hop_limit = address->hop_limit,
    };
    struct vb_gid source = {.mapping = VB_GID_MAPS_IPV4, .peer_ipv4 = address->device->ipv4};

    vb_mthca_grh_pack(&grh, bytes);
    vb_gid_pack(&source, bytes + VB_MTHCA_GRH_BYTES);
    vb_pack_gid(address, bytes + VB_MTHCA_GRH_BYTES + VB_GID_BYTES);
}

/* The engine puts its context's PSN and P_Key on the wire, so these are only for a reader. */
static void write_transport(const struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length,
                            uint8_t *bytes)
{
    bool has_immediate = wr->opcode == VB_WR_SEND_IMMEDIATE;
    struct vb_mthca_bth bth = {
        .opcode = VB_BTH_SERVICE_UD |
                  (has_immediate ? VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE : VB_BTH_OPCODE_SEND_ONLY),
        .pad = (uint8_t)(vb_round_up(length, WORD_BYTES) - length),
        .solicited = wr->flags & VB_WR_SOLICITED,
        .pkey = qp->device->pkeys[0],
        .qpn = wr->destination.qp_number,
        .psn = qp->sq.posted,
    };
    struct vb_deth deth = {.qkey = wr->destination.qkey, .source_qpn = qp->number};

    vb_mthca_bth_pack(&bth, bytes);
    vb_deth_pack(&deth, bytes + VB_MTHCA_BTH_BYTES);
    if (has_immediate)
        vb_immediate_header_pack(&(struct vb_immediate_header){.value = wr->immediate},
                                 bytes + VB_MTHCA_BTH_BYTES + VB_DETH_BYTES);
}

uint32_t vb_mthca_write_headers(const struct vb_qp *qp, const struct vb_send_wr *wr,
                                uint32_t length, uint8_t *segment)
{
    const struct vb_address *address = wr->destination.address;
    bool has_grh = vb_mthca_has_grh(qp, address);
    uint32_t headers = header_bytes(has_grh, wr->opcode == VB_WR_SEND_IMMEDIATE);
    uint32_t packet_bytes =
        headers + (uint32_t)vb_round_up(length, WORD_BYTES) + VB_MTHCA_ICRC_BYTES;
    struct vb_mthca_headers start = {
        .is_inline = true,
        .length = headers,
        .virtual_lane = qp->number == VB_SMI_QPN ? MANAGEMENT_LANE : 0,
        .next_header = has_grh ? VB_MTHCA_NEXT_HEADER_GRH : VB_MTHCA_NEXT_HEADER_BTH,
        .service_level = address->service_level,
        .lid = vb_mellanox_route_to(address).lid,
        .packet_words = (uint16_t)(packet_bytes / WORD_BYTES),
    };
    uint8_t *next = segment + VB_INLINE_HEADER_BYTES + LRH_BYTES;

    vb_mthca_headers_pack(&start, segment);
    if (has_grh) {
        write_grh(address, packet_bytes - LRH_BYTES - VB_GRH_BYTES, next);
        next += VB_GRH_BYTES;
    }
    write_transport(qp, wr, length, next);
    return segment_bytes(headers);
}
