/*
 * The state of the whole engine, block by block. Each block has a namesake in rtl/, and owns the
 * queues that it fills. docs/architecture.md draws how they are joined.
 */
#ifndef VB_MODEL_ENGINE_H
#define VB_MODEL_ENGINE_H

#include "model/cache.h"
#include "model/dma.h"
#include "model/model.h"
#include "model/work_list.h"
#include "model/wqe.h"

struct register_store {
    uint64_t data;
    uint8_t strobes;
};

struct registers {
    struct vb_settings settings;
    uint32_t cycles_cleared;
    uint32_t tick_phase;
    uint32_t ticks;
    uint32_t counters[VB_COUNTERS]; /* the caches count their own misses */
    FIFO(uint32_t, VB_LINK_DEPTH) aw;
    FIFO(struct register_store, VB_LINK_DEPTH) w;
    FIFO(bool, VB_LINK_DEPTH) b;
    FIFO(uint32_t, VB_LINK_DEPTH) ar;
    FIFO(uint64_t, VB_LINK_DEPTH) r;
    FIFO(struct vb_doorbell, VB_LINK_DEPTH) qp_doorbells;
    FIFO(struct vb_doorbell, VB_LINK_DEPTH) cq_doorbells;
    struct vb_doorbell_page_reg pages[VB_DOORBELL_PAGES];
};

enum control_phase {
    CONTROL_LOADING,
    CONTROL_DISPATCHING,
    CONTROL_WAITING,
    CONTROL_MARKING,
    CONTROL_DRAINING,
    CONTROL_ANSWERING,
};

struct control {
    enum control_phase phase;
    uint32_t commands_requested;
    unsigned beats_loaded;
    unsigned stream;
    uint16_t mark;
    uint8_t command[VB_COMMAND_BYTES]; /* stands still while a context unit works on it */
    struct vb_command_result result;
    FIFO(uint32_t, VB_LINK_DEPTH) qp_commands; /* each holds the object's number */
    FIFO(uint32_t, VB_LINK_DEPTH) cq_commands;
    FIFO(uint32_t, VB_LINK_DEPTH) resizes;
    FIFO(uint32_t, VB_LINK_DEPTH) key_commands;
    FIFO(struct vb_command_result, VB_LINK_DEPTH) results; /* filled by the context units */
    FIFO(struct vb_command_answer, VB_LINK_DEPTH) answers;
};

struct event_queues {
    uint32_t started[VB_EVENT_QUEUES];
    uint32_t written[VB_EVENT_QUEUES];
    FIFO(uint8_t, VB_WAIT_DEPTH) landing; /* the queue of each event in flight */
};

struct qp_operation {
    enum vb_qp_op op;
    uint32_t qpn;
    union {
        struct vb_doorbell doorbell;
        struct vb_turn_report report;
        struct vb_tx_packet tx_packet;
        struct vb_descriptor descriptor;
        struct vb_rx_packet rx_packet;
        struct vb_placement placement;
        struct vb_departure departure;
        struct vb_claim claim;
        struct vb_retirement retirement;
    };
};

/* The queues that take the QP unit's answers. */
enum qp_output {
    QP_OUTPUT_NONE,
    QP_OUTPUT_TURNS,
    QP_OUTPUT_FRAMES,
    QP_OUTPUT_RETIRE_FETCHES,
    QP_OUTPUT_COMPLETIONS,
    QP_OUTPUT_ADMISSIONS,
    QP_OUTPUT_GATED,
    QP_OUTPUT_KEY_WORK, /* a second one, for RETIRE */
    QP_OUTPUTS,
};

struct qp_ctx {
    unsigned next_op;
    uint32_t promised[QP_OUTPUTS]; /* operations under way that may answer into each queue */
    uint32_t timers;               /* QPs that stand in the timer list */
    uint32_t uncommitted;      /* jobs let in to the receive gate, and not yet to their commit */
    uint32_t doorbells_passed; /* let in while the present command has waited */
    uint32_t doorbells_before_claim; /* likewise for the present claim */
    uint32_t doorbell_pause;         /* cycles before the next doorbell may enter */
    bool doorbell_missed;            /* the last one to run */
    FIFO(struct qp_operation, VB_QP_QUEUE_DEPTH) operations;
    FIFO(struct vb_send_turn, VB_WAIT_DEPTH) turns;
    FIFO(struct vb_frame, VB_ANSWER_DEPTH) frames;
    FIFO(struct vb_completion, VB_ANSWER_DEPTH) completions;
    FIFO(struct vb_admission, VB_ANSWER_DEPTH) admissions;
    FIFO(struct vb_placement, VB_ANSWER_DEPTH) gated;
    FIFO(struct vb_key_work, VB_ANSWER_DEPTH) key_work;
    struct cache cache;
    struct vb_qp_context lines[VB_QP_CACHE_SETS * VB_CACHE_WAYS];
};

struct key_operation {
    enum vb_key_op op;
    union {
        struct vb_piece piece;
        struct vb_key_change change;
    };
};

struct key_ctx {
    unsigned next_op;
    uint32_t promised[VB_KEY_OPS];
    FIFO(struct key_operation, VB_CACHE_QUEUE_DEPTH) operations;
    FIFO(uint32_t, VB_SHORT_DEPTH) releases; /* each holds the index of a parent */
    struct cache cache;
    struct vb_key_context lines[VB_KEY_CACHE_SETS * VB_CACHE_WAYS];
};

/* A block that has one key_change at a time with the key unit. */
struct key_changer {
    FIFO(struct vb_key_change, VB_SINGLE_DEPTH) requests;
    FIFO(struct vb_key_change, VB_SINGLE_DEPTH) answers; /* filled by the key unit */
};

enum change_phase { CHANGE_IDLE, CHANGE_ASKING, CHANGE_DRAINING, CHANGE_DONE };

struct binder {
    enum change_phase phase;
    bool failed;
    uint16_t packets_mark;
    uint16_t jobs_mark;
    struct key_changer changer;
    FIFO(struct vb_retirement, VB_SINGLE_DEPTH) finished;
};

struct revoker {
    enum change_phase phase;
    bool failed;
    uint16_t packets_mark;
    struct key_changer changer;
};

struct cq_operation {
    enum vb_cq_op op;
    struct vb_cq_item item;
};

struct cq_ctx {
    unsigned next_op;
    uint32_t promised_looks;
    uint32_t promised_writes;
    uint32_t timers; /* CQs that stand in the timer list */
    FIFO(struct cq_operation, VB_CACHE_QUEUE_DEPTH) operations;
    FIFO(struct vb_cq_item, VB_ANSWER_DEPTH) looked;
    FIFO(struct vb_cqe_write, VB_ANSWER_DEPTH) writes;
    struct cache cache;
    struct vb_cq_context lines[VB_CQ_CACHE_SETS * VB_CACHE_WAYS];
};

struct cqe {
    unsigned record_beats_requested;
    unsigned record_beats_taken;
    struct vb_cq_record record;
    bool record_error;
    unsigned beats_written;
    unsigned responses_taken;
    bool write_error;
    FIFO(struct vb_cq_item, VB_LINK_DEPTH) recorded;
    FIFO(struct vb_notice, VB_LINK_DEPTH) notices;
    FIFO(uint32_t, VB_SINGLE_DEPTH) failed_cqs;
    FIFO(uint32_t, VB_SINGLE_DEPTH) failed_qps;
    FIFO(struct vb_cq_item, VB_WAIT_DEPTH) reading;
    FIFO(struct vb_cqe_landing, VB_WAIT_DEPTH) landing;
};

/* A span that waits for its page's address. */
struct paging_span {
    struct vb_span span;
    uint8_t lane; /* which 8 bytes of the beat hold the entry */
    bool awaits_page;
    bool big_endian;
};

/* The RTL's scatter path carries only the rx_ records with which these begin. */
struct translate {
    uint32_t bytes_split;
    FIFO(struct vb_piece, VB_LINK_DEPTH) pieces; /* filled by its user */
    FIFO(struct vb_span, VB_LINK_DEPTH) spans;
    FIFO(struct vb_checked_piece, VB_ANSWER_DEPTH) checked; /* filled by the key unit */
    FIFO(struct paging_span, VB_WAIT_DEPTH) paging;
};

/* The packetizer and the scatter stage both take a descriptor through these phases. */
enum cut_phase {
    CUT_STARTING,
    CUT_CUTTING,
    CUT_CLOSING,
    CUT_ADDRESSING,
    CUT_ASKING_FOR_VECTOR,
    CUT_AWAITING_VECTOR,
};

struct packetizer {
    enum cut_phase phase;
    bool in_turn;
    struct vb_turn_report report; /* so far */
    uint32_t turn_bytes;
    enum vb_status status; /* of the current WQE */
    uint32_t packet_left;  /* 0 between packets */
    uint16_t row;          /* of the transmit buffer; those before it are spoken for */
    struct segment_walk walk;
    struct vb_route route; /* of a WQE that is by_vector */
    FIFO(struct vb_turn_report, VB_LINK_DEPTH) reports;
    FIFO(struct vb_tx_packet, VB_PLACED_DEPTH) packets;
};

struct gather {
    uint16_t packets_packed; /* since reset */
    uint16_t row;            /* where the current packet starts */
    uint32_t packet_bytes;
    uint32_t span_bytes;
    enum vb_fault fault;
    bool closing;
    bool has_path;
    uint8_t path[VB_PATH_BYTES]; /* from the current packet's address handle */
    FIFO(struct vb_vector, VB_SINGLE_DEPTH) vectors;
    FIFO(struct vb_tx_packet, VB_PLACED_DEPTH) packed;
    FIFO(struct vb_span, VB_WAIT_DEPTH) reading;
    /* A ring of rows. A packet that wraps in the RTL runs on into spare rows here. */
    uint8_t buffer[(VB_TX_BUFFER_ROWS + VB_MAX_FRAME_ROWS) * VB_BEAT_BYTES];
};

struct framer {
    uint16_t row; /* the rows before it are free */
    uint32_t bytes_sent;
    uint32_t frame_bytes;
    unsigned departed; /* departures whose last beat has left */
    FIFO(struct vb_departure, VB_SHORT_DEPTH) departures;
    FIFO(struct vb_wire_beat, VB_LINK_DEPTH) wire;
    uint8_t frame[MAX_FRAME_BYTES + 2 * VB_BEAT_BYTES]; /* with room to clear the idle lanes */
};

struct parser {
    uint16_t row;  /* where the current frame starts */
    unsigned rows; /* of it, stored so far */
    FIFO(struct vb_wire_beat, VB_LINK_DEPTH) wire;
    FIFO(struct vb_rx_packet, VB_WAIT_DEPTH) packets;
    /* A ring of rows. A frame that wraps in the RTL runs on into spare rows here. */
    uint8_t buffer[(VB_RX_BUFFER_ROWS + VB_MAX_FRAME_ROWS) * VB_BEAT_BYTES];
};

struct probe {
    FIFO(struct vb_admission, VB_WAIT_DEPTH) reading;
    FIFO(struct vb_job, VB_WAIT_DEPTH) jobs;
};

enum claim_phase { CLAIM_IDLE, CLAIM_VISITING, CLAIM_ADDRESSING, CLAIM_READING, CLAIM_DONE };

struct claimer {
    enum claim_phase phase;
    struct vb_claim claim;
    FIFO(struct vb_claim, VB_SINGLE_DEPTH) requests;
    FIFO(struct vb_claim, VB_SINGLE_DEPTH) answers; /* filled by the QP unit */
};

struct scatter {
    enum cut_phase phase;
    uint32_t packet_left;
    struct segment_walk walk;
    unsigned spans_collected;
    enum vb_fault fault;
    FIFO(bool, VB_LINK_DEPTH) barriers; /* holds one while a barrier job is under way */
    FIFO(struct vb_placement, VB_LINK_DEPTH) collected;
    FIFO(struct vb_job, VB_PLACED_DEPTH) translating;
    FIFO(struct vb_span, VB_PLACED_DEPTH) spans;
};

enum atomic_phase { ATOMIC_IDLE, ATOMIC_READING, ATOMIC_DONE };

struct atomic {
    enum atomic_phase phase;
    unsigned beats_taken;
    uint64_t original;
    bool found;
    unsigned age; /* of the saved result that was found; 0 is the newest */
};

struct writer {
    uint16_t row;          /* the rows before it are free */
    unsigned spans_done;   /* or the writes of an atomic */
    uint32_t packet_bytes; /* in the spans done */
    unsigned beats_written;
    unsigned responses_taken;
    bool write_error;
    FIFO(struct vb_placement, VB_LINK_DEPTH) landed;
    FIFO(struct vb_placement, VB_WAIT_DEPTH) landing;
};

struct vb_model {
    /* Not part of the engine's state: a reset and a restore leave these alone. */
    vb_model_explainer *explainer;
    void *explainer_context;

    struct clock clock;
    struct vb_pins_out out;
    uint16_t entered[VB_STREAMS]; /* items that each stream has taken in, and let out */
    uint16_t left[VB_STREAMS];

    struct registers registers;
    struct control control;
    struct event_queues event_queue;
    struct dma dma;
    struct ring_pages ring_pages;
    struct qp_ctx qp_ctx;
    struct work_list lists[VB_LISTS];
    struct spill spill;
    struct key_ctx key_ctx;
    struct cq_ctx cq_ctx;
    struct cqe cqe;
    struct wqe_reader retire_reader;
    struct binder binder;

    struct wqe_reader send_reader;
    struct packetizer packetizer;
    struct translate gather_translate;
    struct gather gather;
    struct framer framer;

    struct parser parser;
    struct probe probe;
    struct claimer claimer;
    struct wqe_reader scatter_reader;
    struct scatter scatter;
    struct translate scatter_translate;
    struct revoker revoker;
    struct atomic atomic;
    struct writer writer;
};

/* One cycle of each block. model.c says which of them must run before which. */
void vb_registers_read_step(struct vb_model *engine, struct clock *clock);
void vb_registers_step(struct vb_model *engine, const struct vb_pins_in *in, struct clock *clock);
void vb_control_step(struct vb_model *engine, struct clock *clock);
void vb_binder_step(struct vb_model *engine, struct clock *clock);
void vb_event_queue_step(struct vb_model *engine, struct clock *clock);
void vb_qp_ctx_step(struct vb_model *engine, struct clock *clock);
void vb_key_ctx_step(struct vb_model *engine, struct clock *clock);
void vb_cq_ctx_step(struct vb_model *engine, struct clock *clock);
void vb_cqe_step(struct vb_model *engine, struct clock *clock);
void vb_translate_step(struct translate *translate, enum vb_read_client client, struct dma *dma,
                       struct clock *clock);
void vb_packetizer_step(struct vb_model *engine, struct clock *clock);
void vb_gather_step(struct vb_model *engine, struct clock *clock);
void vb_framer_step(struct vb_model *engine, const struct vb_pins_in *in, struct clock *clock);
void vb_parser_step(struct vb_model *engine, const struct vb_pins_in *in, struct clock *clock);
void vb_probe_step(struct vb_model *engine, struct clock *clock);
void vb_scatter_step(struct vb_model *engine, struct clock *clock);
void vb_writer_step(struct vb_model *engine, struct clock *clock);

/*
 * One cycle of a block that prepares the item at the head of the probe's or the writer's queue.
 * Each returns whether it had finished at the clock edge; its user then sets it idle again.
 */
bool vb_claimer_step(struct vb_model *engine, const struct vb_admission *admission,
                     struct clock *clock);
bool vb_revoker_step(struct vb_model *engine, const struct vb_job *job, struct clock *clock);
bool vb_atomic_step(struct vb_model *engine, const struct vb_placement *placement,
                    struct clock *clock);

/* After a change of what has been written or consumed. */
void vb_event_queue_drive_irq(struct vb_model *engine);

static inline void count(struct vb_model *engine, enum vb_counter counter, bool happened)
{
    engine->registers.counters[counter] += happened;
}

/* A context unit's answer to the current command. One command runs at a time, so it has room. */
static inline void answer_command(struct vb_model *engine, enum vb_command_status status,
                                  bool drains)
{
    *PUSH(&engine->control.results, &engine->clock) = (struct vb_command_result){
        .status = (uint8_t)status,
        .drains = drains && status == VB_COMMAND_STATUS_OK,
    };
}

static inline uint64_t read_table_of(const struct vb_settings *settings, uint32_t qpn)
{
    return page_start(settings->read_table) + (uint64_t)qpn * VB_READ_TABLE_BYTES_PER_QP;
}

static inline bool is_duplicate(const struct vb_job *job)
{
    return job->kind == VB_JOB_KIND_DUPLICATE_READ || job->kind == VB_JOB_KIND_DUPLICATE_ATOMIC;
}

static inline uint64_t saved_results_of(const struct vb_settings *settings, uint32_t qpn)
{
    return read_table_of(settings, qpn) + (1U << VB_INBOUND_RING_LOG);
}

/* What the beat that holds a probed word says. */
static inline enum vb_sighting sighting_in(const struct vb_read_beat *beat,
                                           const struct vb_admission *admission, cursor_t cursor)
{
    const struct vb_ring *rq = &admission->ring;
    unsigned lane = beat_offset(probe_location(rq, cursor, admission->record_address).offset);

    if (beat->error)
        return VB_SIGHTING_BUS_ERROR;
    return receives_of(rq)->is_posted(rq, cursor, beat->data + lane) ? VB_SIGHTING_POSTED
                                                                     : VB_SIGHTING_MISSING;
}

#endif
