/* The free list of an SRQ, against an engine that follows its links. */
#include "tests/unit/driver_bench.h"

#include "sim/random.h"

enum { DEPTH = 7, ROUNDS = 5000 };

static struct vb_srq srq;
static struct vb_qp user;

/* The engine's side. */
static uint32_t list_head;
static uint16_t receives_taken;

static int create_srq(void **state)
{
    struct vb_qp_config config = qp_config;

    create_queues(state);
    list_head = 0;
    receives_taken = 0;
    config.srq = &srq;
    assert_int_equal(
        vb_create_srq(&queues.page, &srq,
                      &(struct vb_srq_config){.number = VB_ANY_NUMBER, .wrs = DEPTH, .sges = 3}),
        0);
    assert_int_equal(vb_create_qp(&queues.page, &user, &config), 0);
    return vb_move_qp(&user, VB_QP_STATE_INIT);
}

static int destroy_srq(void **state)
{
    assert_int_equal(vb_destroy_qp(&user), 0);
    assert_int_equal(vb_destroy_srq(&srq), 0);
    return destroy_queues(state);
}

static const uint8_t *wqe_at(uint32_t slot)
{
    return srq.queue.ring.host + ((size_t)slot << srq.shape.ring.stride_log);
}

static struct vb_mellanox_data sge_at(uint32_t slot, size_t index)
{
    return vb_mellanox_data_unpack(wqe_at(slot) + VB_MELLANOX_SRQ_LINK_BYTES +
                                   index * VB_MELLANOX_DATA_BYTES);
}

static bool can_take(void)
{
    return receives_taken != vb_mlx5_qp_record_unpack(srq.record.host).receives_posted;
}

static uint32_t take(void)
{
    uint32_t slot = list_head;

    assert_true(can_take());
    receives_taken++;
    list_head = vb_mellanox_srq_link_unpack(wqe_at(slot)).next;
    return slot;
}

/* Its id is the count of those before it, and also the address in each SGE. */
static int post(uint32_t sge_count)
{
    struct vb_sge sge = {srq.queue.posted, 1, 1};
    struct vb_sge sges[] = {sge, sge, sge};

    return vb_post_srq_receive(&srq, &(struct vb_receive_wr){NULL, sge.address, sges, sge_count},
                               NULL);
}

static void finish(uint32_t slot, uint64_t id, bool by_purge)
{
    struct vb_wc wc;

    assert_int_equal(sge_at(slot, 0).address, id);
    write_cqe((struct test_cqe){user.number, .index = slot});
    if (by_purge) {
        assert_int_equal(vb_move_qp(&user, VB_QP_STATE_RESET), 0);
        return;
    }
    assert_int_equal(vb_poll_cq(&queues.cq, &wc, 1), 1);
    assert_int_equal(wc.id, id);
}

static void test_receives_complete_in_any_order(void **state)
{
    struct vb_random random = {1};
    struct held {
        uint32_t slot;
        uint64_t id;
    } held[DEPTH];
    uint32_t held_count = 0;
    uint32_t in_use = 0;

    (void)state;
    for (unsigned round = 0; round < ROUNDS; round++) {
        if (vb_random_percent(&random, 50)) {
            assert_int_equal(post(1), in_use == DEPTH ? VB_ERROR_QUEUE_FULL : 0);
            in_use += in_use < DEPTH;
        }
        if (can_take() && vb_random_percent(&random, 60)) {
            held[held_count].id = receives_taken;
            held[held_count++].slot = take();
        }
        if (held_count > 0 && vb_random_percent(&random, 45)) {
            struct held *chosen = &held[vb_random_below(&random, held_count)];

            finish(chosen->slot, chosen->id, vb_random_percent(&random, 10));
            *chosen = held[--held_count];
            in_use--;
        }
    }
}

static void test_long_chain_stops_where_the_srq_is_full(void **state)
{
    struct vb_receive_wr chain[DEPTH + 2] = {0};
    const struct vb_receive_wr *refused;

    (void)state;
    for (size_t i = 0; i + 1 < COUNT_OF(chain); i++)
        chain[i].next = &chain[i + 1];
    assert_int_equal(vb_post_srq_receive(&srq, chain, &refused), VB_ERROR_QUEUE_FULL);
    assert_ptr_equal(refused, &chain[DEPTH]);
    assert_int_equal(vb_mlx5_qp_record_unpack(srq.record.host).receives_posted, DEPTH);
}

static void test_short_list_ends_in_the_slot_of_a_long_one(void **state)
{
    (void)state;
    for (uint32_t id = 0; id <= DEPTH; id++) {
        assert_int_equal(post(3), 0);
        finish(take(), id, false);
    }
    assert_int_equal(post(1), 0);
    assert_int_equal(take(), 0);
    assert_int_equal(sge_at(0, 1).key, VB_MELLANOX_END_KEY);
}

static void test_misuse_is_refused(void **state)
{
    struct vb_wc wc;

    (void)state;
    assert_int_equal(post(4), VB_ERROR_SGES);
    assert_int_equal(vb_post_receive(&user, &(struct vb_receive_wr){0}, NULL), VB_ERROR_ON_SRQ);
    assert_int_equal(vb_modify_srq(&srq, DEPTH + 1), VB_ERROR_RANGE);
    write_cqe((struct test_cqe){user.number, .index = 0});
    assert_int_equal(vb_poll_cq(&queues.cq, &wc, 1), VB_ERROR_CQE_INDEX);
    producer.count = 0;
    write_cqe((struct test_cqe){srq.number, .index = 0});
    assert_int_equal(vb_poll_cq(&queues.cq, &wc, 1), VB_ERROR_CQE_QP);
}

static void test_stopped_flush_is_resumed(void **state)
{
    (void)state;
    raise_event(VB_EVENT_TYPE_QP_FATAL, user.number);
    assert_int_equal(run_flushes(), 1);
    assert_true(vb_flush_qp_command_unpack(fake.last_command).rq);
}

#define WITH_SRQ(test) cmocka_unit_test_setup_teardown(test, create_srq, destroy_srq)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SRQ(test_receives_complete_in_any_order),
        WITH_SRQ(test_long_chain_stops_where_the_srq_is_full),
        WITH_SRQ(test_short_list_ends_in_the_slot_of_a_long_one),
        WITH_SRQ(test_misuse_is_refused),
        WITH_SRQ(test_stopped_flush_is_resumed),
    };

    format = VB_FORMAT_MLX5;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
