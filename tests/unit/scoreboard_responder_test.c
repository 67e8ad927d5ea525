/* Responses, inbound payload and receive completions. */
#include "tests/unit/scoreboard_stage.h"

#include <string.h>

#define NO_CAUSE "for which no cause was seen"
#define NOT_DUE "no delivered packet is due there"

static void one_receive(void)
{
    struct packet packet = PACKET(SEND_ONLY_IMMEDIATE, 0, data, 10, .immediate = 7);

    connect_to_stranger();
    post_receive(1, BUFFER, 16);
    if (flaw("no whole message was delivered"))
        poll_received(1, 10);
    if (flaw("no valid request was delivered"))
        transmit_ack(0, ACK, 1);
    packet.corrupted_byte = pick(0, 60, NOT_DUE);
    packet.altered_byte = pick(0, 29, NOT_DUE) + pick(0, 5, NOT_DUE);
    deliver(packet);

    if (flaw("was neither written nor refused"))
        return;
    if (flaw("the payload of PSN 0xfffffe is not in memory"))
        poll_received(1, 10);
    land(BUFFER, data + flaw("receive 0x1: the byte written at 0x3000 is 0x81, expected 0x80"),
         10 - flaw("whose payload is not in memory") + flaw(NOT_DUE));
    if (!flaw("got no response"))
        transmit_ack(0, pick(ACK, 0x40, "AETH's kind"),
                     1 - flaw("MSN is 0, expected 0x1 to 0x1") + flaw("MSN is 0x2"));
    if (flaw("receive 0x1: it is left over"))
        return;
    poll_one((struct vb_sb_completion){
        .id = pick(1, 2, "id is 0x2"),
        .is_receive = true,
        .opcode = VB_SB_COMPLETED_RECEIVE + flaw("opcode is 0x81"),
        .length = pick(10, 16, "length is 0x10, expected 0xa"),
        .has_immediate = !flaw("immediate flag"),
        .immediate = pick(7, 8, "immediate is 0x8"),
    });
    if (flaw("none is outstanding"))
        poll_received(1, 10);
}

static void duplicate_is_answered_but_not_run(void)
{
    connect_to_stranger();
    deliver(write_of_data(0, BUFFER, 8));
    land(BUFFER, data, 8);
    transmit_ack(0, ACK, 1);
    deliver(write_of_data(0, BUFFER, 8));
    if (flaw(NOT_DUE))
        land(BUFFER, data, 8);
    if (!flaw("got no response"))
        transmit_ack(0, ACK, 1);
}

static void gap_gets_one_nak(void)
{
    connect_to_stranger();
    if (!flaw("no later packet came"))
        deliver(write_of_data(1, BUFFER, 8));
    if (flaw(NOT_DUE))
        land(BUFFER, data, 8);
    if (flaw("the gap at PSN 0xfffffe got no NAK"))
        return;
    transmit_ack((int)pick(0, 1, "no later packet came"), NAK_SEQUENCE, 0);
    deliver(write_of_data(2, BUFFER, 8));
    if (flaw("second sequence NAK"))
        transmit_ack(0, NAK_SEQUENCE, 0);
}

static void receiver_not_ready(void)
{
    connect_to_stranger();
    deliver(send_of_data(0, 8));
    deliver(write_of_data(1, BUFFER + 64, 8));
    if (flaw(NOT_DUE))
        land(BUFFER + 64, data, 8);
    if (flaw("no receive is posted"))
        transmit_ack(0, ACK, 1);
    post_receive(1, BUFFER, 8);
    transmit_ack((int)pick(0, 1, "takes a receive"), RNR + flaw("RNR timer is 0xd"), 0);

    deliver(send_of_data(0, 8));
    if (flaw("no copy of the packet has come while it lacked a receive"))
        transmit_ack(0, RNR, 0);
    land(BUFFER, data, 8);
    transmit_ack(0, ACK, 1);
    poll_received(1, 8);
}

static void receive_is_posted_just_in_time(void)
{
    struct packet packet = write_of_data(0, BUFFER, 8);

    format = pick(VB_SB_IRDMA, VB_SB_MLX5, "opcode is 0x80, expected 0x81");
    connect_to_stranger();
    packet.opcode = WRITE_ONLY_IMMEDIATE;
    deliver(packet);
    if (!flaw(NOT_DUE))
        post_receive(1, 0, 0);
    land(BUFFER, data, 8);
    transmit_ack(0, ACK, 1);
    poll_one((struct vb_sb_completion){.id = 1,
                                       .is_receive = true,
                                       .opcode = VB_SB_COMPLETED_RECEIVE,
                                       .length = 8,
                                       .has_immediate = true});
}

static void message_outgrows_its_receive(void)
{
    connect_to_stranger();
    post_receive(1, BUFFER, pick(7, 8, NO_CAUSE));
    post_receive(2, BUFFER, 8);
    deliver(send_of_data(0, 8));
    land(BUFFER, data, 6);
    transmit_ack(0, pick(NAK_INVALID, NAK_OP, NO_CAUSE), 0);
    poll_receive_error(1, pick(VB_SB_LOCAL_LENGTH, VB_SB_FLUSHED, "expected \"local length"));
    if (flaw("or the work had ended"))
        land(BUFFER + 6, data + 6, 1);
    poll_receive_error(2, pick(VB_SB_FLUSHED, VB_SB_LOCAL_LENGTH, "expected \"flushed\""));
    qp_event(VB_SB_EVENT_QP_FAILED);
}

static void scatter_fails(enum vb_sb_status status)
{
    transmit_ack(0, pick(NAK_OP, NAK_ACCESS, NO_CAUSE), 0);
    poll_receive_error(1, pick(status, VB_SB_LOCAL_LENGTH, NO_CAUSE));
    qp_event(VB_SB_EVENT_QP_FAILED);
}

static void receive_has_a_bad_key(void)
{
    struct vb_sb_sge sges[] = {{BUFFER, 8, KEY}, {BUFFER, 8, KEY + 1}};

    connect_to_stranger();
    vb_sb_post_receive(engine, QP, &(struct vb_sb_receive){1, .sges = sges, .sge_count = 2});
    deliver(send_of_data(0, pick(9, 8, NO_CAUSE)));
    scatter_fails(VB_SB_LOCAL_PROTECTION);
}

static void receive_meets_a_bus_error(void)
{
    connect_to_stranger();
    post_receive(1, BUFFER, 8);
    deliver(send_of_data(0, 8));
    if (!flaw(NO_CAUSE))
        vb_sb_dma_failed(engine, true, bus_address(BUFFER) + pick(0, 32, "failed DMA write"), 32);
    scatter_fails(VB_SB_LOCAL_PROTECTION);
}

static void receive_is_malformed(void)
{
    connect_to_stranger();
    vb_sb_post_receive(engine, QP, &(struct vb_sb_receive){1, .malformed = !flaw(NO_CAUSE)});
    deliver(send_of_data(0, 8));
    scatter_fails(VB_SB_LOCAL_QP_OPERATION);
}

static void acknowledged_message_is_not_flushed(void)
{
    connect_to_stranger();
    post_receive(1, BUFFER, 8);
    deliver(send_of_data(0, 0));
    begin_move(QP, VB_SB_ERR, VB_SB_SET_STATE);
    if (flaw("its message was acknowledged"))
        transmit_ack(0, ACK, 1);
    poll_receive_error(1, VB_SB_FLUSHED);
    if (flaw("whose receive has failed"))
        transmit_ack(0, ACK, 1);
    vb_sb_end_modify_qp(engine, QP, true);
}

static void renew_qp(void)
{
    vb_sb_check_quiet(board);
    vb_sb_begin_destroy_qp(engine, QP);
    vb_sb_end_destroy_qp(engine, QP);
    connect_to_stranger();
}

static void remote_keys_are_checked(void)
{
    enum { OTHER_PD = 0x100, READ_ONLY = 0x200 };
    static const struct vb_sb_sge ranges[] = {
        {BUFFER, 8, KEY + 1},
        {BUFFER, 8, OTHER_PD},
        {BUFFER, 8, READ_ONLY},
        {BUFFER - 1, 8, KEY},
        {BUFFER + BUFFER_BYTES - 7, 8, KEY},
    };

    add_key(OTHER_PD, PD + 1, VB_SB_REMOTE_WRITE);
    add_key(READ_ONLY, PD, VB_SB_REMOTE_READ);
    connect_to_stranger();
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        struct packet packet = write_of_data(0, ranges[i].address, 8);
        packet.key = ranges[i].key;
        deliver(flaw(NO_CAUSE) ? write_of_data(0, BUFFER, 8) : packet);
        if (flaw(NOT_DUE))
            land(BUFFER, data, 8);
        transmit_ack(0, pick(NAK_ACCESS, ACK, "not in memory"), 0);
        qp_event(pick(VB_SB_EVENT_QP_ACCESS_ERROR, VB_SB_EVENT_QP_REQUEST_ERROR, NO_CAUSE));
        renew_qp();
    }
}

static void qp_rights_are_checked(void)
{
    attributes.access = pick(0, VB_SB_REMOTE_READ, NO_CAUSE);
    connect_to_stranger();
    deliver(read_of(0, BUFFER, KEY, 8));
    deliver(write_of_data(1, BUFFER, 8));
    if (flaw(NOT_DUE))
        land(BUFFER, data, 8);
    if (flaw("does not allow remote reads"))
        transmit(PACKET(RESPONSE_ONLY, 0, bytes_at(BUFFER), .length = 8));
    transmit_ack(0, NAK_ACCESS, 0);
    qp_event(VB_SB_EVENT_QP_ACCESS_ERROR);
}

static void invalid_requests_are_refused(void)
{
    const struct packet packets[] = {
        {.opcode = RESERVED_REQUEST},
        {SEND_MIDDLE, 0, data, .length = MTU},
        {SEND_FIRST, 0, data, .length = MTU - 4},
        {SEND_ONLY, 0, data, .length = MTU + 4},
        {WRITE_ONLY, 0, data, 8, .address = BUFFER, .key = KEY, .total = 9},
        {READ_REQUEST, .address = BUFFER, .key = KEY, .total = 0x80000000},
    };

    connect_to_stranger();
    for (size_t i = 0; i < sizeof packets / sizeof *packets; i++) {
        deliver(flaw(NO_CAUSE) ? write_of_data(0, BUFFER, 0) : packets[i]);
        if (flaw("got no NAK"))
            return;
        transmit_ack(0, pick(NAK_INVALID, ACK, "no valid request") + pick(0, 3, "NAK code is 4"),
                     0);
        qp_event(VB_SB_EVENT_QP_REQUEST_ERROR);
        renew_qp();
    }
}

static void too_many_reads(void)
{
    attributes.max_reads_in = pick(1, 2, NO_CAUSE);
    connect_to_stranger();
    deliver(read_of(0, 0, 0, 0));
    deliver(read_of(1, 0, 0, 0));
    transmit(PACKET(.opcode = RESPONSE_ONLY, .psn = 0));
    transmit_ack(1, NAK_INVALID, 1);
    qp_event(VB_SB_EVENT_QP_REQUEST_ERROR);
}

static void read_is_served_in_order(void)
{
    connect_to_stranger();
    if (!flaw("no delivered read request"))
        deliver(read_of(0, BUFFER, pick(KEY, KEY + 1, "no key allows"), MTU + 8));
    deliver(write_of_data(2, 0, 0));
    if (flaw("passes the read response with PSN 0xfffffe"))
        transmit_ack(2, ACK, 2);
    transmit(PACKET(pick(RESPONSE_FIRST, RESPONSE_ONLY, "expected READ_RESPONSE_FIRST"), 0,
                    bytes_at(BUFFER), MTU, .syndrome = pick(ACK, RNR, "AETH's kind")));
    transmit(PACKET(RESPONSE_LAST, (int)pick(1, 2, "PSN is 0, expected 0xffffff"),
                    bytes_at(BUFFER + pick(MTU, 0, "byte 256 of the message")),
                    pick(8, 4, "payload length"), .msn = pick(1, 3, "MSN is 0x3")));
    transmit_ack(2, ACK, 2);
}

static void duplicate_read_restarts_the_stream(void)
{
    connect_to_stranger();
    deliver(read_of(0, BUFFER, KEY, 3 * MTU));
    transmit(PACKET(RESPONSE_FIRST, 0, bytes_at(BUFFER), .length = MTU));
    transmit(PACKET(RESPONSE_MIDDLE, 1, bytes_at(BUFFER + MTU), .length = MTU));
    if (!flaw("no delivered read request"))
        deliver(read_of(1, BUFFER + MTU, KEY, 2 * MTU));
    transmit(PACKET(RESPONSE_FIRST, 1, bytes_at(BUFFER + MTU), .length = MTU));
    transmit(PACKET(RESPONSE_LAST, 2, bytes_at(BUFFER + 2 * MTU), .length = MTU));
}

static void stale_read_may_carry_any_bytes(void)
{
    connect_to_neighbour();
    if (flaw("byte 0 of the message"))
        vb_sb_post_send(engine, PEER_QP, &(struct vb_sb_send){.operation = VB_SB_READ});
    deliver(read_of(0, BUFFER, KEY, 8));
    transmit(PACKET(RESPONSE_ONLY, 0, data, .length = 8));
}

/* A read sees every earlier write, and may or may not see a later one. */
static void read_between_writes(void)
{
    uint8_t oldest[8];
    uint8_t mixed[8];
    struct packet later = write_of_data(2, BUFFER, 8);

    memcpy(oldest, bytes_at(BUFFER), 8);
    memcpy(mixed, data, 4);
    memcpy(mixed + 4, data + 54, 4);
    later.payload = data + 50;

    connect_to_stranger();
    deliver(write_of_data(0, BUFFER, 8));
    deliver(read_of(1, BUFFER, KEY, 8));
    deliver(later);
    if (flaw("not in memory"))
        transmit(PACKET(RESPONSE_ONLY, 1, oldest, 8, .msn = 1));
    if (!flaw("PSN 0 lands at 0x3000 before that of PSN 0xfffffe"))
        land(BUFFER, data, 8);
    land(BUFFER, data + 50, 8);
    transmit(PACKET(RESPONSE_ONLY, 1, flaw("byte 0 of the message") ? oldest : mixed, 8, .msn = 1));
    transmit_ack(2, ACK, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(one_receive),
        HISTORY(duplicate_is_answered_but_not_run),
        HISTORY(gap_gets_one_nak),
        HISTORY(receiver_not_ready),
        HISTORY(receive_is_posted_just_in_time),
        HISTORY(message_outgrows_its_receive),
        HISTORY(receive_has_a_bad_key),
        HISTORY(receive_meets_a_bus_error),
        HISTORY(receive_is_malformed),
        HISTORY(acknowledged_message_is_not_flushed),
        HISTORY(remote_keys_are_checked),
        HISTORY(qp_rights_are_checked),
        HISTORY(invalid_requests_are_refused),
        HISTORY(too_many_reads),
        HISTORY(read_is_served_in_order),
        HISTORY(duplicate_read_restarts_the_stream),
        HISTORY(stale_read_may_carry_any_bytes),
        HISTORY(read_between_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
