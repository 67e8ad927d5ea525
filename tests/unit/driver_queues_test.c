/* Posting and polling beyond what the vectors show: refusals, wrong CQEs, flushes and purges. */
#include "tests/unit/driver_fake.h"

#include "sim/random.h"

#include <string.h>

enum { CQ_ENTRIES = 10, USER_TAG = 0x123456 };

static struct fake_engine fake;
static struct fake_queues queues;
static struct vb_qp *const qp = &queues.qp;
static struct vb_qp_config config = {
    .number = VB_ANY_NUMBER,
    .send_cq = &queues.cq,
    .receive_cq = &queues.cq,
    .caps = {4, 16, 1, 1, 8},
    .user_tag = USER_TAG,
};
static enum vb_format format;
static uint32_t cq_producer;

static int create_queues(void **state)
{
    (void)state;
    cq_producer = 0;
    fake_open(&fake);
    fake_create_queues(&fake, &queues, format, VB_ANY_NUMBER, CQ_ENTRIES, config);
    return 0;
}

static int destroy_queues(void **state)
{
    (void)state;
    fake_destroy_queues(&queues);
    fake_close(&fake);
    return 0;
}

/* A receive CQE, as the engine would write it. */
struct receive_cqe {
    uint32_t qp_number;
    uint32_t index;
    uint32_t immediate; /* 0 for none */
    bool failed;
    bool wrong_tag;
};

static uint8_t *produce_slot(size_t bytes, bool *odd_lap)
{
    *odd_lap = cq_producer / queues.cq.slots % 2;
    return queues.cq.ring.host + cq_producer++ % queues.cq.slots * bytes;
}

static void write_irdma_cqe(struct receive_cqe what)
{
    bool odd_lap;
    uint8_t *slot = produce_slot(VB_IRDMA_CQE_BYTES, &odd_lap);
    struct vb_irdma_cqe cqe = {
        .user_tag = USER_TAG + what.wrong_tag,
        .qpn = what.qp_number,
        .minor_error = what.failed ? VB_IRDMA_FLUSH_LOCAL_LENGTH : 0,
        .major_error = what.failed ? VB_IRDMA_FLUSH_MAJOR : 0,
        .wqe_index = (uint16_t)(what.index % qp->shape.rq.slots),
        .extended = what.immediate != 0,
        .error = what.failed,
        .valid = !odd_lap,
    };

    vb_irdma_cqe_pack(&cqe, slot);
    if (cqe.extended) {
        slot = produce_slot(VB_IRDMA_CQE_BYTES, &odd_lap);
        vb_irdma_cqe_extension_pack(
            &(struct vb_irdma_cqe_extension){what.immediate, true, !odd_lap}, slot);
    }
}

static void write_mlx5_cqe(struct receive_cqe what)
{
    struct vb_mlx5_cqe cqe = {
        .user_index = USER_TAG + what.wrong_tag,
        .immediate = what.immediate,
        .syndrome = VB_MLX5_SYNDROME_LOCAL_LENGTH,
        .qpn = what.qp_number,
        .wqe_index = (uint16_t)what.index,
        .kind = what.immediate ? VB_MLX5_CQE_KIND_RECEIVE_SEND_IMMEDIATE
                               : VB_MLX5_CQE_KIND_RECEIVE_SEND,
    };
    uint8_t *slot = produce_slot(VB_MLX5_CQE_BYTES, &cqe.owner);

    if (what.failed)
        cqe.kind = VB_MLX5_CQE_KIND_RECEIVE_ERROR;
    vb_mlx5_cqe_pack(&cqe, slot);
}

static void write_cqe(struct receive_cqe what)
{
    (format == VB_FORMAT_IRDMA ? write_irdma_cqe : write_mlx5_cqe)(what);
}

/* Its id is its index in the RQ. */
static uint32_t post_receive(struct vb_qp *to)
{
    uint32_t index = to->rq.posted;

    assert_int_equal(vb_post_receive(to, &(struct vb_receive_wr){.id = index}, NULL), 0);
    return index;
}

static void raise_event(enum vb_event_type type, uint32_t number)
{
    assert_true(fake_write_event(&fake, (struct vb_event_entry){type, .number = number}));
    vb_process_events(&fake.device);
}

/* Runs the commands that nobody waits for, and returns how many there were. */
static unsigned run_flushes(void)
{
    unsigned before = fake.commands_run;

    do
        fake_answer_command(&fake);
    while (vb_process_events(&fake.device) > 0);
    if (fake.commands_run != before)
        assert_int_equal(fake.last_command[0], VB_COMMAND_OPCODE_FLUSH_QP);
    return fake.commands_run - before;
}

static void test_chain_stops_at_the_refused_request(void **state)
{
    static const uint8_t data[1024];
    const struct vb_sge sges[] = {{(uintptr_t)data, sizeof data, 1}, {0, 1U << 31, 1}};
    const struct {
        struct vb_send_wr wr;
        int result;
    } cases[] = {
        {{.opcode = VB_WR_READ + 1}, VB_ERROR_OPCODE},
        {{.sges = sges, .sge_count = 2}, VB_ERROR_SGES},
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

static void test_staged_wqe_can_be_damaged(void **state)
{
    (void)state;
    assert_int_equal(vb_stage_send(qp, &(struct vb_send_wr){.flags = VB_WR_SIGNALLED}, NULL), 0);
    vb_replace_last_opcode(qp, 0x2a);
    if (format == VB_FORMAT_IRDMA)
        assert_int_equal(vb_irdma_wqe_unpack(vb_last_wqe(qp)).op, 0x2a);
    else
        assert_int_equal(vb_mlx5_control_unpack(vb_last_wqe(qp)).op, 0x2a);
    assert_int_equal(fake.doorbell_count, 0);
    vb_ring_send(qp);
    assert_int_equal(fake.doorbell_count, 1);
}

static void test_reset_leaves_no_old_wqe(void **state)
{
    const struct vb_block *blocks[] = {&qp->sq.ring, &qp->rq.ring, &qp->record};

    (void)state;
    post_receive(qp);
    assert_int_equal(vb_post_send(qp, &(struct vb_send_wr){0}, NULL), 0);
    assert_int_equal(vb_move_qp(qp, VB_QP_STATE_RESET), 0);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        for (size_t at = 0; at < blocks[i]->bytes; at++)
            assert_int_equal(blocks[i]->host[at], 0);
}

static void test_wrong_cqes_are_reported(void **state)
{
    const struct {
        struct receive_cqe cqe;
        int result;
    } cases[] = {
        {{.qp_number = qp->number + 1, .index = 1}, VB_ERROR_CQE_QP},
        {{.qp_number = qp->number, .index = 1, .wrong_tag = true}, VB_ERROR_CQE_QP},
        {{.qp_number = qp->number, .index = 0}, VB_ERROR_CQE_INDEX}, /* completed twice */
        {{.qp_number = qp->number, .index = 2}, VB_ERROR_CQE_INDEX}, /* never posted */
    };
    struct vb_wc completions[2];

    (void)state;
    write_cqe((struct receive_cqe){qp->number, .index = post_receive(qp)});
    post_receive(qp);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cq_producer = 1;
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
    write_cqe((struct receive_cqe){qp->number, .index = post_receive(qp), .failed = true});
    assert_int_equal(vb_poll_cq(&queues.cq, &completion, 1), 1);
    assert_int_equal(qp->state, VB_QP_STATE_ERR);
    assert_int_equal(run_flushes(), 0);
    post_receive(qp);
    assert_int_equal(run_flushes(), 1);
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
    assert_int_equal(vb_create_qp(&queues.page, &victim, &config), 0);
    for (unsigned round = 0; round < 500; round++) {
        struct receive_cqe kept[CQ_ENTRIES];
        struct vb_wc polled[CQ_ENTRIES];
        unsigned kept_count = 0;

        assert_int_equal(vb_move_qp(&victim, VB_QP_STATE_INIT), 0);
        for (unsigned left = vb_random_below(&random, CQ_ENTRIES + 1); left > 0; left--) {
            struct vb_qp *owner = vb_random_percent(&random, 50) ? qp : &victim;
            struct receive_cqe cqe = {owner->number, .index = post_receive(owner)};

            cqe.immediate = vb_random_percent(&random, 50) ? (uint32_t)vb_random_next(&random) : 0;
            write_cqe(cqe);
            if (owner == qp)
                kept[kept_count++] = cqe;
        }
        if (round % 2 == 0) {
            assert_int_equal(vb_move_qp(&victim, VB_QP_STATE_RESET), 0);
        } else {
            assert_int_equal(vb_destroy_qp(&victim), 0);
            assert_int_equal(vb_create_qp(&queues.page, &victim, &config), 0);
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
    write_cqe((struct receive_cqe){qp->number, .index = post_receive(qp), .failed = true});
    write_cqe((struct receive_cqe){qp->number, .failed = true});
    assert_int_equal(vb_poll_cq(&queues.cq, polled, 2), 1);
    assert_int_equal(vb_irdma_cq_shadow_unpack(queues.cq.record.host).consumer, 2);
}

static void test_irdma_waits_for_both_halves(void **state)
{
    uint8_t *second_half = queues.cq.ring.host + VB_IRDMA_CQE_BYTES;
    struct vb_wc polled;

    (void)state;
    write_cqe((struct receive_cqe){qp->number, .index = post_receive(qp), .immediate = 7});
    memset(second_half, 0, VB_IRDMA_CQE_BYTES);
    assert_int_equal(vb_poll_cq(&queues.cq, &polled, 1), 0);
    vb_irdma_cqe_extension_pack(&(struct vb_irdma_cqe_extension){7, true, true}, second_half);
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

#define WITH_QUEUES(test) cmocka_unit_test_setup_teardown(test, create_queues, destroy_queues)

int main(void)
{
    const struct CMUnitTest common_tests[] = {
        WITH_QUEUES(test_chain_stops_at_the_refused_request),
        WITH_QUEUES(test_staged_wqe_can_be_damaged),
        WITH_QUEUES(test_reset_leaves_no_old_wqe),
        WITH_QUEUES(test_wrong_cqes_are_reported),
        WITH_QUEUES(test_late_receives_are_flushed),
        WITH_QUEUES(test_error_event_flushes_outstanding_receives),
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

    format = VB_FORMAT_IRDMA;
    failures += cmocka_run_group_tests_name("irdma", common_tests, NULL, NULL);
    failures += cmocka_run_group_tests_name("irdma alone", irdma_tests, NULL, NULL);
    format = VB_FORMAT_MLX5;
    failures += cmocka_run_group_tests_name("mlx5", common_tests, NULL, NULL);
    return failures;
}
