/* Atomics, as requester and as responder. */
#include "tests/unit/scoreboard_stage.h"

#include <endian.h>
#include <string.h>

#define NO_CAUSE "no cause was seen"
#define NOT_ITS_RESULT "is not the result of the atomic"

static void store(uint64_t address, uint64_t value)
{
    uint64_t bytes = htole64(value);
    land(address, (const uint8_t *)&bytes, sizeof bytes);
}

static void start_with(uint64_t value)
{
    uint64_t bytes = htole64(value);

    memcpy(bytes_at(BUFFER), &bytes, sizeof bytes);
    connect_to_stranger();
}

static struct packet add(int psn, uint64_t value)
{
    return PACKET(FETCH_ADD, psn, .address = BUFFER, .key = KEY, .swap_or_add = value);
}

static struct packet swap(int psn, uint64_t compare, uint64_t value)
{
    return PACKET(COMPARE_SWAP, psn, .address = BUFFER, .key = KEY, .swap_or_add = value,
                  .compare = compare);
}

static struct packet answer(int psn, uint64_t original)
{
    return PACKET(ATOMIC_ACKNOWLEDGE, psn, .syndrome = ACK, .msn = (uint32_t)psn + 1,
                  .original = original);
}

/* ---- The requester ---- */

static struct packet post_swap(int psn)
{
    post((struct vb_sb_send){(uint64_t)psn, VB_SB_COMPARE_SWAP, true, .compare = 1,
                             .swap_or_add = 2},
         BUFFER, 8);
    return PACKET(COMPARE_SWAP, psn, .address = REMOTE, .key = REMOTE_KEY, .compare = 1,
                  .swap_or_add = 2);
}

static void request_carries_its_operands_and_gets_the_original(void)
{
    connect_to_stranger();
    struct packet packet = post_swap(0);
    packet.opcode += flaw("opcode is FETCH_ADD, expected COMPARE_SWAP");
    packet.compare += flaw("the value to compare");
    packet.swap_or_add += flaw("the value to swap or add");
    packet.address += flaw("RETH address");
    transmit(packet);
    if (flaw("no delivered packet is due there"))
        deliver_ack(0, ACK);
    else
        deliver(answer(0, 0x0102030405060708));
    if (!flaw("is not in memory"))
        store(BUFFER, pick(0x0102030405060708, 0x0807060504030201, "the byte written"));
    poll_sent(0, VB_SB_COMPLETED_COMPARE_SWAP, pick(8, 0, "the completion's length"));
}

static void atomic_counts_as_a_read(void)
{
    attributes.max_reads_out = 1;
    connect_to_stranger();
    transmit(post_swap(0));
    post((struct vb_sb_send){1, VB_SB_SEND, .fence = true}, BUFFER, 0);
    deliver(answer(0, 5));
    if (flaw("it is fenced"))
        transmit(send_of_buffer(1, 0));
    store(BUFFER, 5);
    transmit(send_of_buffer(1, 0));
    transmit(post_swap(2));
    if (flaw("max_reads_out is 1"))
        transmit(post_swap(3));
    move(QP, VB_SB_RESET, VB_SB_SET_STATE);
}

static void result_needs_8_bytes(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_FETCH_ADD, pick(4, 8, NO_CAUSE));
    poll_send_error(1, VB_SB_LOCAL_LENGTH);
    qp_event(VB_SB_EVENT_QP_FAILED);
}

static void read_response_is_no_answer(void)
{
    connect_to_stranger();
    transmit(post_swap(0));
    deliver(flaw(NO_CAUSE) ? answer(0, 5) : PACKET(RESPONSE_ONLY, 0, data, 8, .syndrome = ACK));
    poll_send_error(0, VB_SB_BAD_RESPONSE);
    qp_event(VB_SB_EVENT_QP_FAILED);
}

/* ---- The responder ---- */

static void add_runs_once_and_is_replayed(void)
{
    start_with(40);
    deliver(add(0, 2));
    vb_sb_dma_read(engine, bus_address(BUFFER), 32);
    if (!flaw("nothing changed that to 0x2a"))
        store(BUFFER, pick(42, 43, NOT_ITS_RESULT));
    if (flaw(NOT_ITS_RESULT))
        store(BUFFER, 44);
    if (flaw("it passes the atomic response"))
        transmit_ack(0, ACK, 1);
    if (flaw("got no response"))
        return;
    transmit(answer(0, pick(40, 42, "the original value is 0x2a")));
    if (flaw("more often than it was delivered"))
        transmit(answer(0, 40));

    deliver(add(0, 2));
    if (flaw("no readable ring"))
        vb_sb_dma_read(engine, bus_address(BUFFER), 32);
    if (flaw("no delivered packet is due there"))
        store(BUFFER, 44);
    if (!flaw("got no response"))
        transmit(answer(0, pick(40, 42, "the replayed value")));
    if (flaw("no delivered atomic is waiting"))
        transmit(answer(1, 40));
}

static void compare_that_fails_writes_nothing(void)
{
    start_with(40);
    deliver(swap(0, 41, 7));
    if (flaw(NOT_ITS_RESULT))
        store(BUFFER, 7);
    transmit(answer(0, pick(40, 39, "byte 0 of the message is 0x27")));
    deliver(swap(1, 40, 7));
    store(BUFFER, 7);
    transmit(answer(1, pick(40, 7, "no answer accounts for that")));
}

static void answer_may_outlive_the_key(void)
{
    bool comes_late = flaw("an atomic that its key or the QP does not allow");

    start_with(40);
    if (!comes_late)
        deliver(swap(0, 41, 7));
    vb_sb_begin_destroy_key(engine, KEY);
    vb_sb_end_destroy_key(engine, KEY, true);
    if (comes_late)
        deliver(swap(0, 41, 7));
    transmit(answer(0, 40));
}

static void atomic_waits_for_earlier_writes(void)
{
    start_with(40);
    deliver(write_of_data(0, BUFFER + 64, 8));
    deliver(add(1, 2));
    if (!flaw(NOT_ITS_RESULT))
        land(BUFFER + 64, data, 8);
    store(BUFFER, 42);
    transmit(answer(1, 40));
}

static void atomics_of_one_qp_run_in_order(void)
{
    start_with(40);
    deliver(add(0, 1));
    deliver(add(1, 1));
    store(BUFFER, 41);
    store(BUFFER, 42);
    uint64_t swapped = flaw("in its turn nothing changed");
    transmit(answer(0, 40 + swapped));
    transmit(answer(1, 41 - swapped));
}

static void atomics_of_two_qps_run_in_any_order_but_not_at_once(void)
{
    start_with(40);
    bring_up(OTHER_QP, VB_SB_RTS);
    deliver(add(0, 1));
    subject = OTHER_QP;
    deliver(add(0, 1));
    store(BUFFER, 41);
    store(BUFFER, pick(42, 41, NOT_ITS_RESULT));
    transmit(answer(0, 40));
    subject = QP;
    transmit(answer(0, pick(41, 40, "the original value is 0x28")));
}

/* Verbs makes atomics indivisible only among themselves. */
static void plain_write_of_another_qp_may_come_between(void)
{
    start_with(40);
    bring_up(OTHER_QP, VB_SB_RTS);
    deliver(add(0, 1));
    subject = OTHER_QP;
    deliver(write_of_data(0, BUFFER, 8));
    land(BUFFER, data, 8);
    transmit_ack(0, ACK, 1);
    subject = QP;
    uint64_t original = pick(40, 39, "byte 0 of the message");
    store(BUFFER, original + 1);
    transmit(answer(0, original));
}

static void read_sees_an_earlier_atomic(void)
{
    uint64_t value = htole64(pick(42, 40, "byte 0 of the message"));

    start_with(40);
    deliver(add(0, 2));
    deliver(read_of(1, BUFFER, KEY, 8));
    store(BUFFER, 42);
    transmit(answer(0, 40));
    transmit(PACKET(RESPONSE_ONLY, 1, (const uint8_t *)&value, 8, .syndrome = ACK, .msn = 2));
}

static void misaligned_atomic_is_invalid(void)
{
    struct packet packet = add(0, 1);

    start_with(40);
    packet.address += pick(4, 8, NO_CAUSE);
    deliver(packet);
    transmit_ack(0, NAK_INVALID, 0);
    qp_event(VB_SB_EVENT_QP_REQUEST_ERROR);
}

static void atomic_needs_the_right_of_its_key(void)
{
    struct packet packet = add(0, 0);

    start_with(40);
    add_key(0x100, PD, pick(VB_SB_REMOTE_WRITE, VB_SB_REMOTE_ATOMIC, NO_CAUSE));
    packet.key = 0x100;
    deliver(packet);
    deliver(write_of_data(1, BUFFER + 64, 8));
    if (flaw("no delivered packet is due there"))
        land(BUFFER + 64, data, 8);
    if (flaw("an atomic that its key or the QP does not allow"))
        transmit(answer(0, 40));
    transmit_ack(0, NAK_ACCESS, 0);
    qp_event(VB_SB_EVENT_QP_ACCESS_ERROR);
}

static void atomic_needs_the_right_of_its_qp(void)
{
    attributes.access = pick(VB_SB_REMOTE_ATOMIC, VB_SB_REMOTE_WRITE, NOT_ITS_RESULT);
    start_with(40);
    deliver(add(0, 1));
    store(BUFFER, 41);
    move(QP, VB_SB_RESET, VB_SB_SET_STATE);
}

static void failed_write_of_an_atomic_is_an_operation_error(void)
{
    start_with(40);
    deliver(add(0, 1));
    if (!flaw(NO_CAUSE))
        vb_sb_dma_failed(engine, true, bus_address(BUFFER), 8);
    transmit_ack(0, NAK_OP, 0);
    qp_event(VB_SB_EVENT_QP_FATAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(request_carries_its_operands_and_gets_the_original),
        HISTORY(atomic_counts_as_a_read),
        HISTORY(result_needs_8_bytes),
        HISTORY(read_response_is_no_answer),
        HISTORY(add_runs_once_and_is_replayed),
        HISTORY(compare_that_fails_writes_nothing),
        HISTORY(answer_may_outlive_the_key),
        HISTORY(atomic_waits_for_earlier_writes),
        HISTORY(atomics_of_one_qp_run_in_order),
        HISTORY(atomics_of_two_qps_run_in_any_order_but_not_at_once),
        HISTORY(plain_write_of_another_qp_may_come_between),
        HISTORY(read_sees_an_earlier_atomic),
        HISTORY(misaligned_atomic_is_invalid),
        HISTORY(atomic_needs_the_right_of_its_key),
        HISTORY(atomic_needs_the_right_of_its_qp),
        HISTORY(failed_write_of_an_atomic_is_an_operation_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
