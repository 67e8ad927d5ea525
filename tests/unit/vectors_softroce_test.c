/*
 * The engine in place of either end of a conversation between two Linux Soft-RoCE hosts. It gets
 * the other end's frames as captured, and must send the frames that its own end sent.
 */
#include "tests/unit/vectors_host.h"

#include "sim/wire.h"

#include <pcap.h>
#include <string.h>

enum {
    FRAMES = 49,
    BUFFER_START = 0x10000000,
    BUFFER_BYTES = 0x10000,
    LANDING_OFFSET = 0x8001, /* where receives and reads land, clear of every write */
    KEY = 0x3eb,
    SECOND_KEY = 0x51c,
    BAD_KEY = 0x0bad0bad,
    IMMEDIATE = 0x01020304,
    /* Frames with a story of their own. */
    FIRST_ATOMIC = 28,
    RETRY_AFTER_RNR = 34,
    SEND_BEFORE_RNR = 32,
    AFTER_THE_LOSS = 37,
    RESENT_MIDDLE = 39,
    ON_SECOND_QP = 44,
};

/* One work request of the captured program. Frames are numbered from 1, as in Wireshark. */
struct exchange {
    unsigned first_frame;
    unsigned last_frame;
    enum vb_wr_opcode opcode;
    uint32_t length;
    uint32_t remote_offset;
    uint32_t remote_key;
    unsigned flags;
    enum vb_wc_status status;
};

static const struct exchange exchanges[] = {
    {1, 2, VB_WR_SEND, .length = 13},
    {3, 6, VB_WR_SEND, .length = 2501},
    {7, 8, VB_WR_SEND, .length = 0},
    {9, 10, VB_WR_SEND_IMMEDIATE, 6, .flags = VB_WR_SOLICITED},
    {11, 12, VB_WR_WRITE, 64, 0x1000, .remote_key = KEY},
    {13, 16, VB_WR_WRITE, 2501, 0x2003, .remote_key = KEY},
    {17, 18, VB_WR_WRITE_IMMEDIATE, 7, 0x3000, .remote_key = KEY},
    {19, 21, VB_WR_WRITE_IMMEDIATE, 1030, 0x3100, .remote_key = KEY},
    {22, 23, VB_WR_READ, 30, 0x4000, .remote_key = KEY},
    {24, 27, VB_WR_READ, 2501, 0x4000, .remote_key = KEY},
    {28, 29, VB_WR_WRITE, 0, 0x5000, .remote_key = KEY}, /* in place of the two atomics */
    {30, 31, VB_WR_WRITE, 0, 0x5000, .remote_key = KEY},
    {32, 35, VB_WR_SEND, .length = 32},
    {36, 41, VB_WR_WRITE, 2500, 0x6000, .remote_key = KEY},
    {42, 43, VB_WR_WRITE, 16, 0x1000, BAD_KEY, .status = VB_WC_REMOTE_ACCESS},
    {44, 45, VB_WR_WRITE, 16, 0x1000, SECOND_KEY, .status = VB_WC_REMOTE_INVALID_REQUEST},
};

static const struct endpoint requester = {0x020000000001, 0xc0000201, 0x11};
static const struct endpoint responder = {0x020000000002, 0xc0000202, 0x11};

static struct {
    uint8_t bytes[VB_MAX_FRAME_BYTES];
    size_t length;
} frames[1 + FRAMES];

struct end {
    enum vb_format format;
    bool is_requester;
    struct host host;
    struct vb_block buffer;
    uint8_t expected[BUFFER_BYTES]; /* what the buffer should hold */
    struct vb_key keys[2];
    struct vb_cq cq;
    struct vb_qp qps[2];
    struct vb_qp *qp;
};

/*
 * The engine has no atomics. An empty write takes the same PSN and MSN, and is an atomic's frame
 * with less after the headers: a RETH of length 0, or an AETH alone.
 */
static void turn_atomic_into_write(unsigned number)
{
    uint8_t *frame = frames[number].bytes;
    struct vb_roce_header header = vb_roce_header_unpack(frame);
    bool is_request = header.source_mac == requester.mac;
    size_t length = VB_ROCE_HEADER_BYTES + (is_request ? VB_RETH_BYTES : VB_AETH_BYTES);
    struct vb_reth reth = vb_reth_unpack(frame + VB_ROCE_HEADER_BYTES);

    header.opcode = is_request ? VB_BTH_OPCODE_WRITE_ONLY : VB_BTH_OPCODE_ACKNOWLEDGE;
    vb_roce_header_pack(&header, frame);
    reth.length = 0;
    vb_reth_pack(&reth, frame + VB_ROCE_HEADER_BYTES);
    frames[number].length = length + VB_ICRC_BYTES;
    vb_wire_seal(frame, frames[number].length);
}

static int load_capture(void **state)
{
    char complaint[PCAP_ERRBUF_SIZE];
    pcap_t *capture = pcap_open_offline("tests/vectors/rocev2-softroce.pcap", complaint);
    struct pcap_pkthdr *header;
    const uint8_t *bytes;

    (void)state;
    assert_non_null(capture);
    for (unsigned number = 1; number <= FRAMES; number++) {
        assert_int_equal(pcap_next_ex(capture, &header, &bytes), 1);
        assert_in_range(header->caplen, 0, VB_MAX_FRAME_BYTES);
        frames[number].length = header->caplen;
        memcpy(frames[number].bytes, bytes, header->caplen);
    }
    pcap_close(capture);
    for (unsigned number = FIRST_ATOMIC; number < SEND_BEFORE_RNR; number++)
        turn_atomic_into_write(number);
    return 0;
}

static uint8_t first_contents(bool is_requester, uint32_t offset)
{
    return (uint8_t)(is_requester ? offset : 255 - offset);
}

static void connect_qp(struct end *end, struct vb_qp *qp, uint32_t number, uint32_t psn,
                       uint8_t access)
{
    struct vb_qp_config config = {
        .number = number,
        .pd = HOST_PD,
        .send_cq = &end->cq,
        .receive_cq = &end->cq,
        .caps = {1, 1, 1, 1, 0},
        .signal_all = true,
    };
    struct vb_modify_qp_command settings = {
        .mtu_log = 10,
        .access = access,
        .send_psn = psn,
        .receive_psn = psn,
        .min_rnr_timer = 31,
        .retry_count = 1,
        .rnr_retry = 1,
    };

    end->host.peer.qpn = number;
    assert_int_equal(vb_create_qp(&end->host.page, qp, &config), 0);
    host_connect(&end->host, qp, settings);
}

static void set_up(struct end *end)
{
    /* The captured RNR NAK asks for a wait of 120,000 ticks, so a tick is one cycle. */
    host_open(&end->host, end->format, end->is_requester ? requester : responder,
              end->is_requester ? responder : requester, 1);
    end->buffer = host_allocate(&end->host, BUFFER_BYTES);
    for (uint32_t i = 0; i < BUFFER_BYTES; i++) {
        end->expected[i] = first_contents(end->is_requester, i);
        *host_byte(&end->buffer, KEY, i) = end->expected[i];
    }
    host_create_key(&end->host, &end->keys[0], KEY, BUFFER_START, &end->buffer);
    host_create_key(&end->host, &end->keys[1], SECOND_KEY, BUFFER_START, &end->buffer);
    assert_int_equal(vb_create_cq(&end->host.page, &end->cq, VB_ANY_NUMBER, 4), 0);
    connect_qp(end, &end->qps[0], 0x11, 0xfffffe, VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ);
    connect_qp(end, &end->qps[1], 0x12, 4096, 0);
}

static bool is_send(const struct exchange *exchange)
{
    return exchange->opcode == VB_WR_SEND || exchange->opcode == VB_WR_SEND_IMMEDIATE;
}

static bool takes_receive(const struct exchange *exchange)
{
    return is_send(exchange) || exchange->opcode == VB_WR_WRITE_IMMEDIATE;
}

static void post_request(struct end *end, const struct exchange *exchange)
{
    uint32_t offset = exchange->opcode == VB_WR_READ ? LANDING_OFFSET : 0;
    struct vb_send_wr wr = {
        .id = exchange->first_frame,
        .opcode = exchange->opcode,
        .flags = exchange->flags,
        .sges = &(struct vb_sge){BUFFER_START + offset, exchange->length, KEY},
        .sge_count = 1,
        .immediate = IMMEDIATE,
        .remote_address = BUFFER_START + exchange->remote_offset,
        .remote_key = exchange->remote_key,
    };

    assert_int_equal(vb_post_send(end->qp, &wr, NULL), 0);
}

static void post_receive(struct end *end, const struct exchange *exchange)
{
    struct vb_receive_wr wr = {
        .id = exchange->first_frame,
        .sges = &(struct vb_sge){BUFFER_START + LANDING_OFFSET, HOST_PAGE_BYTES, KEY},
        .sge_count = 1,
    };

    assert_int_equal(vb_post_receive(end->qp, &wr, NULL), 0);
}

static void pass_frame(struct end *end, unsigned number)
{
    if (vb_roce_header_unpack(frames[number].bytes).source_mac == end->host.self.mac)
        peer_expect_frame(&end->host, frames[number].bytes, frames[number].length);
    else
        vb_node_inject_frame(end->host.node, frames[number].bytes, frames[number].length);
}

static void check_completion(struct end *end, const struct exchange *exchange)
{
    bool is_due = end->is_requester || takes_receive(exchange);
    struct vb_wc wc[2];

    assert_int_equal(vb_poll_cq(&end->cq, wc, COUNT_OF(wc)), is_due);
    if (!is_due)
        return;
    assert_int_equal(wc->id, exchange->first_frame);
    assert_int_equal(wc->status, exchange->status);
    if (end->is_requester)
        return;
    assert_int_equal(wc->opcode, is_send(exchange) ? VB_WC_RECEIVE : VB_WC_RECEIVE_WRITE_IMMEDIATE);
    assert_int_equal(wc->length, exchange->length);
    assert_int_equal(wc->immediate, exchange->opcode == VB_WR_SEND ? 0 : IMMEDIATE);
}

/* Every payload starts at a multiple of 256 in its sender's buffer. */
static void check_buffer(struct end *end, const struct exchange *exchange)
{
    bool is_read = exchange->opcode == VB_WR_READ;
    uint32_t offset = is_read || is_send(exchange) ? LANDING_OFFSET : exchange->remote_offset;

    if (is_read == end->is_requester && exchange->status == VB_WC_SUCCESS)
        for (uint32_t i = 0; i < exchange->length; i++)
            end->expected[offset + i] = first_contents(!end->is_requester, i);
    for (uint32_t i = 0; i < BUFFER_BYTES; i++)
        if (*host_byte(&end->buffer, KEY, i) != end->expected[i])
            fail_msg("after frame %u, byte %#x of the buffer is wrong", exchange->last_frame, i);
}

static void run_exchange(struct end *end, const struct exchange *exchange)
{
    unsigned first = exchange->first_frame;
    unsigned receive_before = first == SEND_BEFORE_RNR ? RETRY_AFTER_RNR : first;

    end->qp = &end->qps[first == ON_SECOND_QP];
    if (end->is_requester)
        post_request(end, exchange);
    for (unsigned number = first; number <= exchange->last_frame; number++) {
        if (!end->is_requester && takes_receive(exchange) && number == receive_before)
            post_receive(end, exchange);
        /* The capture lacks the packet that was dropped, which equals the one that was resent. */
        if (end->is_requester && number == AFTER_THE_LOSS)
            pass_frame(end, RESENT_MIDDLE);
        pass_frame(end, number);
    }
    host_settle(&end->host);
    check_completion(end, exchange);
    check_buffer(end, exchange);
}

static void test_end(void **state)
{
    struct end *end = *state;

    set_up(end);
    for (size_t i = 0; i < COUNT_OF(exchanges); i++)
        run_exchange(end, &exchanges[i]);
    host_close(&end->host);
}

int main(void)
{
    static struct end ends[] = {
        {VB_FORMAT_IRDMA, .is_requester = false},
        {VB_FORMAT_MLX5, .is_requester = false},
        {VB_FORMAT_IRDMA, .is_requester = true},
        {VB_FORMAT_MLX5, .is_requester = true},
    };
    const struct CMUnitTest tests[] = {
        {"irdma responder", test_end, .initial_state = &ends[0]},
        {"mlx5 responder", test_end, .initial_state = &ends[1]},
        {"irdma requester", test_end, .initial_state = &ends[2]},
        {"mlx5 requester", test_end, .initial_state = &ends[3]},
    };

    return cmocka_run_group_tests(tests, load_capture, NULL);
}
