/* Given the calls that the stock providers got, the driver writes and returns what they did. */
#include "tests/unit/vectors_file.h"

#include <stdlib.h>
#include <string.h>

enum { POLL_LIMIT = 8, SERVICE_LEVEL = 3 };

struct replay {
    const struct scenario *scenario;
    struct fake_engine fake;
    struct fake_queues queues;
    struct vb_srq srq;
    struct vb_address address;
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

/* HIP08 spends one entry of each receive on ending its list. */
static uint32_t reserved_sges(const struct scenario *scenario, uint64_t wrs)
{
    return scenario->is_hip08 && wrs > 0;
}

static struct vb_qp_config read_qp_config(const struct scenario *scenario)
{
    bool is_version_0 = scenario->blueflame && scenario->format == VB_FORMAT_MLX5;
    struct vb_qp_config config = {
        .number = VB_ANY_NUMBER,
        .type = scenario->type,
        .caps = read_caps(member(scenario->setup, "cap_asked")),
        .push = scenario->blueflame,
        .cqe_version_0 = is_version_0,
        .service_level = SERVICE_LEVEL,
        .user_tag = is_version_0 ? UINT64_MAX : scenario_user_tag(scenario),
    };

    config.caps.receive_sges += reserved_sges(scenario, config.caps.receive_wrs);
    return config;
}

static void create_srq(struct replay *replay, const json_t *srq)
{
    struct vb_srq_config config = {
        .number = (uint32_t)number(srq, "srqn"),
        .wrs = (uint32_t)number(srq, "max_wr_asked"),
        .sges = (uint32_t)number(srq, "max_sge_asked") + reserved_sges(replay->scenario, 1),
    };

    assert_int_equal(vb_create_srq(&replay->queues.page, &replay->srq, &config), 0);
    check_shape(replay->srq.shape.ring, srq);
}

static void create_address(struct replay *replay)
{
    const json_t *handle = member(replay->scenario->setup, "ah");
    struct vb_address_config config = scenario_address(replay->scenario);

    config.in_memory = vb_format_has(replay->scenario->format, VB_FEATURE_VECTORS_IN_MEMORY);
    assert_int_equal(vb_create_address(&replay->fake.device, &replay->address, &config), 0);
    replay->address.vector_key = (uint32_t)optional_number(handle, "av_lkey");
    replay->address.vector_address = optional_number(handle, "av_addr");
}

/* mthca's provider takes its grant from the kernel, whose stand-in only echoed the request. */
static void widen_echoed_grant(struct vb_qp_caps *granted, const json_t *setup,
                               enum vb_qp_type type)
{
    uint32_t room = (uint32_t)number(setup, "sq.stride") - (type == VB_QP_TYPE_UD ? 64 : 32);

    assert_in_range(granted->send_sges, 0, room / 16);
    assert_in_range(granted->inline_bytes, 0, room - 4);
    granted->send_sges = room / 16;
    granted->inline_bytes = room - 4;
}

static void check_grant(const struct scenario *scenario, const struct vb_qp_shape *shape)
{
    const json_t *setup = scenario->setup;
    struct vb_qp_caps granted = read_caps(member(setup, "cap_granted"));

    granted.receive_sges += reserved_sges(scenario, granted.receive_wrs);
    if (scenario->format == VB_FORMAT_TAVOR || scenario->format == VB_FORMAT_ARBEL)
        widen_echoed_grant(&granted, setup, scenario->type);
    assert_memory_equal(&shape->granted, &granted, sizeof granted);
    check_shape(shape->sq, member(setup, "sq"));
    if (!scenario->has_srq)
        check_shape(shape->rq, member(setup, "rq"));
    if (json_object_get(setup, "ext_sge"))
        check_shape(shape->extension, member(setup, "ext_sge"));
    else
        assert_int_equal(shape->extension.slots, 0);
}

static void create_queues(struct replay *replay)
{
    const struct scenario *scenario = replay->scenario;
    const json_t *setup = scenario->setup;
    struct vb_qp_config config = read_qp_config(scenario);

    fake_create_cq(&replay->fake, &replay->queues, scenario->format,
                   (struct vb_cq_config){.number = (uint32_t)number(setup, "cq.cqn"),
                                         .entries = (uint32_t)number(setup, "cq.cqe_asked"),
                                         .wide_slots = scenario->wide_cqes});
    assert_int_equal(replay->queues.cq.ring.slots, number(setup, "cq.slots"));
    if (scenario->has_srq) {
        create_srq(replay, member(setup, "srq"));
        config.srq = &replay->srq;
    }
    if (scenario->type == VB_QP_TYPE_UD)
        create_address(replay);
    config.number = (uint32_t)number(setup, "qpn");
    fake_create_qp(&replay->queues, config);
    check_grant(scenario, &replay->queues.qp.shape);
}

static void check_refusal(struct replay *replay)
{
    struct fake_queues *queues = &replay->queues;
    struct vb_qp_config config = read_qp_config(replay->scenario);
    struct vb_srq_config srq = {.number = VB_ANY_NUMBER, .wrs = 1, .sges = 1};

    fake_create_cq(&replay->fake, queues, replay->scenario->format,
                   (struct vb_cq_config){.entries = 1});
    config.send_cq = &queues->cq;
    config.receive_cq = &queues->cq;
    if (replay->scenario->has_srq) {
        assert_int_equal(vb_create_srq(&queues->page, &replay->srq, &srq), VB_ERROR_FEATURE);
    } else if (replay->scenario->is_hip08 && config.type == VB_QP_TYPE_UD) {
        /* The driver's hns is HIP09, which has UD. */
        assert_int_equal(vb_create_qp(&queues->page, &queues->qp, &config), 0);
        assert_int_equal(vb_destroy_qp(&queues->qp), 0);
    } else {
        assert_int_equal(vb_create_qp(&queues->page, &queues->qp, &config), VB_ERROR_FEATURE);
    }
    assert_int_equal(vb_destroy_cq(&queues->cq), 0);
}

/* The driver's bytes from `skipped` on, against a region of the provider's from `offset` on. */
static void check_block(const struct replay *replay, const char *name, const struct vb_block *block,
                        size_t skipped, enum region region, size_t offset)
{
    const uint8_t *expected = replay->provider.bytes[region];

    for (size_t i = skipped; i < block->bytes && offset < replay->provider.size[region];
         i++, offset++)
        if (block->host[i] != expected[offset])
            fail_msg("step %d: byte %zu of the %s is %#x, and the provider's is %#x",
                     (int)number(replay->step, "step"), i, name, block->host[i], expected[offset]);
}

/* HIP08 ends a scatter list with a mark, where HIP09 has zeros up to the end of the WQE. */
static void clear_after_marks(uint8_t *ring, struct vb_ring_shape shape)
{
    size_t stride = (size_t)1 << shape.stride_log;

    for (size_t at = 0; at < shape.slots * stride; at += VB_HNS_DATA_BYTES)
        if (vb_hns_data_unpack(ring + at).ends_list)
            memset(ring + at, 0, stride - at % stride);
}

static void check_receives(const struct replay *replay)
{
    bool has_srq = replay->scenario->has_srq;
    const struct vb_work_queue *queue = has_srq ? &replay->srq.queue : &replay->queues.qp.rq;
    enum region region = has_srq ? REGION_SRQ : REGION_QP;
    size_t offset = has_srq ? 0 : number(replay->scenario->setup, "rq.off");
    size_t overrun = replay->provider.overrun;

    if (replay->scenario->is_hip08)
        clear_after_marks(replay->provider.bytes[region] + offset, queue->shape);
    check_block(replay, "RQ or SRQ", &queue->ring, overrun, region, offset + overrun);
    for (size_t i = 0; i < overrun; i++)
        assert_int_equal(queue->ring.host[i], 0);
}

/* On InfiniBand, mlx4's provider copies a VLAN tag that it has never set into each UD send. */
static void clear_vlans(uint8_t *ring, struct vb_ring_shape shape)
{
    for (size_t slot = 0; slot < shape.slots; slot++) {
        uint8_t *segment =
            ring + (slot << shape.stride_log) + VB_MLX4_CONTROL_BYTES + VB_MTHCA_VECTOR_BYTES;
        struct vb_mellanox_destination destination = vb_mellanox_destination_unpack(segment);

        destination.vlan = 0;
        vb_mellanox_destination_pack(&destination, segment);
    }
}

/* Where a provider has two records, the driver keeps the second behind the first. */
static void check_memory(const struct replay *replay)
{
    const struct vb_qp *qp = &replay->queues.qp;
    const struct vb_cq *cq = &replay->queues.cq;
    const size_t *sizes = replay->provider.size;
    size_t sq_offset = number(replay->scenario->setup, "sq.off");

    if (replay->scenario->format == VB_FORMAT_MLX4 && qp->type == VB_QP_TYPE_UD)
        clear_vlans(replay->provider.bytes[REGION_QP] + sq_offset, qp->shape.sq);
    check_block(replay, "SQ", &qp->sq.ring, 0, REGION_QP, sq_offset);
    check_receives(replay);
    check_block(replay, "SRQ's record", &replay->srq.record, 0,
                sizes[REGION_SRQ_INDEX] ? REGION_SRQ_INDEX : REGION_SRQ_RECORD, 0);
    check_block(replay, "QP's record", &qp->record, 0, REGION_QP_RECORD, 0);
    check_block(replay, "QP's record", &qp->record, sizes[REGION_SQ_RECORD], REGION_SQ_RECORD, 0);
    check_block(replay, "CQ", &cq->ring.memory, 0, REGION_CQ, 0);
    check_block(replay, "CQ's record", &cq->record, 0, REGION_CQ_RECORD, 0);
    check_block(replay, "CQ's record", &cq->record, sizes[REGION_ARM_RECORD], REGION_ARM_RECORD, 0);
    check_block(replay, "address vector", &replay->address.vector, 0, REGION_ADDRESS_VECTOR, 0);
}

/* irdma's provider also rings after a post that it refused, and twice for a local invalidate. */
static void check_doorbells(struct replay *replay)
{
    const json_t *stores = member(replay->step, "mmio");
    size_t count = json_array_size(stores);

    if (replay->scenario->format == VB_FORMAT_IRDMA && text_is(replay->step, "kind", "post_send"))
        count = number(replay->step, "ret") == 0;
    assert_int_equal(replay->fake.doorbell_count, count);
    for (size_t i = 0; i < count; i++) {
        struct fake_doorbell expected = read_doorbell(json_array_get(stores, i));
        struct fake_doorbell rung = replay->fake.doorbells[i];

        assert_int_equal(rung.address, replay->queues.page.address + expected.address);
        assert_int_equal(rung.bytes, expected.bytes);
        assert_int_equal(rung.value, expected.value);
    }
    replay->fake.doorbell_count = 0;
}

/* The provider kept its page, and so its turn of the two registers, from scenario to scenario. */
static void join_blueflame_turn(struct replay *replay)
{
    const json_t *steps = replay->scenario->steps;

    for (size_t i = json_array_size(steps); i-- > 0;) {
        const json_t *step = json_array_get(steps, i);
        const json_t *store = json_array_get(member(step, "mmio"), 0);

        if (store && read_doorbell(store).address >= VB_MLX4_BLUEFLAME)
            replay->queues.page.pushes = read_doorbell(store).address / VB_MLX4_BLUEFLAME_BYTES;
    }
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
    /* Verbs leaves the rest undefined for sends and writes, and the providers differ there. */
    if (!wc->is_send || (wc->opcode >= VB_WC_READ && wc->opcode <= VB_WC_FETCH_ADD)) {
        assert_int_equal(wc->length, number(expected, "byte_len"));
        assert_int_equal(wc->has_grh * WC_GRH | wc->has_immediate * WC_WITH_IMMEDIATE |
                             wc->has_invalidated_key * WC_WITH_INVALIDATE,
                         number(expected, "wc_flags"));
    }
    assert_int_equal(wc->immediate, wc->has_immediate ? number(expected, "imm") : 0);
    assert_int_equal(wc->invalidated_key,
                     wc->has_invalidated_key ? number(expected, "invalidated_rkey") : 0);
    assert_int_equal(wc->source_qp, wc->has_grh ? number(expected, "src_qp") : 0);
}

static void replay_poll(struct replay *replay)
{
    struct vb_cq *cq = &replay->queues.cq;
    struct image ring = {.bytes[REGION_CQ] = cq->ring.memory.host,
                         .size[REGION_CQ] = cq->ring.memory.bytes};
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
    } else if (posts_receives(step)) {
        read_chain(&chain, step, NULL);
        assert_int_equal(replay->scenario->has_srq
                             ? vb_post_srq_receive(&replay->srq, chain.receives, NULL)
                             : vb_post_receive(qp, chain.receives, NULL),
                         0);
    } else {
        read_chain(&chain, step, &replay->address);

        int refusal = chain.sends[0].flags & VB_WR_INLINE ? VB_ERROR_INLINE : VB_ERROR_OPCODE;

        assert_int_equal(vb_post_send(qp, chain.sends, NULL), number(step, "ret") ? refusal : 0);
    }
}

static void replay_steps(struct replay *replay)
{
    const json_t *steps = replay->scenario->steps;

    replay->step = replay->scenario->setup;
    apply_step(&replay->provider, replay->scenario, replay->step);
    check_memory(replay);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        replay->step = json_array_get(steps, i);
        make_call(replay);
        apply_step(&replay->provider, replay->scenario, replay->step);
        check_memory(replay);
        check_doorbells(replay);
    }
}

static void replay_scenario(struct replay *replay)
{
    size_regions(&replay->provider, replay->scenario);
    for (int region = 0; region < REGION_COUNT; region++)
        replay->provider.bytes[region] = test_calloc(1, replay->provider.size[region]);
    create_queues(replay);
    if (replay->scenario->blueflame)
        join_blueflame_turn(replay);
    replay_steps(replay);
    fake_destroy_queues(&replay->queues);
    if (replay->scenario->type == VB_QP_TYPE_UD)
        assert_int_equal(vb_destroy_address(&replay->address), 0);
    if (replay->scenario->has_srq)
        assert_int_equal(vb_destroy_srq(&replay->srq), 0);
    for (int region = 0; region < REGION_COUNT; region++)
        test_free(replay->provider.bytes[region]);
}

static void test_scenario(void **state)
{
    struct replay replay = {.scenario = *state};
    struct vb_device_config config = fake_config;

    config.key_log = 8; /* for the address handles */
    fake_prepare(&replay.fake);
    assert_int_equal(vb_open_device(&replay.fake.device, &replay.fake.port, &config), 0);
    (replay.scenario->refused ? check_refusal : replay_scenario)(&replay);
    fake_close(&replay.fake);
}

int main(void)
{
    return run_scenarios(NULL, test_scenario);
}
