#include "tb/test.h"

static const uint32_t chains[] = {3, 1, 4, 2};
enum { REQUESTS = 3 + 1 + 4 + 2 };

/* Both queues have several posts, of which so many requests have completed. */
static void flush_after(uint32_t done)
{
    struct vb_puppet *puppet =
        vb_make_puppet(vb_host(0), VB_QP(.send_depth = 11, .receive_depth = 11, .timeout = 0));
    struct vb_end *end = puppet->end;
    uint64_t first;

    for (unsigned i = 0; i < VB_COUNT(chains); i++) {
        for (uint32_t n = 1; n <= chains[i]; n++)
            vb_post(end, VB_WORK(.sges = n, .no_doorbell = n < chains[i]));
        vb_receive_list(end, VB_WORK(.sges = chains[i]), chains[i], &first);
    }
    for (uint32_t packet = 0; packet < REQUESTS; packet++)
        vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, packet);
    for (uint32_t packet = 0; packet < done; packet++) {
        vb_say_ack(puppet, packet);
        vb_expect_send(end, VB_WC_SUCCESS);
        vb_say_send(puppet, packet);
        vb_hear_ack(puppet, packet);
        vb_expect_receive(end, VB_WC_SUCCESS);
    }

    const uint32_t before = vb_host_counter(end->host, VB_COUNTER_ERROR_CQES);
    const uint32_t left = 2 * (REQUESTS - done);
    vb_move(end, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_expect_flush(end), left);
    vb_settle();
    const uint32_t cqes = vb_host_counter(end->host, VB_COUNTER_ERROR_CQES) - before;
    if (vb_format_has_trait(end->host->format, VB_FLUSHES_EACH_WQE))
        VB_CHECK_EQUAL(cqes, left);
    else /* irdma's driver may ask for each queue once more */
        VB_CHECK(cqes == 2 || (end->host->format == VB_FORMAT_IRDMA && cqes <= 4));

    vb_post(end, VB_WORK(.no_doorbell = true));
    vb_post(end, VB_WORK());
    vb_receive_list(end, VB_WORK(), 3, &first);
    VB_CHECK_EQUAL(vb_expect_flush(end), 2 + 3);
    vb_settle();
}

VB_TEST(flush_chains,
        "A flush takes sends and receives of several posts, from any point within one")
{
    static const uint32_t done[] = {0, 1, 3, 4, 7, REQUESTS - 1};

    for (unsigned i = 0; i < VB_COUNT(done); i++)
        flush_after(done[i]);
}
