#include "tb/test.h"

static void hold_to(uint8_t limit)
{
    struct vb_puppet *puppet =
        vb_make_puppet(vb_host(0), VB_QP(.max_reads_out = limit, .timeout = 0));
    const uint32_t reads = limit + 2;

    for (uint32_t i = 0; i < reads; i++)
        vb_post_to_puppet(puppet, VB_WR_READ, 40);
    for (uint32_t i = 0; i < limit; i++)
        vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, i);

    /* Each answer lets one more go. */
    for (uint32_t i = 0; i < reads; i++) {
        if (limit + i < reads)
            vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
        vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, i, 40);
        VB_CHECK_EQUAL(vb_expect_send(puppet->end, VB_WC_SUCCESS).length, 40);
        if (limit + i < reads)
            vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, limit + i);
    }
}

/* The writes widen the engine's fetches, until one holds all the reads. */
static void ring_all_at_once(void)
{
    struct vb_end *end =
        vb_make_pair(VB_QP(.send_depth = 256, .send_sges = 1, .inline_bytes = 0)).a;

    for (uint32_t i = 0; i < 4 * VB_MAX_READS; i++)
        vb_start(end, VB_EMPTY_WRITE(.no_doorbell = true));
    for (uint32_t i = 0; i < VB_MAX_READS; i++)
        vb_start(end, VB_WORK(.opcode = VB_WR_READ, .no_doorbell = true));
    vb_transfer(end, VB_WORK(.opcode = VB_WR_READ));
}

VB_TEST(read_limit_out, "Exactly max_reads_out reads are outstanding; with 0, a read is an error")
{
    hold_to(1);
    hold_to(3);
    hold_to(VB_MAX_READS);
    ring_all_at_once();
    vb_post_doomed(vb_make_pair(VB_QP(.max_reads_out = 0)).a, VB_WORK(.opcode = VB_WR_READ),
                   VB_WC_LOCAL_QP_OP);
}
