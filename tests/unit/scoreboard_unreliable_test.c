/* UC and UD, in both directions. */
#include "tests/unit/scoreboard_stage.h"

#define NO_CAUSE "no cause was seen"
#define NO_MESSAGE "no whole message was delivered"
#define NOT_WRITABLE "belongs to no writable ring or table"
#define NOT_ITS_BYTES "no message that may take it has these bytes"
#define NEVER_COMPLETED "had a receive waiting, but never completed"

enum { GSI = 1, GSI_QKEY = (int)0x80010000, SECOND_BUFFER = BUFFER + 0x1000 };

static void connect_as(enum vb_sb_qp_type type)
{
    shape.type = type;
    connect_to_stranger();
}

static void land_datagram(uint64_t address, const uint8_t *payload, uint32_t length)
{
    land(address + GRH_BYTES - IP_HEADER_BYTES, last_ip_header, IP_HEADER_BYTES);
    land(address + GRH_BYTES, payload, length);
}

static struct vb_sb_completion datagram_of(uint64_t id, uint32_t length)
{
    return (struct vb_sb_completion){.id = id,
                                     .is_receive = true,
                                     .opcode = VB_SB_COMPLETED_RECEIVE,
                                     .length = GRH_BYTES + length,
                                     .has_grh = true,
                                     .source_qpn = PEER_QP,
                                     .source_mac = PEER_MAC};
}

/* ---- Sending ---- */

static void uc_send_completes_once_it_has_left(void)
{
    struct packet last = PACKET(SEND_LAST, 1, bytes_at(BUFFER + MTU), .length = 4);

    connect_as(VB_SB_UC);
    post_signalled(1, VB_SB_SEND, MTU + 4);
    transmit(PACKET(SEND_FIRST, 0, bytes_at(BUFFER), .length = MTU));
    last.psn -= flaw("PSN is 0xfffffe, expected 0xffffff");
    last.altered_byte = pick(0, 44, "P_Key is");
    if (flaw("the transport is"))
        shape.type = VB_SB_RC;
    if (!flaw("its last packet has not been sent"))
        transmit(last);
    if (flaw("no outstanding request"))
        transmit(last);
    if (!flaw("waits for its completion"))
        poll_sent(1, VB_SB_COMPLETED_SEND, 0);
}

static void datagram_says_where_it_goes(void)
{
    struct packet packet = send_of_buffer(0, 4);

    connect_as(VB_SB_UD);
    post((struct vb_sb_send){1, VB_SB_SEND, .destination.qkey = 7}, BUFFER, 4);
    post((struct vb_sb_send){2, VB_SB_SEND, .destination.qkey = 0x80000007}, BUFFER, 4);
    packet.qkey = pick(7, QKEY, "Q_Key is 0x1234, expected 0x7");
    packet.altered_byte = pick(0, 49, "the destination QP") +
                          pick(0, 61, "source QP 0x10 does not exist") +
                          pick(0, 5, "destination MAC") + pick(0, 33, "destination IP address");
    packet.on_first_path = flaw("the MigReq bit");
    transmit(packet);
    packet.psn++;
    packet.qkey = pick(QKEY, 0x80000007, "expected 0x1234");
    transmit(packet);
}

static void handle_must_serve_the_qp(void)
{
    struct vb_sb_handle handle = {HANDLE, PD + flaw("does not serve the QP"),
                                  .address = attributes.path.address};
    struct vb_sb_send send = {1, VB_SB_SEND, .destination = {.by_handle = true, .handle = HANDLE}};

    connect_as(VB_SB_UD);
    handle.address.hop_limit += flaw("hop limit");
    vb_sb_add_handle(engine, &handle);
    if (flaw("handle 0x9 is created while it exists"))
        vb_sb_add_handle(engine, &handle);
    post(send, BUFFER, 4);
    transmit(send_of_buffer(0, 4));
    if (!flaw(NO_CAUSE))
        vb_sb_remove_handle(engine, HANDLE + flaw("handle 0xa does not exist"));
    send.id++;
    post(send, BUFFER, 4);
    poll_send_error(2, VB_SB_LOCAL_QP_OPERATION);
    qp_event(VB_SB_EVENT_SQ_FAILED);
}

static void datagram_has_a_greatest_length(void)
{
    format = VB_SB_IRDMA;
    connect_as(VB_SB_UD);
    post_signalled(1, VB_SB_SEND, pick(4097, 4096, NO_CAUSE));
    poll_send_error(1, VB_SB_LOCAL_LENGTH);
    qp_event(pick(VB_SB_EVENT_QP_FAILED, VB_SB_EVENT_SQ_FAILED, "a QP that has SQE"));
}

static void uc_has_no_read(void)
{
    connect_as(VB_SB_UC);
    post_signalled(1, pick(VB_SB_READ, VB_SB_WRITE, NO_CAUSE), 4);
    poll_send_error(1, VB_SB_LOCAL_QP_OPERATION);
    qp_event(pick(VB_SB_EVENT_SQ_FAILED, VB_SB_EVENT_QP_FAILED, NO_CAUSE));
}

/* Its second packet lies beyond its key. */
static void fail_half_way(void)
{
    uint64_t start = BUFFER + BUFFER_BYTES - MTU;

    connect_as(VB_SB_UC);
    post((struct vb_sb_send){1, VB_SB_SEND, .signalled = true}, start, 3 * MTU);
    post_signalled(2, VB_SB_SEND, 4);
    transmit(PACKET(SEND_FIRST, 0, bytes_at(start), .length = MTU));
}

static void send_after_recovery(void)
{
    post_signalled(4, VB_SB_SEND, 8);
    transmit(send_of_buffer((int)pick(1, 4, "expected 0xffffff"), 8));
}

static void sqe_flushes_sends_and_lets_receives_go_on(void)
{
    struct vb_sb_qp_attributes answer = attributes;

    fail_half_way();
    poll_send_error(1, VB_SB_LOCAL_PROTECTION);
    if (!flaw("raised no SQ_FAILED"))
        qp_event(VB_SB_EVENT_SQ_FAILED);
    post_signalled(3, VB_SB_SEND, 4);
    if (flaw("no outstanding request"))
        transmit(send_of_buffer(1, 4));
    answer.state = pick(VB_SB_SQE, VB_SB_RTS, "state is RTS, expected SQE");
    query(answer);
    post_receive(9, BUFFER, 0);
    deliver(send_of_data(0, 0));
    poll_received(9, 0);

    try_move(VB_SB_SQD, VB_SB_SET_STATE, false);
    try_move(VB_SB_RTS, VB_SB_SET_STATE, true);
    send_after_recovery();
    poll_send_error(2, VB_SB_FLUSHED);
    poll_send_error(3, pick(VB_SB_FLUSHED, VB_SB_SUCCESS, "expected \"flushed\""));
    poll_sent(4, VB_SB_COMPLETED_SEND, 0);
}

static void sqe_ends_before_its_error_is_polled(void)
{
    fail_half_way();
    qp_event(VB_SB_EVENT_SQ_FAILED);
    if (flaw("it raises SQ_FAILED"))
        qp_event(VB_SB_EVENT_SQ_FAILED);
    move(QP, VB_SB_RTS, VB_SB_SET_STATE);
    send_after_recovery();
    poll_send_error(1,
                    pick(VB_SB_LOCAL_PROTECTION, VB_SB_SUCCESS, "only its failure explains SQE"));
    poll_send_error(2, VB_SB_FLUSHED);
    poll_sent(4, VB_SB_COMPLETED_SEND, 0);
}

static void drain_that_a_failure_overtakes_owes_no_event(void)
{
    fail_half_way();
    attributes.notify_drained = true;
    begin_move(QP, VB_SB_SQD, VB_SB_SET_STATE | VB_SB_SET_NOTIFY_DRAINED);
    poll_send_error(1, VB_SB_LOCAL_PROTECTION);
    if (!flaw("raised no SQ_FAILED"))
        qp_event(VB_SB_EVENT_SQ_FAILED);
    poll_send_error(2, VB_SB_FLUSHED);
    vb_sb_end_modify_qp(engine, QP, true);
    move(QP, VB_SB_RTS, VB_SB_SET_STATE);
}

static void packet_may_follow_the_error_of_its_send(void)
{
    uint64_t start = BUFFER + BUFFER_BYTES - MTU;

    connect_as(VB_SB_UC);
    post((struct vb_sb_send){1, VB_SB_SEND, .signalled = true}, start, 2 * MTU);
    poll_send_error(1, VB_SB_LOCAL_PROTECTION);
    qp_event(VB_SB_EVENT_SQ_FAILED);
    if (flaw("no outstanding request"))
        vb_sb_check_quiet(board);
    transmit(PACKET(SEND_FIRST, 0, bytes_at(start), .length = MTU));
    if (flaw("no outstanding request"))
        transmit(PACKET(SEND_LAST, 1, data, .length = MTU));
    move(QP, VB_SB_RTS, VB_SB_SET_STATE);
    send_after_recovery();
    poll_sent(4, VB_SB_COMPLETED_SEND, 0);
}

static void ring_fault_spares_a_send_that_has_left(void)
{
    connect_as(VB_SB_UC);
    post((struct vb_sb_send){.id = 1, .operation = VB_SB_SEND}, BUFFER, 4);
    post_signalled(2, VB_SB_SEND, 4);
    transmit(send_of_buffer(0, 4));
    if (!flaw("it raises SQ_FAILED"))
        vb_sb_dma_failed(engine, false, QP_RING, 32);
    qp_event(VB_SB_EVENT_SQ_FAILED);
    move(QP, VB_SB_RTS, VB_SB_SET_STATE);
    poll_send_error(2, VB_SB_LOCAL_QP_OPERATION);
}

static void query_shows_that_a_racing_move_has_ended_sqe(void)
{
    struct vb_sb_qp_attributes answer = attributes;

    fail_half_way();
    begin_move(QP, VB_SB_RTS, VB_SB_SET_STATE);
    bool is_late = flaw("state is RTS, expected SQE");
    if (!is_late)
        qp_event(VB_SB_EVENT_SQ_FAILED);
    vb_sb_end_modify_qp(engine, QP, true);
    if (is_late)
        qp_event(VB_SB_EVENT_SQ_FAILED);
    answer.state = VB_SB_RTS;
    answer.send_psn++;
    query(answer);
    send_after_recovery();
    move(QP, VB_SB_RESET, VB_SB_SET_STATE);
}

/* ---- Datagrams that come in ---- */

static void datagram_fills_its_receive(void)
{
    struct vb_sb_completion completion = datagram_of(1, 8);

    format = VB_SB_IRDMA;
    connect_as(VB_SB_UD);
    post_receive(1, BUFFER, 100);
    deliver(send_of_data(77, 8));
    if (flaw(NEVER_COMPLETED))
        return;
    if (flaw(NOT_ITS_BYTES))
        land(BUFFER, (const uint8_t[4]){0}, 4);
    last_ip_header[8] += flaw(NOT_ITS_BYTES);
    land_datagram(BUFFER, data, pick(8, 7, "not written with just the message"));
    if (flaw("it was written there before"))
        land(BUFFER + GRH_BYTES, data, 8);
    completion.length -= pick(0, GRH_BYTES, "the completion's length");
    completion.has_grh = !flaw("GRH flag");
    completion.source_qpn += flaw("the source QP");
    completion.source_mac += flaw("the source MAC");
    poll_one(completion);
}

static void datagram_needs_both_keys(void)
{
    struct packet packet = send_of_data(0, 0);

    vb_sb_set_pkey(engine, pick(1, 4, "no entry 4"), 0x0005);
    attributes.path.pkey_index = 1;
    connect_as(VB_SB_UD);
    post_receive(1, BUFFER, 100);
    packet.pkey = 0x8005 ^ pick(0, 0x8000, NOT_WRITABLE) ^ pick(0, 2, NOT_WRITABLE);
    packet.qkey = QKEY + flaw(NOT_WRITABLE);
    deliver(packet);
    land_datagram(BUFFER, data, 0);
    poll_one(datagram_of(1, 0));
}

static void new_qkey_may_overtake_a_datagram(void)
{
    struct vb_sb_qp_attributes answer;

    connect_as(VB_SB_UD);
    post_receive(1, BUFFER, 100);
    deliver(PACKET(SEND_ONLY, 0, .qkey = 5));
    if (flaw(NOT_WRITABLE))
        vb_sb_check_quiet(board);
    attributes.qkey = 5;
    move(QP, VB_SB_RTS, VB_SB_SET_QKEY);
    land_datagram(BUFFER, data, 0);
    poll_one(datagram_of(1, 0));
    answer = attributes;
    answer.qkey += flaw("queried Q_Key");
    query(answer);
}

static void gsi_takes_any_pkey_of_the_table(void)
{
    struct vb_sb_completion completion = datagram_of(1, 0);

    vb_sb_set_pkey(engine, 2, 0x8005);
    subject = GSI;
    connect_as(VB_SB_UD);
    post_receive(1, BUFFER, 100);
    deliver(PACKET(SEND_ONLY, 0, .pkey = pick(5, 6, NOT_WRITABLE),
                   .qkey = pick((uint32_t)GSI_QKEY, QKEY, NOT_WRITABLE)));
    land_datagram(BUFFER, data, 0);
    completion.pkey_index = pick(2, 0, "the P_Key index");
    poll_one(completion);
    try_move(VB_SB_RESET, VB_SB_SET_STATE, true);
    try_move(VB_SB_INIT, VB_SB_SET_STATE | VB_SB_SET_PKEY_INDEX | VB_SB_SET_QKEY | VB_SB_SET_PORT,
             false);
}

/* Either the first takes the late receive, or it is dropped and the second does. */
static void race_for_a_receive(uint32_t winner)
{
    connect_as(VB_SB_UD);
    deliver(PACKET(SEND_ONLY, 0, data, .length = 8));
    if (!winner && flaw("its byte 40, but " NOT_ITS_BYTES))
        vb_sb_check_quiet(board);
    post_receive(1, BUFFER, 100);
    deliver(PACKET(SEND_ONLY, 1, data + 1, .length = 8));
    land_datagram(BUFFER, data + winner, 8);
    if (!flaw("it was taken, but it never completes"))
        poll_one(datagram_of(1, 8));
}

static void early_datagram_may_get_a_receive(void)
{
    race_for_a_receive(0);
}

static void early_datagram_may_be_dropped(void)
{
    race_for_a_receive(1);
}

static void datagram_with_a_receive_is_not_passed_over(void)
{
    connect_as(VB_SB_UD);
    post_receive(1, BUFFER, 100);
    post_receive(2, SECOND_BUFFER, 100);
    deliver(PACKET(SEND_ONLY, 0, data, .length = 8));
    deliver(PACKET(SEND_ONLY, 1, data + 1, .length = 8));
    land_datagram(BUFFER, data + flaw("not written with just the message with PSN 0xfffffe"), 8);
    land_datagram(SECOND_BUFFER, data + 1, 8);
    poll_one(datagram_of(1, 8));
    poll_one(datagram_of(2, 8));
}

static void twin_may_stand_in_for_a_dropped_datagram(void)
{
    connect_as(VB_SB_UD);
    deliver(send_of_data(0, 8));
    post_receive(1, BUFFER, 100);
    post_receive(2, SECOND_BUFFER, 100);
    deliver(PACKET(SEND_ONLY, 0, data + flaw(NEVER_COMPLETED), .length = 8));
    land_datagram(BUFFER, data, 8);
    poll_one(datagram_of(1, 8));
}

static void receives_may_share_a_buffer(void)
{
    connect_as(VB_SB_UC);
    post_receive(1, BUFFER, 100);
    post_receive(2, BUFFER, 100);
    deliver(PACKET(SEND_ONLY, 0, data, .length = 8));
    deliver(PACKET(SEND_ONLY, 1, data + 1, .length = 64));
    land(BUFFER, data, 8);
    land(BUFFER, data + 1, 32);
    land(BUFFER + 32, data + 33, pick(32, 31, "not written with just the message"));
    poll_received(1, 8);
    poll_received(2, 64);
}

static void long_datagram_fails_only_its_receive(void)
{
    connect_as(VB_SB_UD);
    post_receive(1, BUFFER, GRH_BYTES + pick(7, 8, NO_CAUSE));
    post_receive(2, SECOND_BUFFER, 100);
    deliver(send_of_data(0, 8));
    poll_receive_error(1, VB_SB_LOCAL_LENGTH);
    if (flaw(NO_CAUSE))
        qp_event(VB_SB_EVENT_QP_FAILED);
    deliver(send_of_data(1, 8));
    land_datagram(SECOND_BUFFER, data, 8);
    poll_one(datagram_of(2, 8));
}

static void bad_receive_is_fatal(void)
{
    connect_as(VB_SB_UD);
    post_receive(1, pick(0x100, BUFFER, NO_CAUSE), 100);
    post_receive(2, BUFFER, 100);
    deliver(send_of_data(0, 8));
    poll_receive_error(1, VB_SB_LOCAL_PROTECTION);
    poll_receive_error(2, VB_SB_FLUSHED);
    if (!flaw("raised no event"))
        qp_event(VB_SB_EVENT_QP_FAILED);
}

static void ring_fault_may_land_on_a_receive(void)
{
    connect_as(VB_SB_UD);
    vb_sb_dma_failed(engine, false, QP_RING, 32);
    if (!flaw(NO_CAUSE))
        post_receive(1, BUFFER, 100);
    qp_event(VB_SB_EVENT_QP_FAILED);
    poll_receive_error(
        1, pick(VB_SB_LOCAL_QP_OPERATION, VB_SB_FLUSHED, "no completion gave the cause"));
}

/* ---- UC messages that come in ---- */

static void gap_abandons_a_message_and_its_receive_is_used_again(void)
{
    connect_as(VB_SB_UC);
    post_receive(1, BUFFER, 4 * MTU);
    deliver(PACKET(SEND_FIRST, 0, data, .length = MTU));
    land(BUFFER, data, MTU);
    deliver(PACKET(SEND_LAST, 2, data, .length = 4));
    if (flaw(NOT_ITS_BYTES))
        land(BUFFER + MTU, data, 4);
    if (flaw(NO_MESSAGE))
        poll_received(1, MTU + 4);
    deliver(PACKET(SEND_LAST, 1, data, .length = 4));
    vb_sb_check_quiet(board);

    deliver(PACKET(SEND_ONLY, 900, data + 1, .length = 8));
    land(BUFFER, data + 1, 8);
    if (!flaw(NEVER_COMPLETED))
        poll_received(1, 8);
}

static void bad_length_abandons_a_message(void)
{
    connect_as(VB_SB_UC);
    post_receive(1, BUFFER, 4 * MTU);
    deliver(PACKET(SEND_FIRST, 0, data, .length = pick(MTU, MTU - 4, NOT_WRITABLE)));
    land(BUFFER, data, 4);
}

static void refused_write_holds_up_no_other(void)
{
    struct packet refused = write_of_data(0, BUFFER, 8);

    connect_as(VB_SB_UC);
    refused.key += !flaw("had no cause to be dropped");
    deliver(refused);
    deliver(write_of_data(1, BUFFER + 8, 8));
    if (flaw(NOT_WRITABLE))
        land(BUFFER, data, 8);
    land(BUFFER + 8, data, 8);
}

static void write_needs_the_right_of_the_qp(void)
{
    attributes.access = pick(VB_SB_REMOTE_WRITE, 0, NOT_WRITABLE);
    connect_as(VB_SB_UC);
    deliver(write_of_data(0, BUFFER, 8));
    land(BUFFER, data, 8);
}

static void write_without_a_receive_loses_its_last_packet(void)
{
    connect_as(VB_SB_UC);
    deliver(PACKET(WRITE_FIRST, 0, data, MTU, .address = BUFFER, .key = KEY, .total = MTU + 4));
    deliver(PACKET(WRITE_LAST_IMMEDIATE, 1, data, .length = 4));
    if (!flaw("had no cause to be dropped"))
        land(BUFFER, data, MTU);
    if (flaw(NOT_WRITABLE))
        land(BUFFER + MTU, data, 4);
}

static void second_copy_of_a_write_may_be_the_one_taken(void)
{
    struct packet copy = write_of_data(0, SECOND_BUFFER, 8);

    copy.opcode = WRITE_ONLY_IMMEDIATE;
    connect_as(VB_SB_UC);
    deliver(copy);
    post_receive(1, BUFFER, 0);
    post_receive(2, BUFFER, 0);
    deliver(send_of_data(1, 0));
    deliver(copy);
    deliver(send_of_data(2, 0));
    if (!flaw("the completion's opcode"))
        land(SECOND_BUFFER, data, 8);
    poll_received(1, 0);
    poll_one((struct vb_sb_completion){2, QP, true,
                                       .opcode = VB_SB_COMPLETED_RECEIVE_WRITE_IMMEDIATE,
                                       .length = 8, .has_immediate = true});
}

static void refused_immediate_fails_its_receive(void)
{
    struct packet packet = write_of_data(0, BUFFER, 8);

    connect_as(VB_SB_UC);
    post_receive(1, BUFFER, 0);
    packet.opcode = WRITE_ONLY_IMMEDIATE;
    packet.key += !flaw(NO_CAUSE);
    deliver(packet);
    if (!flaw(NEVER_COMPLETED))
        poll_receive_error(1, pick(VB_SB_LOCAL_ACCESS, VB_SB_SUCCESS, "is not in memory"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(uc_send_completes_once_it_has_left),
        HISTORY(datagram_says_where_it_goes),
        HISTORY(handle_must_serve_the_qp),
        HISTORY(datagram_has_a_greatest_length),
        HISTORY(uc_has_no_read),
        HISTORY(sqe_flushes_sends_and_lets_receives_go_on),
        HISTORY(sqe_ends_before_its_error_is_polled),
        HISTORY(drain_that_a_failure_overtakes_owes_no_event),
        HISTORY(packet_may_follow_the_error_of_its_send),
        HISTORY(ring_fault_spares_a_send_that_has_left),
        HISTORY(query_shows_that_a_racing_move_has_ended_sqe),
        HISTORY(datagram_fills_its_receive),
        HISTORY(datagram_needs_both_keys),
        HISTORY(new_qkey_may_overtake_a_datagram),
        HISTORY(gsi_takes_any_pkey_of_the_table),
        HISTORY(early_datagram_may_get_a_receive),
        HISTORY(early_datagram_may_be_dropped),
        HISTORY(datagram_with_a_receive_is_not_passed_over),
        HISTORY(twin_may_stand_in_for_a_dropped_datagram),
        HISTORY(receives_may_share_a_buffer),
        HISTORY(long_datagram_fails_only_its_receive),
        HISTORY(bad_receive_is_fatal),
        HISTORY(ring_fault_may_land_on_a_receive),
        HISTORY(gap_abandons_a_message_and_its_receive_is_used_again),
        HISTORY(bad_length_abandons_a_message),
        HISTORY(refused_write_holds_up_no_other),
        HISTORY(write_needs_the_right_of_the_qp),
        HISTORY(write_without_a_receive_loses_its_last_packet),
        HISTORY(second_copy_of_a_write_may_be_the_one_taken),
        HISTORY(refused_immediate_fails_its_receive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
