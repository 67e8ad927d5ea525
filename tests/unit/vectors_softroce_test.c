/*
 * The engine in place of either end of a conversation between two Linux Soft-RoCE hosts. It gets
 * the other end's frames as captured, and must send the frames that its own end sent.
 */
#include "tests/unit/vectors_host.h"

#include <pcap.h>
#include <stdio.h>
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
    QKEY = 0x1234abcd,
    FIRST_QPN = 0x11,
    /* Frames with a story of their own. */
    RETRY_AFTER_RNR = 34,
    SEND_BEFORE_RNR = 32,
    AFTER_THE_LOSS = 37,
    RESENT_MIDDLE = 39,
};

enum { FIRST_QP, SECOND_QP, UC_QP, UD_QP, QPS };

static const struct {
    enum vb_qp_type type;
    uint32_t psn;
    uint8_t access;
} qps[QPS] = {
    {VB_QP_TYPE_RC, 0xfffffe,
     VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ | VB_RIGHT_REMOTE_ATOMIC},
    {VB_QP_TYPE_RC, 0x1000, 0},
    {VB_QP_TYPE_UC, 0x2000, 0},
    {VB_QP_TYPE_UD, 0x3000, 0},
};

/* What the target of the atomics holds at first, after the add, and after the swap. */
static const uint64_t atomic_values[] = {0xf8f9fafbfcfdfeff, 0xf8f9fafbfcfdff00,
                                         0x1122334455667788};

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
    unsigned qp;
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
    {28, 29, VB_WR_FETCH_ADD, 8, 0x5000, .remote_key = KEY},
    {30, 31, VB_WR_COMPARE_SWAP, 8, 0x5000, .remote_key = KEY},
    {32, 35, VB_WR_SEND, .length = 32},
    {36, 41, VB_WR_WRITE, 2500, 0x6000, .remote_key = KEY},
    {42, 43, VB_WR_WRITE, 16, 0x1000, BAD_KEY, .status = VB_WC_REMOTE_ACCESS},
    {44, 45, VB_WR_WRITE, 16, 0x1000, SECOND_KEY, .status = VB_WC_REMOTE_INVALID_REQUEST,
     .qp = SECOND_QP},
    {46, 47, VB_WR_SEND, 1030, .qp = UC_QP},
    {48, 48, VB_WR_SEND, 101, .qp = UD_QP},
    {49, 49, VB_WR_SEND_IMMEDIATE, 101, .qp = UD_QP},
};

static const struct endpoint requester = {0x020000000001, 0xc0000201, FIRST_QPN};
static const struct endpoint responder = {0x020000000002, 0xc0000202, FIRST_QPN};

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
    struct vb_address address;
    struct vb_qp qps[QPS];
    struct vb_qp *qp;
};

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
    return 0;
}

static uint8_t first_contents(bool is_requester, uint32_t offset)
{
    return (uint8_t)(is_requester ? offset : 255 - offset);
}

static void connect_qp(struct end *end, unsigned index, uint32_t psn)
{
    struct vb_modify_qp_command settings = {
        .mtu_log = 10,
        .access = qps[index].access,
        .qkey = QKEY,
        .send_psn = psn,
        .receive_psn = psn,
        .min_rnr_timer = 31,
        .retry_count = 1,
        .rnr_retry = 1,
    };

    end->host.peer.qpn = FIRST_QPN + index;
    host_connect(&end->host, &end->qps[index], settings);
}

static bool has_qp(const struct end *end, unsigned index)
{
    return qps[index].type != VB_QP_TYPE_UC || vb_format_has(end->format, VB_FEATURE_UC);
}

static void create_qp(struct end *end, unsigned index)
{
    struct vb_qp_config config = {
        .number = FIRST_QPN + index,
        .type = qps[index].type,
        .pd = HOST_PD,
        .send_cq = &end->cq,
        .receive_cq = &end->cq,
        .caps = {1, 1, 1, 1, 0},
        .signal_all = true,
    };

    assert_int_equal(vb_create_qp(&end->host.page, &end->qps[index], &config), 0);
    connect_qp(end, index, qps[index].psn);
}

static void create_address(struct end *end)
{
    struct vb_address_config config = {
        .number = VB_ANY_NUMBER,
        .pd = HOST_PD,
        .in_memory = vb_format_has(end->format, VB_FEATURE_VECTORS_IN_MEMORY),
        .mac = end->host.peer.mac,
        .ipv4 = end->host.peer.ipv4,
        .hop_limit = 64,
    };

    assert_int_equal(vb_create_address(&end->host.device, &end->address, &config), 0);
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
    create_address(end);
    assert_int_equal(vb_create_cq(&end->host.page, &end->cq,
                                  &(struct vb_cq_config){.number = VB_ANY_NUMBER, .entries = 4}),
                     0);
    for (unsigned index = 0; index < QPS; index++)
        if (has_qp(end, index))
            create_qp(end, index);
}

static bool is_atomic(const struct exchange *exchange)
{
    return exchange->opcode == VB_WR_FETCH_ADD || exchange->opcode == VB_WR_COMPARE_SWAP;
}

static uint32_t grh_bytes(const struct exchange *exchange)
{
    return exchange->qp == UD_QP ? GRH_BYTES : 0;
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
    uint32_t offset = exchange->opcode == VB_WR_READ || is_atomic(exchange) ? LANDING_OFFSET : 0;
    struct vb_send_wr wr = {
        .id = exchange->first_frame,
        .opcode = exchange->opcode,
        .flags = exchange->flags,
        .sges = &(struct vb_sge){BUFFER_START + offset, exchange->length, KEY},
        .sge_count = 1,
        .immediate = IMMEDIATE,
        .remote_address = BUFFER_START + exchange->remote_offset,
        .remote_key = exchange->remote_key,
        .compare = atomic_values[1],
        .swap_or_add = exchange->opcode == VB_WR_FETCH_ADD ? 1 : atomic_values[2],
        .destination = {&end->address, FIRST_QPN + UD_QP, QKEY},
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
    host_settle(&end->host); /* or the next frame could overtake a receive doorbell */
}

static void pass_frame(struct end *end, unsigned number)
{
    if (vb_roce_header_unpack(frames[number].bytes).source_mac == end->host.self.mac)
        peer_expect_frame(&end->host, frames[number].bytes, frames[number].length);
    else
        peer_send_frame(&end->host, frames[number].bytes, frames[number].length);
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
    assert_int_equal(wc->length, grh_bytes(exchange) + exchange->length);
    assert_int_equal(wc->source_qp, exchange->qp == UD_QP ? FIRST_QPN + UD_QP : 0);
    if (exchange->qp == UD_QP && vb_format_has(end->format, VB_FEATURE_SOURCE_MAC))
        assert_int_equal(wc->source_mac, requester.mac);
    assert_int_equal(wc->immediate, exchange->opcode == VB_WR_SEND ? 0 : IMMEDIATE);
}

static void expect_atomic(struct end *end, const struct exchange *exchange)
{
    uint64_t value = atomic_values[(exchange->opcode == VB_WR_COMPARE_SWAP) + !end->is_requester];
    uint32_t offset = end->is_requester ? LANDING_OFFSET : exchange->remote_offset;

    for (uint32_t i = 0; i < sizeof value; i++)
        end->expected[offset + i] = (uint8_t)(value >> 8 * i);
}

/* Every payload starts at a multiple of 256 in its sender's buffer. */
static void expect_payload(struct end *end, const struct exchange *exchange)
{
    bool is_read = exchange->opcode == VB_WR_READ;
    uint32_t offset = is_read || is_send(exchange) ? LANDING_OFFSET : exchange->remote_offset;
    uint8_t *payload = end->expected + offset + grh_bytes(exchange);

    if (is_read != end->is_requester || exchange->status != VB_WC_SUCCESS)
        return;
    if (exchange->qp == UD_QP)
        memcpy(payload - IP_HEADER_BYTES, end->host.last_ip_header, IP_HEADER_BYTES);
    for (uint32_t i = 0; i < exchange->length; i++)
        payload[i] = first_contents(!end->is_requester, i);
}

static void check_buffer(struct end *end, const struct exchange *exchange)
{
    (is_atomic(exchange) ? expect_atomic : expect_payload)(end, exchange);
    for (uint32_t i = 0; i < BUFFER_BYTES; i++)
        if (*host_byte(&end->buffer, KEY, i) != end->expected[i])
            fail_msg("after frame %u, byte %#x of the buffer is wrong", exchange->last_frame, i);
}

static void run_exchange(struct end *end, const struct exchange *exchange)
{
    unsigned first = exchange->first_frame;
    unsigned receive_before = first == SEND_BEFORE_RNR ? RETRY_AFTER_RNR : first;

    end->qp = &end->qps[exchange->qp];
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

/* A format that cannot post the request joins the conversation again after it. */
static void step_over(struct end *end, const struct exchange *exchange)
{
    assert_int_equal(vb_move_qp(&end->qps[exchange->qp], VB_QP_STATE_RESET), 0);
    connect_qp(end, exchange->qp,
               vb_roce_header_unpack(frames[exchange->last_frame + 1].bytes).psn);
}

static void test_end(void **state)
{
    struct end *end = *state;

    set_up(end);
    for (const struct exchange *exchange = exchanges; exchange < exchanges + COUNT_OF(exchanges);
         exchange++) {
        if (!has_qp(end, exchange->qp))
            continue;
        if (end->is_requester &&
            !vb_format_has_opcode(end->format, qps[exchange->qp].type, exchange->opcode))
            step_over(end, exchange);
        else
            run_exchange(end, exchange);
    }
    host_close(&end->host);
}

int main(void)
{
    static struct end ends[2 * FAKE_FORMATS];
    static char names[COUNT_OF(ends)][32];
    struct CMUnitTest tests[COUNT_OF(ends)];
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        ends[i].format = (enum vb_format)(i / 2);
        ends[i].is_requester = i % 2;
        snprintf(names[i], sizeof names[i], "%s %s", vb_format_name(ends[i].format),
                 ends[i].is_requester ? "requester" : "responder");
        if (host_has_format(ends[i].format))
            tests[count++] = (struct CMUnitTest){names[i], test_end, .initial_state = &ends[i]};
    }
    return _cmocka_run_group_tests("Soft-RoCE", tests, count, load_capture, NULL);
}
