/*
 * A simulation: one clock, one link and any number of nodes. A node is an engine (the model, the
 * RTL or both in lockstep) with its bus agents, running against memory that the caller supplies.
 *
 * Time passes only inside vb_sim_run and vb_node_read_now, and callbacks are made only from there.
 * A callback may call anything here but those two, vb_node_reset, vb_sim_finish and vb_sim_destroy.
 * What a callback is given is good until it returns. A zeroed field in a configuration means
 * "none" or "as fast as possible", and any callback but the memory's read and write may be NULL.
 */
#ifndef VB_SIM_H
#define VB_SIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct vb_sim;
struct vb_node;

/* ---- Host memory ---- */

/* A burst as the engine asked for it: whole, aligned beats within one 4 KiB page. */
struct vb_burst {
    bool is_write;
    unsigned id; /* a vb_read_client or a vb_write_client */
    uint64_t address;
    uint32_t length;
};

enum vb_bus_fault {
    VB_BUS_OK,
    VB_BUS_ERROR,         /* no byte moves, and every beat or the response is SLVERR */
    VB_BUS_ERROR_IN_PART, /* a read loses one beat; a write loses its beats from a random one on */
    VB_BUS_LATE /* no error, but VB_LATE_CYCLES more latency; the rest of its ID wait behind it */
};

enum { VB_LATE_CYCLES = 8192 };

struct vb_memory {
    void *context;
    /* No access crosses 4 KiB. Return false if nothing is there: the engine then gets DECERR. */
    bool (*read)(void *context, uint64_t address, void *bytes, size_t length);
    bool (*write)(void *context, uint64_t address, const void *bytes, size_t length);
    /* Asked once for each burst, as its address is accepted. */
    enum vb_bus_fault (*choose_fault)(void *context, const struct vb_burst *burst);
};

/*
 * Latency runs from a read's address to its first beat, and from a write's last beat to its
 * response. Each burst draws its own, so IDs overtake each other; one ID stays in order. If it is
 * fixed, reads are sampled and writes committed at the last moment, and otherwise at a random one.
 */
struct vb_bus_timing {
    uint32_t min_latency;
    uint32_t max_latency;  /* at most min_latency: the latency is fixed */
    uint32_t slow_percent; /* bursts that take up to slow_latency cycles more */
    uint32_t slow_latency;
    /* Bursts taken beat by beat over time (a read's in any order), and answered interleaved. */
    uint32_t split_percent;
    /* Transfers on the memory and register channels that are held up by 1 to 8 cycles. */
    uint32_t stall_percent;
};

enum vb_dma_kind {
    VB_DMA_SAMPLE, /* whole beats have just been read from memory */
    VB_DMA_COMMIT, /* one unbroken run of strobed bytes has just been written to memory */
    VB_DMA_ERROR   /* these bytes did not move, and the engine is going to get a bus error */
};

struct vb_dma {
    enum vb_dma_kind kind;
    struct vb_burst burst; /* the burst that this is part of, or all of */
    uint64_t address;
    uint32_t length;
    const uint8_t *bytes; /* NULL with VB_DMA_ERROR */
    bool injected;        /* with VB_DMA_ERROR: choose_fault did it, and not a hole in memory */
};

/* ---- The link ---- */

enum {
    VB_MAX_FRAME_BYTES = 9216,
    VB_OUTSIDE = -1 /* in place of a node's index: injected, or for an address that no node has */
};

enum vb_frame_fault {
    VB_FRAME_DELAY = 1 << 0,     /* it waits, and so do later frames for the same node */
    VB_FRAME_DROP = 1 << 1,      /* it is never delivered, whatever else is set */
    VB_FRAME_DUPLICATE = 1 << 2, /* an intact copy follows it, after a wait */
    VB_FRAME_REORDER = 1 << 3,   /* it waits, and later frames pass it */
    VB_FRAME_CORRUPT = 1 << 4    /* one bit under the ICRC is flipped: the receiver must drop it */
};

struct vb_frame_fate {
    unsigned faults;      /* vb_frame_fault bits */
    uint32_t wait_cycles; /* the wait of DELAY, DUPLICATE and REORDER */
};

struct vb_link_frame {
    const uint8_t *bytes; /* from the destination MAC to the ICRC */
    size_t length;
    uint64_t serial; /* counts frames as they enter the link; a duplicate keeps its original's */
    int source;      /* a node's index, or VB_OUTSIDE */
    int destination;
    struct vb_frame_fate fate;
    bool is_copy; /* the second delivery of a duplicated frame */
};

/* The link stores and forwards, and routes by destination MAC, to the sender itself too. */
struct vb_link_config {
    uint32_t latency;       /* cycles from a frame's last beat out to its first beat in */
    uint32_t stall_percent; /* beats, out and in, that are held up by 1 to 8 cycles */
    uint32_t delay_per_million;
    uint32_t drop_per_million;
    uint32_t duplicate_per_million;
    uint32_t reorder_per_million;
    uint32_t corrupt_per_million;
    uint32_t max_wait_cycles; /* a fault's wait is drawn from 1 to this; 0 means 256 */
    /* Has the last word on each frame that a node sends; frame->fate is what the rates drew. */
    struct vb_frame_fate (*choose_fate)(void *context, const struct vb_link_frame *frame);
    void *context;
};

struct vb_random;

/* What the rates hold in store for one frame. */
struct vb_frame_fate vb_link_draw_fate(const struct vb_link_config *config,
                                       struct vb_random *random);

/* ---- Nodes ---- */

struct vb_observer {
    void *context;
    /* The engine has accepted the address and data of a write of 4 or 8 bytes. */
    void (*register_written)(void *context, uint32_t address, uint64_t value, unsigned length);
    void (*dma)(void *context, const struct vb_dma *dma);
    /* The last beat has left this node and passed the wire checks. The bytes are intact. */
    void (*frame_sent)(void *context, const struct vb_link_frame *frame);
    /* This node has accepted the last beat. The bytes are those that it got. */
    void (*frame_delivered)(void *context, const struct vb_link_frame *frame);
    void (*interrupts_changed)(void *context, bool event, bool fatal);
};

struct vb_node_config {
    uint64_t mac; /* frames for this address come here; as in the MAC register */
    struct vb_memory memory;
    struct vb_bus_timing timing;
    struct vb_observer observer;
    bool record; /* keep the input pins of every cycle for vb_node_replay: 144 bytes a cycle */
    bool compare_boundaries; /* in lockstep, also the queues between blocks: see boundaries.h */
};

/* ---- The simulation ---- */

enum vb_dut { VB_DUT_LOCKSTEP, VB_DUT_MODEL, VB_DUT_RTL };

struct vb_sim_config {
    enum vb_dut dut;
    uint64_t seed;
    unsigned node_count;
    const struct vb_node_config *nodes; /* copied */
    struct vb_link_config link;
    /* An FST file; GTKWave's save file goes beside it, as .gtkw. Refused with VB_DUT_MODEL. */
    const char *waves_path;
    uint64_t waves_from_cycle;
    const char *pcap_path; /* every frame as it entered the link */
    /*
     * Takes all that reaches the simulation from outside, for sim/replay.h. Callbacks may then
     * access their own node's registers, pause and fail, but change nothing else.
     */
    const char *record_path;
    /*
     * In lockstep, lets the RTL take its cycles in batches, which is faster. The caller must end
     * with vb_sim_catch_up. It has no effect with waves, a capture, a recording or boundaries.
     */
    bool rtl_may_lag;
    /* With VB_DUT_MODEL, cycles in which nothing can happen are skipped, unless this is set. */
    bool clocks_idle_cycles;
};

/* Why something could not be done at all, as opposed to a check that failed. */
struct vb_sim_error {
    char message[512];
};

struct vb_failure {
    /* Those of this library are "lockstep", "assertion", "axi", "stream", "wire" and "harness". */
    const char *checker;
    uint64_t cycle;
    char message[2048];
};

/* The transfer that differing pins belong to, as far as they tell. */
struct vb_clue {
    unsigned node;
    bool has_address;
    uint64_t address;     /* of the burst */
    const uint8_t *frame; /* what has been sent of it with the disputed beat, or NULL */
    size_t frame_length;
};

/* "lockstep", "model" and "rtl". */
const char *vb_dut_name(enum vb_dut dut);
bool vb_dut_from_name(const char *name, enum vb_dut *dut);

/* False in a build made with WITH_RTL=0, where only VB_DUT_MODEL can be created. */
bool vb_sim_has_rtl(void);

/* Returns a simulation at cycle 0 with its engines just out of reset, or NULL and the cause. */
struct vb_sim *vb_sim_create(const struct vb_sim_config *config, struct vb_sim_error *error);
/* Completes the waves, capture and recording. False and the cause if one was not written. */
bool vb_sim_finish(struct vb_sim *sim, struct vb_sim_error *error);
void vb_sim_destroy(struct vb_sim *sim);
/* Writes out the recording so far, if there is one, so that it outlasts a kill. Not in callbacks.
 */
void vb_sim_flush_recording(struct vb_sim *sim);

/* Runs that many cycles, or to the end of one with a pause or a failure. False after a failure. */
bool vb_sim_run(struct vb_sim *sim, uint64_t cycles);
/*
 * Gives an RTL that lags the cycles that it has not had. False if it has failed a check, now or
 * before. Agents and callbacks had then gone on past the failure, and there is no clue.
 */
bool vb_sim_catch_up(struct vb_sim *sim);
/* For callbacks: makes vb_sim_run return at the end of this cycle. */
void vb_sim_pause(struct vb_sim *sim);
/* Cycles completed, which in a callback is the number of the current one. */
uint64_t vb_sim_cycle(const struct vb_sim *sim);
/* Those of them that were skipped as idle. Nothing else tells them from cycles that were run. */
uint64_t vb_sim_skipped_cycles(const struct vb_sim *sim);

/* Records a failure of the caller's own checker, whose name is not copied. The first one stays. */
void vb_sim_fail(struct vb_sim *sim, const char *checker, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The first failure, or NULL. */
const struct vb_failure *vb_sim_failure(const struct vb_sim *sim);
/* True if the first failure is one of lockstep. The clue is good while the simulation lasts. */
bool vb_sim_clue(const struct vb_sim *sim, struct vb_clue *clue);

/* A hash of every transfer so far with its cycle. For one seed it is the same on every vb_dut. */
uint64_t vb_sim_digest(const struct vb_sim *sim);
/* True if no register access, burst or frame is under way anywhere. */
bool vb_sim_is_quiet(const struct vb_sim *sim);

/* Holds for frames sent from now on. */
void vb_sim_set_link(struct vb_sim *sim, const struct vb_link_config *link);

struct vb_node *vb_sim_node(struct vb_sim *sim, unsigned index);

/* Holds for bursts accepted from now on. */
void vb_node_set_timing(struct vb_node *node, const struct vb_bus_timing *timing);

/*
 * Holds the engine in reset for the next cycle. Register accesses and bursts under way are
 * forgotten (reads of registers are done, with all ones), as is a frame half sent or received.
 */
void vb_node_reset(struct vb_node *node);

/* ---- Registers, doorbells and interrupts ---- */

struct vb_register_read {
    bool done;
    uint64_t value;
};

/*
 * Queues a posted write of 4 or 8 bytes at a multiple of that length. The low byte of the value
 * goes to the lowest address. Accesses reach the engine in the order of these calls.
 */
void vb_node_write(struct vb_node *node, uint32_t address, uint64_t value, unsigned length);
/* Queues a read of 8 bytes. When *read is done the run pauses; until then it must stay in place. */
void vb_node_read(struct vb_node *node, uint32_t address, struct vb_register_read *read);
/* Reads, and runs the clock until the answer has come. Gives all ones after a failure. */
uint64_t vb_node_read_now(struct vb_node *node, uint32_t address);
/* Accesses that are queued or not yet answered. */
size_t vb_node_accesses_pending(const struct vb_node *node);

/* Bit N is the line of event queue N. */
unsigned vb_node_irq_event(const struct vb_node *node);
bool vb_node_irq_fatal(const struct vb_node *node);

/* ---- Playing the peer ---- */

/*
 * Queues any 1 to VB_MAX_FRAME_BYTES bytes for this node, whatever address they carry, with no
 * check and no fault. sim/wire.h can fill in their lengths and checksums.
 */
void vb_node_inject_frame(struct vb_node *node, const uint8_t *bytes, size_t length);
/*
 * From now on keeps the frames for addresses that no node has, which are otherwise discarded. A
 * sender stalls while 64 KiB of its frames have not been taken.
 */
void vb_sim_keep_outside_frames(struct vb_sim *sim);
/* Removes the oldest frame kept and returns its length, or 0 if there is none. */
size_t vb_sim_take_outside_frame(struct vb_sim *sim, uint8_t bytes[VB_MAX_FRAME_BYTES]);

/* ---- Speed with no harness ---- */

enum vb_replay_target {
    VB_REPLAY_MODEL,
    VB_REPLAY_RTL_FASTEST, /* Verilated for speed alone: no assertions, waves or random state */
    VB_REPLAY_RTL_CHECKED  /* the build that lockstep runs, with its assertions on */
};

/*
 * Gives the pins that a node has recorded to a new, bare engine, and returns the CPU seconds that
 * the cycles from from_cycle up to to_cycle took. Returns a negative number and the cause if it
 * could not, or if the engine did not do what the recorded one did.
 */
double vb_node_replay(const struct vb_node *node, enum vb_replay_target target, uint64_t from_cycle,
                      uint64_t to_cycle, struct vb_sim_error *error);

#endif
