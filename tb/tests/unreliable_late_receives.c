#include "tb/test.h"

enum { MESSAGES = 60, LENGTH = 8 };

static uint32_t take_receives(struct vb_end *end)
{
    uint32_t count = 0;
    struct vb_wc completion;

    for (; vb_take_completion(end, &completion); count++)
        VB_CHECK_EQUAL(completion.status, VB_WC_SUCCESS);
    return count;
}

/* Each message that is dropped spoils the engine's guess at the receives of those behind it. */
VB_TEST(unreliable_late_receives,
        "Receives that trickle in under a stream of UC or UD messages are all used, in order")
{
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++) {
        struct vb_pair pair = vb_make_pair(VB_QP(.type = type));
        struct vb_rule *sent = vb_count_frames(pair.a, VB_ALL);
        uint32_t missing = vb_host_counter(pair.b->host, VB_COUNTER_RECEIVES_MISSING);

        vb_fix_latency(pair.b->host, 60);
        for (unsigned i = 1; i <= MESSAGES; i++)
            vb_post(pair.a, VB_WORK(.length = LENGTH, .no_doorbell = i < MESSAGES));
        vb_wait_for_hits(sent, MESSAGES / 4);
        for (unsigned i = 0; i < MESSAGES / 4; i++) {
            vb_sleep(vb_between(50, 400));
            vb_receive(pair.b, VB_WORK(.length = vb_receive_bytes(pair.b, LENGTH)));
        }
        vb_settle();
        missing = vb_host_counter(pair.b->host, VB_COUNTER_RECEIVES_MISSING) - missing;
        VB_CHECK(missing > 0);
        VB_CHECK_EQUAL(take_receives(pair.b) + missing, MESSAGES);
    }
}
