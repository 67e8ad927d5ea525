/* Posting and polling beyond what the vectors show: refusals, wrong CQEs, flushes and purges. */
#include "tests/unit/driver_bench.h"

#include "sim/random.h"

#include <string.h>

static void test_chain_stops_at_the_refused_request(void **state)
{
    static const uint8_t data[1024];
    const struct vb_sge sges[] = {{(uintptr_t)data, sizeof data, 1}, {0, 1U << 31, 1}, {0}};
    const struct {
        struct vb_send_wr wr;
        int result;
    } cases[] = {
        {{.opcode = (enum vb_wr_opcode)VB_WR_OPCODE_LIMIT}, VB_ERROR_OPCODE},
        {{.sges = sges, .sge_count = 3}, VB_ERROR_SGES},
        {{.sges = &sges[1], .sge_count = 1}, VB_ERROR_RANGE},
        {{.flags = VB_WR_INLINE, .sges = sges, .sge_count = 1}, VB_ERROR_INLINE},
        {{.opcode = VB_WR_READ, .flags = VB_WR_INLINE}, VB_ERROR_INLINE},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct vb_send_wr good = {.next = &cases[i].wr};
        const struct vb_send_wr *refused = NULL;

        fake.doorbell_count = 0;
        assert_int_equal(vb_post_send(qp, &good, &refused), cases[i].result);
        assert_ptr_equal(refused, &cases[i].wr);
        assert_int_equal(qp->sq.posted, 1);
        assert_int_equal(fake.doorbell_count, 1);
        assert_int_equal(vb_move_qp(qp, VB_QP_STATE_RESET), 0);
        assert_int_equal(vb_post_send(qp, &good, NULL), VB_ERROR_STATE);
        assert_int_equal(vb_post_receive(qp, &(struct vb_receive_wr){0}, NULL), VB_ERROR_STATE);
        assert_int_equal(vb_move_qp(qp, VB_QP_STATE_RTS), 0);
    }
}

/* tavor and arbel keep the opcode of a post's first WQE in its doorbell too. */
static unsigned opcode_rung(void)
{
    switch (format) {
    case VB_FORMAT_IRDMA:
        return vb_irdma_wqe_unpack(vb_last_wqe(qp)).op;
    case VB_FORMAT_MLX5:
        return vb_mlx5_control_unpack(vb_last_wqe(qp)).op;
    case VB_FORMAT_MLX4:
        return vb_mlx4_control_unpack(vb_last_wqe(qp)).op;
    case VB_FORMAT_TAVOR:
        return vb_tavor_send_doorbell_unpack(doorbell_bytes(0)).op;
    case VB_FORMAT_ARBEL:
        return vb_arbel_send_doorbell_unpack(doorbell_bytes(0)).op;
    case VB_FORMAT_HNS:
        break;
    }
    return vb_hns_wqe_unpack(vb_last_wqe(qp)).op;
}

static void test_staged_wqe_can_be_damaged(void **state)
{
    (void)state;
    assert_int_equal(vb_stage_send(qp, &(struct vb_send_wr){.flags = VB_WR_SIGNALLED}, NULL), 0);
    vb_replace_last_opcode(qp, 0x1d);
    assert_int_equal(fake.doorbell_count, 0);
    vb_ring_send(qp);
    assert_int_equal(fake.doorbell_count, 1);
    assert_int_equal(opcode_rung(), 0x1d);
}

static void test_reset_leaves_the_rings_as_new(void **state)
{
    const struct vb_block *blocks[] = {&qp->sq.ring, &qp->rq.ring, &qp->record};
    uint8_t *copies[COUNT_OF(blocks)];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        copies[i] = test_malloc(blocks[i]->bytes);
        for (size_t at = 0; at < blocks[i]->bytes; at++)
            copies[i][at] = blocks[i]->host[at];
    }
    post_receive(qp);
    assert_int_equal(vb_post_send(qp, &(struct vb_send_wr){0}, NULL), 0);
    assert_memory_not_equal(copies[0], blocks[0]->host, blocks[0]->bytes);
    assert_int_equal(vb_move_qp(qp, VB_QP_STATE_RESET), 0);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        assert_memory_equal(copies[i], blocks[i]->host, blocks[i]->bytes);
        test_free(copies[i]);
    }
}

static void test_wrong_cqes_are_reported(void **state)
{
    const struct {
        struct test_cqe cqe;
        int result;
    } cases[] = {
        {{.qp_number = qp->number + 1, .index = 1}, VB_ERROR_CQE_QP},
        {{.qp_number = qp->number, .index = 1, .wrong_tag = true}, VB_ERROR_CQE_QP},
        {{.qp_number = qp->number, .index = 0}, VB_ERROR_CQE_INDEX}, /* completed twice */
        {{.qp_number = qp->number, .index = 2}, VB_ERROR_CQE_INDEX}, /* never posted */
    };
    struct vb_wc completions[2];

    (void)state;
    write_cqe((struct test_cqe){qp->number, .index = post_receive(qp)});
    post_receive(qp);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (cases[i].cqe.wrong_tag && qp->user_tag == 0)
            continue;
        producer.count = 1;
        write_cqe(cases[i].cqe);
        if (i == 0)
            assert_int_equal(vb_poll_cq(&queues.cq, completions, 2), 1);
        assert_int_equal(vb_poll_cq(&queues.cq, completions, 2), cases[i].result);
    }
}

static void test_late_receives_are_flushed(void **state)
{
    struct vb_wc completion;

    (void)state;
    write_cqe((struct test_cqe){qp->number, .index = post_receive(qp), .failed = true});
    assert_int_equal(vb_poll_cq(&queues.cq, &completion, 1), 1);
    assert_int_equal(qp->state, VB_QP_STATE_ERR);
    assert_int_equal(run_flushes(), 0);
    post_receive(qp);
    /* tavor's receive doorbell does it. */
    assert_int_equal(run_flushes(), format != VB_FORMAT_TAVOR);
    if (format == VB_FORMAT_TAVOR)
        return;
    assert_true(vb_flush_qp_command_unpack(fake.last_command).rq);
    post_receive(qp);
    /* irdma's flush CQE has not been polled, so it covers this one too. */
    assert_int_equal(run_flushes(), format == VB_FORMAT_IRDMA ? 0 : 1);
}

static void test_error_event_flushes_outstanding_receives(void **state)
{
    (void)state;
    post_receive(qp);
    raise_event(VB_EVENT_TYPE_QP_FAILED, qp->number);
    assert_int_equal(run_flushes(), 1);
    /* An answer to an earlier modify does not bring the QP back. */
    assert_int_equal(vb_move_qp(qp, VB_QP_STATE_RTS), 0);
    assert_int_equal(qp->state, VB_QP_STATE_ERR);
}

static void test_a_ud_qp_outlives_a_lone_error(void **state)
{
    struct vb_qp_config config = qp_config;
    struct vb_qp ud;
    struct vb_wc polled[2];

    (void)state;
    config.type = VB_QP_TYPE_UD;
    assert_int_equal(vb_create_qp(&queues.page, &ud, &config), 0);
    assert_int_equal(vb_move_qp(&ud, VB_QP_STATE_RTS), 0);
    write_cqe(
        (struct test_cqe){ud.number, .index = post_receive(&ud), .failed = true, .lone = true});
    post_receive(&ud);
    assert_int_equal(vb_poll_cq(&queues.cq, polled, 2), 1);
    assert_int_equal(polled[0].status, VB_WC_LOCAL_LENGTH);
    assert_int_equal(ud.state, VB_QP_STATE_RTS);
    assert_int_equal(vb_destroy_qp(&ud), 0);
}

static void answer_and_fail_again(void)
{
    fake_answer_command(&fake);
    fake_write_event(&fake, (struct vb_event_entry){VB_EVENT_TYPE_SQ_FAILED, .number = qp->number});
}

static void test_sqe_keeps_its_order_with_answers(void **state)
{
    (void)state;
    raise_event(VB_EVENT_TYPE_SQ_FAILED, qp->number);
    assert_int_equal(qp->state, VB_QP_STATE_SQE);
    assert_int_equal(vb_post_send(qp, &(struct vb_send_wr){0}, NULL), 0);
    fake.yield = answer_and_fail_again;
    assert_int_equal(vb_move_qp(qp, VB_QP_STATE_RTS), 0);
    assert_int_equal(qp->state, VB_QP_STATE_SQE);
    fake.yield = NULL;
    fake_write_event(&fake, (struct vb_event_entry){VB_EVENT_TYPE_SQ_FAILED, .number = qp->number});
    assert_int_equal(vb_move_qp(qp, VB_QP_STATE_RTS), 0);
    assert_int_equal(qp->state, VB_QP_STATE_RTS);
}

static void test_flush_waits_for_room_in_the_command_ring(void **state)
{
    (void)state;
    assert_int_equal(vb_post_send(qp, &(struct vb_send_wr){0}, NULL), 0);
    for (unsigned i = 0; i < 4; i++)
        raise_event(VB_EVENT_TYPE_QP_FATAL, qp->number);
    /* Two fill the ring, and the other two are merged. */
    assert_int_equal(run_flushes(), 3);
    assert_true(vb_flush_qp_command_unpack(fake.last_command).sq);
}

static void test_a_flush_that_always_fails_is_given_up(void **state)
{
    unsigned resumes = 0;

    (void)state;
    post_receive(qp);
    do
        raise_event(VB_EVENT_TYPE_QP_FATAL, qp->number);
    while (run_flushes() > 0 && ++resumes < 1000);
    assert_in_range(resumes, 2, 100);
}

/* Each round leaves a random mix of two QPs' CQEs in the ring, and resets or destroys one QP. */
static void test_purge_spares_other_qps(void **state)
{
    struct vb_random random = {1};
    struct vb_qp victim;

    (void)state;
    assert_int_equal(vb_create_qp(&queues.page, &victim, &qp_config), 0);
    for (unsigned round = 0; round < 500; round++) {
        struct test_cqe kept[CQ_ENTRIES];
        struct vb_wc polled[CQ_ENTRIES];
        unsigned kept_count = 0;

        assert_int_equal(vb_move_qp(&victim, VB_QP_STATE_INIT), 0);
        for (unsigned left = vb_random_below(&random, CQ_ENTRIES + 1); left > 0; left--) {
            struct vb_qp *owner = vb_random_percent(&random, 50) ? qp : &victim;
            struct test_cqe cqe = {owner->number, .index = post_receive(owner)};

            cqe.immediate = vb_random_percent(&random, 50) ? (uint32_t)vb_random_next(&random) : 0;
            write_cqe(cqe);
            if (owner == qp)
                kept[kept_count++] = cqe;
        }
        if (round % 2 == 0) {
            assert_int_equal(vb_move_qp(&victim, VB_QP_STATE_RESET), 0);
        } else {
            assert_int_equal(vb_destroy_qp(&victim), 0);
            assert_int_equal(vb_create_qp(&queues.page, &victim, &qp_config), 0);
        }
        assert_int_equal(vb_poll_cq(&queues.cq, polled, CQ_ENTRIES), kept_count);
        for (unsigned i = 0; i < kept_count; i++) {
            assert_int_equal(polled[i].id, kept[i].index);
            assert_int_equal(polled[i].immediate, kept[i].immediate);
        }
    }
    assert_int_equal(vb_destroy_qp(&victim), 0);
}

static void test_irdma_steps_over_a_stale_flush(void **state)
{
    struct vb_wc polled[2];

    (void)state;
    write_cqe((struct test_cqe){qp->number, .index = post_receive(qp), .failed = true});
    write_cqe((struct test_cqe){qp->number, .failed = true});
    assert_int_equal(vb_poll_cq(&queues.cq, polled, 2), 1);
    assert_int_equal(vb_irdma_cq_shadow_unpack(queues.cq.record.host).consumer, 2);
}

static void test_irdma_waits_for_both_halves(void **state)
{
    uint8_t *second_half = producer.ring + VB_IRDMA_CQE_BYTES;
    struct vb_wc polled;

    (void)state;
    write_cqe((struct test_cqe){qp->number, .index = post_receive(qp), .immediate = 7});
    memset(second_half, 0, VB_IRDMA_CQE_BYTES);
    assert_int_equal(vb_poll_cq(&queues.cq, &polled, 1), 0);
    vb_irdma_cqe_extension_pack(
        &(struct vb_irdma_cqe_extension){.immediate = 7, .has_immediate = true, .valid = true},
        second_half);
    assert_int_equal(vb_poll_cq(&queues.cq, &polled, 1), 1);
}

static void test_irdma_forwards_only_new_and_wider_arms(void **state)
{
    static const struct {
        bool solicited_only;
        unsigned doorbells;
    } arms[] = {{true, 1}, {true, 1}, {false, 2}, {true, 2}, {false, 2}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(arms); i++) {
        assert_int_equal(vb_arm_cq(&queues.cq, arms[i].solicited_only), 0);
        assert_int_equal(fake.doorbell_count, arms[i].doorbells);
    }
    raise_event(VB_EVENT_TYPE_COMPLETION, queues.cq.number);
    assert_int_equal(vb_arm_cq(&queues.cq, true), 0);
    assert_int_equal(fake.doorbell_count, 3);
    assert_false(vb_irdma_cq_shadow_unpack(queues.cq.record.host).arm_any);
}

int main(void)
{
    const struct CMUnitTest common_tests[] = {
        WITH_QUEUES(test_chain_stops_at_the_refused_request),
        WITH_QUEUES(test_staged_wqe_can_be_damaged),
        WITH_QUEUES(test_reset_leaves_the_rings_as_new),
        WITH_QUEUES(test_wrong_cqes_are_reported),
        WITH_QUEUES(test_late_receives_are_flushed),
        WITH_QUEUES(test_error_event_flushes_outstanding_receives),
        WITH_QUEUES(test_a_ud_qp_outlives_a_lone_error),
        WITH_QUEUES(test_sqe_keeps_its_order_with_answers),
        WITH_QUEUES(test_flush_waits_for_room_in_the_command_ring),
        WITH_QUEUES(test_a_flush_that_always_fails_is_given_up),
        WITH_QUEUES(test_purge_spares_other_qps),
    };
    const struct CMUnitTest irdma_tests[] = {
        WITH_QUEUES(test_irdma_steps_over_a_stale_flush),
        WITH_QUEUES(test_irdma_waits_for_both_halves),
        WITH_QUEUES(test_irdma_forwards_only_new_and_wider_arms),
    };
    int failures = 0;

    failures += run_on_formats(0, common_tests, COUNT_OF(common_tests));
    format = VB_FORMAT_IRDMA;
    failures += cmocka_run_group_tests_name("irdma alone", irdma_tests, NULL, NULL);
    cq_config.wide_slots = true;
    failures += cmocka_run_group_tests_name("irdma alone, wide slots", irdma_tests, NULL, NULL);
    return failures;
}
