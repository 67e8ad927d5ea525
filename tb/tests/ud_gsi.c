#include "tb/test.h"

enum { LIMITED = 0x0123, FULL = 0x8123, STRANGER = 0x8999 };

VB_TEST(ud_gsi, "QP 1 has the GSI Q_Key, and takes any P_Key of the table")
{
    struct vb_host *host = vb_host(0);
    vb_set_host_pkey(host, 2, LIMITED);
    struct vb_puppet *puppet = vb_make_puppet(
        host, VB_QP(.type = VB_QP_TYPE_UD, .number = VB_GSI_QPN, .qkey = VB_GSI_QKEY));
    struct vb_end *gsi = puppet->end;
    struct vb_packet packet = vb_puppet_packet(puppet, VB_UD(SEND_ONLY), 0);
    const uint16_t pkeys[] = {STRANGER, LIMITED, FULL, 0xffff};

    for (unsigned i = 0; i < 3; i++)
        vb_receive(gsi, VB_WORK(.length = 300));
    for (unsigned i = 0; i < VB_COUNT(pkeys); i++) {
        packet.header.pkey = pkeys[i];
        packet.length = 250 + i;
        vb_puppet_send(puppet, &packet);
    }
    packet.deth.qkey = VB_GSI_QKEY + 1;
    vb_puppet_send(puppet, &packet);

    struct vb_wc completion = vb_expect_receive(gsi, VB_WC_SUCCESS);
    VB_CHECK_EQUAL(completion.length, VB_GRH_BYTES + 252);
    if (vb_format_has(host->format, VB_FEATURE_PKEY_INDEX))
        VB_CHECK_EQUAL(completion.pkey_index, 2);
    VB_CHECK_EQUAL(vb_expect_receive(gsi, VB_WC_SUCCESS).pkey_index, 0);
    vb_expect_nothing(gsi, VB_QUIET_CYCLES);

    vb_post(gsi, VB_WORK(.length = 256, .qkey = VB_GSI_QKEY));
    packet = vb_hear_request(puppet, VB_UD(SEND_ONLY), 0);
    VB_CHECK_EQUAL(packet.deth.qkey, VB_GSI_QKEY);
    VB_CHECK_EQUAL(packet.deth.source_qpn, VB_GSI_QPN);
    vb_expect_send(gsi, VB_WC_SUCCESS);
}
