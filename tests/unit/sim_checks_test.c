/* Each bus, stream and wire check fails when the engine breaks its rule. */
#include <pcap/pcap.h>
#include <string.h>

#include "sim/wire.h"
#include "tests/unit/sim_puppet.h"

#define PIN(name) offsetof(struct vb_pins_out, name)
#define READY(name) offsetof(struct vb_pins_in, name)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { FRAME_BYTES = 70 };

/* Flips bits of a pin while a valid pin is high, or only once that channel has been stalled. */
struct breach {
    size_t pin;
    uint8_t bits;
    size_t valid;
    size_t ready; /* or 0 */
    const char *checker;
    const char *words;
};

static const struct breach *breach;
static bool was_valid;

static void commit_breach(struct vb_model *puppet, const struct vb_pins_in *inputs)
{
    uint8_t *out = (uint8_t *)&puppet->out;
    bool stalled = was_valid && !((const uint8_t *)inputs)[breach->ready];
    was_valid = out[breach->valid];
    if (breach->ready ? stalled : was_valid)
        out[breach->pin] ^= breach->bits;
}

/* Gives every channel something to carry, under heavy back-pressure. */
static struct stage *start_busy(void)
{
    struct stage *stage = stage_prepare(1);
    stage->nodes[0].timing.stall_percent = 100;
    stage->config.link.stall_percent = 100;
    struct vb_model *puppet = stage_start(stage);
    static struct vb_register_read read;
    for (unsigned round = 0; round < 4; round++) {
        puppet_read(puppet, VB_READ_CLIENT_PAYLOAD, 4032, 2);
        puppet_write(puppet, VB_WRITE_CLIENT_CQE, 4033, 4095, 1);
        puppet_send(puppet, PUPPET_MAC, FRAME_BYTES, 0);
        vb_node_write(vb_sim_node(stage->sim, 0), 0, 1, 8);
        vb_node_read(vb_sim_node(stage->sim, 0), 0, &read);
    }
    return stage;
}

static void expect_breaches(const struct breach *breaches, size_t count)
{
    for (breach = breaches; breach != breaches + count; breach++) {
        struct stage *stage = start_busy();
        stage->puppets[0]->tamper = commit_breach;
        was_valid = false;
        stage_expect_failure(stage, breach->checker, breach->words);
    }
}

static void an_honest_engine_passes(void **state)
{
    (void)state;
    struct stage *stage = start_busy();
    stage_run_until_quiet(stage);
    assert_int_equal(stage->delivered.count, 4);
}

static void a_stalled_transfer_must_stand_still(void **state)
{
    (void)state;
#define UNSTABLE(pin, valid, ready, checker, words)                                                \
    {                                                                                              \
        PIN(pin), 1, PIN(valid), READY(ready), checker, #pin words                                 \
    }
#define CHANNEL(valid, ready, payload, checker)                                                    \
    UNSTABLE(valid, valid, ready, checker, " fell"),                                               \
        UNSTABLE(payload, valid, ready, checker, " changed")
    const struct breach breaches[] = {
        CHANNEL(reg_bvalid, reg_bready, reg_bresp, "axi"),
        CHANNEL(reg_rvalid, reg_rready, reg_rdata, "axi"),
        CHANNEL(mem_arvalid, mem_arready, mem_arid, "axi"),
        CHANNEL(mem_awvalid, mem_awready, mem_awaddr, "axi"),
        CHANNEL(mem_wvalid, mem_wready, mem_wdata, "axi"),
        CHANNEL(tx_tvalid, tx_tready, tx_tdata, "stream"),
    };
    expect_breaches(breaches, COUNT(breaches));
}

static void transfers_must_be_well_formed(void **state)
{
    (void)state;
    const struct breach breaches[] = {
        {PIN(mem_arlen), 3, PIN(mem_arvalid), 0, "axi", "PAYLOAD read at 0xfc0 (len 2"},
        {PIN(mem_awlen), 3, PIN(mem_awvalid), 0, "axi", "crosses a 4 KiB boundary"},
        {PIN(mem_araddr), 16, PIN(mem_arvalid), 0, "axi", "not aligned"},
        {PIN(mem_arid), 32, PIN(mem_arvalid), 0, "axi", "ID wider"},
        {PIN(mem_awsize), 1, PIN(mem_awvalid), 0, "axi", "not of whole beats"},
        {PIN(mem_arburst), 3, PIN(mem_arvalid), 0, "axi", "not an INCR"},
        {PIN(mem_wlast), 1, PIN(mem_wvalid), 0, "axi", "mem_wlast is 1 on beat 1 of the 2"},
        {PIN(mem_awlen), 1, PIN(mem_awvalid), 0, "axi", "mem_wlast is 0 on beat 1 of the 1"},
        {PIN(mem_wdata), 4, PIN(mem_wvalid), 0, "axi", "byte 0 of mem_wdata is 0x04"},
        {PIN(reg_bresp), 2, PIN(reg_bvalid), 0, "axi", "reg_bresp is 2"},
        {PIN(reg_rresp), 2, PIN(reg_rvalid), 0, "axi", "reg_rresp is 2"},
        {PIN(reg_bvalid), 1, PIN(tx_tvalid), 0, "axi", "no register write to answer"},
        {PIN(reg_rvalid), 1, PIN(tx_tvalid), 0, "axi", "no register read to answer"},
        {PIN(tx_tkeep) + 3, 0x80, PIN(tx_tvalid), 0, "stream", "0x7fffffff with tx_tlast 0"},
        {PIN(tx_tkeep), 1, PIN(tx_tlast), 0, "stream", "0x0000003e with tx_tlast 1"},
        {PIN(tx_tkeep), 0x3f, PIN(tx_tlast), 0, "stream", "0x00000000 with tx_tlast 1"},
        {PIN(tx_tdata) + 6, 1, PIN(tx_tlast), 0, "stream", "byte 6 of tx_tdata"},
    };
    expect_breaches(breaches, COUNT(breaches));
}

static void a_frame_must_end(void **state)
{
    (void)state;
    static const uint8_t bytes[VB_MAX_FRAME_BYTES + 1];
    struct stage *stage = stage_prepare(1);
    puppet_send_bytes(stage_start(stage), bytes, sizeof bytes);
    stage_expect_failure(stage, "stream", "no tx_tlast");
}

static void frames_must_be_well_formed(void **state)
{
    (void)state;
    const struct {
        size_t length;
        size_t flipped;
        const char *words;
    } cases[] = {
        {FRAME_BYTES, 12, "ethertype"},
        {FRAME_BYTES, 14, "IP version"},
        {FRAME_BYTES, 17, "IP length"},
        {FRAME_BYTES, 21, "IP fragment"},
        {FRAME_BYTES, 22, "IP checksum"},
        {FRAME_BYTES, 23, "IP protocol"},
        {FRAME_BYTES, 37, "destination port"},
        {FRAME_BYTES, 39, "UDP length"},
        {FRAME_BYTES, 41, "UDP checksum"},
        {FRAME_BYTES, 43, "transport version"},
        {FRAME_BYTES, 60, "ICRC"},
        {FRAME_BYTES + 1, 0, "modulo 4"},
        {SMALLEST_FRAME - 1, 0, "too short"},
    };
    for (size_t index = 0; index < COUNT(cases); index++) {
        size_t length = cases[index].length;
        uint8_t bytes[FRAME_BYTES + 1];
        make_frame(bytes, PUPPET_MAC, length < SMALLEST_FRAME ? SMALLEST_FRAME : length, 0);
        bytes[cases[index].flipped] ^= 1;

        struct stage *stage = stage_prepare(1);
        puppet_send_bytes(stage_start(stage), bytes, length);
        stage_expect_failure(stage, "wire", cases[index].words);
        assert_int_equal(stage->sent.count, 0);
    }
}

static void the_wire_check_agrees_with_linux(void **state)
{
    (void)state;
    char complaint[PCAP_ERRBUF_SIZE];
    pcap_t *capture = pcap_open_offline("tests/vectors/rocev2-softroce.pcap", complaint);
    assert_non_null(capture);
    struct pcap_pkthdr header;
    unsigned frames = 0;
    for (const uint8_t *frame; (frame = pcap_next(capture, &header)); frames++)
        if (!vb_wire_check(frame, header.caplen, complaint, sizeof complaint))
            fail_msg("frame %u: %s", frames + 1, complaint);
    assert_int_equal(frames, 49);
    pcap_close(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_honest_engine_passes),
        cmocka_unit_test(a_stalled_transfer_must_stand_still),
        cmocka_unit_test(transfers_must_be_well_formed),
        cmocka_unit_test(a_frame_must_end),
        cmocka_unit_test(frames_must_be_well_formed),
        cmocka_unit_test(the_wire_check_agrees_with_linux),
    };
    return cmocka_run_group_tests(tests, NULL, stage_teardown);
}
