/* A send request's error needs its cause, and a cause needs its error. */
#include "tests/unit/scoreboard_stage.h"

#define NO_CAUSE "for which no cause was seen"

static void fail_with(uint64_t id, enum vb_sb_status status)
{
    poll_send_error(id, status);
    qp_event(VB_SB_EVENT_QP_FAILED);
}

static void nak_fails_one_and_flushes_the_rest(void)
{
    connect_to_stranger();
    post_receive(9, BUFFER, 4);
    for (int psn = 0; psn < 3; psn++) {
        post((struct vb_sb_send){.id = (uint64_t)psn, .operation = VB_SB_SEND}, BUFFER, 4);
        transmit(send_of_buffer(psn, 4));
    }
    if (flaw("QP_FAILED, " NO_CAUSE))
        qp_event(VB_SB_EVENT_QP_FAILED);
    deliver_ack(1, pick(NAK_ACCESS, NAK_OP, "expected \"remote operation error\""));
    if (!flaw("receive 0x9: it is left over: it waits to be flushed"))
        poll_receive_error(9, VB_SB_FLUSHED);
    poll_send_error(pick(1, 0, NO_CAUSE), pick(VB_SB_REMOTE_ACCESS, VB_SB_FLUSHED, NO_CAUSE));
    if (!flaw("send request 0x2 (send, 4 bytes): it is left over"))
        poll_send_error(2, pick(VB_SB_FLUSHED, VB_SB_SUCCESS, "expected \"flushed\""));
    if (flaw("raised no event"))
        return;
    qp_event(pick(VB_SB_EVENT_QP_FAILED, VB_SB_EVENT_QP_FATAL, "QP_FATAL, " NO_CAUSE));
    if (flaw("it has failed before"))
        qp_event(VB_SB_EVENT_QP_FAILED);
}

static void posting_in_error_sends_nothing(void)
{
    connect_to_stranger();
    post_receive(9, BUFFER, 4);
    begin_move(QP, VB_SB_ERR, VB_SB_SET_STATE);
    poll_receive_error(9, VB_SB_FLUSHED);
    post_signalled(1, VB_SB_SEND, 4);
    if (flaw("posted in ERR"))
        transmit(send_of_buffer(0, 4));
    vb_sb_end_modify_qp(engine, QP, true);
    poll_send_error(1, VB_SB_FLUSHED);
}

static void defect(struct vb_sb_send send, uint32_t length, enum vb_sb_status status)
{
    connect_to_stranger();
    post(send, BUFFER, length);
    if (flaw("must end in a local error"))
        transmit(send_of_buffer(0, 4));
    if (flaw("waits for its error completion"))
        return;
    fail_with(0, pick(status, VB_SB_REMOTE_OPERATION, NO_CAUSE));
}

static void malformed_request(void)
{
    defect((struct vb_sb_send){.malformed = true}, 4, VB_SB_LOCAL_QP_OPERATION);
}

static void overlong_request(void)
{
    defect((struct vb_sb_send){.operation = VB_SB_SEND}, 0x80000000, VB_SB_LOCAL_LENGTH);
}

static void read_with_no_reads_allowed(void)
{
    attributes.max_reads_out = 0;
    defect((struct vb_sb_send){.operation = VB_SB_READ}, 4, VB_SB_LOCAL_QP_OPERATION);
}

static void gather_leaves_its_region(void)
{
    uint64_t start = BUFFER + BUFFER_BYTES - MTU;

    connect_to_stranger();
    post((struct vb_sb_send){.operation = VB_SB_SEND}, start - flaw(NO_CAUSE), MTU + 1);
    if (flaw("byte 256 of the message, which no key allows")) {
        transmit(PACKET(SEND_FIRST, 0, bytes_at(start), .length = MTU));
        transmit(PACKET(SEND_LAST, 1, data, .length = 1));
    }
    fail_with(0, VB_SB_LOCAL_PROTECTION);
}

static void bus_error_at(uint64_t right, uint64_t wrong, enum vb_sb_status status)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_SEND, 4);
    vb_sb_dma_failed(engine, false, pick(right, wrong, NO_CAUSE), 32);
    poll_send_error(1, status);
    qp_event(VB_SB_EVENT_QP_FAILED);
}

static void bus_error_on_payload(void)
{
    bus_error_at(bus_address(BUFFER), bus_address(BUFFER + 32), VB_SB_LOCAL_PROTECTION);
}

static void bus_error_on_page_table(void)
{
    bus_error_at(PAGE_TABLE, QP_RING, VB_SB_LOCAL_PROTECTION);
}

static void bus_error_on_ring(void)
{
    bus_error_at(QP_RING, PAGE_TABLE, VB_SB_LOCAL_QP_OPERATION);
}

static void cause_is_not_lost_in_a_flush(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_SEND, 4);
    vb_sb_dma_failed(engine, false, QP_RING, 32);
    poll_send_error(1, VB_SB_FLUSHED);
    qp_event(pick(VB_SB_EVENT_QP_FATAL, VB_SB_EVENT_QP_FAILED, "no completion gave the cause"));
}

static void bus_error_on_tables(void)
{
    connect_to_stranger();
    if (!flaw("its tables have met no bus error"))
        vb_sb_dma_failed(engine, true, TABLES, 32);
    if (flaw("it reported none"))
        return;
    post_signalled(1, VB_SB_SEND, 4);
    vb_sb_event(engine, 0, VB_SB_EVENT_ENGINE_FATAL, 0);
}

static void retries_run_out(void)
{
    connect_to_neighbour();
    post_signalled(1, VB_SB_SEND, 4);
    uint64_t attempts = pick(3, 2, NO_CAUSE) + flaw("retry 3 with no progress");
    for (uint64_t i = 0; i < attempts; i++)
        transmit(send_of_buffer(0, 4));
    if (!flaw(NO_CAUSE))
        lose(send_of_buffer(0, 4));
    fail_with(1, VB_SB_RETRY_EXCEEDED);
}

static void retries_run_out_on_a_dead_peer(void)
{
    attributes.retry_count = 0;
    attributes.path.timeout = pick(10, 0, NO_CAUSE);
    connect_to_neighbour();
    post_signalled(1, VB_SB_SEND, 4);
    if (!flaw(NO_CAUSE))
        transmit(send_of_buffer(0, 4));
    if (!flaw(NO_CAUSE))
        move(PEER_QP, VB_SB_ERR, VB_SB_SET_STATE);
    fail_with(1, VB_SB_RETRY_EXCEEDED);
}

static void retries_run_out_on_early_timeouts(void)
{
    connect_to_neighbour();
    post_signalled(1, VB_SB_SEND, 4);
    if (!flaw(NO_CAUSE))
        vb_sb_allow_early_timeouts(board);
    fail_with(1, VB_SB_RETRY_EXCEEDED);
}

static void early_timeouts_are_for_one_qp(void)
{
    connect_to_neighbour();
    post_signalled(1, VB_SB_SEND, 4);
    vb_sb_allow_early_timeouts_on(engine, pick(QP, PEER_QP, NO_CAUSE));
    fail_with(1, VB_SB_RETRY_EXCEEDED);
}

static void fatal_nak_is_not_ignored(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_SEND, 4);
    transmit(send_of_buffer(0, 4));
    if (flaw("expected \"remote invalid request\""))
        deliver_ack(0, NAK_INVALID);
    transmit(send_of_buffer(0, 4));
    transmit(send_of_buffer(0, 4));
    fail_with(1, VB_SB_RETRY_EXCEEDED);
}

static void retried_read_fails_after_its_data_came(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_READ, 8);
    transmit(read_of(0, REMOTE, REMOTE_KEY, 8));
    deliver(PACKET(RESPONSE_ONLY, 0, data, .length = 8));
    if (!flaw(NO_CAUSE))
        transmit(read_of(0, REMOTE, REMOTE_KEY, 8));
    deliver_ack(0, NAK_OP);
    fail_with(1, VB_SB_REMOTE_OPERATION);
}

static void rnr_retries(enum vb_sb_status status, enum vb_sb_status wrong_status)
{
    attributes.path.timeout = 0;
    connect_to_stranger();
    post_signalled(1, VB_SB_SEND, 4);
    uint64_t attempts = pick(2, 1, NO_CAUSE) + flaw("resent after 2 RNR NAKs");
    for (uint64_t i = 0; i < attempts; i++) {
        transmit(send_of_buffer(0, 4));
        deliver_ack(0, RNR);
    }
    fail_with(1, pick(status, wrong_status, NO_CAUSE));
}

static void rnr_retries_run_out(void)
{
    rnr_retries(VB_SB_RNR_RETRY_EXCEEDED, VB_SB_RETRY_EXCEEDED);
}

static void rnr_retries_run_out_on_irdma(void)
{
    format = VB_SB_IRDMA;
    rnr_retries(VB_SB_RETRY_EXCEEDED, VB_SB_RNR_RETRY_EXCEEDED);
}

static void bad_response(void)
{
    format = pick(VB_SB_MLX5, VB_SB_IRDMA, "expected \"fatal error\"");
    connect_to_stranger();
    post_signalled(1, VB_SB_READ, 8);
    transmit(read_of(0, REMOTE, REMOTE_KEY, 8));
    deliver(PACKET(RESPONSE_ONLY, 0, data, .length = pick(12, 8, NO_CAUSE)));
    if (flaw("no delivered packet is due there"))
        land(BUFFER, data, 8);
    fail_with(1, VB_SB_BAD_RESPONSE);
}

static void irdma_blames_the_oldest(void)
{
    format = pick(VB_SB_IRDMA, VB_SB_MLX5, NO_CAUSE);
    connect_to_stranger();
    post((struct vb_sb_send){1, VB_SB_SEND, .signalled = flaw(NO_CAUSE)}, BUFFER, 4);
    post_signalled(2, VB_SB_SEND, 4);
    transmit(send_of_buffer(0, 4));
    transmit(send_of_buffer(1, 4));
    deliver_ack(1, NAK_INVALID);
    fail_with(1, VB_SB_REMOTE_INVALID_REQUEST);
    poll_send_error(2, VB_SB_FLUSHED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(nak_fails_one_and_flushes_the_rest),
        HISTORY(posting_in_error_sends_nothing),
        HISTORY(malformed_request),
        HISTORY(overlong_request),
        HISTORY(read_with_no_reads_allowed),
        HISTORY(gather_leaves_its_region),
        HISTORY(bus_error_on_payload),
        HISTORY(bus_error_on_page_table),
        HISTORY(bus_error_on_ring),
        HISTORY(cause_is_not_lost_in_a_flush),
        HISTORY(bus_error_on_tables),
        HISTORY(retries_run_out),
        HISTORY(retries_run_out_on_a_dead_peer),
        HISTORY(retries_run_out_on_early_timeouts),
        HISTORY(early_timeouts_are_for_one_qp),
        HISTORY(fatal_nak_is_not_ignored),
        HISTORY(retried_read_fails_after_its_data_came),
        HISTORY(rnr_retries_run_out),
        HISTORY(rnr_retries_run_out_on_irdma),
        HISTORY(bad_response),
        HISTORY(irdma_blames_the_oldest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
