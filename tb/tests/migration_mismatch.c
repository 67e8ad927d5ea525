#include "tb/test.h"

enum { OTHER_PKEY = 0x8042 };

VB_TEST(migration_mismatch,
        "Only a packet that matches the alternate path makes an armed QP migrate")
{
    struct vb_host *host = vb_host(0);
    vb_set_host_pkey(host, 1, OTHER_PKEY);
    struct vb_puppet *puppet = vb_make_puppet(host, VB_QP());
    struct vb_end *end = puppet->end;
    struct vb_modify_qp_command change = vb_change_to_rearm(end);

    change.alternate_mac ^= 0x100;
    change.alternate_ipv4 ^= 0x100;
    change.alternate_pkey_index = 1;
    vb_modify(end, &change);
    for (unsigned i = 0; i < 3; i++)
        vb_receive(end, VB_WORK());

    /* A peer that has no alternate path yet does not arm it. */
    vb_say_send(puppet, 0);
    vb_hear_ack(puppet, 0);
    VB_CHECK_EQUAL(vb_query(end).migration, VB_MIGRATION_REARM);
    struct vb_packet send = vb_short_send(puppet, 1);
    send.header.migrated = false;
    vb_puppet_send(puppet, &send);
    vb_hear_ack(puppet, 1);

    send = vb_short_send(puppet, 2);
    send.header.pkey = OTHER_PKEY;
    vb_puppet_send(puppet, &send);
    vb_expect_event(host, VB_EVENT_TYPE_MIGRATION_ERROR, end->qp.number);
    send = vb_short_send(puppet, 2);
    send.header.source_ipv4 = change.alternate_ipv4;
    vb_puppet_send(puppet, &send);
    vb_expect_event(host, VB_EVENT_TYPE_MIGRATION_ERROR, end->qp.number);
    VB_CHECK_EQUAL(vb_query(end).migration, VB_MIGRATION_ARMED);

    send.header.pkey = OTHER_PKEY;
    vb_puppet_send(puppet, &send);
    struct vb_roce_header answer = vb_hear_ack(puppet, 2).header;
    VB_CHECK_EQUAL(answer.destination_mac, change.alternate_mac);
    VB_CHECK_EQUAL(answer.destination_ipv4, change.alternate_ipv4);
    VB_CHECK_EQUAL(answer.pkey, OTHER_PKEY);
    vb_expect_event(host, VB_EVENT_TYPE_MIGRATED, end->qp.number);
}
