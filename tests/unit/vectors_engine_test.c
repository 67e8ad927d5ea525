/*
 * The stock providers' own ring bytes and doorbells, run on the engine; the driver only sets it up.
 * The engine must send what the requests describe, and write the CQEs that the providers polled.
 */
#include "tests/unit/vectors_file.h"
#include "tests/unit/vectors_host.h"

#include "sim/random.h"

#include <string.h>

enum {
    MTU_LOG = 8,
    MTU = 1 << MTU_LOG,
    PSN_MASK = 0xffffff,
    FIRST_PSN = 0xfffff0,
    FIRST_KEY = 0xc0de00, /* SGE n of any request has the key FIRST_KEY + (n << 8) */
    BUFFER_BYTES = 4 << 20,
    MAX_MESSAGE_BYTES = 4096,
    MAX_RECEIVES = 8,
    WRITE_OFFSET = 0x3fe001, /* where the peer writes: odd, and clear of every SGE */
};

static const uint64_t buffer_start = 0x112233440000 - HOST_PAGE_BYTES;

struct receive {
    struct vb_sge sges[MAX_SGES];
    uint32_t sge_count;
};

struct replay {
    const struct scenario *scenario;
    enum vb_wc_status error; /* that the first request is to meet */
    struct host host;
    struct image image;
    struct vb_block buffer;
    struct vb_key keys[MAX_SGES];
    struct vb_cq cq;
    struct vb_qp qp;
    struct vb_random random;
    uint32_t engine_psn;
    uint32_t peer_psn;
    uint32_t peer_messages;
    struct receive receives[MAX_RECEIVES];
    unsigned receives_posted;
    unsigned receives_used;
    unsigned requests_posted;
    size_t cqe_bytes; /* that the vectors have shown so far */
    bool armed_for_any;
    unsigned events_due;
};

struct message {
    enum vb_wr_opcode opcode;
    bool solicited;
    uint32_t immediate;
    struct vb_reth reth;
    uint8_t bytes[MAX_MESSAGE_BYTES];
};

/* Setting up */

static uint8_t log_of(uint64_t power_of_two)
{
    return (uint8_t)__builtin_ctzll(power_of_two);
}

static void create_queues(struct replay *replay, const struct vb_block *regions)
{
    const json_t *setup = replay->scenario->setup;
    struct host *host = &replay->host;
    struct vb_create_cq_command cq = {
        .format = host->page.format,
        .owner = host->page.owner,
        .number = (uint32_t)number(setup, "cq.cqn"),
        .ring_address = regions[REGION_CQ].bus,
        .record_address = regions[REGION_CQ_RECORD].bus,
        .slots = (uint32_t)number(setup, "cq.slots"),
    };
    struct vb_create_qp_command qp = {
        .format = cq.format,
        .owner = cq.owner,
        .number = host->self.qpn,
        .sq_address = regions[REGION_QP].bus + number(setup, "sq.off"),
        .rq_address = regions[REGION_QP].bus + number(setup, "rq.off"),
        .record_address = regions[REGION_QP_RECORD].bus,
        .user_tag = scenario_user_tag(replay->scenario),
        .pd = HOST_PD,
        .send_cq = cq.number,
        .receive_cq = cq.number,
        .sq_log = log_of(number(setup, "sq.slots") * number(setup, "sq.stride")),
        .rq_log = log_of(number(setup, "rq.slots") * number(setup, "rq.stride")),
        .rq_stride_log = log_of(number(setup, "rq.stride")),
    };

    assert_int_equal(vb_create_cq_on_ring(&host->device, &replay->cq, &cq), 0);
    assert_int_equal(vb_create_qp_on_rings(&host->device, &replay->qp, &qp), 0);
}

static void create_keys(struct replay *replay)
{
    const json_t *caps = member(replay->scenario->setup, "cap_granted");

    replay->buffer = host_allocate(&replay->host, BUFFER_BYTES);
    vb_random_fill(&replay->random, replay->buffer.host, BUFFER_BYTES);
    if (replay->error == VB_WC_LOCAL_PROTECTION)
        return;
    for (uint32_t i = 0; i < number(caps, "max_send_sge") || i < number(caps, "max_recv_sge"); i++)
        host_create_key(&replay->host, &replay->keys[i], FIRST_KEY + (i << 8), buffer_start,
                        &replay->buffer);
}

static void set_up(struct replay *replay)
{
    const struct scenario *scenario = replay->scenario;
    struct endpoint self = {0x020000000001, 0xc0000201, (uint32_t)number(scenario->setup, "qpn")};
    struct endpoint peer = {0x020000000002, 0xc0000202, 0xabcdef};
    struct vb_block regions[REGION_COUNT];

    host_open(&replay->host, scenario->format, self, peer, 4);
    size_regions(&replay->image, scenario);
    for (int region = 0; region < REGION_COUNT; region++) {
        regions[region] = host_allocate(&replay->host, replay->image.size[region]);
        replay->image.bytes[region] = regions[region].host;
    }
    apply_patches(&replay->image, member(scenario->setup, "mem"));
    replay->host.watched = regions[REGION_CQ];
    create_queues(replay, regions);
    create_keys(replay);
    host_connect(&replay->host, &replay->qp,
                 (struct vb_modify_qp_command){
                     .mtu_log = MTU_LOG,
                     .access = VB_RIGHT_REMOTE_WRITE,
                     .send_psn = FIRST_PSN,
                     .receive_psn = FIRST_PSN,
                     .timeout = replay->error == VB_WC_RETRY_EXCEEDED ? 8 : 0,
                 });
    host_settle(&replay->host);
    if (replay->error == VB_WC_LOCAL_QP_OP)
        replay->host.poisoned = regions[REGION_QP];
}

/* Messages */

/* The bytes that a list names, as far as the limit. Returns their number. */
static uint32_t gather(const struct replay *replay, const struct vb_sge *sges, uint32_t count,
                       uint8_t *bytes, uint32_t limit)
{
    uint32_t length = 0;

    for (const struct vb_sge *sge = sges; sge < sges + count; sge++)
        for (uint32_t i = 0; i < sge->length && length < limit; i++)
            bytes[length++] =
                *host_byte(&replay->buffer, sge->key, sge->address + i - buffer_start);
    return length;
}

static void check_scattered(const struct replay *replay, const struct vb_sge *sges, uint32_t count,
                            const struct message *message)
{
    uint8_t landed[MAX_MESSAGE_BYTES];

    assert_int_equal(gather(replay, sges, count, landed, message->reth.length),
                     message->reth.length);
    assert_memory_equal(landed, message->bytes, message->reth.length);
}

/* For a read, the message is its response. */
static uint8_t packet_opcode(enum vb_wr_opcode opcode, bool is_first, bool is_last)
{
    static const uint8_t middle_first_last_only[][4] = {
        [VB_WR_SEND] = {0x01, 0x00, 0x02, 0x04},
        [VB_WR_SEND_IMMEDIATE] = {0x01, 0x00, 0x03, 0x05},
        [VB_WR_WRITE] = {0x07, 0x06, 0x08, 0x0a},
        [VB_WR_WRITE_IMMEDIATE] = {0x07, 0x06, 0x09, 0x0b},
        [VB_WR_READ] = {0x0e, 0x0d, 0x0f, 0x10},
    };

    return middle_first_last_only[opcode][is_first + 2 * is_last];
}

static void for_each_packet(struct replay *replay, const struct message *message, uint32_t *psn,
                            void (*handle)(struct host *, const struct packet *))
{
    uint32_t offset = 0;

    do {
        uint32_t left = message->reth.length - offset;
        bool is_last = left <= MTU;
        struct packet packet = {
            .opcode = packet_opcode(message->opcode, offset == 0, is_last),
            .psn = (*psn)++ & PSN_MASK,
            .solicited = is_last && message->solicited,
            .ack_request = is_last && message->opcode != VB_WR_READ,
            .reth = message->reth,
            .aeth = {.code = VB_AETH_NO_CREDITS},
            .immediate = message->immediate,
            .length = is_last ? left : MTU,
        };

        memcpy(packet.payload, message->bytes + offset, packet.length);
        handle(&replay->host, &packet);
        offset += packet.length;
    } while (offset < message->reth.length);
}

static struct packet acknowledgement(uint32_t next_psn, enum vb_aeth_kind kind, uint8_t code)
{
    return (struct packet){
        .opcode = VB_BTH_OPCODE_ACKNOWLEDGE,
        .psn = (next_psn - 1) & PSN_MASK,
        .aeth = {.kind = kind, .code = code},
    };
}

static void await_cqe_bytes(struct replay *replay, size_t bytes)
{
    for (unsigned attempt = 0; replay->host.watched_bytes < bytes; attempt++)
        host_step(&replay->host, attempt);
}

/* The engine as requester */

/* Brings about the scenario's error, if it has one. */
static void answer_request(struct replay *replay)
{
    static const struct vb_aeth answers[] = {
        [VB_WC_SUCCESS] = {VB_AETH_KIND_ACK, VB_AETH_NO_CREDITS, 0},
        [VB_WC_REMOTE_INVALID_REQUEST] = {VB_AETH_KIND_NAK, VB_NAK_CODE_INVALID_REQUEST, 0},
        [VB_WC_REMOTE_ACCESS] = {VB_AETH_KIND_NAK, VB_NAK_CODE_REMOTE_ACCESS, 0},
        [VB_WC_REMOTE_OP] = {VB_AETH_KIND_NAK, VB_NAK_CODE_REMOTE_OP, 0},
        [VB_WC_RNR_RETRY_EXCEEDED] = {VB_AETH_KIND_RNR, 1, 0},
    };
    struct vb_aeth aeth = answers[replay->error];
    uint32_t next_psn = replay->error ? FIRST_PSN + 1 : replay->engine_psn;
    struct packet answer = acknowledgement(next_psn, aeth.kind, aeth.code);

    if (replay->error == VB_WC_BAD_RESPONSE)
        answer.opcode = VB_BTH_OPCODE_READ_RESPONSE_ONLY;
    if (replay->error == VB_WC_FLUSHED)
        assert_int_equal(vb_move_qp(&replay->qp, VB_QP_STATE_ERR), 0);
    else if (replay->error != VB_WC_RETRY_EXCEEDED)
        peer_send(&replay->host, &answer);
}

static void serve_read(struct replay *replay, const struct vb_send_wr *wr, struct message *message)
{
    struct packet request = {
        .opcode = VB_BTH_OPCODE_READ_REQUEST,
        .psn = replay->engine_psn & PSN_MASK,
        .reth = message->reth,
    };

    peer_expect(&replay->host, &request);
    vb_random_fill(&replay->random, message->bytes, message->reth.length);
    for_each_packet(replay, message, &replay->engine_psn, peer_send);
    host_settle(&replay->host);
    check_scattered(replay, wr->sges, wr->sge_count, message);
}

static void serve_request(struct replay *replay, const struct vb_send_wr *wr,
                          const uint8_t *inline_data)
{
    struct message message = {
        .opcode = wr->opcode,
        .solicited = wr->flags & VB_WR_SOLICITED,
        .immediate = wr->immediate,
        .reth = {.address = wr->remote_address, .key = wr->remote_key},
    };

    for (uint32_t i = 0; i < wr->sge_count; i++)
        message.reth.length += wr->sges[i].length;
    if (wr->flags & VB_WR_INLINE)
        memcpy(message.bytes, inline_data, message.reth.length);
    else
        gather(replay, wr->sges, wr->sge_count, message.bytes, MAX_MESSAGE_BYTES);
    if (wr->opcode == VB_WR_READ)
        serve_read(replay, wr, &message);
    else
        for_each_packet(replay, &message, &replay->engine_psn, peer_expect);
}

static void serve_chain(struct replay *replay, const struct chain *chain)
{
    replay->requests_posted += chain->count;
    if (replay->error == VB_WC_LOCAL_PROTECTION || replay->error == VB_WC_LOCAL_QP_OP)
        return;
    for (size_t i = 0; i < chain->count; i++)
        serve_request(replay, &chain->sends[i], chain->inline_data[i]);
    if (chain->sends[chain->count - 1].opcode != VB_WR_READ)
        answer_request(replay);
}

/* The engine as responder */

static void note_receives(struct replay *replay, const struct chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        struct receive *receive = &replay->receives[replay->receives_posted++ % MAX_RECEIVES];

        memcpy(receive->sges, chain->sges[i], sizeof receive->sges);
        receive->sge_count = chain->receives[i].sge_count;
    }
}

/* Sends the message that gives this completion. */
static void fill_receive(struct replay *replay, const json_t *wc)
{
    struct receive receive = replay->receives[replay->receives_used++ % MAX_RECEIVES];
    bool has_immediate = number(wc, "wc_flags") == WC_WITH_IMMEDIATE;
    struct message message = {
        .opcode = has_immediate ? VB_WR_SEND_IMMEDIATE : VB_WR_SEND,
        .immediate = has_immediate ? (uint32_t)number(wc, "imm") : 0,
        .reth = {buffer_start + WRITE_OFFSET, FIRST_KEY, (uint32_t)number(wc, "byte_len")},
    };

    if (number(wc, "opcode") == VB_WC_RECEIVE_WRITE_IMMEDIATE) {
        message.opcode = VB_WR_WRITE_IMMEDIATE;
        receive = (struct receive){{{message.reth.address, message.reth.length, FIRST_KEY}}, 1};
    }
    vb_random_fill(&replay->random, message.bytes, message.reth.length);
    for_each_packet(replay, &message, &replay->peer_psn, peer_send);

    struct packet ack = acknowledgement(replay->peer_psn, VB_AETH_KIND_ACK, VB_AETH_NO_CREDITS);

    ack.aeth.msn = ++replay->peer_messages;
    peer_expect(&replay->host, &ack);
    check_scattered(replay, receive.sges, receive.sge_count, &message);
}

static void overfill_receive(struct replay *replay)
{
    struct message message = {.opcode = VB_WR_SEND, .reth.length = MTU};
    struct packet nak =
        acknowledgement(FIRST_PSN + 1, VB_AETH_KIND_NAK, VB_NAK_CODE_INVALID_REQUEST);

    for_each_packet(replay, &message, &replay->peer_psn, peer_send);
    peer_expect(&replay->host, &nak);
}

/* The steps */

static void replay_poll(struct replay *replay, const json_t *step)
{
    const json_t *completions = member(step, "wc");
    const json_t *cqes = member(step, "cqe_in");

    if (replay->receives_posted > 0 && replay->error)
        overfill_receive(replay);
    else if (replay->receives_posted > 0)
        for (size_t i = 0; i < json_array_size(completions); i++)
            fill_receive(replay, json_array_get(completions, i));
    for (size_t i = 0; i < json_array_size(cqes); i++)
        replay->cqe_bytes += json_string_length(member(json_array_get(cqes, i), "hex")) / 2;
    await_cqe_bytes(replay, replay->cqe_bytes);
    check_cqes(replay->scenario->format, cqes, replay->image.bytes[REGION_CQ]);
    /* No message of the vectors is solicited. */
    replay->events_due += replay->armed_for_any;
    replay->armed_for_any = false;
}

static void replay_step(struct replay *replay, const json_t *step)
{
    const json_t *stores = member(step, "mmio");
    struct chain chain;

    if (text_is(step, "kind", "poll_cq"))
        replay_poll(replay, step);
    apply_patches(&replay->image, member(step, "mem"));
    for (size_t i = 0; i < json_array_size(stores); i++) {
        struct fake_doorbell store = read_doorbell(json_array_get(stores, i));

        vb_node_write(replay->host.node, replay->host.page.address + store.address, store.value,
                      store.bytes);
    }
    if (text_is(step, "kind", "req_notify_cq")) {
        replay->armed_for_any = !number(step, "solicited_only");
        host_settle(&replay->host);
        assert_int_equal(replay->host.completion_events, replay->events_due);
    } else if (json_object_get(step, "wr") && number(step, "ret") == 0) {
        read_chain(&chain, step);
        (text_is(step, "kind", "post_recv") ? note_receives : serve_chain)(replay, &chain);
    }
}

static void test_scenario(void **state)
{
    static struct replay replay;
    const struct scenario *scenario = *state;

    replay = (struct replay){
        .scenario = scenario,
        .error = scenario_error(scenario),
        .engine_psn = FIRST_PSN,
        .peer_psn = FIRST_PSN,
    };
    set_up(&replay);
    for (size_t i = 0; i < json_array_size(scenario->steps); i++)
        replay_step(&replay, json_array_get(scenario->steps, i));
    host_settle(&replay.host);
    /* The vectors show mlx5's provider only the first CQE of a flush. */
    if (replay.error && scenario->format == VB_FORMAT_MLX5)
        replay.cqe_bytes *= replay.requests_posted + replay.receives_posted;
    assert_int_equal(replay.host.watched_bytes, replay.cqe_bytes);
    assert_int_equal(replay.host.completion_events, replay.events_due);
    host_close(&replay.host);
}

/* Its one request is a send of 64 bytes, which nothing can make too long. */
static bool can_happen(const struct scenario *scenario)
{
    return !text_is(scenario->setup, "scenario", "err_loc_len");
}

int main(void)
{
    return run_scenarios(can_happen, test_scenario);
}
