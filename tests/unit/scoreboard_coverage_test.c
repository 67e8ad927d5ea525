/* The coverage model, and the bins that hand-made histories hit. */
#include "scoreboard/coverage_model.h"
#include "tests/unit/scoreboard_stage.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static void send_and_complete(int psn, uint32_t length)
{
    post_signalled(1, VB_SB_SEND, length);
    transmit(send_of_buffer(psn, length));
    deliver_ack(psn, ACK);
    poll_sent(1, VB_SB_COMPLETED_SEND, 0);
}

static void a_request_counts_once_it_has_succeeded(void)
{
    connect_to_stranger();
    post((struct vb_sb_send){.id = 7, .operation = VB_SB_SEND, .fence = true}, BUFFER, MTU);
    transmit(send_of_buffer(0, MTU));
    deliver_ack(0, ACK);
    expect_hits("send_*", 0);

    send_and_complete(1, 10);
    expect_hits("send_length.*", 2);
    expect_hits("send_length.mlx5.send.one_mtu", 1);
    expect_hits("send_length.mlx5.send.under_a_beat", 1);
    expect_hits("send_flags.mlx5.send.unsignalled.fenced.unsolicited", 1);
    expect_hits("send_packets.send.mtu_256.1_packet", 2);
    expect_hits("send_sges.mlx5.send.1_sge", 2);
    expect_hits("send_status.*", 1);
    expect_hits("send_status.mlx5.send.success", 1);
    expect_hits("alignment.gathered.starts_on_page.ends_on_beat.one_page", 1);
    expect_hits("alignment.gathered.starts_on_page.ends_in_beat.one_page", 1);
    expect_hits("psn_wrap.*", 1);
    expect_hits("psn_wrap.send.after_last_packet", 1);
}

static void a_flushed_request_counts_only_for_its_status(void)
{
    format = VB_SB_IRDMA;
    connect_to_stranger();
    post_signalled(1, VB_SB_SEND_IMMEDIATE, 10);
    move(QP, VB_SB_ERR, VB_SB_SET_STATE);
    poll_send_error(1, VB_SB_FLUSHED);
    expect_hits("send_*", 1);
    expect_hits("send_status.irdma.send_imm.flushed", 1);
    expect_hits("qp_teardown.irdma.to_err.sq_waiting.between_messages", 1);

    begin_move(QP, VB_SB_RTS, VB_SB_SET_STATE);
    vb_sb_end_modify_qp(engine, QP, false);
    expect_hits("qp_move.*", 5);
    expect_hits("qp_move.rts.to_err.accepted", 1);
    expect_hits("qp_move.err.to_rts.refused", 1);
}

static void a_receive_counts_the_bytes_that_arrived(void)
{
    connect_to_stranger();
    post_receive(1, BUFFER + 5, 0x2000);
    deliver(send_of_data(0, 27));
    land(BUFFER + 5, data, 27);
    transmit_ack(0, ACK, 1);
    poll_received(1, 27);
    deliver(send_of_data(0, 27));
    transmit_ack(0, ACK, 1);

    expect_hits("receive_length.mlx5.send.under_a_beat", 1);
    expect_hits("receive_sges.mlx5.1_sge.part_filled", 1);
    expect_hits("receive_status.mlx5.success", 1);
    expect_hits("alignment.received_into.starts_in_beat.ends_on_beat.one_page", 1);
    expect_hits("byte_lane.received_into.5", 1);
    expect_hits("request_arrival.send.only.next", 1);
    expect_hits("request_arrival.send.only.repeated", 1);
    expect_hits("acknowledgement.mlx5.ack", 2);
}

static void a_retry_counts_when_it_is_on_the_wire(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_SEND, 10);
    transmit(send_of_buffer(0, 10));
    deliver_ack(0, NAK_SEQUENCE);
    expect_hits("retry_*", 0);

    transmit(send_of_buffer(0, 10));
    transmit(send_of_buffer(0, 10));
    deliver_ack(0, RNR);
    transmit(send_of_buffer(0, 10));
    deliver_ack(0, ACK);
    poll_sent(1, VB_SB_COMPLETED_SEND, 0);
    expect_hits("retry_cause.sequence_nak.first_retry.from_start", 1);
    expect_hits("retry_cause.no_nak.second_retry.from_start", 1);
    expect_hits("retry_cause.rnr_nak.later_retry.from_start", 1);
    expect_hits("retry_operation.mlx5.send.from_start", 3);
}

static void a_ring_wraps_with_the_entry_after_its_last(void)
{
    connect_to_stranger();
    vb_sb_set_qp_slots(engine, QP, 2, 2);
    vb_sb_set_cq_slots(engine, CQ, 4);
    send_and_complete(0, 10);
    send_and_complete(1, 10);
    expect_hits("ring_wrap.*", 0);

    for (int psn = 2; psn < 5; psn++)
        send_and_complete(psn, 10);
    expect_hits("ring_wrap.*", 4);
    expect_hits("ring_wrap.mlx5.sq.once", 2);
    expect_hits("ring_wrap.mlx5.sq.twice", 1);
    expect_hits("ring_wrap.mlx5.cq.once", 1);
}

static void a_cq_event_counts_for_the_widest_arm(void)
{
    connect_to_stranger();
    vb_sb_arm_cq(engine, CQ, true);
    vb_sb_arm_cq(engine, CQ, false);
    send_and_complete(0, 10);
    vb_sb_dma_write(engine, CQ_RING, data, 32);
    vb_sb_event(engine, 0, VB_SB_EVENT_COMPLETION, CQ);
    expect_hits("cq_arm.mlx5.for_solicited.was_unarmed.empty", 1);
    expect_hits("cq_arm.mlx5.for_any.was_for_solicited.empty", 1);
    expect_hits("cq_event.mlx5.for_any", 1);
}

static void a_datagram_counts_as_received_or_dropped(void)
{
    shape.type = VB_SB_UD;
    connect_to_stranger();
    deliver(PACKET(SEND_ONLY, .qkey = QKEY + 1));
    deliver(send_of_data(0, 0));
    expect_hits("drop.*", 1);
    vb_sb_check_quiet(board);
    post_receive(1, BUFFER, GRH_BYTES);
    deliver(send_of_data(0, 0));
    land(BUFFER + GRH_BYTES - IP_HEADER_BYTES, last_ip_header, IP_HEADER_BYTES);
    poll_received(1, GRH_BYTES);

    expect_hits("drop.ud.qkey", 1);
    expect_hits("drop.ud.no_receive", 1);
    expect_hits("partition.ud.full_qp.full_packet", 2);
    expect_hits("unreliable_receive.mlx5.ud.send.empty", 1);
    expect_hits("unreliable_receive_status.mlx5.ud.success", 1);
    expect_hits("key_use.region.local_write.virtual", 1);
    expect_hits("receive_*", 0);
}

static void a_window_counts_for_its_bind_and_its_use(void)
{
    enum { WINDOW = 0x100 };
    struct vb_sb_bind bind = {WINDOW, VB_SB_WINDOW_2, KEY, VB_SB_REMOTE_ATOMIC, false, BUFFER, 8};
    struct packet swap = PACKET(COMPARE_SWAP, .address = BUFFER, .key = WINDOW);
    struct packet answer = PACKET(ATOMIC_ACKNOWLEDGE, .syndrome = ACK, .msn = 1, .original = 1);

    connect_to_stranger();
    memcpy(bytes_at(BUFFER), (const uint8_t[8]){1}, 8);
    vb_sb_add_key(engine, &(struct vb_sb_key){WINDOW, VB_SB_WINDOW_2, .pd = PD});
    post((struct vb_sb_send){1, VB_SB_BIND, true, .bind = bind}, 0, 0);
    poll_sent(1, VB_SB_COMPLETED_BIND, 0);
    for (int copy = 0; copy < 2; copy++) {
        deliver(swap);
        transmit(answer);
    }
    deliver(read_of(1, BUFFER, WINDOW, 8));
    transmit_ack(1, NAK_ACCESS, 1);
    qp_event(VB_SB_EVENT_QP_ACCESS_ERROR);

    expect_hits("key_request.mlx5.bind_2.success", 1);
    expect_hits("key_use.*", 1);
    expect_hits("key_use.window_2.remote_atomic.virtual", 1);
    expect_hits("atomic_answer.compare_fails.first_answer", 1);
    expect_hits("atomic_answer.compare_fails.replayed", 1);
    expect_hits("key_refusal.remote.lacks_right", 1);
}

static void a_drain_counts_with_its_attributes(void)
{
    connect_to_stranger();
    attributes.notify_drained = true;
    move(QP, VB_SB_SQD, VB_SB_SET_STATE | VB_SB_SET_NOTIFY_DRAINED);
    qp_event(VB_SB_EVENT_SQ_DRAINED);
    move(QP, VB_SB_SQD, VB_SB_SET_RNR_RETRY);
    query(attributes);

    expect_hits("drain.mlx5.rc.idle.notifies", 1);
    expect_hits("qp_event.mlx5.sq_drained", 1);
    expect_hits("qp_move.sqd.to_sqd.accepted", 1);
    expect_hits("qp_attribute.*", 2);
    expect_hits("qp_attribute.rc.rnr_retry", 1);
    expect_hits("qp_query.rc.sqd", 1);
}

/* No other check knows how many SGEs a format holds. */
static void an_illegal_bin_fails_the_run(void)
{
    struct vb_sb_sge sges[14];
    uint32_t count = pick(13, 14, "illegal bin send_sges.irdma.send.more_sges: the format's WQEs");

    format = VB_SB_IRDMA;
    connect_to_stranger();
    for (uint32_t i = 0; i < count; i++)
        sges[i] = (struct vb_sb_sge){BUFFER + i, 1, KEY};
    vb_sb_post_send(engine, QP,
                    &(struct vb_sb_send){1, VB_SB_SEND, true, .sges = sges, .sge_count = count});
    transmit(send_of_buffer(0, count));
    deliver_ack(0, ACK);
    poll_sent(1, VB_SB_COMPLETED_SEND, 0);
    expect_hits("send_sges.irdma.send.13_sges", 1);
}

static void a_datagram_counts_for_its_addressing(void)
{
    struct vb_sb_send send = {1, VB_SB_SEND, true, .inline_data = data, .inline_length = 9};

    format = pick(VB_SB_MLX4, VB_SB_HNS, "datagram_address.hns.by_lid_and_gid.given_qkey");
    shape.type = VB_SB_UD;
    connect_to_stranger();
    vb_sb_add_handle(engine, &(struct vb_sb_handle){2, PD, .address = attributes.path.address});
    for (int psn = 0; psn < 4; psn++) {
        send.destination = (struct vb_sb_destination){psn > 0, psn > 1 ? 2 : 0, .has_gid = psn < 3};
        post(send, 0, 0);
        transmit(send_of_data(psn, 9));
        poll_sent(1, VB_SB_COMPLETED_SEND, 0);
    }
    expect_hits("datagram_address.mlx4.address_in_wqe.given_qkey", 1);
    expect_hits("datagram_address.mlx4.by_gid.given_qkey", 1);
    expect_hits("datagram_address.mlx4.by_lid_and_gid.given_qkey", 1);
    expect_hits("datagram_address.mlx4.by_handle.given_qkey", 1);
    expect_hits("send_inline.mlx4.ud.up_to_32", 4);
}

static struct vb_sb_bin find_bin(const char *name)
{
    for (size_t number = 0; number < vb_sb_bin_count(); number++)
        if (strcmp(vb_sb_describe_bin(number).name, name) == 0)
            return vb_sb_describe_bin(number);
    fail_msg("there is no bin %s", name);
    return (struct vb_sb_bin){0};
}

static void a_bin_concerns_the_formats_that_can_reach_it(void **state)
{
    enum { ALL = (1 << VB_SB_FORMATS) - 1 };
    static const struct {
        const char *name;
        enum vb_sb_bin_role role;
        unsigned formats;
    } bins[] = {
        {"byte_lane.gathered.0", VB_SB_GOAL, ALL},
        {"send_control.mlx4.nop", VB_SB_GOAL, 1 << VB_SB_MLX4},
        {"send_control.hns.nop", VB_SB_ILLEGAL, 1 << VB_SB_HNS},
        {"address_vector.success", VB_SB_GOAL, 1 << VB_SB_TAVOR},
        {"migration.uc.command", VB_SB_GOAL, ALL & ~(1 << VB_SB_IRDMA | 1 << VB_SB_HNS)},
        {"key_use.window_2.remote_atomic.zero_based", VB_SB_GOAL,
         1 << VB_SB_MLX5 | 1 << VB_SB_MLX4},
        {"key_use.fast.remote_atomic.zero_based", VB_SB_ILLEGAL, 1 << VB_SB_MLX5},
    };
    (void)state;

    for (size_t i = 0; i < sizeof bins / sizeof *bins; i++) {
        struct vb_sb_bin bin = find_bin(bins[i].name);
        assert_int_equal(bin.role, bins[i].role);
        assert_int_equal(bin.formats, bins[i].formats);
    }
}

/* Steps through the cross, the last axis fastest. False after its last bin. */
static bool next_values(const struct sb_group *group, unsigned *values)
{
    for (int axis = SB_MAX_AXES - 1; axis >= 0; axis--) {
        if (group->axes[axis] && ++values[axis] < group->axes[axis]->count)
            return true;
        values[axis] = 0;
    }
    return false;
}

static void every_bin_counts_alone_and_only_a_goal_passes(void **state)
{
    size_t number = 0;
    (void)state;

    for (unsigned group = 0; group < SB_GROUPS; group++) {
        unsigned values[SB_MAX_AXES] = {0};
        do {
            struct vb_sb_bin bin = vb_sb_describe_bin(number);
            board = vb_sb_create();
            engine = vb_sb_add_engine(board, &(struct vb_sb_engine_config){.name = "a"});

            sb_count_sample(SB_ABOUT(.engine = engine), group, values);
            assert_int_equal(vb_sb_bin_hits(board)[number++], 1);
            assert_string_equal(bin.group, sb_groups[group].name);
            assert_int_equal(vb_sb_failure(board) == NULL, bin.role == VB_SB_GOAL);
            if (bin.role != VB_SB_GOAL)
                assert_non_null(strstr(vb_sb_failure(board), bin.name));
            vb_sb_destroy(board);
        } while (next_values(&sb_groups[group], values));
    }
    assert_int_equal(number, vb_sb_bin_count());
}

static void expect_a_bin(const struct sb_group *group, size_t first, const char *pattern)
{
    for (size_t number = first; number < vb_sb_bin_count(); number++) {
        struct vb_sb_bin bin = vb_sb_describe_bin(number);
        if (bin.group != group->name)
            break;
        if (fnmatch(pattern, bin.name + strlen(bin.group) + 1, FNM_EXTMATCH) == 0)
            return;
    }
    fail_msg("%s: %s matches nothing", group->name, pattern);
}

static void every_pattern_names_a_bin(void **state)
{
    struct sb_coverage *coverage = sb_create_coverage();
    (void)state;

    for (const struct sb_group *group = sb_groups; group < sb_groups + SB_GROUPS; group++) {
        size_t first = coverage->first_bin[group - sb_groups];

        for (size_t i = 0; i < SB_MAX_EXCLUSIONS && group->exclusions[i].pattern; i++)
            expect_a_bin(group, first, group->exclusions[i].pattern);
        for (size_t i = 0; i < SB_MAX_NEEDS && group->needs[i].pattern; i++)
            expect_a_bin(group, first, group->needs[i].pattern);
    }
    free(coverage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(a_request_counts_once_it_has_succeeded),
        HISTORY(a_flushed_request_counts_only_for_its_status),
        HISTORY(a_receive_counts_the_bytes_that_arrived),
        HISTORY(a_retry_counts_when_it_is_on_the_wire),
        HISTORY(a_ring_wraps_with_the_entry_after_its_last),
        HISTORY(a_cq_event_counts_for_the_widest_arm),
        HISTORY(a_datagram_counts_as_received_or_dropped),
        HISTORY(a_window_counts_for_its_bind_and_its_use),
        HISTORY(a_drain_counts_with_its_attributes),
        HISTORY(an_illegal_bin_fails_the_run),
        HISTORY(a_datagram_counts_for_its_addressing),
        cmocka_unit_test(a_bin_concerns_the_formats_that_can_reach_it),
        cmocka_unit_test(every_bin_counts_alone_and_only_a_goal_passes),
        cmocka_unit_test(every_pattern_names_a_bin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
