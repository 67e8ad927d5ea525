/* From the doorbell of one inline write to its first beat on the wire, in an idle engine. */
#include "tb/bench/parts.h"
#include "tb/bench/trial.h"

enum { WARMING_WRITES = 4, TIMED_WRITES = 16, RING_DEPTH = 64 };

static const struct {
    const char *name;
    uint32_t length;
} ROWS[] = {{"inline_8", 8}, {"inline_64", VB_SMALL_BYTES}};

/* A frame is seen at its last beat. Any pause within it therefore counts against the engine. */
static uint64_t first_beat_cycle(const struct vb_rule *frames, uint32_t payload_bytes)
{
    uint8_t frame[VB_MAX_FRAME_BYTES];
    struct vb_packet packet = frames->last_packet;
    packet.length = payload_bytes;
    return frames->last_cycle - (vb_build_frame(&packet, frame) - 1) / VB_BEAT_BYTES;
}

static void time_writes(const struct vb_load *load, struct vb_findings *findings)
{
    struct vb_rig rig = vb_build_rig(load);
    struct vb_end *sender = rig.senders[0];
    const struct vb_rule *frames = vb_count_frames(sender, VB_ALL);
    vb_slow_memory_down();

    for (uint32_t number = 0; number < load->requests; number++) {
        vb_settle();
        uint64_t doorbell_cycle = vb_now();
        vb_post_request(&rig, sender, number);
        vb_expect_send(sender, VB_WC_SUCCESS);
        VB_CHECK_EQUAL(frames->hits, number + 1);
        uint64_t cycles = first_beat_cycle(frames, load->length) - doorbell_cycle;
        if (number >= WARMING_WRITES && cycles > findings->longest_cycles)
            findings->longest_cycles = cycles;
    }
}

void vb_measure_latency(struct vb_bench *bench, enum vb_format format)
{
    for (size_t row = 0; row < VB_COUNT(ROWS); row++) {
        struct vb_load load = {.opcode = VB_WR_WRITE,
                               .length = ROWS[row].length,
                               .qps = 1,
                               .window = RING_DEPTH,
                               .requests = WARMING_WRITES + TIMED_WRITES,
                               .is_inline = true};
        struct vb_subject subject = {VB_INLINE_LATENCY, ROWS[row].name, format};
        struct vb_trial trial = {subject, .body = time_writes, .load = &load};
        if (vb_wants(bench, subject) && vb_run_trial(bench, &trial, bench->options->dut))
            vb_add_figure(bench, subject, (double)trial.findings.longest_cycles - VB_MEMORY_LATENCY,
                          "The slowest of %d writes of %u bytes", TIMED_WRITES, load.length);
    }
}
