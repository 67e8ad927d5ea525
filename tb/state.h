/* The state of the run under way, shared by the parts of the testbench. Tests do not see it. */
#ifndef VB_TB_STATE_H
#define VB_TB_STATE_H

#include "scoreboard/scoreboard.h"
#include "tb/epilogue.h"
#include "tb/host.h"
#include "tb/memory.h"
#include "tb/run.h"
#include "tb/task.h"
#include "tb/warden.h"

#include <sys/queue.h>

/* The children of the seed's random stream. */
enum vb_stream {
    VB_STREAM_KNOBS,
    VB_STREAM_TASKS,
    VB_STREAM_MEMORY,
    VB_STREAM_STEPS,
    VB_STREAM_ADDRESSES,
};

enum { VB_EVENT_TYPES = VB_EVENT_TYPE_SRQ_ERROR + 1 };

struct vb_end_state;
struct vb_cq_state;
struct vb_region_state;
struct vb_burst_watch;
struct vb_frame_watch;
struct vb_kept_frame;
struct vb_step_range;
struct vb_late_buffer;

/* The events of one type and object. */
struct vb_event_tally {
    uint32_t count; /* not yet taken by the test */
    uint8_t queue;  /* that the last one was written to */
};

/* What a host has made since its engine's last reset. The arrays go by number. */
struct vb_objects {
    struct vb_end_state **ends;
    struct vb_region_state **regions;
    struct vb_cq_state **cqs;
    struct vb_event_tally *events[VB_EVENT_TYPES];
    LIST_HEAD(, vb_end_state) all_ends;
    LIST_HEAD(, vb_cq_state) all_cqs;
    struct vb_region_state **pool;
    uint32_t pool_regions;
    uint64_t pool_bytes;
    bool pool_is_growing;
    struct vb_signal pool_grown;
    STAILQ_HEAD(, vb_late_buffer) late_buffers;
    uint64_t late_bytes;
    struct vb_fetches fetches[VB_CONTEXT_TABLES];
};

/* A host, with what tests do not see of it. */
struct vb_machine {
    struct vb_host host;
    struct vb_host_options options;
    enum { VB_MACHINE_OFF, VB_MACHINE_OPENING, VB_MACHINE_OPEN } phase;
    struct vb_address_space memory;
    struct vb_sb_engine *judge;
    struct vb_warden *warden; /* or NULL */
    struct vb_objects objects;
    uint32_t *last_first_psns; /* by QP number, plus one; they outlive a reset */
    LIST_HEAD(, vb_burst_watch) burst_watches;
    bool events_held;
    uint64_t command_hold_cycles;
    uint64_t modify_began; /* or 0. The driver repeats that command for as long as it is BUSY */
    uint64_t commands_written;
    uint64_t doorbells_taken;                  /* of host.doorbell_stores */
    struct vb_machine *diverted_to;            /* if not NULL, it gets this host's doorbells */
    const struct vb_doorbell_page *other_page; /* and there, this page does */
    bool event_is_raised;                      /* the two interrupts */
    bool fatal_is_raised;
    struct vb_signal doorbells_arrived;
    struct vb_signal opened;
    struct vb_signal interrupt;
    struct vb_signal event_consumed; /* also raised when the interrupts call for a look */
};

struct vb_testbench {
    const struct vb_run_options *options;
    FILE *trace;
    FILE *timeline;
    struct vb_sim *sim;
    struct vb_scoreboard *board;
    struct vb_machine machines[VB_HOSTS];
    struct vb_link_config link;
    LIST_HEAD(, vb_frame_watch) frame_watches;
    struct vb_kept_frame *puppet_frames; /* sent to puppets and not yet taken, oldest first */
    struct vb_step_range *chosen_steps;  /* NULL: all are taken */
    size_t chosen_step_count;
    bool has_request_steps; /* until then, no frame needs tracing to its request */
    uint64_t requests;
    uint64_t completions;
    uint64_t hostile_inputs;
    uint64_t sends_succeeded;
    uint64_t checks;
    uint64_t last_activity; /* the cycle of the last burst or frame */
    uint64_t last_progress; /* that of the last payload, CQE or event to reach memory */
    uint64_t backlog;       /* ample cycles for the sends now outstanding */
    uint64_t peak_backlog;
};

extern struct vb_testbench vb_tb;

static inline struct vb_machine *vb_machine_of(const struct vb_host *host)
{
    return &vb_tb.machines[host->index];
}

static inline struct vb_sb_engine *vb_judge_of(const struct vb_host *host)
{
    return vb_machine_of(host)->judge;
}

static inline struct vb_random vb_seeded_stream(enum vb_stream stream)
{
    return vb_random_child((struct vb_random){vb_tb.options->seed}, stream);
}

/* Makes the scoreboard's failure, if it has one, the run's. Call it in the cycle of the cause. */
void vb_hear_scoreboard(void);

/* Zeroed memory that lasts until it is freed or the run ends. Never NULL: it stops the run. */
void *vb_allocate(size_t bytes);
void vb_free(void *memory);
void vb_free_all(void);

/* A line of --trace, with the cycle, the host (or NULL) and a kind such as "doorbell". */
#define VB_TRACE(...) (vb_tb.trace ? vb_trace_line(__VA_ARGS__) : (void)0)
void vb_trace_line(const struct vb_host *host, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
