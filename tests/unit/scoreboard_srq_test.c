/* Shared receive queues. */
#include "tests/unit/scoreboard_stage.h"

#define NO_CAUSE "no cause was seen"
#define NOT_WRITABLE "belongs to no writable ring or table"
#define NO_LIMIT "no receive was taken that left fewer"

enum { ROOM = 0x400 };

static uint64_t buffer_of(uint64_t id)
{
    return BUFFER + id * ROOM;
}

/* Their ids count from 0. */
static void share(unsigned receives)
{
    shape.on_srq = true;
    bring_up(OTHER_QP, VB_SB_RTS);
    bring_up(QP, VB_SB_RTS);
    for (uint64_t id = 0; id < receives; id++)
        post_receive(id, buffer_of(id), ROOM);
}

static void take(int psn, uint64_t id)
{
    deliver(send_of_data(psn, 8));
    land(buffer_of(id), data, 8);
    transmit_ack(psn, ACK, (uint32_t)psn + 1);
    poll_received(id, 8);
}

static void start_long_message(void)
{
    deliver(PACKET(SEND_FIRST, 0, data + 1, MTU, .no_ack_request = true));
    land(buffer_of(0), data + 1, MTU);
}

static void receives_are_taken_in_order(void)
{
    share(2);
    take(0, pick(0, 1, NOT_WRITABLE));
    deliver(send_of_data(1, 0));
    transmit_ack(1, ACK, 2);
    post_receive(2, buffer_of(2), ROOM);
    if (flaw("no message has made this QP take one"))
        subject = OTHER_QP;
    if (!flaw("took a receive of the SRQ, which never completed"))
        poll_received(pick(1, 2, "too few messages have come"), 0);
}

static void qps_complete_out_of_order(void)
{
    share(2);
    start_long_message();
    subject = OTHER_QP;
    take(0, 1);
    subject = QP;
    deliver(PACKET(SEND_LAST, 1, data, .length = 4));
    if (!flaw("whose payload is in no receive of the SRQ"))
        land(buffer_of(0) + MTU, data, 4);
    transmit_ack(1, ACK, 1);
    poll_received(0, MTU + 4);
}

static void one_qp_keeps_its_order(void)
{
    share(2);
    deliver(send_of_data(0, 0));
    deliver(send_of_data(1, 0));
    transmit_ack(1, ACK, 2);
    uint64_t first = flaw("after one that was posted later");
    poll_received(first, 0);
    poll_received(1 - first, 0);
}

/* Only the completions tell which receive each took. */
static void equal_messages_may_cross(void)
{
    share(2);
    deliver(send_of_data(0, 8));
    subject = OTHER_QP;
    deliver(PACKET(SEND_ONLY, 0, data + flaw("not written with just the message"), .length = 8));
    land(buffer_of(0), data, 8);
    poll_received(0, 8);
    transmit_ack(0, ACK, 1);
    subject = QP;
    land(buffer_of(1), data, 8);
    transmit_ack(0, ACK, 1);
    poll_received(1, 8);
}

static void empty_srq_gives_rnr(void)
{
    share(1 + flaw("no copy of the packet has come while it lacked a receive"));
    subject = OTHER_QP;
    deliver(send_of_data(0, 0));
    transmit_ack(0, ACK, 1);
    subject = QP;
    deliver(send_of_data(0, 0));
    transmit_ack(0, pick(RNR, ACK, "the SRQ has no receive"), 0);
    subject = OTHER_QP;
    poll_received(0, 0);
    subject = QP;
    post_receive(1, buffer_of(1), ROOM);
    deliver(send_of_data(0, 0));
    transmit_ack(0, ACK, 1);
    poll_received(1, 0);
}

static void resent_packet_may_bring_other_bytes(void)
{
    share(0);
    deliver(send_of_data(0, 8));
    transmit_ack(0, RNR, 0);
    post_receive(0, BUFFER, ROOM);
    deliver(PACKET(SEND_ONLY, 0, data + pick(1, 2, "no message that may take it"), .length = 8));
    land(BUFFER, data + 1, 8);
    transmit_ack(0, ACK, 1);
    poll_received(0, 8);
}

static void keys_are_checked_against_the_pd_of_the_srq(void)
{
    shape.pd = PD + 1;
    share(0);
    add_key(0x100, PD + 1, VB_SB_LOCAL_WRITE);
    struct vb_sb_sge sge = {BUFFER, ROOM, pick(0x100, KEY, NO_CAUSE)};
    vb_sb_post_srq_receive(engine, SRQ, &(struct vb_sb_receive){.sges = &sge, .sge_count = 1});
    deliver(send_of_data(0, 8));
    transmit_ack(0, NAK_OP, 0);
    poll_receive_error(0, VB_SB_LOCAL_PROTECTION);
    qp_event(VB_SB_EVENT_QP_FAILED);
    qp_event(VB_SB_EVENT_LAST_WQE);
}

static void failed_qp_gives_back_just_what_it_took(void)
{
    share(2);
    start_long_message();
    if (flaw("it raises LAST_WQE"))
        qp_event(VB_SB_EVENT_LAST_WQE);
    move(QP, VB_SB_ERR, VB_SB_SET_STATE);
    if (!flaw("it was taken, but it never completes"))
        poll_receive_error(0, VB_SB_FLUSHED);
    if (flaw("too few messages have come"))
        poll_receive_error(1, VB_SB_FLUSHED);
    if (!flaw("raised no LAST_WQE"))
        qp_event(VB_SB_EVENT_LAST_WQE);
    if (flaw("it raises LAST_WQE"))
        qp_event(VB_SB_EVENT_LAST_WQE);
}

static void message_behind_an_invalid_request_is_at_most_flushed(void)
{
    share(1);
    deliver(PACKET(.opcode = RESERVED_REQUEST));
    if (!flaw("too few messages have come"))
        deliver(send_of_data(1, 0));
    if (flaw("no message has made this QP take one"))
        poll_received(0, 0);
    transmit_ack(0, NAK_INVALID, 0);
    poll_receive_error(0, VB_SB_FLUSHED);
    qp_event(VB_SB_EVENT_QP_REQUEST_ERROR);
    qp_event(VB_SB_EVENT_LAST_WQE);
}

static void reset_qp_loses_what_it_took(void)
{
    share(2);
    if (!flaw(NOT_WRITABLE))
        start_long_message();
    move(QP, VB_SB_RESET, VB_SB_SET_STATE);
    subject = OTHER_QP;
    take(0, 1);
}

static void arm(uint32_t limit)
{
    vb_sb_begin_modify_srq(engine, SRQ, limit);
    vb_sb_end_modify_srq(engine, SRQ, true);
}

static void later_message_shows_that_a_reset_lost_nothing(void)
{
    share(3);
    deliver(send_of_data(0, 8));
    move(QP, VB_SB_RESET, VB_SB_SET_STATE);
    subject = OTHER_QP;
    take(0, 0);
    take(1, pick(1, 2, NOT_WRITABLE));
}

static void query_limit(uint32_t answer)
{
    vb_sb_begin_query_srq(engine, SRQ);
    vb_sb_end_query_srq(engine, SRQ, answer);
}

static void srq_event(enum vb_sb_event event)
{
    vb_sb_event(engine, 0, event, SRQ);
}

static void limit_fires_once(void)
{
    share(4);
    arm(3);
    take(0, 0);
    if (flaw(NO_LIMIT))
        srq_event(VB_SB_EVENT_SRQ_LIMIT);
    query_limit(pick(3, 0, "queried limit is 0, expected 0x3"));
    take(1, 1);
    if (flaw("fell below its limit, but raised no event"))
        return;
    srq_event(VB_SB_EVENT_SRQ_LIMIT);
    query_limit(pick(0, 3, "queried limit is 0x3"));
    take(2, 2);
    if (flaw(NO_LIMIT))
        srq_event(VB_SB_EVENT_SRQ_LIMIT);
}

static void limit_may_fire_as_it_is_disarmed(void)
{
    share(2);
    arm(2);
    vb_sb_begin_modify_srq(engine, SRQ, 0);
    if (flaw(NO_LIMIT))
        vb_sb_end_modify_srq(engine, SRQ, true);
    take(0, 0);
    vb_sb_end_modify_srq(engine, SRQ, true);
    srq_event(VB_SB_EVENT_SRQ_LIMIT);
}

static void error_needs_a_bus_error(void)
{
    share(1);
    if (!flaw("it has met no bus error"))
        vb_sb_dma_failed(engine, false, SRQ_RING, 32);
    srq_event(VB_SB_EVENT_SRQ_ERROR);
    if (flaw("a second error"))
        srq_event(VB_SB_EVENT_SRQ_ERROR);
    qp_event(VB_SB_EVENT_QP_FATAL);
}

static void misuse_is_named(void)
{
    share(1);
    if (flaw("SRQ 0x44 is created while it exists"))
        vb_sb_add_srq(engine, &(struct vb_sb_srq){.number = SRQ});
    if (flaw("it is on an SRQ"))
        vb_sb_post_receive(engine, QP, &(struct vb_sb_receive){0});
    vb_sb_end_destroy_qp(engine, OTHER_QP);
    if (!flaw("destroyed before its QPs"))
        vb_sb_end_destroy_qp(engine, QP);
    vb_sb_remove_srq(engine, SRQ + flaw("SRQ 0x45 does not exist"));
    if (flaw("no readable ring"))
        vb_sb_dma_read(engine, SRQ_RING, 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(receives_are_taken_in_order),
        HISTORY(qps_complete_out_of_order),
        HISTORY(one_qp_keeps_its_order),
        HISTORY(equal_messages_may_cross),
        HISTORY(empty_srq_gives_rnr),
        HISTORY(resent_packet_may_bring_other_bytes),
        HISTORY(keys_are_checked_against_the_pd_of_the_srq),
        HISTORY(failed_qp_gives_back_just_what_it_took),
        HISTORY(message_behind_an_invalid_request_is_at_most_flushed),
        HISTORY(reset_qp_loses_what_it_took),
        HISTORY(later_message_shows_that_a_reset_lost_nothing),
        HISTORY(limit_fires_once),
        HISTORY(limit_may_fire_as_it_is_disarmed),
        HISTORY(error_needs_a_bus_error),
        HISTORY(misuse_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
