/* The sizing rules: their limits, and what must hold for any request that they grant. */
#include "tests/unit/driver_fake.h"

#include "sim/random.h"

enum { CASES = 20000, SEED = 1 };

static void test_limits_of_qps(void **state)
{
    static const struct {
        enum vb_format format;
        struct vb_qp_caps asked;
        int result;
    } cases[] = {
        {VB_FORMAT_IRDMA, {1, 1, 13, 13, 101}, 0},
        {VB_FORMAT_IRDMA, {1, 1, 14, 1, 0}, VB_ERROR_SGES},
        {VB_FORMAT_IRDMA, {1, 1, 1, 14, 0}, VB_ERROR_SGES},
        {VB_FORMAT_IRDMA, {1, 1, UINT32_MAX, 1, 0}, VB_ERROR_SGES},
        {VB_FORMAT_IRDMA, {1, 1, 1, 1, 102}, VB_ERROR_INLINE},
        {VB_FORMAT_IRDMA, {32510, 32767, 0, 1, 8}, 0},
        {VB_FORMAT_IRDMA, {32511, 1, 0, 1, 8}, VB_ERROR_DEPTH},
        {VB_FORMAT_IRDMA, {1, 32768, 0, 1, 8}, VB_ERROR_DEPTH},
        {VB_FORMAT_IRDMA, {4063, 4095, 13, 13, 0}, 0},
        {VB_FORMAT_IRDMA, {4064, 1, 13, 13, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_IRDMA, {1, 4096, 13, 13, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_IRDMA, {1U << 29, 1, 13, 1, 0}, VB_ERROR_DEPTH}, /* 2^32 quanta */
        {VB_FORMAT_IRDMA, {1, UINT32_MAX, 1, 1, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_MLX5, {2048, 32768, 52, 32, 828}, 0},
        {VB_FORMAT_MLX5, {2049, 1, 52, 1, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_MLX5, {1, 32769, 1, 1, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_MLX5, {1, 1, 53, 1, 0}, VB_ERROR_SGES},
        {VB_FORMAT_MLX5, {1, 1, 1, 33, 0}, VB_ERROR_SGES},
        {VB_FORMAT_MLX5, {1, 1, 1, 1, 829}, VB_ERROR_INLINE},
        {VB_FORMAT_MLX5, {1, 1, 1U << 28, 1, 0}, VB_ERROR_SGES}, /* 2^32 bytes of list */
        {VB_FORMAT_MLX5, {1, 1, 1, 1, UINT32_MAX}, VB_ERROR_INLINE},
        {VB_FORMAT_MLX5, {1U << 30, 1, 1, 1, 0}, VB_ERROR_DEPTH}, /* 2^32 blocks */
        {VB_FORMAT_MLX4, {32765, 32768, 61, 32, 912}, 0},
        {VB_FORMAT_MLX4, {32766, 1, 61, 1, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_MLX4, {UINT32_MAX, 1, 1, 1, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_MLX4, {1, 32769, 1, 1, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_MLX4, {1, 1, 62, 1, 0}, VB_ERROR_SGES},
        {VB_FORMAT_MLX4, {1, 1, 1, 33, 0}, VB_ERROR_SGES},
        {VB_FORMAT_MLX4, {1, 1, 1, 1, 913}, VB_ERROR_INLINE},
        {VB_FORMAT_MLX4, {1, 1, 1, 1, UINT32_MAX}, VB_ERROR_INLINE},
        {VB_FORMAT_TAVOR, {32768, 32768, 61, 32, 972}, 0},
        {VB_FORMAT_TAVOR, {32769, 1, 1, 1, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_TAVOR, {1, 1, 1U << 28, 1, 0}, VB_ERROR_SGES},
        {VB_FORMAT_ARBEL, {1, 32769, 1, 1, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_ARBEL, {1, 1, 1, 33, 0}, VB_ERROR_SGES},
        {VB_FORMAT_ARBEL, {1, 1, 1, 1, 973}, VB_ERROR_INLINE},
        {VB_FORMAT_HNS, {32768, 32768, 64, 32, 1024}, 0},
        {VB_FORMAT_HNS, {0, 1, 1, 1, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_HNS, {32769, 1, 1, 1, 0}, VB_ERROR_DEPTH},
        {VB_FORMAT_HNS, {1, 1, 65, 1, 0}, VB_ERROR_SGES},
        {VB_FORMAT_HNS, {1, 1, 1, 0, 0}, VB_ERROR_SGES},
        {VB_FORMAT_HNS, {1, 1, 1, 1, 1025}, VB_ERROR_INLINE},
        {(enum vb_format)7, {1, 1, 1, 1, 0}, VB_ERROR_FORMAT},
    };
    struct vb_qp_shape shape;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (vb_size_qp(cases[i].format, VB_QP_TYPE_RC, &cases[i].asked, &shape) != cases[i].result)
            fail_msg("case %zu should give: %s", i, vb_result_text(cases[i].result));
}

static void test_limits_of_cqs(void **state)
{
    static const struct {
        enum vb_format format;
        uint32_t entries;
        uint32_t slots; /* 0 if refused */
    } cases[] = {
        {VB_FORMAT_IRDMA, 0, 0},
        {VB_FORMAT_IRDMA, 1, 4},
        {VB_FORMAT_IRDMA, 10, 22},
        {VB_FORMAT_IRDMA, (1 << 19) - 1, 1 << 20},
        {VB_FORMAT_IRDMA, 1 << 19, 0},
        {VB_FORMAT_IRDMA, UINT32_MAX, 0},
        {VB_FORMAT_MLX5, 0, 0},
        {VB_FORMAT_MLX5, 1, 2},
        {VB_FORMAT_MLX5, 16, 32},
        {VB_FORMAT_MLX5, (1 << 22) - 1, 1 << 22},
        {VB_FORMAT_MLX5, 1 << 22, 0},
        {VB_FORMAT_MLX5, UINT32_MAX, 0},
        {VB_FORMAT_HNS, 1, 64},
        {VB_FORMAT_HNS, 128, 128},
        {VB_FORMAT_HNS, 1 << 22, 1 << 22},
        {VB_FORMAT_HNS, (1 << 22) + 1, 0},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct vb_cq_config config = {.entries = cases[i].entries};
        uint32_t slots = 0;

        assert_int_equal(vb_size_cq(cases[i].format, &config, &slots),
                         cases[i].slots ? 0 : VB_ERROR_DEPTH);
        assert_int_equal(slots, cases[i].slots);
    }
}

static void test_wide_cqs(void **state)
{
    static const uint32_t entries_and_slots[][2] = {
        {1, 4}, {4, 6}, {5, 6}, {(1 << 20) - 1, 1 << 20}, {1 << 20, 0}};
    struct vb_cq_config config = {.wide_slots = true};
    uint32_t slots;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(entries_and_slots); i++) {
        config.entries = entries_and_slots[i][0];
        assert_int_equal(vb_size_cq(VB_FORMAT_IRDMA, &config, &slots),
                         entries_and_slots[i][1] ? 0 : VB_ERROR_DEPTH);
        assert_int_equal(slots, entries_and_slots[i][1]);
    }
    assert_int_equal(vb_size_cq(VB_FORMAT_MLX5, &config, &slots), VB_ERROR_FEATURE);
}

static void test_limits_of_srqs(void **state)
{
    static const struct {
        struct vb_srq_config asked;
        int result;
        struct vb_srq_shape shape;
    } cases[] = {
        {{.wrs = 1, .sges = 0}, 0, {1, 1, {4, 5, 0}}},
        {{.wrs = 8, .sges = 2}, 0, {15, 3, {32, 6, 0}}},
        {{.wrs = 16383, .sges = 31}, 0, {16383, 31, {32768, 9, 0}}},
        {{.wrs = 32767, .sges = 32}, 0, {32767, 63, {32768, 10, 0}}},
        {{.wrs = 0}, .result = VB_ERROR_DEPTH},
        {{.wrs = 32768}, .result = VB_ERROR_DEPTH},
        {{.wrs = UINT32_MAX}, .result = VB_ERROR_DEPTH},
        {{.wrs = 1, .sges = 33}, .result = VB_ERROR_SGES},
        {{.wrs = 1, .sges = 1U << 28}, .result = VB_ERROR_SGES},
    };
    struct vb_srq_shape shape;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(vb_size_srq(VB_FORMAT_MLX5, &cases[i].asked, &shape), cases[i].result);
        assert_memory_equal(&shape, &cases[i].shape, sizeof shape);
    }
}

static void test_tavor_has_both_sizings(void **state)
{
    static const struct {
        struct vb_qp_config asked;
        struct vb_qp_shape shape;
    } cases[] = {
        {{.number = 9, .caps = {5, 3, 3, 1, 0}}, {{5, 3, 6, 1, 92}, {5, 7, 256}, .rq = {3, 6, 0}}},
        /* illumos puts the larger stride first, and the RQ on a tie. */
        {{.number = 9, .caps = {5, 3, 3, 1, 0}, .illumos_sizing = true},
         {{8, 4, 4, 3, 60}, {8, 7, 0}, .rq = {4, 6, 1024}}},
        {{.number = 9, .caps = {0, 9, 4, 4, 0}, .illumos_sizing = true},
         {{4, 16, 4, 7, 60}, {4, 7, 2048}, .rq = {16, 7, 0}}},
        {{VB_SMI_QPN, VB_QP_TYPE_UD, .caps = {4, 4, 4, 1, 0}, .illumos_sizing = true},
         {{4, 4, 4, 3, 0}, {4, 7, 0}, .rq = {4, 6, 512}}},
        {{VB_GSI_QPN, VB_QP_TYPE_UD, .caps = {4, 4, 2, 1, 0}, .illumos_sizing = true},
         {{4, 4, 9, 3, 0}, {4, 8, 0}, .rq = {4, 6, 1024}}},
    };
    struct vb_qp_shape shape;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(vb_size_configured_qp(VB_FORMAT_TAVOR, &cases[i].asked, &shape), 0);
        assert_memory_equal(&shape, &cases[i].shape, sizeof shape);
    }
}

static void test_mlx5_omits_queues_of_no_depth(void **state)
{
    struct vb_qp_shape shape;

    (void)state;
    assert_int_equal(
        vb_size_qp(VB_FORMAT_MLX5, VB_QP_TYPE_RC, &(struct vb_qp_caps){0, 0, 1, 1, 0}, &shape), 0);
    assert_int_equal(shape.sq.slots + shape.rq.slots, 0);
    assert_int_equal(shape.granted.send_wrs + shape.granted.receive_wrs, 0);
}

/* Every magnitude below 2^max_bits is equally likely. */
static uint32_t random_size(struct vb_random *random, unsigned max_bits)
{
    return (uint32_t)(vb_random_next(random) % (1ULL << vb_random_below(random, max_bits + 1)));
}

static struct vb_qp_caps random_caps(struct vb_random *random, unsigned depth_bits)
{
    struct vb_qp_caps caps;

    caps.send_wrs = random_size(random, depth_bits);
    caps.receive_wrs = random_size(random, depth_bits);
    caps.send_sges = random_size(random, 6);
    caps.receive_sges = random_size(random, 6);
    caps.inline_bytes = random_size(random, 10);
    return caps;
}

static void check_ring(enum vb_format format, struct vb_ring_shape ring)
{
    assert_true(format == VB_FORMAT_TAVOR || (ring.slots & (ring.slots - 1)) == 0);
    assert_in_range(ring.slots, 0, 1 << 15);
    assert_in_range((uint64_t)ring.slots << ring.stride_log, 0,
                    format == VB_FORMAT_IRDMA ? 1 << 20 : 1 << 25);
}

static void check_grant(enum vb_format format, enum vb_qp_type type, const struct vb_qp_caps *asked,
                        const struct vb_qp_shape *shape)
{
    const struct vb_qp_caps *granted = &shape->granted;
    struct vb_qp_shape again;

    assert_true(granted->send_wrs >= asked->send_wrs);
    assert_true(granted->receive_wrs >= asked->receive_wrs);
    assert_true(granted->send_sges >= asked->send_sges);
    assert_true(granted->receive_sges >= asked->receive_sges || granted->receive_wrs == 0);
    assert_true(granted->inline_bytes >= asked->inline_bytes);
    check_ring(format, shape->sq);
    check_ring(format, shape->rq);
    /* Asking for what was granted changes nothing, so nothing was rounded up twice. */
    assert_int_equal(vb_size_qp(format, type, granted, &again), 0);
    assert_memory_equal(&again, shape, sizeof again);
}

static void test_grants_cover_requests(void **state)
{
    struct vb_random random = {SEED};
    unsigned granted = 0;

    (void)state;
    for (unsigned i = 0; i < CASES; i++) {
        enum vb_format format = (enum vb_format)(i % FAKE_FORMATS);
        enum vb_qp_type type = vb_random_percent(&random, 50) ? VB_QP_TYPE_RC : VB_QP_TYPE_UD;
        struct vb_qp_caps asked = random_caps(&random, 32);
        struct vb_qp_shape shape;

        if (vb_size_qp(format, type, &asked, &shape) == 0) {
            check_grant(format, type, &asked, &shape);
            granted++;
        }
    }
    assert_in_range(granted, CASES / 20, CASES / 2);
}

/* Posts a request of any size that the grant allows, and more often than not the largest. */
static int post_random_send(struct vb_qp *qp, struct vb_random *random)
{
    static uint8_t data[1024];
    static struct vb_sge sges[64];
    const struct vb_qp_caps *granted = &qp->shape.granted;
    bool largest = vb_random_percent(random, 70);
    struct vb_send_wr wr = {
        .opcode = vb_random_percent(random, 50) ? VB_WR_WRITE_IMMEDIATE : VB_WR_SEND,
        .sges = sges,
        .sge_count = largest ? granted->send_sges : vb_random_below(random, granted->send_sges),
    };

    for (size_t i = 0; i < COUNT_OF(sges); i++)
        sges[i] = (struct vb_sge){(uintptr_t)data, 1, 1};
    if (wr.sge_count > 0 && vb_random_percent(random, 50)) {
        wr.flags = VB_WR_INLINE;
        wr.sge_count = 1;
        sges[0].length =
            largest ? granted->inline_bytes : vb_random_below(random, granted->inline_bytes);
    }
    if (vb_random_percent(random, 10) &&
        vb_format_has_opcode(qp->page->format, qp->type, VB_WR_BIND))
        wr = (struct vb_send_wr){.opcode = VB_WR_BIND,
                                 .mapping = {.window_kind = VB_KEY_KIND_WINDOW_1, .length = 1}};
    return vb_post_send(qp, &wr, NULL);
}

static void fill_queues(struct vb_qp *qp, struct vb_random *random)
{
    struct vb_receive_wr receive = {0};
    int result = 0;

    while (result == 0)
        result = post_random_send(qp, random);
    assert_int_equal(result, VB_ERROR_QUEUE_FULL);
    assert_true(qp->sq.posted >= qp->shape.granted.send_wrs);
    assert_true(qp->sq.head <= qp->shape.sq.slots);
    assert_true(qp->extension_head <= qp->shape.extension.slots);
    for (result = 0; result == 0;)
        result = vb_post_receive(qp, &receive, NULL);
    assert_int_equal(result, VB_ERROR_QUEUE_FULL);
    assert_int_equal(qp->rq.posted, qp->shape.granted.receive_wrs);
}

static void test_granted_depth_fits_and_never_overruns(void **state)
{
    struct vb_random random = {SEED};
    struct fake_engine fake;

    (void)state;
    fake_open(&fake);
    for (unsigned tried = 0; tried < CASES / 20;) {
        enum vb_format format = (enum vb_format)(tried % FAKE_FORMATS);
        struct vb_qp_config config = {.number = VB_ANY_NUMBER, .caps = random_caps(&random, 9)};
        struct vb_qp_shape shape;
        struct fake_queues queues;

        if (vb_size_qp(format, config.type, &config.caps, &shape) != 0 || shape.sq.slots == 0)
            continue;
        config.exact_depths = vb_random_percent(&random, 30);
        fake_create_queues(&fake, &queues, format, 1, config);
        fill_queues(&queues.qp, &random);
        if (config.exact_depths) {
            assert_int_equal(queues.qp.rq.posted, config.caps.receive_wrs);
            assert_in_range(queues.qp.sq.posted, config.caps.send_wrs,
                            2 * config.caps.send_wrs + 1);
        }
        fake_destroy_queues(&queues);
        tried++;
    }
    fake_close(&fake);
}

static void test_numbers_take_turns_in_a_range_that_follows_their_count(void **state)
{
    enum { KEY_LOG = 16, FEW = 4096, MANY = 3 * FEW };
    struct vb_device_config config = fake_config;
    struct fake_engine fake;
    uint32_t pd;

    (void)state;
    config.key_log = KEY_LOG;
    fake_prepare(&fake);
    assert_int_equal(vb_open_device(&fake.device, &fake.port, &config), 0);
    for (uint32_t turn = 0, last = 0; turn < MANY; turn++, last = pd) {
        assert_int_equal(vb_allocate_pd(&fake.device, &pd), 0);
        assert_true(pd < FEW && pd != last);
        vb_free_pd(&fake.device, pd);
    }
    for (uint32_t count = 0; count < MANY; count++) {
        assert_int_equal(vb_allocate_pd(&fake.device, &pd), 0);
        assert_true(pd < FEW || pd < 2 * count);
    }
    fake_close(&fake);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_limits_of_qps),
        cmocka_unit_test(test_limits_of_cqs),
        cmocka_unit_test(test_wide_cqs),
        cmocka_unit_test(test_limits_of_srqs),
        cmocka_unit_test(test_tavor_has_both_sizings),
        cmocka_unit_test(test_mlx5_omits_queues_of_no_depth),
        cmocka_unit_test(test_grants_cover_requests),
        cmocka_unit_test(test_granted_depth_fits_and_never_overruns),
        cmocka_unit_test(test_numbers_take_turns_in_a_range_that_follows_their_count),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
