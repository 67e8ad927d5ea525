#include "tb/test.h"

enum { OTHER_PKEY = 0x8123, OTHER_QKEY = 0x7654321 };

/* The GRH starts with the last word of the headers' first segment, and ends with this GID. */
enum {
    PEER_GID_AT = VB_MTHCA_NEXT_BYTES + VB_MTHCA_HEADERS_BYTES - 4 + VB_GRH_BYTES - VB_GID_BYTES
};

static void receive_with(struct vb_puppet *puppet, uint16_t pkey, uint32_t qkey)
{
    struct vb_packet packet = vb_short_send(puppet, 0);

    packet.header.pkey = pkey;
    packet.deth.qkey = qkey;
    vb_receive(puppet->end, VB_WORK());
    vb_puppet_send(puppet, &packet);
    vb_expect_receive(puppet->end, VB_WC_SUCCESS);
}

static void send_every_way(struct vb_puppet *puppet, const struct vb_address_config *config)
{
    struct vb_end *end = puppet->end;
    const struct vb_address *address = vb_make_address(end->host, config);

    for (uint32_t sges = 0; sges <= 4; sges++) {
        const bool has_immediate = sges % 2;
        vb_perform(end,
                   VB_WORK(.opcode = VB_WR_SEND + has_immediate, .sges = sges, .length = 63 * sges,
                           .solicited = sges > 2, .address = address, .qkey = OTHER_QKEY));
        struct vb_packet packet = vb_puppet_next(puppet);
        VB_CHECK_EQUAL(packet.header.opcode, VB_UD(SEND_ONLY) + has_immediate);
        VB_CHECK_EQUAL(packet.header.solicited, sges > 2);
        VB_CHECK_EQUAL(packet.header.traffic_class, address->traffic_class);
        VB_CHECK_EQUAL(packet.deth.source_qpn, end->qp.number);
        VB_CHECK_EQUAL(packet.length, 63 * sges);
    }
}

static void make_gid_link_local(uint8_t *wqe)
{
    vb_gid_pack(&(struct vb_gid){.prefix = 0xfe80ULL << 48, .peer_ipv4 = 1}, wqe + PEER_GID_AT);
}

/* A GID that maps no IPv4 address leaves the whole path to the LID's handle. */
static void send_by_lid_alone(struct vb_puppet *puppet)
{
    struct vb_end *end = puppet->end;
    const struct vb_address *address =
        vb_make_address(end->host, VB_ADDRESS(&end->path, .by_lid = true));

    vb_perform(end, VB_WORK(.address = address, .damage = make_gid_link_local));
    VB_CHECK_EQUAL(vb_puppet_next(puppet).header.destination_ipv4, end->path.ipv4);
}

VB_TEST(ud_special_qps,
        "QPs 0 and 1 send with any address, and QP 0 checks neither P_Key nor Q_Key")
{
    struct vb_host *host = vb_host(0);

    vb_set_host_pkey(host, 1, OTHER_PKEY);
    for (uint32_t number = VB_SMI_QPN; number <= VB_GSI_QPN; number++) {
        struct vb_puppet *puppet = vb_make_puppet(
            host, VB_QP(.type = VB_QP_TYPE_UD, .number = number, .qkey = VB_GSI_QKEY));
        const struct vb_path *path = &puppet->end->path;
        send_every_way(puppet, VB_ADDRESS(path, .traffic_class = 0x94));
        send_every_way(
            puppet, VB_ADDRESS(path, .traffic_class = 0x68, .by_lid = true, .without_gid = true));
        if (number == VB_GSI_QPN && vb_builds_headers(puppet->end))
            send_by_lid_alone(puppet);
        receive_with(puppet, host->device.pkeys[0], VB_GSI_QKEY);
        receive_with(puppet, OTHER_PKEY, VB_GSI_QKEY);
        if (number == VB_SMI_QPN) {
            receive_with(puppet, host->device.pkeys[0], OTHER_QKEY);
            receive_with(puppet, OTHER_PKEY + 1, OTHER_QKEY);
        }
    }
}
