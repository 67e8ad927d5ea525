#include "tb/test.h"

static void drop_on(enum vb_qp_type type)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.type = type));
    const struct vb_packet good = vb_short_send(puppet, 0);
    struct vb_packet bad[] = {good, good, good, good};

    bad[0].header.opcode = VB_BTH_OPCODE_SEND_ONLY;
    bad[1].header.opcode ^= VB_BTH_SERVICE_UC ^ VB_BTH_SERVICE_UD;
    bad[2].length = VB_MAX_PAYLOAD_BYTES + 4;
    if (type == VB_QP_TYPE_UC)
        bad[3].header.source_ipv4++;
    else
        bad[3].header.opcode = VB_UD(SEND_FIRST);

    vb_receive(puppet->end, VB_WORK(.length = 2 * VB_MAX_PAYLOAD_BYTES));
    for (unsigned i = 0; i < VB_COUNT(bad); i++)
        vb_puppet_send(puppet, &bad[i]);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
    vb_expect_nothing(puppet->end, 0);

    vb_puppet_send(puppet, &good);
    vb_expect_receive(puppet->end, VB_WC_SUCCESS);
}

VB_TEST(unreliable_dropped, "UC and UD drop a packet of another transport, length or source")
{
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++)
        drop_on(type);
}
