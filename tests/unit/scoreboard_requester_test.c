/* Request packets, retries and send completions. */
#include "tests/unit/scoreboard_stage.h"

#include <string.h>

static void one_send(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_SEND, 10);
    if (flaw("a: QP 0x11, send request 0x1 (send, 10 bytes): it is left over: it has not been"))
        return;

    struct packet packet = send_of_buffer(0, pick(10, 9, "payload length is 0x9, expected 0xa"));
    packet.psn = (int)pick(0, 1, "no outstanding request has this PSN");
    packet.opcode = pick(SEND_ONLY, SEND_LAST, "opcode is SEND_LAST, expected SEND_ONLY");
    packet.solicited = flaw("solicited bit is 0x1");
    if (flaw("byte 0 of the message is 0x80"))
        packet.payload = data;
    transmit(packet);

    if (!flaw("no response for PSN 0xfffffe"))
        deliver_ack((int)pick(0, 1, "no response for PSN 0xfffffe"), ACK);
    if (flaw("was acknowledged and waits for its completion"))
        return;
    if (flaw("\"flushed\", for which no cause was seen"))
        poll_send_error(1, VB_SB_FLUSHED);
    if (flaw("unknown status 3"))
        poll_send_error(1, (enum vb_sb_status)3);
    if (flaw("completes into CQ 0x6, expected 0x5"))
        vb_sb_polled(engine, CQ + 1, &(struct vb_sb_completion){.id = 1, .qpn = QP});
    poll_sent(pick(1, 2, "id is 0x2, expected 0x1"),
              pick(VB_SB_COMPLETED_SEND, VB_SB_COMPLETED_WRITE, "opcode is 0x1"), 0);
    if (flaw("completes, but none is outstanding"))
        poll_sent(1, VB_SB_COMPLETED_SEND, 0);
}

static void frame_headers(void)
{
    static const struct {
        size_t byte;
        const char *words;
    } changes[] = {
        {5, "destination MAC"},
        {11, "source MAC"},
        {13, "other headers"},
        {15, "traffic class"},
        {16, "wrong IP length"},
        {21, "IP fragment"},
        {22, "hop limit"},
        {29, "source IP"},
        {33, "no QP is connected"},
        {39, "UDP length"},
        {43, "transport version"},
        {45, "P_Key"},
        {49, "no QP is connected to QP 0x23"},
    };
    struct packet packet = send_of_buffer(0, 8);

    connect_to_stranger();
    post((struct vb_sb_send){.operation = VB_SB_SEND}, BUFFER, 8);
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        if (flaw(changes[i].words))
            packet.altered_byte = changes[i].byte;
    packet.corrupted_byte = pick(0, 55, "wrong ICRC") + pick(0, 25, "wrong IP checksum");
    transmit(packet);
    deliver_ack(0, ACK);
}

static void write_is_cut_at_the_mtu(void)
{
    uint64_t start = BUFFER + 4096 - MTU;

    connect_to_stranger();
    post((struct vb_sb_send){1, VB_SB_WRITE_IMMEDIATE, true, .solicited = true, .immediate = 7},
         start, 2 * MTU + 1);
    transmit(PACKET(WRITE_FIRST, 0, bytes_at(start), pick(MTU, MTU - 4, "payload length"),
                    .address = pick(REMOTE, REMOTE + 1, "RETH address is 0x5001"),
                    .key = pick(REMOTE_KEY, KEY, "RETH key"),
                    .total = pick(2 * MTU + 1, MTU, "RETH length")));
    if (!flaw("PSN is 0, expected 0xffffff"))
        transmit(PACKET(WRITE_MIDDLE, 1, bytes_at(start + pick(MTU, 0, "byte 256 of the message")),
                        .length = MTU));
    transmit(PACKET(pick(WRITE_LAST_IMMEDIATE, WRITE_LAST, "expected WRITE_LAST_IMMEDIATE"), 2,
                    bytes_at(start + 2 * MTU), 1, .solicited = !flaw("solicited bit is 0"),
                    .immediate = pick(7, 8, "immediate is 0x8, expected 0x7")));
    deliver_ack((int)pick(2, 1, "no response for PSN 0"), ACK);
    poll_sent(1, VB_SB_COMPLETED_WRITE, 0);
}

static void gather_list_and_inline_data(void)
{
    struct vb_sb_sge sges[] = {{BUFFER + 4094, 4, KEY}, {0, 0, 0xbad}, {BUFFER + 9, 1, KEY}};
    uint8_t gathered[5];
    uint8_t text[] = "inline";

    connect_to_stranger();
    vb_sb_post_send(engine, QP, &(struct vb_sb_send){1, VB_SB_SEND, .sges = sges, .sge_count = 3});
    vb_sb_post_send(engine, QP,
                    &(struct vb_sb_send){2, VB_SB_SEND, .inline_data = text, .inline_length = 6});
    memcpy(gathered, bytes_at(BUFFER + 4094), 2);
    memcpy(gathered + 2, bytes_at(BUFFER + 4096), 2);
    gathered[4] = *bytes_at(BUFFER + pick(9, 10, "byte 4 of the message"));
    transmit(PACKET(SEND_ONLY, 0, gathered, .length = 5));
    text[5] += flaw("byte 5 of the inline data");
    transmit(PACKET(SEND_ONLY, 1, text, .length = 6));
    deliver_ack(1, ACK);
}

static void completions_keep_their_order(void)
{
    connect_to_stranger();
    post((struct vb_sb_send){.id = 1, .operation = VB_SB_SEND}, BUFFER, 4);
    post_signalled(2, VB_SB_SEND, 4);
    post_signalled(3, VB_SB_SEND, 4);
    for (int psn = 0; psn < 3; psn++)
        transmit(send_of_buffer(psn, 4));
    deliver_ack(2, ACK);
    if (flaw("it is unsignalled"))
        poll_sent(1, VB_SB_COMPLETED_SEND, 0);
    if (!flaw("id is 0x3, expected 0x2"))
        poll_sent(2, VB_SB_COMPLETED_SEND, 0);
    poll_sent(3, VB_SB_COMPLETED_SEND, 0);
}

static void go_back_n(void)
{
    attributes.path.timeout = 0;
    connect_to_stranger();
    for (int psn = 0; psn < 4; psn++) {
        post((struct vb_sb_send){.id = (uint64_t)psn, .operation = VB_SB_SEND}, BUFFER, 4);
        transmit(send_of_buffer(psn, 4));
    }
    deliver_ack((int)pick(1, 0, "expected 0x2, or a retry from 0xfffffe"),
                pick(NAK_SEQUENCE, ACK, "resent with no NAK"));
    transmit(send_of_buffer(1, pick(4, 3, "payload length")));
    deliver_ack((int)pick(2, 1, "PSN is 0x1, expected 0"), ACK);
    transmit(send_of_buffer(3, 4));
    deliver_ack(3, ACK);
}

static void stale_retry_follows_the_completion(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_SEND, 4);
    transmit(send_of_buffer(0, 4));
    deliver_ack(0, ACK);
    poll_sent(1, VB_SB_COMPLETED_SEND, 0);
    transmit(send_of_data(0, 4));

    post((struct vb_sb_send){.id = 2, .operation = VB_SB_SEND}, BUFFER, 4);
    transmit(send_of_buffer(1, 4));
    if (flaw("no outstanding request has this PSN"))
        transmit(send_of_buffer(0, 4));
    deliver_ack(1, ACK);
}

static void read_is_resumed(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_READ, MTU + 8);
    transmit(read_of(0, REMOTE, REMOTE_KEY, MTU + 8));
    deliver(PACKET(RESPONSE_FIRST, 0, data, .length = MTU));
    land(BUFFER, data, MTU);

    deliver_ack(1, ACK);
    if (flaw("no response for PSN 0xffffff"))
        poll_sent(1, VB_SB_COMPLETED_READ, MTU + 8);
    transmit(read_of(1, pick(REMOTE + MTU, REMOTE, "RETH address"), REMOTE_KEY,
                     pick(8, MTU + 8, "RETH length")));
    deliver(PACKET(RESPONSE_ONLY, 1, data + MTU, .length = 8));
    land(BUFFER + MTU, data + MTU, pick(8, 7, "read data of PSN 0xffffff is not in memory"));
    poll_sent(1, VB_SB_COMPLETED_READ, pick(MTU + 8, 8, "length is 0x8, expected 0x108"));
}

/* The engine may drop a response, and the source may change before it is sent again. */
static void either_copy_of_a_response_may_land(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_READ, 8);
    transmit(read_of(0, REMOTE, REMOTE_KEY, 8));
    deliver(PACKET(RESPONSE_ONLY, 0, data, .length = 8));
    transmit(read_of(0, REMOTE, REMOTE_KEY, 8));
    if (!flaw("the byte written at"))
        deliver(PACKET(RESPONSE_ONLY, 0, data + 1, .length = 8));
    land(BUFFER, data + 1, 8);
    poll_sent(1, VB_SB_COMPLETED_READ, 8);
}

static void reads_are_limited(void)
{
    connect_to_stranger();
    for (int i = 0; i < 3; i++)
        post((struct vb_sb_send){.id = (uint64_t)i, .operation = VB_SB_READ}, BUFFER, 0);
    transmit(read_of(0, 0, 0, 0));
    transmit(read_of(1, 0, 0, 0));
    if (!flaw("3 reads outstanding, but max_reads_out is 2"))
        deliver(PACKET(.opcode = RESPONSE_ONLY, .psn = 0));
    transmit(read_of(2, 0, 0, 0));
    deliver(PACKET(.opcode = RESPONSE_ONLY, .psn = 1));
    deliver(PACKET(.opcode = RESPONSE_ONLY, .psn = 2));
}

static void send_after_read(bool fence)
{
    uint8_t old[8];

    connect_to_stranger();
    memcpy(old, bytes_at(BUFFER), 8);
    post((struct vb_sb_send){.id = 1, .operation = VB_SB_READ}, BUFFER, 8);
    post((struct vb_sb_send){.id = 2, .operation = VB_SB_SEND, .fence = fence}, BUFFER, 8);
    transmit(read_of(0, REMOTE, REMOTE_KEY, 8));
    if (fence && flaw("it is fenced"))
        transmit(send_of_buffer(1, 8));
    deliver(PACKET(RESPONSE_ONLY, 0, data, .length = 8));
    if (!fence || !flaw("it is fenced"))
        land(BUFFER, data, 8);

    bool stale = !fence || flaw("byte 0 of the message");
    old[3] += !fence && flaw("byte 3 of the message");
    transmit(PACKET(SEND_ONLY, 1, stale ? old : data, .length = 8));
    deliver_ack(1, ACK);
}

static void fence_waits_for_the_data(void)
{
    send_after_read(true);
}

static void no_fence_allows_old_bytes(void)
{
    send_after_read(false);
}

static void window_is_half_the_psns(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_READ, 0x7fffffff);
    post_signalled(2, VB_SB_SEND, 4);
    transmit(read_of(0, REMOTE, REMOTE_KEY, 0x7fffffff));
    if (flaw("8388609 PSNs are unacknowledged"))
        transmit(send_of_buffer(0x800000, 4));
    move(QP, VB_SB_RESET, VB_SB_SET_STATE);
}

static void hang_report_names_requests(void)
{
    char report[512] = "";
    FILE *out = fmemopen(report, sizeof report, "w");

    connect_to_stranger();
    post_receive(9, BUFFER, 4);
    for (uint64_t id = 1; id <= 3; id++)
        post_signalled(id, VB_SB_SEND, 4);
    transmit(send_of_buffer(0, 4));
    assert_int_equal(vb_sb_print_outstanding(board, out, 2), 3);
    fclose(out);
    assert_string_equal(report, "a: QP 0x11, send request 0x1 (send, 4 bytes): was sent and waits "
                                "for its response (PSNs 0xfffffe to 0xfffffe)\n"
                                "a: QP 0x11, send request 0x2 (send, 4 bytes): has not been sent "
                                "(PSNs 0xffffff to 0xffffff)\n");
    vb_sb_reset_engine(engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(one_send),
        HISTORY(frame_headers),
        HISTORY(write_is_cut_at_the_mtu),
        HISTORY(gather_list_and_inline_data),
        HISTORY(completions_keep_their_order),
        HISTORY(go_back_n),
        HISTORY(stale_retry_follows_the_completion),
        HISTORY(read_is_resumed),
        HISTORY(either_copy_of_a_response_may_land),
        HISTORY(reads_are_limited),
        HISTORY(fence_waits_for_the_data),
        HISTORY(no_fence_allows_old_bytes),
        HISTORY(window_is_half_the_psns),
        HISTORY(hang_report_names_requests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
