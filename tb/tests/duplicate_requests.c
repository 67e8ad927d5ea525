#include "tb/test.h"

enum { LENGTH = 100 };

VB_TEST(duplicate_requests, "A repeated send or write is only acknowledged; a read is done again")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());
    struct vb_region *region = vb_make_region(vb_host(0), VB_REGION());
    struct vb_sge target = vb_slice(region, 0, LENGTH);
    uint8_t written[LENGTH];

    vb_receive(puppet->end, VB_WORK());
    vb_receive(puppet->end, VB_WORK());
    vb_say_send(puppet, 0);
    vb_hear_ack(puppet, 0);
    vb_expect_receive(puppet->end, VB_WC_SUCCESS);
    vb_say_send(puppet, 0);
    VB_CHECK_EQUAL(vb_hear_ack(puppet, 0).aeth.msn, 1);
    vb_expect_nothing(puppet->end, VB_QUIET_CYCLES);

    /* The copy carries other bytes, which must not land. */
    vb_say_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 1, LENGTH, target);
    vb_hear_ack(puppet, 1);
    memcpy(written, region->bytes, LENGTH);
    vb_say_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 1, LENGTH, target);
    vb_hear_ack(puppet, 1);

    for (unsigned copy = 0; copy < 2; copy++) {
        vb_say_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 2, 0, target);
        struct vb_packet response = vb_hear_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 2);
        VB_CHECK(response.length == LENGTH && memcmp(response.payload, written, LENGTH) == 0);
    }

    /* A copy whose key is no good, or that asks for more than the read did, is a stray. */
    struct vb_sge stale = target;
    stale.key ^= 1;
    vb_say_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 2, 0, stale);
    vb_say_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 2, 0,
                   vb_slice(region, 0, puppet->end->options.mtu + 1));
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);

    vb_say_send(puppet, 3);
    VB_CHECK_EQUAL(vb_hear_ack(puppet, 3).aeth.msn, 4);
    vb_expect_receive(puppet->end, VB_WC_SUCCESS);
}
