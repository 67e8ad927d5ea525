/* What mlx4, tavor, arbel and hns refuse, and their WQEs and doorbells that no vector shows. */
#include "tests/unit/driver_bench.h"

enum { LID = 5, LONG_CHAIN = 512, CHUNK_BYTES = 64 };

static const struct vb_sge sges[] = {{0x1000, 8, 0x200}, {0x2000, 8, 0x200}};
static struct vb_address address;

static int post(struct vb_send_wr wr)
{
    return vb_post_send(qp, &wr, NULL);
}

static void use_qp(uint32_t number, enum vb_qp_type type, struct vb_qp_caps caps)
{
    struct vb_qp_config config = {.number = number, .type = type, .caps = caps};

    assert_int_equal(vb_destroy_qp(qp), 0);
    fake_create_qp(&queues, config);
    fake.doorbell_count = 0;
}

/* Sends to an address of this kind, which is gone again afterwards. */
static int send_to(struct vb_address_config config, enum vb_wr_opcode opcode)
{
    config.number = LID;
    config.mac = 0x020000000002;
    config.ipv4 = 0xc0000000 | LID;
    assert_int_equal(vb_create_address(&fake.device, &address, &config), 0);

    int result = post((struct vb_send_wr){.opcode = opcode,
                                          .sges = sges,
                                          .sge_count = 1,
                                          .immediate = 0xa1b2c3d4,
                                          .destination = {&address, 9, 0x1234}});

    assert_int_equal(vb_destroy_address(&address), 0);
    return result;
}

static void test_each_feature_is_offered_or_refused(void **state)
{
    const struct vb_mapping window = {.window_kind = VB_KEY_KIND_WINDOW_1, .zero_based = true};
    const struct {
        enum vb_feature feature;
        struct vb_send_wr wr;
    } cases[] = {
        {VB_FEATURE_LOCAL_FENCE, {.flags = VB_WR_LOCAL_FENCE}},
        {VB_FEATURE_ZERO_BASED_WINDOWS, {.opcode = VB_WR_BIND, .mapping = window}},
        {VB_FEATURE_FILLERS, {.opcode = VB_WR_NOP, .filler_slots = 2}},
        {VB_FEATURE_FILLERS, {.opcode = VB_WR_NOP, .flags = VB_WR_FLUSHABLE}},
    };
    struct vb_qp_config config = qp_config;
    struct vb_qp_shape shape;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int result = vb_format_has(format, cases[i].feature) ? 0 : VB_ERROR_FEATURE;
        bool exists = vb_format_has_opcode(format, VB_QP_TYPE_RC, cases[i].wr.opcode);

        assert_int_equal(post(cases[i].wr), exists ? result : VB_ERROR_OPCODE);
    }
    config.illumos_sizing = true;
    assert_int_equal(vb_size_configured_qp(format, &config, &shape),
                     format == VB_FORMAT_TAVOR ? 0 : VB_ERROR_FEATURE);
    config.number = VB_SMI_QPN;
    assert_int_equal(vb_create_qp(&queues.page, &(struct vb_qp){0}, &config), VB_ERROR_NUMBER);
}

static void test_an_atomic_must_fit_its_slot(void **state)
{
    struct vb_send_wr wr = {.opcode = VB_WR_FETCH_ADD, .sges = sges, .sge_count = 2};

    (void)state;
    if (format == VB_FORMAT_IRDMA || format == VB_FORMAT_MLX5)
        return;
    use_qp(VB_ANY_NUMBER, VB_QP_TYPE_RC, (struct vb_qp_caps){1, 1, 2, 1, 0});
    assert_int_equal(post(wr), VB_ERROR_SGES);
    wr.sge_count = 1;
    assert_int_equal(post(wr), 0);
}

static void test_mlx4_filler_takes_the_tail(void **state)
{
    struct vb_send_wr filler = {.opcode = VB_WR_NOP};
    struct vb_wc wc;

    (void)state;
    use_qp(VB_ANY_NUMBER, VB_QP_TYPE_RC, (struct vb_qp_caps){7, 1, 14, 1, 0});
    while (vb_slots_to_sq_end(qp) > 3) {
        assert_int_equal(post((struct vb_send_wr){.opcode = VB_WR_SEND}), 0);
        write_cqe(
            (struct test_cqe){qp->number, qp->sq.head - 1, .is_send = true, .op = VB_MLX4_OP_SEND});
        assert_int_equal(vb_poll_cq(&queues.cq, &wc, 1), 1);
    }
    filler.filler_slots = 4;
    assert_int_equal(post(filler), VB_ERROR_RANGE);
    filler.filler_slots = 3;
    assert_int_equal(post(filler), 0);

    struct vb_mlx4_control control = vb_mlx4_control_unpack(vb_last_wqe(qp));

    assert_true(control.no_error_completion);
    assert_int_equal(control.size, 3 * 256 / 16);
    /* On the next lap, the slots that it covers must not pass for posted. */
    for (size_t i = 1; i < 3; i++)
        assert_false(vb_mlx4_control_unpack(vb_last_wqe(qp) + i * 256).owner);
    assert_int_equal(qp->sq.posted, qp->sq.completed);
    assert_int_equal(post((struct vb_send_wr){.opcode = VB_WR_NOP, .flags = VB_WR_FLUSHABLE}), 0);
    assert_ptr_equal(vb_last_wqe(qp), qp->sq.ring.host);
    assert_false(vb_mlx4_control_unpack(vb_last_wqe(qp)).no_error_completion);
    assert_int_equal(qp->sq.posted, qp->sq.completed + 1);
}

/* At the posting limit, whatever the engine prefetches from the headroom is invalid. */
static void test_mlx4_headroom_stays_stamped(void **state)
{
    static const uint8_t data[208];
    struct vb_sge sge = {(uintptr_t)data, sizeof data, 0};
    struct vb_send_wr wr = {.flags = VB_WR_INLINE, .sges = &sge, .sge_count = 1};
    struct vb_wc wc;

    (void)state;
    use_qp(VB_ANY_NUMBER, VB_QP_TYPE_RC, (struct vb_qp_caps){7, 1, 1, 1, sizeof data});
    for (uint32_t oldest = 0; oldest < 3 * qp->shape.sq.slots; oldest++) {
        while (post(wr) == 0)
            continue;
        for (size_t at = 0; at < VB_MLX4_HEADROOM_BYTES; at += CHUNK_BYTES) {
            size_t offset = (size_t)qp->sq.head * 256 + at;
            const uint8_t *chunk = qp->sq.ring.host + offset % qp->sq.ring.bytes;

            if (at % 256 == 0)
                assert_int_not_equal(vb_mlx4_control_unpack(chunk).owner,
                                     offset / qp->sq.ring.bytes % 2);
            else
                assert_memory_equal(chunk, "\xff\xff\xff\xff", 4);
        }
        write_cqe((struct test_cqe){qp->number, oldest, .is_send = true, .op = VB_MLX4_OP_WRITE});
        assert_int_equal(vb_poll_cq(&queues.cq, &wc, 1), 1);
    }
}

static void test_mlx4_names_a_mac_a_lid_or_a_gid(void **state)
{
    static const struct {
        struct vb_address_config config;
        bool has_mac;
        bool has_gid;
        uint16_t lid;
    } cases[] = {
        {{0}, true, true, 0},
        {{.by_lid = true}, false, true, LID},
        {{.by_lid = true, .without_gid = true}, false, false, LID},
        {{.by_gid = true}, false, true, 0},
    };

    (void)state;
    use_qp(VB_ANY_NUMBER, VB_QP_TYPE_UD, qp_config.caps);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(send_to(cases[i].config, VB_WR_SEND), 0);

        const uint8_t *vector = vb_last_wqe(qp) + VB_MLX4_CONTROL_BYTES;

        assert_int_equal(vb_mellanox_route_unpack(vector).port, cases[i].has_mac ? 2 : 1);
        assert_int_equal(vb_mellanox_route_unpack(vector).lid, cases[i].lid);
        assert_int_equal(vb_mellanox_route_unpack(vector).is_global, cases[i].has_gid);
        assert_int_equal(vb_gid_unpack(vector + 16).peer_ipv4 != 0, cases[i].has_gid);
        assert_int_equal(vb_mellanox_destination_unpack(vector + 32).peer_mac != 0,
                         cases[i].has_mac);
    }
}

static void test_tavor_needs_a_vector_in_memory(void **state)
{
    (void)state;
    use_qp(VB_ANY_NUMBER, VB_QP_TYPE_UD, qp_config.caps);
    assert_int_equal(send_to((struct vb_address_config){0}, VB_WR_SEND), VB_ERROR_ADDRESS);
    assert_int_equal(send_to((struct vb_address_config){.in_memory = true}, VB_WR_SEND), 0);

    struct vb_tavor_vector_place place = vb_tavor_vector_place_unpack(vb_last_wqe(qp) + 16);

    assert_int_equal(place.key, address.key.value);
    assert_int_equal(place.address, address.vector_address);
}

static void test_tavor_rings_for_each_256_receives(void **state)
{
    static const uint32_t lengths[] = {255, 256, 257, LONG_CHAIN};
    static struct vb_receive_wr chain[LONG_CHAIN];

    (void)state;
    for (size_t i = 0; i + 1 < LONG_CHAIN; i++)
        chain[i].next = &chain[i + 1];
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        use_qp(VB_ANY_NUMBER, VB_QP_TYPE_RC, (struct vb_qp_caps){1, LONG_CHAIN + 1, 1, 1, 0});
        assert_int_equal(vb_post_receive(qp, chain + LONG_CHAIN - lengths[i], NULL), 0);
        assert_int_equal(fake.doorbell_count, (lengths[i] + 255) / 256);
        for (uint32_t done = 0; done < lengths[i]; done += 256) {
            struct vb_tavor_receive_doorbell rung =
                vb_tavor_receive_doorbell_unpack(doorbell_bytes(done / 256));

            assert_int_equal(rung.address, done);
            assert_int_equal(rung.number, qp->number);
            assert_int_equal(rung.count, lengths[i] - done < 256 ? lengths[i] - done : 0);
        }
    }
}

static void test_tavor_expands_a_flush_as_far_as_its_doorbells(void **state)
{
    struct vb_send_wr second = {.id = 1};
    struct vb_wc polled[5];

    (void)state;
    use_qp(VB_ANY_NUMBER, VB_QP_TYPE_RC, (struct vb_qp_caps){5, 1, 1, 1, 0});
    assert_int_equal(post((struct vb_send_wr){.next = &second}), 0);
    assert_int_equal(post((struct vb_send_wr){.id = 2}), 0);
    write_cqe((struct test_cqe){qp->number, .is_send = true, .failed = true, .doorbells = 1});
    assert_int_equal(post((struct vb_send_wr){.id = 3}), 0);
    assert_int_equal(vb_poll_cq(&queues.cq, polled, 1), 1);
    assert_int_equal(vb_poll_cq(&queues.cq, polled + 1, 4), 2);
    for (uint64_t id = 0; id < 3; id++) {
        assert_int_equal(polled[id].id, id);
        assert_int_equal(polled[id].status, id == 0 ? VB_WC_LOCAL_LENGTH : VB_WC_FLUSHED);
    }
}

/* The last WQE of such a post takes the slot that holds the link to the first. */
static void test_tavor_rings_for_a_post_that_fills_an_odd_ring(void **state)
{
    struct vb_send_wr chain[] = {{.next = &chain[1], .opcode = VB_WR_READ, .flags = VB_WR_FENCE},
                                 {.next = &chain[2]},
                                 {.id = 7}};
    struct vb_wc wc;

    (void)state;
    use_qp(VB_ANY_NUMBER, VB_QP_TYPE_RC, (struct vb_qp_caps){3, 0, 1, 0, 0});
    qp->sq.posted = qp->sq.completed = UINT32_MAX; /* 2^32 is no multiple of the depth */
    assert_int_equal(vb_post_send(qp, chain, NULL), 0);
    assert_int_equal(post(chain[2]), VB_ERROR_QUEUE_FULL);

    struct vb_tavor_send_doorbell rung = vb_tavor_send_doorbell_unpack(doorbell_bytes(0));

    assert_int_equal(rung.op, VB_MTHCA_OP_READ);
    assert_int_equal(rung.size, 2);
    assert_true(rung.fence);
    for (uint32_t slot = 0; slot < 3; slot++) {
        write_cqe((struct test_cqe){qp->number, slot, .is_send = true, .op = VB_MTHCA_OP_WRITE});
        assert_int_equal(vb_poll_cq(&queues.cq, &wc, 1), 1);
        assert_int_equal(wc.id, chain[slot].id);
    }
}

static void test_arbel_rings_for_each_255_sends(void **state)
{
    static struct vb_send_wr chain[300];

    (void)state;
    use_qp(VB_ANY_NUMBER, VB_QP_TYPE_RC, (struct vb_qp_caps){COUNT_OF(chain), 1, 1, 1, 0});
    for (size_t i = 0; i + 1 < COUNT_OF(chain); i++)
        chain[i].next = &chain[i + 1];
    chain[255].opcode = VB_WR_SEND;
    assert_int_equal(vb_post_send(qp, chain, NULL), 0);
    assert_int_equal(fake.doorbell_count, 2);
    assert_int_equal(vb_arbel_send_doorbell_unpack(doorbell_bytes(0)).count, 255);

    struct vb_arbel_send_doorbell second = vb_arbel_send_doorbell_unpack(doorbell_bytes(1));

    assert_int_equal(second.count, 45);
    assert_int_equal(second.index, 255);
    assert_int_equal(second.op, VB_MTHCA_OP_SEND);
}

/* The expected bytes are laid out by hand, from the InfiniBand header formats. */
static void test_special_qps_carry_their_headers(void **state)
{
    static const char on_qp_0[] = "\x80\x00\x00\x1c"
                                  "\xf0\x02\x00\x05\x00\x0a\x00\x00"                     /* LRH */
                                  "\x64\x00\xff\xff\x00\x00\x00\x09\x00\x00\x00\x00"     /* BTH */
                                  "\x00\x00\x12\x34\x00\x00\x00\x00"                     /* DETH */
                                  "\x00\x00\x00\x08\x00\x00\x02\x00\0\0\0\0\0\0\x10\x00" /* SGE */
                                  "\x80\x00\x00\x04";
    static const char on_qp_1[] = "\x80\x00\x00\x48"
                                  "\x00\x33\x00\x05\x00\x15\x00\x00"
                                  "\x66\x81\x23\x45\x00\x24\x1b\x40" /* GRH */
                                  "\0\0\0\0\0\0\0\0\0\0\xff\xff\xc0\x00\x02\x01"
                                  "\0\0\0\0\0\0\0\0\0\0\xff\xff\xc0\x00\x00\x05"
                                  "\x65\x00\xff\xff\x00\x00\x00\x09\x00\x00\x00\x00"
                                  "\x00\x00\x12\x34\x00\x00\x00\x01"
                                  "\xa1\xb2\xc3\xd4";
    struct vb_address_config global = {
        .traffic_class = 0x68, .hop_limit = 64, .service_level = 3, .flow_label = 0x12345};
    struct vb_qp_config with_inline = {
        .number = VB_GSI_QPN, .type = VB_QP_TYPE_UD, .caps = {1, 1, 1, 1, 1}};

    (void)state;
    use_qp(VB_SMI_QPN, VB_QP_TYPE_UD, (struct vb_qp_caps){2, 1, 1, 1, 0});
    assert_int_equal(send_to((struct vb_address_config){.by_gid = true}, VB_WR_SEND),
                     VB_ERROR_ADDRESS);
    assert_int_equal(send_to((struct vb_address_config){.by_lid = true}, VB_WR_SEND), 0);
    assert_memory_equal(vb_last_wqe(qp) + VB_MTHCA_NEXT_BYTES, on_qp_0, sizeof on_qp_0 - 1);
    use_qp(VB_GSI_QPN, VB_QP_TYPE_UD, (struct vb_qp_caps){2, 1, 1, 1, 0});
    assert_int_equal(send_to(global, VB_WR_SEND_IMMEDIATE), 0);
    assert_memory_equal(vb_last_wqe(qp) + VB_MTHCA_NEXT_BYTES, on_qp_1, sizeof on_qp_1 - 1);
    assert_int_equal(vb_size_configured_qp(format, &with_inline, &(struct vb_qp_shape){0}),
                     VB_ERROR_INLINE);
}

static void test_hns_refuses_a_window_of_4_gib(void **state)
{
    struct vb_send_wr wr = {.opcode = VB_WR_BIND,
                            .mapping = {.window_kind = VB_KEY_KIND_WINDOW_1, .length = UINT32_MAX}};

    (void)state;
    assert_int_equal(post(wr), 0);
    wr.mapping.length++;
    assert_int_equal(post(wr), VB_ERROR_FEATURE);
}

static void test_hns_purges_a_full_cq_by_its_doorbell(void **state)
{
    struct vb_wc wc;

    (void)state;
    while (producer.count < queues.cq.capacity)
        write_cqe((struct test_cqe){qp->number, .index = post_receive(qp)});
    assert_int_equal(vb_move_qp(qp, VB_QP_STATE_RESET), 0);
    assert_int_equal(vb_poll_cq(&queues.cq, &wc, 1), 0);
    assert_int_equal(vb_hns_doorbell_unpack(doorbell_bytes(0)).command, VB_HNS_COMMAND_CONSUME);
    assert_int_equal(vb_hns_doorbell_unpack(doorbell_bytes(0)).index, queues.cq.ring.slots);
}

static void test_lids_are_preset_only_in_a_table_with_room(void **state)
{
    struct vb_device_config config = fake_config;

    (void)state;
    assert_int_equal(vb_preset_lids(&fake.device, 0x020000000000, 0x0a000000, 64), VB_ERROR_NUMBER);
    fake_close(&fake);
    fake_prepare(&fake);
    config.key_log = 16;
    assert_int_equal(vb_open_device(&fake.device, &fake.port, &config), 0);
    assert_int_equal(vb_preset_lids(&fake.device, 0x020000000000, 0x0a000000, 64), 0);

    const uint8_t *table = fake_memory(*fake_register(&fake, VB_REG_KEY_TABLE));
    struct vb_key_context last =
        vb_key_context_unpack(table + (size_t)0xbfff * VB_KEY_CONTEXT_BYTES);

    assert_int_equal(last.peer_mac, 0x02000000bfff);
    assert_int_equal(last.peer_ipv4, 0x0a00bfff);
    assert_int_equal(vb_preset_lids(&fake.device, 0, 0, 64), VB_ERROR_NUMBER);
}

int main(void)
{
    const struct CMUnitTest common_tests[] = {
        WITH_QUEUES(test_each_feature_is_offered_or_refused),
        WITH_QUEUES(test_an_atomic_must_fit_its_slot),
    };
    const struct CMUnitTest mlx4_tests[] = {
        WITH_QUEUES(test_mlx4_filler_takes_the_tail),
        WITH_QUEUES(test_mlx4_headroom_stays_stamped),
        WITH_QUEUES(test_mlx4_names_a_mac_a_lid_or_a_gid),
    };
    const struct CMUnitTest tavor_tests[] = {
        WITH_QUEUES(test_tavor_needs_a_vector_in_memory),
        WITH_QUEUES(test_tavor_rings_for_each_256_receives),
        WITH_QUEUES(test_tavor_expands_a_flush_as_far_as_its_doorbells),
        WITH_QUEUES(test_tavor_rings_for_a_post_that_fills_an_odd_ring),
        WITH_QUEUES(test_special_qps_carry_their_headers),
        WITH_DEVICE(test_lids_are_preset_only_in_a_table_with_room),
    };
    const struct CMUnitTest arbel_tests[] = {
        WITH_QUEUES(test_arbel_rings_for_each_255_sends),
        WITH_QUEUES(test_special_qps_carry_their_headers),
    };
    const struct CMUnitTest hns_tests[] = {
        WITH_QUEUES(test_hns_refuses_a_window_of_4_gib),
        WITH_QUEUES(test_hns_purges_a_full_cq_by_its_doorbell),
    };
    int failures = run_on_formats(0, common_tests, COUNT_OF(common_tests));

    format = VB_FORMAT_MLX4;
    failures += cmocka_run_group_tests_name("mlx4 alone", mlx4_tests, NULL, NULL);
    format = VB_FORMAT_TAVOR;
    failures += cmocka_run_group_tests_name("tavor alone", tavor_tests, NULL, NULL);
    format = VB_FORMAT_ARBEL;
    failures += cmocka_run_group_tests_name("arbel alone", arbel_tests, NULL, NULL);
    format = VB_FORMAT_HNS;
    failures += cmocka_run_group_tests_name("hns alone", hns_tests, NULL, NULL);
    return failures;
}
