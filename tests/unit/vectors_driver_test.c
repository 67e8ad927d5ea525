/* Given the calls that the stock providers got, the driver writes and returns what they did. */
#include "tests/unit/vectors_file.h"

#include <stdlib.h>
#include <string.h>

enum { POLL_LIMIT = 8 };

struct replay {
    const struct scenario *scenario;
    struct fake_engine fake;
    struct fake_queues queues;
    struct image provider;
    const json_t *step;
};

static struct vb_qp_caps read_caps(const json_t *caps)
{
    return (struct vb_qp_caps){
        .send_wrs = (uint32_t)number(caps, "max_send_wr"),
        .receive_wrs = (uint32_t)number(caps, "max_recv_wr"),
        .send_sges = (uint32_t)number(caps, "max_send_sge"),
        .receive_sges = (uint32_t)number(caps, "max_recv_sge"),
        .inline_bytes = (uint32_t)number(caps, "max_inline_data"),
    };
}

static void check_shape(struct vb_ring_shape shape, const json_t *ring)
{
    assert_int_equal(shape.slots, number(ring, "slots"));
    assert_int_equal(1U << shape.stride_log, number(ring, "stride"));
}

static void create_queues(struct replay *replay)
{
    const json_t *setup = replay->scenario->setup;
    const struct vb_qp_shape *shape = &replay->queues.qp.shape;
    struct vb_qp_caps granted = read_caps(member(setup, "cap_granted"));
    struct vb_qp_config config = {
        .number = (uint32_t)number(setup, "qpn"),
        .caps = read_caps(member(setup, "cap_asked")),
        .user_tag = scenario_user_tag(replay->scenario),
    };

    fake_create_queues(&replay->fake, &replay->queues, replay->scenario->format,
                       (uint32_t)number(setup, "cq.cqn"), (uint32_t)number(setup, "cq.cqe_asked"),
                       config);
    assert_memory_equal(&shape->granted, &granted, sizeof granted);
    check_shape(shape->sq, member(setup, "sq"));
    check_shape(shape->rq, member(setup, "rq"));
    assert_int_equal(replay->queues.cq.slots, number(setup, "cq.slots"));
}

static void check_block(const struct replay *replay, const char *name, const struct vb_block *block,
                        enum region region, size_t offset)
{
    const uint8_t *expected = replay->provider.bytes[region] + offset;

    for (size_t i = 0; i < block->bytes && offset + i < replay->provider.size[region]; i++)
        if (block->host[i] != expected[i])
            fail_msg("step %d: byte %zu of the %s is %#x, and the provider's is %#x",
                     (int)number(replay->step, "step"), i, name, block->host[i], expected[i]);
}

static void check_memory(const struct replay *replay)
{
    const json_t *setup = replay->scenario->setup;
    const struct vb_qp *qp = &replay->queues.qp;

    check_block(replay, "SQ", &qp->sq.ring, REGION_QP, number(setup, "sq.off"));
    check_block(replay, "RQ", &qp->rq.ring, REGION_QP, number(setup, "rq.off"));
    check_block(replay, "QP's record", &qp->record, REGION_QP_RECORD, 0);
    check_block(replay, "CQ", &replay->queues.cq.ring, REGION_CQ, 0);
    check_block(replay, "CQ's record", &replay->queues.cq.record, REGION_CQ_RECORD, 0);
}

/*
 * The driver does not use BlueFlame, whose first store is the plain doorbell in another register,
 * and it does not ring after a post that it refused, as irdma's provider does.
 */
static void check_doorbells(struct replay *replay)
{
    const json_t *stores = member(replay->step, "mmio");
    bool is_post = text_is(replay->step, "kind", "post_send");
    bool refused = is_post && number(replay->step, "ret") != 0;
    bool blueflame = is_post && replay->scenario->blueflame;
    size_t count = blueflame ? 1 : json_array_size(stores);

    assert_int_equal(replay->fake.doorbell_count, refused ? 0 : count);
    for (size_t i = 0; i < replay->fake.doorbell_count; i++) {
        struct fake_doorbell expected = read_doorbell(json_array_get(stores, i));
        struct fake_doorbell rung = replay->fake.doorbells[i];

        if (blueflame)
            expected.address = VB_MLX5_SQ_DOORBELL;
        assert_int_equal(rung.address, replay->queues.page.address + expected.address);
        assert_int_equal(rung.bytes, expected.bytes);
        assert_int_equal(rung.value, expected.value);
    }
    replay->fake.doorbell_count = 0;
}

static void check_completion(const struct vb_wc *wc, const json_t *expected)
{
    assert_int_equal(wc->id, number(expected, "wr_id"));
    assert_int_equal(wc->status, number(expected, "status"));
    assert_int_equal(wc->qp_number, number(expected, "qp_num"));
    if (wc->status != VB_WC_SUCCESS)
        return;
    assert_int_equal(wc->opcode, number(expected, "opcode"));
    assert_int_equal(wc->is_send, wc->opcode < VB_WC_RECEIVE);
    /* Verbs leaves the rest undefined for sends and writes, and the two providers differ there. */
    if (!wc->is_send || wc->opcode == VB_WC_READ) {
        assert_int_equal(wc->length, number(expected, "byte_len"));
        assert_int_equal(wc->has_immediate, number(expected, "wc_flags") == WC_WITH_IMMEDIATE);
    }
    if (wc->has_immediate)
        assert_int_equal(wc->immediate, number(expected, "imm"));
}

static void replay_poll(struct replay *replay)
{
    struct vb_cq *cq = &replay->queues.cq;
    struct image ring = {.bytes[REGION_CQ] = cq->ring.host, .size[REGION_CQ] = cq->ring.bytes};
    struct vb_wc completions[POLL_LIMIT];

    apply_patches(&replay->provider, member(replay->step, "cqe_in"));
    apply_patches(&ring, member(replay->step, "cqe_in"));

    int count = vb_poll_cq(cq, completions, POLL_LIMIT);

    assert_int_equal(count, number(replay->step, "ret"));
    for (int i = 0; i < count; i++)
        check_completion(&completions[i], json_array_get(member(replay->step, "wc"), i));
}

static void make_call(struct replay *replay)
{
    const json_t *step = replay->step;
    struct vb_qp *qp = &replay->queues.qp;
    struct chain chain;

    if (text_is(step, "kind", "poll_cq")) {
        replay_poll(replay);
    } else if (text_is(step, "kind", "req_notify_cq")) {
        assert_int_equal(vb_arm_cq(&replay->queues.cq, number(step, "solicited_only")), 0);
    } else if (text_is(step, "kind", "post_recv")) {
        read_chain(&chain, step);
        assert_int_equal(vb_post_receive(qp, chain.receives, NULL), 0);
    } else {
        read_chain(&chain, step);
        assert_int_equal(vb_post_send(qp, chain.sends, NULL),
                         number(step, "ret") ? VB_ERROR_OPCODE : 0);
    }
}

/* irdma's provider leaves an earlier SGE in a receive that has none. The driver must not. */
static void mend_stale_sge(struct replay *replay)
{
    const json_t *patch = json_array_get(member(replay->step, "mem"), 0);

    vb_irdma_fragment_pack(&(struct vb_irdma_fragment){.valid = true},
                           replay->provider.bytes[REGION_QP] + number(patch, "off"));
}

static void test_scenario(void **state)
{
    struct replay replay = {.scenario = *state};
    const json_t *steps = replay.scenario->steps;

    size_regions(&replay.provider, replay.scenario);
    for (int region = 0; region < REGION_COUNT; region++)
        replay.provider.bytes[region] = test_calloc(1, replay.provider.size[region]);
    fake_open(&replay.fake);
    create_queues(&replay);
    replay.step = replay.scenario->setup;
    apply_patches(&replay.provider, member(replay.step, "mem"));
    check_memory(&replay);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        replay.step = json_array_get(steps, i);
        make_call(&replay);
        apply_patches(&replay.provider, member(replay.step, "mem"));
        if (json_object_get(replay.step, "note") && text_is(replay.step, "kind", "post_recv"))
            mend_stale_sge(&replay);
        check_memory(&replay);
        check_doorbells(&replay);
    }
    fake_destroy_queues(&replay.queues);
    fake_close(&replay.fake);
    for (int region = 0; region < REGION_COUNT; region++)
        test_free(replay.provider.bytes[region]);
}

int main(void)
{
    return run_scenarios(NULL, test_scenario);
}
