/* The free slots of an SRQ, against an engine that follows its links or its index ring. */
#include "tests/unit/driver_bench.h"

#include "sim/random.h"

enum { ASKED_DEPTH = 6, MAX_DEPTH = 8, ROUNDS = 5000 };

static struct vb_srq srq;
static struct vb_qp user;
static uint32_t depth;

/* The engine's side. */
static uint32_t list_head;
static uint16_t receives_taken;
static uint16_t receives_rung;

static int create_srq(void **state)
{
    struct vb_qp_config config = qp_config;

    create_queues(state);
    list_head = 0;
    receives_taken = 0;
    receives_rung = 0;
    config.srq = &srq;
    assert_int_equal(vb_create_srq(&queues.page, &srq,
                                   &(struct vb_srq_config){
                                       .number = VB_ANY_NUMBER, .wrs = ASKED_DEPTH, .sges = 3}),
                     0);
    depth = srq.shape.granted_wrs;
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

static struct vb_sge sge_at(uint32_t slot, size_t index)
{
    const uint8_t *entry = wqe_at(slot) + index * VB_MELLANOX_DATA_BYTES;
    struct vb_hns_data own = vb_hns_data_unpack(entry);
    struct vb_mellanox_data linked = vb_mellanox_data_unpack(entry + VB_MELLANOX_SRQ_LINK_BYTES);

    if (format == VB_FORMAT_HNS)
        return (struct vb_sge){own.address, own.length, own.key};
    return (struct vb_sge){linked.address, linked.length, linked.key};
}

static void take_doorbells(void)
{
    for (unsigned i = 0; i < fake.doorbell_count; i++) {
        struct vb_hns_doorbell hns = vb_hns_doorbell_unpack(doorbell_bytes(i));

        if (fake.doorbells[i].address == queues.page.address + VB_TAVOR_RECEIVE_DOORBELL)
            receives_rung += vb_tavor_receive_doorbell_unpack(doorbell_bytes(i)).count;
        else if (format == VB_FORMAT_HNS && hns.command == VB_HNS_COMMAND_SHARED_RECEIVE)
            receives_rung = (uint16_t)hns.index;
    }
    fake.doorbell_count = 0;
}

static uint16_t receives_posted(void)
{
    take_doorbells();
    if (format == VB_FORMAT_TAVOR || format == VB_FORMAT_HNS)
        return receives_rung;
    /* The records of the others all count in their first word. */
    return (uint16_t)vb_mellanox_counter_unpack(srq.record.host).count;
}

static bool can_take(void)
{
    return receives_taken != receives_posted();
}

static uint32_t take(void)
{
    uint32_t slot = list_head;
    size_t entry = receives_taken % srq.shape.ring.slots;

    assert_true(can_take());
    receives_taken++;
    if (format == VB_FORMAT_HNS)
        return vb_hns_index_entry_unpack(srq.record.host + entry * VB_HNS_INDEX_ENTRY_BYTES).slot;
    /* A slot of this SRQ is one unit of an address. */
    if (format == VB_FORMAT_TAVOR || format == VB_FORMAT_ARBEL)
        list_head = vb_mthca_next_unpack(wqe_at(slot)).next_address;
    else
        list_head = vb_mellanox_srq_link_unpack(wqe_at(slot)).next;
    return slot;
}

/* Its id is the count of those before it, and also the address in each SGE. */
static int post(uint32_t sge_count)
{
    struct vb_sge sge = {srq.queue.posted, 1, 1};
    struct vb_sge sges[] = {sge, sge, sge, sge, sge};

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
    } held[MAX_DEPTH];
    uint32_t held_count = 0;
    uint32_t in_use = 0;

    (void)state;
    for (unsigned round = 0; round < ROUNDS; round++) {
        if (vb_random_percent(&random, 50)) {
            assert_int_equal(post(1), in_use == depth ? VB_ERROR_QUEUE_FULL : 0);
            in_use += in_use < depth;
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
    struct vb_receive_wr chain[MAX_DEPTH + 2] = {0};
    const struct vb_receive_wr *refused;

    (void)state;
    for (size_t i = 0; i + 1 < COUNT_OF(chain); i++)
        chain[i].next = &chain[i + 1];
    assert_int_equal(vb_post_srq_receive(&srq, chain, &refused), VB_ERROR_QUEUE_FULL);
    assert_ptr_equal(refused, &chain[depth]);
    assert_int_equal(receives_posted(), depth);
}

static void test_short_list_ends_in_the_slot_of_a_long_one(void **state)
{
    (void)state;
    for (uint32_t id = 0; id <= depth; id++) {
        assert_int_equal(post(3), 0);
        finish(take(), id, false);
    }
    assert_int_equal(post(1), 0);
    assert_int_equal(take(), 0);
    assert_int_equal(sge_at(0, 1).key, format == VB_FORMAT_HNS ? 0 : VB_MELLANOX_END_KEY);
}

static void test_misuse_is_refused(void **state)
{
    struct vb_wc wc;

    (void)state;
    assert_int_equal(post(5), VB_ERROR_SGES);
    assert_int_equal(vb_post_receive(&user, &(struct vb_receive_wr){0}, NULL), VB_ERROR_ON_SRQ);
    assert_int_equal(vb_modify_srq(&srq, depth + 1), VB_ERROR_RANGE);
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

    return run_on_formats(VB_FEATURE_SRQ, tests, COUNT_OF(tests));
}
