/* The link routes at full rate, applies each fault as it reports it, and captures. */
#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/wire.h"
#include "tests/unit/sim_puppet.h"

enum { SMALL = 138, LARGE = 4170, WAIT = 50 };

static struct stage *start_with(struct vb_link_config link)
{
    struct stage *stage = stage_prepare(1);
    stage->config.link = link;
    stage_start(stage);
    return stage;
}

static void assert_received(const struct stage *stage, unsigned node, unsigned *beat, size_t length,
                            unsigned psn)
{
    uint8_t expected[VB_MAX_FRAME_BYTES], found[VB_MAX_FRAME_BYTES];
    make_frame(expected, PUPPET_MAC + node, length, psn);
    assert_int_equal(puppet_received(stage->puppets[node], beat, found), length);
    assert_memory_equal(found, expected, length);
}

static void frames_go_to_their_address_even_the_senders(void **state)
{
    (void)state;
    struct stage *stage = start_with((struct vb_link_config){.latency = 20, .stall_percent = 30});
    for (unsigned psn = 0; psn < 60; psn++)
        puppet_send(stage->puppets[1], PUPPET_MAC + psn % PUPPETS, SMALLEST_FRAME + 4 * psn, psn);
    puppet_send(stage->puppets[1], NOBODYS_MAC, SMALL, 0);
    stage_run_until_quiet(stage);

    unsigned beats[PUPPETS] = {0};
    for (unsigned psn = 0; psn < 60; psn++)
        assert_received(stage, psn % PUPPETS, &beats[psn % PUPPETS], SMALLEST_FRAME + 4 * psn, psn);
    assert_int_equal(stage->delivered.count, 60);
    assert_int_equal(stage->sent.items[60].frame.destination, VB_OUTSIDE);
}

static void a_clean_link_runs_at_wire_rate(void **state)
{
    (void)state;
    const size_t lengths[] = {SMALLEST_FRAME, SMALL, LARGE};
    for (unsigned index = 0; index < 6; index++) {
        uint32_t latency = index < 3 ? 1 : 5000;
        struct stage *stage = start_with((struct vb_link_config){.latency = latency});
        while (stage->puppets[0]->tx.count < 12000)
            puppet_send(stage->puppets[0], PUPPET_MAC + 1, lengths[index % 3], 0);
        stage_run_until_quiet(stage);

        const struct transfers *tx = &stage->puppets[0]->tx, *rx = &stage->puppets[1]->rx;
        assert_int_equal(tx->items[tx->count - 1].cycle - tx->items[0].cycle, tx->count - 1);
        assert_int_equal(rx->items[tx->count - 1].cycle - rx->items[0].cycle, tx->count - 1);
        assert_int_equal(rx->items[0].cycle - stage->sent.items[0].cycle, latency);
    }
}

static void a_blocked_receiver_stalls_the_sender_and_loses_nothing(void **state)
{
    (void)state;
    struct stage *stage = start_with((struct vb_link_config){0});
    stage->puppets[1]->refuses_frames = true;
    for (unsigned psn = 0; psn < 40; psn++)
        puppet_send(stage->puppets[0], PUPPET_MAC + 1, LARGE, psn);
    assert_true(vb_sim_run(stage->sim, 10000));
    assert_int_equal(stage->sent.count, 16);

    stage->puppets[1]->refuses_frames = false;
    stage_run_until_quiet(stage);
    for (unsigned psn = 0, beat = 0; psn < 40; psn++)
        assert_received(stage, 1, &beat, LARGE, psn);
}

static struct vb_frame_fate fault_the_first(void *faults, const struct vb_link_frame *frame)
{
    return (struct vb_frame_fate){frame->serial == 0 ? *(unsigned *)faults : 0, WAIT};
}

static void each_fault_gives_its_order(void **state)
{
    (void)state;
    struct {
        const char *order;
        unsigned faults;
        bool ends_late;
    } cases[] = {
        {"01", 0, false},
        {"01", VB_FRAME_DELAY, true},
        {"1", VB_FRAME_DROP | VB_FRAME_DUPLICATE, false},
        {"010", VB_FRAME_DUPLICATE, true},
        {"10", VB_FRAME_REORDER, true},
    };
    for (unsigned index = 0; index < sizeof cases / sizeof cases[0]; index++) {
        struct stage *stage = start_with((struct vb_link_config){.choose_fate = fault_the_first,
                                                                 .context = &cases[index].faults});
        puppet_send(stage->puppets[0], PUPPET_MAC + 1, SMALL, 0);
        puppet_send(stage->puppets[0], PUPPET_MAC + 1, SMALL, 1);
        stage_run_until_quiet(stage);

        assert_int_equal(stage->sent.items[0].frame.fate.faults, cases[index].faults);
        assert_int_equal(stage->delivered.count, strlen(cases[index].order));
        assert_int_equal(vb_sim_cycle(stage->sim) > WAIT, cases[index].ends_late);
        for (unsigned place = 0, beat = 0; place < stage->delivered.count; place++) {
            assert_received(stage, 1, &beat, SMALL, cases[index].order[place] - '0');
            assert_int_equal(stage->delivered.items[place].frame.is_copy, place == 2);
        }
    }
}

static void rates_are_met_and_all_corruption_can_be_detected(void **state)
{
    (void)state;
    enum { FRAMES = 4000, TENTH = 100000 };
    struct stage *stage = start_with((struct vb_link_config){.delay_per_million = TENTH,
                                                             .drop_per_million = TENTH,
                                                             .duplicate_per_million = TENTH,
                                                             .reorder_per_million = TENTH,
                                                             .corrupt_per_million = TENTH});
    for (unsigned psn = 0; psn < FRAMES; psn++)
        puppet_send(stage->puppets[0], PUPPET_MAC + 1, SMALLEST_FRAME, psn);
    stage_run_until_quiet(stage);

    for (unsigned fault = VB_FRAME_DELAY; fault <= VB_FRAME_CORRUPT; fault <<= 1) {
        unsigned hits = 0;
        for (unsigned index = 0; index < FRAMES; index++)
            hits += (stage->sent.items[index].frame.fate.faults & fault) != 0;
        assert_in_range(hits, 320, 480);
    }
    for (unsigned index = 0, beat = 0; index < stage->delivered.count; index++) {
        uint8_t bytes[SMALLEST_FRAME];
        char complaint[200];
        size_t length = puppet_received(stage->puppets[1], &beat, bytes);
        bool corrupt = stage->delivered.items[index].frame.fate.faults & VB_FRAME_CORRUPT;
        assert_int_equal(vb_wire_check(bytes, length, complaint, sizeof complaint), !corrupt);
    }
}

static void a_test_can_play_the_peer(void **state)
{
    (void)state;
    struct stage *stage = start_with((struct vb_link_config){0});
    uint8_t expected[SMALL], found[VB_MAX_FRAME_BYTES];
    make_frame(expected, NOBODYS_MAC, SMALL, 5);
    vb_sim_keep_outside_frames(stage->sim);
    puppet_send_bytes(stage->puppets[0], expected, SMALL);
    vb_node_inject_frame(vb_sim_node(stage->sim, 2), (const uint8_t *)"runt", 4);
    assert_true(vb_sim_run(stage->sim, 20));

    assert_int_equal(vb_sim_take_outside_frame(stage->sim, found), SMALL);
    assert_memory_equal(found, expected, SMALL);
    assert_int_equal(vb_sim_take_outside_frame(stage->sim, found), 0);
    assert_int_equal(puppet_received(stage->puppets[2], &(unsigned){0}, found), 4);
    assert_memory_equal(found, "runt", 4);
    assert_int_equal(stage->delivered.items[0].frame.source, VB_OUTSIDE);

    vb_node_inject_frame(vb_sim_node(stage->sim, 2), found, 0);
    stage_expect_failure(stage, "harness", "has 0 bytes");
}

static bool capture_one_frame(const char *path, struct vb_sim_error *error)
{
    struct stage *stage = stage_prepare(1);
    stage->config.pcap_path = path;
    puppet_send(stage_start(stage), PUPPET_MAC + 1, SMALL, 9);
    stage_run_until_quiet(stage);
    return vb_sim_finish(stage->sim, error);
}

static void the_capture_holds_each_frame_and_its_time(void **state)
{
    (void)state;
    char path[] = "/tmp/verbatim-capture-XXXXXX";
    close(mkstemp(path));
    struct vb_sim_error error;
    assert_true(capture_one_frame(path, &error));
    pcap_t *capture =
        pcap_open_offline_with_tstamp_precision(path, PCAP_TSTAMP_PRECISION_NANO, error.message);
    unlink(path);
    assert_non_null(capture);

    struct pcap_pkthdr header;
    uint8_t expected[SMALL];
    make_frame(expected, PUPPET_MAC + 1, SMALL, 9);
    assert_memory_equal(pcap_next(capture, &header), expected, SMALL);
    assert_int_equal(header.len, SMALL);
    assert_int_equal(header.ts.tv_usec, 5 * 4);
    assert_null(pcap_next(capture, &header));
    pcap_close(capture);

    assert_false(capture_one_frame("/dev/full", &error));
    assert_contains(error.message, "No space left");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_go_to_their_address_even_the_senders),
        cmocka_unit_test(a_clean_link_runs_at_wire_rate),
        cmocka_unit_test(a_blocked_receiver_stalls_the_sender_and_loses_nothing),
        cmocka_unit_test(each_fault_gives_its_order),
        cmocka_unit_test(rates_are_met_and_all_corruption_can_be_detected),
        cmocka_unit_test(a_test_can_play_the_peer),
        cmocka_unit_test(the_capture_holds_each_frame_and_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, stage_teardown);
}
