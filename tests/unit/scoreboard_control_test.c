/* Commands, rings and tables, and CQ events. */
#include "tests/unit/scoreboard_stage.h"

#include "scoreboard/map.h"

#include <stdlib.h>

#define NOT_READABLE "belongs to no readable ring or table"
#define NOT_WRITABLE "belongs to no writable ring or table"

static void only_legal_moves_are_accepted(void)
{
    add_qp(QP);
    try_move(VB_SB_RTR, TO_RTR, false);
    try_move(VB_SB_ERR, VB_SB_SET_STATE, false);
    try_move(VB_SB_INIT, VB_SB_SET_STATE, false);
    try_move(VB_SB_INIT, TO_INIT, true);
    try_move(VB_SB_RTR, TO_RTR | VB_SB_SET_TIMEOUT, false);
    attributes.mtu = 128;
    try_move(VB_SB_RTR, TO_RTR, false);
    attributes.mtu = MTU;
    try_move(VB_SB_RTR, TO_RTR, true);
    post_signalled(1, VB_SB_SEND, 4);
    if (flaw("sent before RTS"))
        transmit(send_of_buffer(0, 4));
    try_move(VB_SB_RTS, TO_RTS, true);
    transmit(send_of_buffer(0, 4));
    try_move(VB_SB_RTS, VB_SB_SET_MIN_RNR_TIMER, true);
    try_move(VB_SB_ERR, VB_SB_SET_STATE, true);
    try_move(VB_SB_RTS, VB_SB_SET_STATE, false);
    try_move(VB_SB_RESET, VB_SB_SET_STATE, true);
    if (flaw("none is outstanding"))
        poll_send_error(1, VB_SB_FLUSHED);
}

static void query_gives_what_was_set(void)
{
    connect_to_stranger();
    struct vb_sb_qp_attributes answer = attributes;
    answer.state = pick(VB_SB_RTS, VB_SB_ERR, "state is ERR, expected RTS");
    answer.access ^= pick(0, VB_SB_REMOTE_READ, "queried access");
    answer.peer_qpn += flaw("queried peer QP");
    answer.mtu += flaw("queried MTU");
    answer.min_rnr_timer += flaw("queried min_rnr_timer");
    answer.max_reads_in += flaw("queried max_reads_in");
    answer.receive_psn += flaw("queried receive PSN");
    answer.path.timeout += flaw("queried timeout");
    answer.retry_count += flaw("queried retry_count");
    answer.rnr_retry += flaw("queried rnr_retry");
    answer.max_reads_out += flaw("queried max_reads_out");
    answer.send_psn -= flaw("queried send PSN");
    answer.path.address.mac += flaw("queried MAC");
    answer.path.address.ipv4 += flaw("queried IP address");
    answer.path.address.traffic_class += flaw("queried traffic class");
    answer.path.address.hop_limit += flaw("queried hop limit");
    answer.path.pkey_index += flaw("queried P_Key index");
    answer.migration += flaw("queried migration state");
    query(answer);
}

static void packet_races_with_rtr(void)
{
    add_qp(QP);
    move(QP, VB_SB_INIT, TO_INIT);
    deliver(write_of_data(0, BUFFER, 8));
    if (!flaw(NOT_WRITABLE))
        move(QP, VB_SB_RTR, TO_RTR);
    land(BUFFER, data, 8);
}

static void stale_packet_outlives_a_reset(void)
{
    connect_to_stranger();
    deliver(write_of_data(5, BUFFER, 8));
    move(QP, VB_SB_RESET, VB_SB_SET_STATE);
    if (flaw("no later packet came"))
        vb_sb_check_quiet(board);
    move(QP, VB_SB_INIT, TO_INIT);
    move(QP, VB_SB_RTR, TO_RTR);
    transmit_ack(0, NAK_SEQUENCE, 0);
}

static void move_to_error_drains(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_SEND, 4);
    begin_move(QP, VB_SB_ERR, VB_SB_SET_STATE);
    vb_sb_dma_read(engine, bus_address(BUFFER), 32);
    transmit(send_of_buffer(0, 4));
    vb_sb_end_modify_qp(engine, QP, true);
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, bus_address(BUFFER), 32);
    if (flaw("after the move to ERR was answered"))
        transmit(send_of_buffer(0, 4));
    poll_send_error(1, VB_SB_FLUSHED);
}

static void objects_exist_once(void)
{
    connect_to_stranger();
    if (flaw("QP 0x11 is created while it exists"))
        add_qp(QP);
    if (flaw("key 0x4207 is created while it exists"))
        add_key(KEY, PD, 0);
    if (flaw("CQ 0x5 is created while it exists"))
        vb_sb_add_cq(engine, &(struct vb_sb_cq){.cqn = CQ});
    if (flaw("destroyed before its QPs"))
        vb_sb_remove_cq(engine, CQ);
    vb_sb_begin_destroy_qp(engine, QP);
    vb_sb_dma_read(engine, QP_RING, 32);
    vb_sb_end_destroy_qp(engine, QP);
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, QP_RING, 32);
    if (flaw("QP 0x11 does not exist"))
        poll_send_error(1, VB_SB_FLUSHED);
    vb_sb_remove_cq(engine, CQ);
    if (flaw(NOT_WRITABLE))
        vb_sb_dma_write(engine, CQ_RING, data, 32);
}

static void dma_stays_in_its_ranges(void)
{
    connect_to_stranger();
    vb_sb_dma_read(engine, QP_RING, pick(1024, 1056, "the beat at 0x9400"));
    vb_sb_dma_write(engine, CQ_RING + 968, data, pick(32, 33, NOT_WRITABLE));
    if (flaw(NOT_WRITABLE))
        vb_sb_dma_write(engine, QP_RING, data, 32);
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, CQ_RING, 32);
}

static void payload_is_read_while_its_request_lives(void)
{
    connect_to_stranger();
    post((struct vb_sb_send){1, VB_SB_SEND, .signalled = true}, BUFFER + 63, 2);
    vb_sb_dma_read(engine, bus_address(BUFFER + pick(32, 0, NOT_READABLE)),
                   pick(64, 96, NOT_READABLE));
    transmit(PACKET(SEND_ONLY, 0, bytes_at(BUFFER + 63), .length = 2));
    deliver_ack(0, ACK);
    poll_sent(1, VB_SB_COMPLETED_SEND, 0);
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, bus_address(BUFFER + 32), 32);
}

static void key_is_destroyed_under_a_write(void)
{
    connect_to_stranger();
    deliver(write_of_data(0, BUFFER, 8));
    if (!flaw("no cause was seen")) {
        vb_sb_begin_destroy_key(engine, KEY);
        land(BUFFER, data, 4);
        vb_sb_end_destroy_key(engine, KEY, true);
    }
    if (flaw("after key 0x4207 was destroyed"))
        land(BUFFER + 4, data + 4, 4);
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, PAGE_TABLE, 32);
    transmit_ack(0, NAK_ACCESS, 0);
    qp_event(VB_SB_EVENT_QP_ACCESS_ERROR);
}

static void only_the_part_in_the_region_is_read(void)
{
    connect_to_stranger();
    post((struct vb_sb_send){.id = 1, .operation = VB_SB_SEND}, BUFFER - MTU, MTU + 32);
    vb_sb_dma_read(engine, bus_address(BUFFER), pick(32, 64, NOT_READABLE));
    if (flaw("byte 0 of the message, which no key allows"))
        transmit(PACKET(SEND_FIRST, 0, data, .length = MTU));
    poll_send_error(1, VB_SB_LOCAL_PROTECTION);
    qp_event(VB_SB_EVENT_QP_FAILED);
}

/* The first write is credited to the older packet, although it is the newer one's. */
static void twins_land_in_either_order(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_READ, 8);
    transmit(read_of(0, REMOTE, REMOTE_KEY, 8));
    deliver(PACKET(RESPONSE_ONLY, 0, data, .length = 8));
    deliver(write_of_data(0, BUFFER, 8));
    if (!flaw("not in memory"))
        land(BUFFER, data, 8);
    transmit_ack(0, ACK, 1);
    land(BUFFER, data + flaw(NOT_WRITABLE), 8);
    if (flaw(NOT_WRITABLE))
        land(BUFFER, data, 8);
    poll_sent(1, VB_SB_COMPLETED_READ, 8);
}

static void key_comes_after_its_packet(void)
{
    struct packet packet = write_of_data(0, BUFFER, 8);

    connect_to_stranger();
    packet.key = 0x100;
    deliver(packet);
    add_key(pick(0x100, 0x101, NOT_WRITABLE), PD, VB_SB_REMOTE_WRITE);
    land(BUFFER, data, 8);
    transmit_ack(0, ACK, 1);
}

static void bytes_land_in_any_order(void)
{
    uint32_t order[MTU];
    unsigned seed = 1;

    connect_to_stranger();
    for (int psn = 0; psn < 20; psn++) {
        for (uint32_t i = 0; i < MTU; i++) {
            uint32_t other = (uint32_t)rand_r(&seed) % (i + 1);
            order[i] = i;
            order[i] = order[other];
            order[other] = i;
        }
        uint64_t start = BUFFER + 4096 - (uint64_t)psn * 13;
        deliver(write_of_data(psn, start, MTU));
        for (uint32_t i = psn == 0 && flaw("not in memory"); i < MTU; i++)
            land(start + order[i], data + order[i], 1);
        transmit_ack(psn, ACK, (uint32_t)psn + 1);
    }
}

static void receive_empty_message(int psn, bool solicited)
{
    post_receive((uint64_t)psn, 0, 0);
    deliver(PACKET(SEND_ONLY, psn, .solicited = solicited, .no_ack_request = true));
}

static void write_entry(void)
{
    vb_sb_dma_write(engine, CQ_RING, data, 32);
}

static void completion_event(void)
{
    vb_sb_event(engine, 0, VB_SB_EVENT_COMPLETION, CQ);
}

static void arm_gives_one_event(void)
{
    connect_to_stranger();
    if (!flaw("it is not armed"))
        vb_sb_arm_cq(engine, CQ, flaw("no completion of the kind"));
    receive_empty_message(0, false);
    if (!flaw("before the entry is in memory"))
        write_entry();
    poll_received(0, 0);
    if (flaw("raised no event"))
        return;
    completion_event();
    if (flaw("it is not armed"))
        completion_event();
}

static void solicited_arm_waits_for_its_kind(void)
{
    connect_to_stranger();
    vb_sb_arm_cq(engine, CQ, true);
    receive_empty_message(0, false);
    write_entry();
    poll_received(0, 0);
    vb_sb_check_quiet(board);

    receive_empty_message(1, true);
    write_entry();
    poll_received(1, 0);
    if (!flaw("raised no event"))
        completion_event();
}

static void arm_for_any_is_not_narrowed(void)
{
    connect_to_stranger();
    vb_sb_arm_cq(engine, CQ, false);
    vb_sb_arm_cq(engine, CQ, true);
    receive_empty_message(0, false);
    write_entry();
    poll_received(0, 0);
    if (!flaw("raised no event"))
        completion_event();
}

static void polling_overtakes_an_arm_on_irdma(void)
{
    format = pick(VB_SB_IRDMA, VB_SB_MLX5, "raised no event");
    connect_to_stranger();
    vb_sb_arm_cq(engine, CQ, false);
    if (flaw("raised no event"))
        vb_sb_check_quiet(board);
    receive_empty_message(0, false);
    poll_received(0, 0);
}

static void arms_in_flight_may_each_fire(void)
{
    connect_to_stranger();
    vb_sb_arm_cq(engine, CQ, true);
    vb_sb_arm_cq(engine, CQ, false);
    if (flaw("it is not armed"))
        vb_sb_check_quiet(board);
    receive_empty_message(0, false);
    write_entry();
    completion_event();
    completion_event();
    poll_received(0, 0);
}

static void arm_finds_an_unpolled_completion(void)
{
    connect_to_stranger();
    receive_empty_message(0, false);
    write_entry();
    if (flaw("no completion of the kind"))
        poll_received(0, 0);
    vb_sb_arm_cq(engine, CQ, true);
    completion_event();
    poll_received(0, 0);
}

static void misuse_is_named(void)
{
    connect_to_stranger();
    if (flaw("CQ 0x6 does not exist"))
        vb_sb_arm_cq(engine, CQ + 1, false);
    if (flaw("key 0x1 does not exist"))
        vb_sb_begin_destroy_key(engine, 1);
    if (flaw("declared for 0x22, which does not exist"))
        vb_sb_declare_range(engine, &(struct vb_sb_range){VB_SB_OWNER_QP, PEER_QP, .length = 1});
    if (flaw("unknown operation 99"))
        post_signalled(1, (enum vb_sb_operation)99, 0);
    if (!flaw("never began"))
        begin_move(QP, VB_SB_ERR, VB_SB_SET_STATE);
    if (flaw("before the last one has ended"))
        begin_move(QP, VB_SB_RESET, VB_SB_SET_STATE);
    vb_sb_end_modify_qp(engine, QP, true);
}

static void overflow_needs_a_full_cq(void)
{
    connect_to_stranger();
    for (int psn = 0; psn < CQ_ENTRIES; psn++)
        receive_empty_message(psn, false);
    if (flaw("held at most 4 of its 4 completions"))
        poll_received(0, 0);
    receive_empty_message(CQ_ENTRIES, false);
    vb_sb_event(engine, 0, VB_SB_EVENT_CQ_ERROR, CQ);
    qp_event(VB_SB_EVENT_QP_FATAL);
}

static void failed_cq_says_so(void)
{
    connect_to_stranger();
    vb_sb_dma_failed(engine, true, CQ_RING, 32);
    if (flaw("a write to CQ 0x5 failed"))
        return;
    qp_event(VB_SB_EVENT_QP_FATAL);
    if (!flaw("only an error of CQ 0x5 explains"))
        vb_sb_event(engine, 0, VB_SB_EVENT_CQ_ERROR, CQ);
}

static void event_comes_in_the_queue_of_its_cq(void)
{
    vb_sb_add_cq(engine, &(struct vb_sb_cq){CQ + 1, CQ_ENTRIES, .event_queue = 2});
    vb_sb_declare_range(engine, &(struct vb_sb_range){VB_SB_OWNER_CQ, CQ + 1, VB_SB_ENGINE_WRITES,
                                                      0xd000, .length = 64});
    shape.receive_cq = CQ + 1;
    connect_to_stranger();
    vb_sb_arm_cq(engine, CQ + 1, false);
    receive_empty_message(0, false);
    vb_sb_dma_write(engine, 0xd000, data, 32);
    vb_sb_event(engine, pick(2, 0, "the queue of a completion event"), VB_SB_EVENT_COMPLETION,
                CQ + 1);
    vb_sb_dma_failed(engine, true, 0xd000, 32);
    vb_sb_event(engine, pick(0, 2, "the queue of an asynchronous event"), VB_SB_EVENT_CQ_ERROR,
                CQ + 1);
}

static void resize(uint32_t entries, bool accepted)
{
    vb_sb_begin_resize_cq(engine, CQ, entries);
    vb_sb_end_resize_cq(engine, CQ, accepted);
}

static void resize_moves_the_ring_and_the_limit(void)
{
    struct vb_sb_range ring = {VB_SB_OWNER_CQ, CQ, VB_SB_ENGINE_WRITES, 0xd000, .length = 64};

    connect_to_stranger();
    receive_empty_message(0, false);
    receive_empty_message(1, false);
    resize(pick(1, 2, "is refused, but it held at most 2"), false);
    vb_sb_declare_range(engine, &ring);
    resize(pick(3, 2 * CQ_ENTRIES, "held at most 4 of its 8"), true);
    ring.address = CQ_RING + flaw("has none there");
    vb_sb_withdraw_range(engine, &ring);
    vb_sb_dma_write(engine, pick(0xd000, CQ_RING, NOT_WRITABLE), data, 32);

    receive_empty_message(2, false);
    receive_empty_message(3, false);
    vb_sb_event(engine, 0, VB_SB_EVENT_CQ_ERROR, CQ);
}

static void bus_error_in_a_page_list_stops_the_engine(void)
{
    connect_to_stranger();
    vb_sb_declare_range(engine,
                        &(struct vb_sb_range){VB_SB_OWNER_QP, QP, VB_SB_ENGINE_READS, 0xd000, 8,
                                              !flaw("its tables have met no bus error")});
    vb_sb_dma_failed(engine, false, 0xd000, 32);
    vb_sb_event(engine, 0, VB_SB_EVENT_ENGINE_FATAL, 0);
}

static void map_agrees_with_an_array(void **state)
{
    enum { KEYS = 300 };
    void *expected[KEYS] = {0};
    struct sb_map map = {0};
    unsigned seed = 1;

    (void)state;
    for (int step = 0; step < 50000; step++) {
        uint64_t key = (uint64_t)rand_r(&seed) % KEYS;
        assert_ptr_equal(sb_map_get(&map, key * key * key), expected[key]);
        expected[key] = rand_r(&seed) % 2 ? &expected[step % KEYS] : NULL;
        if (expected[key])
            sb_map_put(&map, key * key * key, expected[key]);
        else
            sb_map_remove(&map, key * key * key);
    }
    sb_map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(only_legal_moves_are_accepted),
        HISTORY(query_gives_what_was_set),
        HISTORY(packet_races_with_rtr),
        HISTORY(stale_packet_outlives_a_reset),
        HISTORY(move_to_error_drains),
        HISTORY(objects_exist_once),
        HISTORY(dma_stays_in_its_ranges),
        HISTORY(payload_is_read_while_its_request_lives),
        HISTORY(key_is_destroyed_under_a_write),
        HISTORY(only_the_part_in_the_region_is_read),
        HISTORY(twins_land_in_either_order),
        HISTORY(key_comes_after_its_packet),
        HISTORY(bytes_land_in_any_order),
        HISTORY(arm_gives_one_event),
        HISTORY(solicited_arm_waits_for_its_kind),
        HISTORY(arm_for_any_is_not_narrowed),
        HISTORY(polling_overtakes_an_arm_on_irdma),
        HISTORY(arms_in_flight_may_each_fire),
        HISTORY(arm_finds_an_unpolled_completion),
        HISTORY(misuse_is_named),
        HISTORY(overflow_needs_a_full_cq),
        HISTORY(failed_cq_says_so),
        HISTORY(event_comes_in_the_queue_of_its_cq),
        HISTORY(resize_moves_the_ring_and_the_limit),
        HISTORY(bus_error_in_a_page_list_stops_the_engine),
        cmocka_unit_test(map_agrees_with_an_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
