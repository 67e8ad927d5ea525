#include "tests/unit/scoreboard_stage.h"

#include "scoreboard/coverage.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>

enum { PAGE = 4096, PAGES = BUFFER_BYTES / PAGE, NO_FLAW = -1, MAX_FRAME = 4200 };

struct vb_scoreboard *board;
struct vb_sb_engine *engine;
struct vb_sb_qp_attributes attributes;
enum vb_sb_format format;
struct vb_sb_qp shape;
uint32_t subject;
uint8_t last_ip_header[IP_HEADER_BYTES];
uint8_t data[BUFFER_BYTES];

static uint8_t memory[BUFFER_BYTES];
static int flaws_met;
static int chosen_flaw;
static const char *expected_words;

bool flaw(const char *words)
{
    if (flaws_met++ != chosen_flaw)
        return false;
    assert_null(vb_sb_failure(board));
    expected_words = words;
    return true;
}

uint64_t pick(uint64_t right, uint64_t wrong, const char *words)
{
    return flaw(words) ? wrong : right;
}

static void read_memory(void *context, uint64_t address, void *bytes, size_t length)
{
    assert_true(address % PAGE + length <= PAGE && address < sizeof memory);
    memcpy(bytes, (const uint8_t *)context + address, length);
}

static void declare(enum vb_sb_owner owner, uint32_t number, unsigned directions, uint64_t address)
{
    vb_sb_declare_range(engine,
                        &(struct vb_sb_range){owner, number, directions, address, .length = 1000});
}

static void set_stage(void)
{
    for (size_t i = 0; i < BUFFER_BYTES; i++) {
        memory[i] = (uint8_t)(i % 127);
        data[i] = (uint8_t)(128 + i % 113);
    }
    format = VB_SB_MLX5;
    shape = (struct vb_sb_qp){.pd = PD, .send_cq = CQ, .receive_cq = CQ, .srq = SRQ};
    subject = QP;
    attributes = (struct vb_sb_qp_attributes){
        .access = VB_SB_REMOTE_WRITE | VB_SB_REMOTE_READ | VB_SB_REMOTE_ATOMIC,
        .port = 1,
        .qkey = QKEY,
        .path = {{PEER_MAC, PEER_IP, 0, HOP_LIMIT}, .timeout = 10},
        .peer_qpn = PEER_QP,
        .mtu = MTU,
        .receive_psn = FIRST_PSN,
        .send_psn = FIRST_PSN,
        .max_reads_in = 2,
        .max_reads_out = 2,
        .min_rnr_timer = RNR_TIMER,
        .retry_count = 2,
        .rnr_retry = 1,
    };
    board = vb_sb_create();
    engine = vb_sb_add_engine(
        board, &(struct vb_sb_engine_config){"a", OWN_MAC, OWN_IP, read_memory, memory});
    declare(VB_SB_OWNER_ENGINE, 0, VB_SB_ENGINE_READS | VB_SB_ENGINE_WRITES, TABLES);
    vb_sb_add_cq(engine, &(struct vb_sb_cq){CQ, .entries = CQ_ENTRIES});
    declare(VB_SB_OWNER_CQ, CQ, VB_SB_ENGINE_WRITES, CQ_RING);
    add_key(KEY, PD,
            VB_SB_LOCAL_WRITE | VB_SB_REMOTE_WRITE | VB_SB_REMOTE_READ | VB_SB_REMOTE_ATOMIC |
                VB_SB_MAY_BIND);
    declare(VB_SB_OWNER_KEY, KEY, VB_SB_ENGINE_READS, PAGE_TABLE);
    vb_sb_add_srq(engine, &(struct vb_sb_srq){SRQ, format, PD});
    declare(VB_SB_OWNER_SRQ, SRQ, VB_SB_ENGINE_READS, SRQ_RING);
}

static void play_with(void (*history)(void), int flaw_number)
{
    flaws_met = 0;
    chosen_flaw = flaw_number;
    set_stage();
    history();
    vb_sb_check_quiet(board);

    const char *failure = vb_sb_failure(board);
    if (flaw_number == NO_FLAW && failure)
        fail_msg("the right history fails: %s", failure);
    if (flaw_number != NO_FLAW && (!failure || !strstr(failure, expected_words)))
        fail_msg("flaw %d should give \"%s\", but gives: %s", flaw_number, expected_words,
                 failure ? failure : "a pass");
    vb_sb_destroy(board);
}

void play(void **history)
{
    play_with((void (*)(void)) * history, NO_FLAW);
    for (int number = 0, count = flaws_met; number < count; number++)
        play_with((void (*)(void)) * history, number);
}

void expect_hits(const char *pattern, uint64_t expected)
{
    uint64_t hits = 0;
    bool matched = false;

    if (vb_sb_failure(board))
        return;
    for (size_t number = 0; number < vb_sb_bin_count(); number++) {
        if (fnmatch(pattern, vb_sb_describe_bin(number).name, 0) == 0) {
            hits += vb_sb_bin_hits(board)[number];
            matched = true;
        }
    }
    if (!matched || hits != expected)
        fail_msg("%s has %" PRIu64 " hits, expected %" PRIu64 "%s", pattern, hits, expected,
                 matched ? "" : ", and names no bin");
}

/* ---- Control ---- */

uint64_t bus_address(uint64_t address)
{
    return (PAGES - 1 - (address - BUFFER) / PAGE) * PAGE + address % PAGE;
}

void add_key(uint32_t key, uint32_t pd, unsigned rights)
{
    uint64_t pages[PAGES];

    for (size_t i = 0; i < PAGES; i++)
        pages[i] = bus_address(BUFFER + i * PAGE);
    vb_sb_add_key(engine,
                  &(struct vb_sb_key){key, VB_SB_REGION, pd, rights, .start = BUFFER,
                                      .length = BUFFER_BYTES, .page_log = 12, .pages = pages});
}

void add_qp(uint32_t qpn)
{
    shape.qpn = qpn;
    shape.format = format;
    vb_sb_add_qp(engine, &shape);
    if (qpn == QP)
        declare(VB_SB_OWNER_QP, QP, VB_SB_ENGINE_READS, QP_RING);
}

void begin_move(uint32_t qpn, enum vb_sb_qp_state state, unsigned mask)
{
    attributes.state = state;
    vb_sb_begin_modify_qp(engine, qpn, mask, &attributes);
}

void move(uint32_t qpn, enum vb_sb_qp_state state, unsigned mask)
{
    begin_move(qpn, state, mask);
    vb_sb_end_modify_qp(engine, qpn, true);
}

void try_move(enum vb_sb_qp_state state, unsigned mask, bool legal)
{
    begin_move(subject, state, mask);
    vb_sb_end_modify_qp(engine, subject, legal != flaw(legal ? "is refused" : "is accepted"));
}

void query(struct vb_sb_qp_attributes answer)
{
    vb_sb_begin_query_qp(engine, subject);
    vb_sb_end_query_qp(engine, subject, &answer);
}

void bring_up(uint32_t qpn, enum vb_sb_qp_state state)
{
    enum { FIRST_SEND = VB_SB_SET_STATE | VB_SB_SET_SEND_PSN };
    static const unsigned masks[VB_SB_QP_TYPES][VB_SB_RTS] = {
        [VB_SB_RC] = {TO_INIT, TO_RTR, TO_RTS},
        [VB_SB_UC] = {TO_INIT, TO_RTR & ~(VB_SB_SET_MAX_READS_IN | VB_SB_SET_MIN_RNR_TIMER),
                      FIRST_SEND},
        [VB_SB_UD] = {TO_INIT ^ VB_SB_SET_ACCESS ^ VB_SB_SET_QKEY, VB_SB_SET_STATE, FIRST_SEND},
    };
    unsigned unsettable = qpn <= 1 ? VB_SB_SET_PORT : 0;

    add_qp(qpn);
    for (unsigned from = VB_SB_RESET; from < state; from++)
        move(qpn, from + 1, masks[shape.type][from] & ~unsettable);
}

void connect_to_stranger(void)
{
    bring_up(subject, VB_SB_RTS);
}

void connect_to_neighbour(void)
{
    attributes.path.address = (struct vb_sb_address){OWN_MAC, OWN_IP, 0, HOP_LIMIT};
    attributes.peer_qpn = QP;
    bring_up(PEER_QP, VB_SB_RTS);
    attributes.peer_qpn = PEER_QP;
    bring_up(QP, VB_SB_RTS);
}

/* ---- Work ---- */

void post_through(uint32_t key, struct vb_sb_send send, uint64_t address, uint32_t length)
{
    struct vb_sb_sge sge = {address, length, key};

    send.sges = &sge;
    send.sge_count = 1;
    send.remote_address = REMOTE;
    send.remote_key = REMOTE_KEY;
    send.destination.address = attributes.path.address;
    send.destination.qpn = PEER_QP;
    if (!send.destination.qkey)
        send.destination.qkey = QKEY;
    vb_sb_post_send(engine, subject, &send);
}

void post(struct vb_sb_send send, uint64_t address, uint32_t length)
{
    post_through(KEY, send, address, length);
}

void post_signalled(uint64_t id, enum vb_sb_operation operation, uint32_t length)
{
    post((struct vb_sb_send){.id = id, .operation = operation, .signalled = true}, BUFFER, length);
}

void post_receive(uint64_t id, uint64_t address, uint32_t length)
{
    struct vb_sb_sge sge = {address, length, KEY};
    struct vb_sb_receive receive = {.id = id, .sges = &sge, .sge_count = 1};

    if (shape.on_srq)
        vb_sb_post_srq_receive(engine, SRQ, &receive);
    else
        vb_sb_post_receive(engine, subject, &receive);
}

void poll_one(struct vb_sb_completion completion)
{
    completion.qpn = subject;
    vb_sb_polled(engine, CQ, &completion);
}

void poll_sent(uint64_t id, enum vb_sb_completed opcode, uint32_t length)
{
    poll_one((struct vb_sb_completion){.id = id, .opcode = opcode, .length = length});
}

void poll_received(uint64_t id, uint32_t length)
{
    poll_one((struct vb_sb_completion){.id = id,
                                       .is_receive = true,
                                       .opcode = VB_SB_COMPLETED_RECEIVE,
                                       .length = length,
                                       .has_grh = shape.type == VB_SB_UD,
                                       .source_qpn = PEER_QP,
                                       .source_mac = PEER_MAC});
}

void poll_send_error(uint64_t id, enum vb_sb_status status)
{
    poll_one((struct vb_sb_completion){.id = id, .status = status});
}

void poll_receive_error(uint64_t id, enum vb_sb_status status)
{
    poll_one((struct vb_sb_completion){.id = id, .is_receive = true, .status = status});
}

void qp_event(enum vb_sb_event event)
{
    vb_sb_event(engine, 0, event, subject);
}

uint8_t *bytes_at(uint64_t address)
{
    return &memory[bus_address(address)];
}

void land(uint64_t address, const uint8_t *bytes, size_t length)
{
    vb_sb_dma_write(engine, bus_address(address), bytes, length);
    memcpy(bytes_at(address), bytes, length);
}

/* ---- Frames ---- */

struct frame {
    uint8_t bytes[MAX_FRAME];
    size_t length;
};

static void store(uint8_t *at, uint64_t value, size_t count)
{
    for (size_t i = 0; i < count; i++)
        at[i] = (uint8_t)(value >> 8 * (count - 1 - i));
}

static void append(struct frame *frame, uint64_t value, size_t count)
{
    store(frame->bytes + frame->length, value, count);
    frame->length += count;
}

static void append_transport(struct frame *frame, const struct packet *packet, bool outbound)
{
    static const unsigned services[] = {[VB_SB_RC] = 0x00, [VB_SB_UC] = 0x20, [VB_SB_UD] = 0x60};
    unsigned opcode = packet->opcode;
    unsigned pad = -packet->length % 4;

    append(frame, services[shape.type] | opcode, 1);
    append(frame, packet->solicited << 7 | !packet->on_first_path << 6 | pad << 4, 1);
    append(frame, packet->pkey ? packet->pkey : 0xffff, 2);
    append(frame, outbound ? PEER_QP : subject, 4);
    append(frame, packet->no_ack_request || shape.type != VB_SB_RC ? 0 : 0x80, 1);
    append(frame, FIRST_PSN + (uint64_t)packet->psn, 3);
    if (shape.type == VB_SB_UD) {
        append(frame, packet->qkey ? packet->qkey : QKEY, 4);
        append(frame, outbound ? subject : PEER_QP, 4);
    }
    if (opcode == COMPARE_SWAP || opcode == FETCH_ADD) {
        append(frame, packet->address, 8);
        append(frame, packet->key, 4);
        append(frame, packet->swap_or_add, 8);
        append(frame, packet->compare, 8);
    }
    if (opcode == WRITE_FIRST || (opcode >= WRITE_ONLY && opcode <= READ_REQUEST)) {
        append(frame, packet->address, 8);
        append(frame, packet->key, 4);
        append(frame, packet->total, 4);
    }
    if (opcode >= RESPONSE_FIRST && opcode <= ATOMIC_ACKNOWLEDGE && opcode != RESPONSE_MIDDLE)
        append(frame, packet->syndrome << 24 | packet->msn, 4);
    if (opcode == ATOMIC_ACKNOWLEDGE)
        append(frame, packet->original, 8);
    if (opcode >= SEND_LAST_INVALIDATE || opcode == SEND_LAST_IMMEDIATE ||
        opcode == SEND_ONLY_IMMEDIATE || opcode == WRITE_LAST_IMMEDIATE ||
        opcode == WRITE_ONLY_IMMEDIATE)
        append(frame, packet->immediate, 4);
    if (packet->length)
        memcpy(frame->bytes + frame->length, packet->payload, packet->length);
    frame->length += packet->length + pad;
}

static void seal(struct frame *frame)
{
    struct frame masked = *frame;
    uint32_t sum = 0;

    memset(masked.bytes + 6, 0xff, 8);
    masked.bytes[15] = masked.bytes[22] = masked.bytes[46] = 0xff;
    store(masked.bytes + 24, 0xffff, 2);
    store(masked.bytes + 40, 0xffff, 2);
    append(frame, __builtin_bswap32(libdeflate_crc32(0, masked.bytes + 6, masked.length - 6)), 4);

    for (size_t at = 14; at < 34; at += 2)
        sum += frame->bytes[at] << 8 | frame->bytes[at + 1];
    store(frame->bytes + 24, 0xffff - sum % 0xffff, 2);
}

static struct frame build(const struct packet *packet, bool outbound)
{
    const struct vb_sb_address *path = &attributes.path.address;
    struct frame frame = {0};

    append(&frame, outbound ? path->mac : OWN_MAC, 6);
    append(&frame, outbound ? OWN_MAC : path->mac, 6);
    append(&frame, 0x08004500 | path->traffic_class, 4);
    append(&frame, 0x4000, 6);
    append(&frame, HOP_LIMIT << 24 | 17 << 16, 4);
    append(&frame, outbound ? OWN_IP : path->ipv4, 4);
    append(&frame, outbound ? path->ipv4 : OWN_IP, 4);
    append(&frame, 0xc000 + (outbound ? subject : PEER_QP), 2);
    append(&frame, (uint64_t)4791 << 32, 6);
    append_transport(&frame, packet, outbound);
    store(frame.bytes + 16, frame.length + 4 - 14, 2);
    store(frame.bytes + 38, frame.length + 4 - 34, 2);

    frame.bytes[packet->altered_byte] ^= packet->altered_byte != 0;
    seal(&frame);
    frame.bytes[packet->corrupted_byte] ^= packet->corrupted_byte != 0;
    return frame;
}

void transmit(struct packet packet)
{
    struct frame frame = build(&packet, true);
    vb_sb_frame_sent(engine, frame.bytes, frame.length);
}

void deliver(struct packet packet)
{
    struct frame frame = build(&packet, false);
    memcpy(last_ip_header, frame.bytes + 14, IP_HEADER_BYTES);
    vb_sb_frame_delivered(engine, frame.bytes, frame.length);
}

void lose(struct packet packet)
{
    struct frame frame = build(&packet, true);
    vb_sb_link_fault(board, frame.bytes, frame.length);
}

void transmit_ack(int psn, unsigned syndrome, uint32_t msn)
{
    transmit(PACKET(.opcode = ACKNOWLEDGE, .psn = psn, .syndrome = syndrome, .msn = msn));
}

void deliver_ack(int psn, unsigned syndrome)
{
    deliver(PACKET(.opcode = ACKNOWLEDGE, .psn = psn, .syndrome = syndrome));
}

struct packet send_of_buffer(int psn, uint32_t length)
{
    return PACKET(SEND_ONLY, psn, bytes_at(BUFFER), .length = length);
}

struct packet send_of_data(int psn, uint32_t length)
{
    return PACKET(SEND_ONLY, psn, data, .length = length);
}

struct packet write_of_data(int psn, uint64_t address, uint32_t length)
{
    return PACKET(WRITE_ONLY, psn, data, length, .address = address, .key = KEY, .total = length);
}

struct packet read_of(int psn, uint64_t address, uint32_t key, uint32_t length)
{
    return PACKET(READ_REQUEST, psn, .address = address, .key = key, .total = length);
}
