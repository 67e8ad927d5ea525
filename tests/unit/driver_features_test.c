/* What each format refuses, and the WQEs, doorbells and lists that no vector shows. */
#include "tests/unit/driver_bench.h"

static int post(struct vb_send_wr wr)
{
    return vb_post_send(qp, &wr, NULL);
}

static int on_irdma_else(int irdma, int mlx5)
{
    return format == VB_FORMAT_IRDMA ? irdma : mlx5;
}

/* Replaces the bench's QP. */
static void use_qp(struct vb_qp_config config)
{
    assert_int_equal(vb_destroy_qp(qp), 0);
    fake_create_qp(&queues, config);
}

static void test_qps_that_cannot_be(void **state)
{
    const struct {
        struct vb_qp_config config;
        int result;
    } cases[] = {
        {{.number = 9, .type = VB_QP_TYPE_SRQ}, VB_ERROR_NOT_MODELLED},
        {{.number = 9, .type = (enum vb_qp_type)8}, VB_ERROR_NOT_MODELLED},
        {{.number = VB_GSI_QPN}, VB_ERROR_NUMBER},
        {{.number = VB_GSI_QPN, .type = VB_QP_TYPE_UD}, 0},
        {{.number = 9, .type = VB_QP_TYPE_UC}, on_irdma_else(VB_ERROR_FEATURE, 0)},
        {{.number = 9, .cqe_version_0 = true}, on_irdma_else(VB_ERROR_FEATURE, 0)},
    };
    struct vb_qp other;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct vb_qp_config config = cases[i].config;

        config.send_cq = &queues.cq;
        config.receive_cq = &queues.cq;
        assert_int_equal(vb_create_qp(&queues.page, &other, &config), cases[i].result);
        assert_true(cases[i].result || vb_destroy_qp(&other) == 0);
    }
}

static void test_requests_that_cannot_be(void **state)
{
    enum { IBV_TSO = 10, IBV_IP_CHECKSUM = 16 };

    (void)state;
    assert_int_equal(post((struct vb_send_wr){.opcode = (enum vb_wr_opcode)IBV_TSO}),
                     VB_ERROR_OPCODE);
    assert_int_equal(post((struct vb_send_wr){.flags = IBV_IP_CHECKSUM}), VB_ERROR_NOT_MODELLED);
    assert_int_equal(post((struct vb_send_wr){.opcode = VB_WR_READ_INVALIDATE}),
                     on_irdma_else(0, VB_ERROR_OPCODE));
    assert_int_equal(post((struct vb_send_wr){.opcode = VB_WR_NOP, .flags = VB_WR_INLINE}),
                     VB_ERROR_INLINE);
    assert_false(vb_format_has_opcode(format, VB_QP_TYPE_UC, VB_WR_READ));
    assert_false(vb_format_has_opcode(format, VB_QP_TYPE_UC, VB_WR_SEND_INVALIDATE));
}

static void test_datagrams_that_cannot_be(void **state)
{
    struct vb_address address;
    struct vb_send_wr wr = {.opcode = VB_WR_SEND};
    struct vb_qp_config config = qp_config;

    (void)state;
    config.type = VB_QP_TYPE_UD;
    use_qp(config);
    assert_int_equal(vb_create_address(&fake.device, &address,
                                       &(struct vb_address_config){.number = 2, .mac = 2}),
                     0);
    assert_int_equal(post(wr), VB_ERROR_ADDRESS);
    wr.destination = (struct vb_destination){&address, .qp_number = 0xffffff};
    assert_int_equal(post(wr), VB_ERROR_NOT_MODELLED);
    wr.destination.qp_number = 5;
    assert_int_equal(post(wr), 0);
    wr.opcode = VB_WR_WRITE;
    assert_int_equal(post(wr), VB_ERROR_OPCODE);
    assert_int_equal(post((struct vb_send_wr){.opcode = VB_WR_NOP}), 0);
    assert_int_equal(vb_destroy_address(&address), 0);
}

static void test_mappings_that_cannot_be(void **state)
{
    enum { NO = VB_ERROR_FEATURE };
    struct vb_page_list list;
    const struct {
        struct vb_mapping mapping; /* a registration, if it has a page size */
        int irdma;
        int mlx5;
    } cases[] = {
        {{.length = 1}, VB_ERROR_RANGE, VB_ERROR_RANGE},
        {{.window_kind = VB_KEY_KIND_WINDOW_1, .rights = VB_RIGHT_REMOTE_ATOMIC}, NO, 0},
        {{.window_kind = VB_KEY_KIND_WINDOW_1, .length = 1U << 31}, 0, NO},
        {{.window_kind = VB_KEY_KIND_WINDOW_2}, 0, NO},
        {{.page_log = 11, .pages = &list}, VB_ERROR_RANGE, VB_ERROR_RANGE},
        {{.page_log = 13, .pages = &list}, NO, 0},
        {{.page_log = 21, .pages = &list, .zero_based = true}, 0, NO},
        {{.page_log = 30}, 0, NO},
        {{.page_log = 30, .first_page = 8}, VB_ERROR_PAGES, NO},
        {{.page_log = 30, .length = 1ULL << 41}, NO, NO},
        {{.page_log = 12, .pages = &list, .length = 0x3000}, 0, 0},
        {{.page_log = 12, .pages = &list, .start = 1, .length = 0x3000},
         VB_ERROR_PAGES,
         VB_ERROR_PAGES},
    };

    (void)state;
    assert_int_equal(vb_list_key_pages(&queues.page, &list, 0x200, pages, COUNT_OF(pages)), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct vb_send_wr wr = {.opcode =
                                    cases[i].mapping.page_log ? VB_WR_FAST_REGISTER : VB_WR_BIND,
                                .mapping = cases[i].mapping};

        if (post(wr) != on_irdma_else(cases[i].irdma, cases[i].mlx5))
            fail_msg("case %zu", i);
        use_qp(qp_config);
    }
    vb_release_page_list(&list);
}

static void test_fences(void **state)
{
    (void)state;
    assert_int_equal(post((struct vb_send_wr){.flags = VB_WR_LOCAL_FENCE}), 0);
    if (format == VB_FORMAT_IRDMA)
        assert_true(vb_irdma_wqe_unpack(vb_last_wqe(qp)).local_fence);
    else
        assert_int_equal(vb_mlx5_control_unpack(vb_last_wqe(qp)).fence, VB_MLX5_FENCE_STRONG);
}

static void test_padding_takes_room_and_never_completes(void **state)
{
    uint8_t nop = (uint8_t)on_irdma_else(VB_IRDMA_OP_NOP, VB_MLX5_OP_NOP);
    uint32_t slots = 0;
    struct vb_wc polled[2];

    (void)state;
    for (uint64_t id = 0; id < qp->shape.sq.slots; id++, slots += 3) {
        assert_int_equal(post((struct vb_send_wr){.opcode = VB_WR_NOP}), 0);
        assert_int_equal(post((struct vb_send_wr){.opcode = VB_WR_NOP}), 0);
        assert_int_equal(
            post((struct vb_send_wr){.id = id, .opcode = VB_WR_NOP, .flags = VB_WR_SIGNALLED}), 0);
        write_cqe((struct test_cqe){qp->number, slots + 2, .is_send = true, .op = nop});
        assert_int_equal(vb_poll_cq(&queues.cq, polled, 2), 1);
        assert_int_equal(polled[0].id, id);
        assert_int_equal(polled[0].opcode, VB_WC_NOP);
    }
    for (slots = 0; post((struct vb_send_wr){.opcode = VB_WR_NOP}) == 0; slots++)
        assert_true(slots < qp->shape.sq.slots);
}

/* Follows the list as the engine would, for every beat of the ring. */
static void check_paged(const struct vb_block *ring, uint64_t list, unsigned first_beat)
{
    for (size_t offset = 0; offset < ring->bytes; offset += VB_BEAT_BYTES) {
        size_t place = offset + (size_t)first_beat * VB_BEAT_BYTES;
        const uint8_t *entry = fake_memory(list + place / FAKE_PAGE_BYTES * VB_PAGE_ENTRY_BYTES);

        assert_int_equal(vb_page_entry_unpack(entry).frame * FAKE_PAGE_BYTES +
                             place % FAKE_PAGE_BYTES,
                         fake.port.locate(&fake, ring, offset));
    }
}

static void test_page_lists_lead_to_the_rings(void **state)
{
    struct vb_qp_config config = qp_config;
    struct vb_qp other;
    struct vb_cq cq;

    (void)state;
    config.paged = true;
    config.caps = (struct vb_qp_caps){100, 1000, 1, 1, 0};
    assert_int_equal(vb_create_qp(&queues.page, &other, &config), 0);

    struct vb_create_qp_command rings = vb_create_qp_command_unpack(fake.last_command);

    assert_true(rings.sq_paged && rings.rq_paged);
    check_paged(&other.sq.ring, rings.sq_address, rings.sq_first_beat);
    check_paged(&other.rq.ring, rings.rq_address, rings.rq_first_beat);
    assert_int_equal(vb_destroy_qp(&other), 0);
    assert_int_equal(
        vb_create_cq(&queues.page, &cq, &(struct vb_cq_config){.entries = 300, .paged = true}), 0);
    assert_true(vb_create_cq_command_unpack(fake.last_command).ring_paged);
    check_paged(&cq.ring.memory, vb_create_cq_command_unpack(fake.last_command).ring_address, 0);
    assert_int_equal(vb_destroy_cq(&cq), 0);
}

static void test_full_query_asks_for_each_part(void **state)
{
    unsigned before = fake.commands_run;
    struct vb_full_qp_report report;

    (void)state;
    vb_path_report_pack(&(struct vb_path_report){.hop_limit = 9}, fake.report);
    assert_int_equal(vb_query_qp_fully(qp, &report), 0);
    assert_int_equal(fake.commands_run - before, 3);
    assert_int_equal(vb_query_qp_command_unpack(fake.last_command).part,
                     VB_QUERY_PART_ALTERNATE_PATH);
    assert_int_equal(report.alternate_path.hop_limit, 9);
}

static void test_irdma_pushes_a_lone_wqe(void **state)
{
    enum { QUANTUM = VB_IRDMA_CHUNK_QUANTA + 3, STORES = VB_IRDMA_QUANTUM_BYTES / 8 };
    struct vb_qp_config config = qp_config;
    uint32_t window = queues.page.address + VB_IRDMA_PUSH_WINDOW + 3 * VB_IRDMA_QUANTUM_BYTES;

    (void)state;
    config.push = true;
    use_qp(config);
    for (unsigned i = 0; i < QUANTUM; i++)
        assert_int_equal(vb_stage_send(qp, &(struct vb_send_wr){0}, NULL), 0);
    vb_ring_send(qp);
    assert_int_equal(fake.doorbell_count, 1);
    assert_int_equal(fake.doorbells[0].address, queues.page.address + VB_IRDMA_SQ_DOORBELL);
    fake.doorbell_count = 0;
    assert_int_equal(post((struct vb_send_wr){.remote_address = 0x1234}), 0);
    assert_true(vb_irdma_wqe_unpack(vb_last_wqe(qp)).pushed);
    assert_int_equal(fake.doorbell_count, STORES + 1);
    for (size_t i = 0; i < STORES; i++) {
        assert_int_equal(fake.doorbells[i].address, window + 8 * i);
        assert_memory_equal(&fake.doorbells[i].value, vb_last_wqe(qp) + 8 * i, 8);
    }
    assert_int_equal(fake.doorbells[STORES].address, queues.page.address + VB_IRDMA_PUSH_DOORBELL);
    assert_int_equal(fake.doorbells[STORES].value, 1 << 20 | qp->number);
}

static void test_mlx5_umr_cqe_must_name_key_work(void **state)
{
    struct vb_wc wc;

    (void)state;
    assert_int_equal(post((struct vb_send_wr){.opcode = VB_WR_SEND}), 0);
    write_cqe((struct test_cqe){qp->number, .is_send = true, .op = VB_MLX5_OP_UMR});
    assert_int_equal(vb_poll_cq(&queues.cq, &wc, 1), VB_ERROR_CQE_OPCODE);
}

int main(void)
{
    const struct CMUnitTest common_tests[] = {
        WITH_QUEUES(test_qps_that_cannot_be),
        WITH_QUEUES(test_requests_that_cannot_be),
        WITH_QUEUES(test_datagrams_that_cannot_be),
        WITH_QUEUES(test_mappings_that_cannot_be),
        WITH_QUEUES(test_fences),
        WITH_QUEUES(test_padding_takes_room_and_never_completes),
        WITH_QUEUES(test_page_lists_lead_to_the_rings),
        WITH_QUEUES(test_full_query_asks_for_each_part),
    };
    const struct CMUnitTest irdma_tests[] = {WITH_QUEUES(test_irdma_pushes_a_lone_wqe)};
    const struct CMUnitTest mlx5_tests[] = {WITH_QUEUES(test_mlx5_umr_cqe_must_name_key_work)};
    int failures = 0;

    format = VB_FORMAT_IRDMA;
    failures += cmocka_run_group_tests_name("irdma", common_tests, NULL, NULL);
    failures += cmocka_run_group_tests_name("irdma alone", irdma_tests, NULL, NULL);
    format = VB_FORMAT_MLX5;
    failures += cmocka_run_group_tests_name("mlx5", common_tests, NULL, NULL);
    failures += cmocka_run_group_tests_name("mlx5 alone", mlx5_tests, NULL, NULL);
    return failures;
}
