/* Resizing a CQ while CQEs come, other callers poll, and QPs go. */
#include "tests/unit/driver_bench.h"

#include "sim/random.h"

enum { ROUNDS = 4000, MAX_ENTRIES = 14 };

static struct vb_random generator;
static struct vb_qp victim;
static uint32_t victims_cqes; /* unpolled */
static uint32_t unconsumed;
static uint32_t limit; /* on all that are unpolled */

static uint32_t unpolled(void)
{
    return qp->rq.posted - qp->rq.completed + victims_cqes;
}

/* Every second CQE has an immediate, so irdma's take one slot or two. */
static void complete_receive(struct vb_qp *on)
{
    uint32_t index = post_receive(on);

    write_cqe((struct test_cqe){on->number, index, .immediate = index % 2 * index});
    victims_cqes += on == &victim;
    unconsumed++;
}

static void make_traffic(void)
{
    while (unpolled() < limit && vb_random_percent(&generator, 60))
        complete_receive(vb_random_percent(&generator, 70) ? qp : &victim);
}

static void poll_some(unsigned count)
{
    for (; count > 0; count--) {
        uint32_t next[] = {qp->rq.completed, victim.rq.completed};
        bool is_due = unpolled() > 0;
        struct vb_wc wc;

        assert_int_equal(vb_poll_cq(&queues.cq, &wc, 1), is_due);
        if (!is_due)
            return;
        assert_int_equal(wc.id, next[wc.qp_number == victim.number]);
        assert_int_equal(wc.immediate, wc.id % 2 * wc.id);
        victims_cqes -= wc.qp_number == victim.number;
    }
}

static void run_resize(void)
{
    struct vb_wc wc;

    make_traffic();
    assert_int_equal(vb_poll_cq(&queues.cq, &wc, 1), 0);
    fake_answer_command(&fake);
    if (fake.status == VB_COMMAND_STATUS_OK)
        follow_resize(fake.last_command);
    make_traffic();
}

static void resize_at_random(void)
{
    uint32_t entries = 1 + vb_random_below(&generator, MAX_ENTRIES);
    uint32_t old_limit = limit;
    uint32_t old_slots = queues.cq.ring.slots;

    fake.status = vb_random_percent(&generator, 10) ? VB_COMMAND_STATUS_BUSY : VB_COMMAND_STATUS_OK;

    int expected = unpolled() > entries ? VB_ERROR_BACKLOG : (int)fake.status;

    limit = entries < limit ? entries : limit;
    fake.yield = run_resize;
    assert_int_equal(vb_resize_cq(&queues.cq, entries), expected);
    fake.yield = NULL;
    fake.status = VB_COMMAND_STATUS_OK;
    limit = expected ? old_limit : entries;
    assert_true(expected ? queues.cq.ring.slots == old_slots : queues.cq.capacity >= entries);
}

static void reset_victim(void)
{
    assert_int_equal(vb_move_qp(&victim, VB_QP_STATE_RESET), 0);
    assert_int_equal(vb_move_qp(&victim, VB_QP_STATE_INIT), 0);
    victims_cqes = 0;
}

static void check_engine_sees_it_empty(void)
{
    const uint8_t *record = queues.cq.record.host;

    if (format == VB_FORMAT_MLX5) {
        assert_int_equal(vb_mlx5_cq_record_unpack(record).consumer, producer.count);
    } else if (format == VB_FORMAT_MLX4) {
        assert_int_equal(vb_mlx4_cq_record_unpack(record).consumer, producer.count);
    } else if (format == VB_FORMAT_ARBEL) {
        assert_int_equal(vb_arbel_record_unpack(record).count, producer.count);
    } else if (format == VB_FORMAT_TAVOR) {
        assert_int_equal(unconsumed, 0);
    } else {
        struct vb_irdma_cq_shadow shadow = vb_irdma_cq_shadow_unpack(record);

        assert_int_equal(shadow.consumer, producer.count % producer.slots);
        assert_true(producer.count == 0 || shadow.resizes == queues.cq.resizes);
    }
}

/* tavor has no record: the engine counts down by each doorbell. */
static void take_doorbells(void)
{
    for (unsigned i = 0; i < fake.doorbell_count; i++)
        if (fake.doorbells[i].address == queues.page.address + VB_MELLANOX_CQ_DOORBELL)
            unconsumed -= vb_mellanox_cq_command_unpack(doorbell_bytes(i)).argument + 1;
    fake.doorbell_count = 0;
}

static void test_every_completion_comes_once_and_in_order(void **state)
{
    (void)state;
    generator = (struct vb_random){1};
    limit = CQ_ENTRIES;
    unconsumed = 0;
    assert_int_equal(vb_create_qp(&queues.page, &victim, &qp_config), 0);
    reset_victim();
    for (unsigned round = 0; round < ROUNDS; round++) {
        make_traffic();
        if (vb_random_percent(&generator, 30))
            resize_at_random();
        if (vb_random_percent(&generator, 10))
            reset_victim();
        if (vb_random_percent(&generator, 50))
            poll_some(vb_random_below(&generator, 8));
        take_doorbells();
        if (unpolled() == 0)
            check_engine_sees_it_empty();
    }
    assert_in_range(queues.cq.resizes, ROUNDS / 10, ROUNDS);
    assert_int_equal(vb_destroy_qp(&victim), 0);
}

/* The fake engine writes no CQE of its own. */
static void test_a_missing_mark_or_feature_is_reported(void **state)
{
    int result = format == VB_FORMAT_MLX5 || format == VB_FORMAT_MLX4 ? VB_ERROR_CQE_RESIZE : 0;

    (void)state;
    assert_int_equal(vb_resize_cq(&queues.cq, 1),
                     format == VB_FORMAT_HNS ? VB_ERROR_FEATURE : result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_QUEUES(test_every_completion_comes_once_and_in_order)};
    const struct CMUnitTest refusals[] = {WITH_QUEUES(test_a_missing_mark_or_feature_is_reported)};

    return run_on_formats(VB_FEATURE_CQ_RESIZE, tests, COUNT_OF(tests)) +
           run_on_formats(0, refusals, COUNT_OF(refusals));
}
