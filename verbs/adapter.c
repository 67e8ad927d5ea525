#include "verbs/adapter.h"

#include "sim/run.h"

#include <stdlib.h>

enum {
    TURN_CYCLES = 64,
    /* Longer than the engine can work without a transfer on any pin. */
    IDLE_CYCLES = 512,
    MAX_SETTLING_CYCLES = 16384,
    MAX_PENDING_STORES = 64,
    TICK_NANOSECONDS = 4096,
    MIN_TICK_RUN = 256, /* about a millisecond */
    MAX_TICK_RUN = 4096,
    LONGEST_RNR_WAIT_TICKS = 160000,
    CLOSING_PATIENCE_MS = 1000,
    COMMAND_LOG = 6,
    EVENT_LOG = 10
};

/* Short, since every cycle costs wall time, but uneven, so that bursts overtake each other. */
static const struct vb_bus_timing TIMING = {.min_latency = 4, .max_latency = 12};

/* ---- Work ---- */

static void note_work(struct vb_adapter *adapter)
{
    adapter->last_transfer_cycle = vb_sim_cycle(adapter->sim);
}

static bool is_idle(const struct vb_adapter *adapter)
{
    return !adapter->is_ticking &&
           vb_sim_cycle(adapter->sim) - adapter->last_transfer_cycle >= IDLE_CYCLES;
}

/* ---- Protocol timers ---- */

static void set_ticking(struct vb_adapter *adapter, bool ticking)
{
    if (adapter->is_ticking == ticking)
        return;
    adapter->is_ticking = ticking;
    vb_node_write(adapter->node, VB_REG_TICK_CYCLES, ticking, sizeof(uint64_t));
    note_work(adapter);
}

/* A request may now be on its way, and no timer may run out on it. */
static void note_traffic(struct vb_adapter *adapter)
{
    set_ticking(adapter, false);
    adapter->idle_ticks = 0;
}

void vb_note_timeout(struct vb_adapter *adapter, unsigned timeout)
{
    uint64_t ticks = UINT64_C(1) << timeout;

    if (ticks < LONGEST_RNR_WAIT_TICKS)
        ticks = LONGEST_RNR_WAIT_TICKS;
    if (adapter->longest_wait < ticks + MAX_TICK_RUN)
        adapter->longest_wait = ticks + MAX_TICK_RUN;
}

static bool timers_may_run(const struct vb_adapter *adapter)
{
    return adapter->idle_ticks < adapter->longest_wait && vb_peers_are_idle(&adapter->network);
}

/* Timers never run faster than on hardware, where a program has that long to post a receive. */
static uint64_t ticks_owed(const struct vb_adapter *adapter)
{
    return (vb_nanoseconds() - adapter->tick_time) / TICK_NANOSECONDS;
}

static void start_ticks(struct vb_adapter *adapter)
{
    uint64_t owed = ticks_owed(adapter);

    if (owed < MIN_TICK_RUN)
        return;
    adapter->ticks_left = owed < MAX_TICK_RUN ? owed : MAX_TICK_RUN;
    adapter->tick_time += (int64_t)owed * TICK_NANOSECONDS;
    set_ticking(adapter, true);
}

static void count_ticks(struct vb_adapter *adapter, uint64_t ticks)
{
    adapter->idle_ticks += ticks;
    if (adapter->ticks_left > ticks)
        adapter->ticks_left -= ticks;
    else
        set_ticking(adapter, false);
}

/* ---- What the simulation reports ---- */

static void on_dma(void *context, const struct vb_dma *dma)
{
    if (!dma->burst.is_write && dma->burst.id == VB_READ_CLIENT_SEND_WQE)
        note_traffic(context);
}

static void on_frame_sent(void *context, const struct vb_link_frame *frame)
{
    (void)frame;
    note_traffic(context);
}

static void on_frame_delivered(void *context, const struct vb_link_frame *frame)
{
    struct vb_adapter *adapter = context;

    if (frame->source == VB_OUTSIDE)
        adapter->network.frames_undelivered--;
    note_traffic(adapter);
}

static void on_interrupts(void *context, bool event, bool fatal)
{
    struct vb_adapter *adapter = context;

    if (fatal)
        vb_sim_fail(adapter->sim, "driver", "the engine has raised its fatal interrupt");
    if (event)
        vb_sim_pause(adapter->sim);
}

/* ---- Turns ---- */

static void run_cycles(struct vb_adapter *adapter)
{
    uint64_t digest = vb_sim_digest(adapter->sim);
    uint64_t start = vb_sim_cycle(adapter->sim);

    vb_sim_run(adapter->sim, TURN_CYCLES);
    if (vb_sim_digest(adapter->sim) != digest)
        note_work(adapter);
    if (adapter->is_ticking)
        count_ticks(adapter, vb_sim_cycle(adapter->sim) - start);
    if (vb_node_irq_event(adapter->node))
        vb_process_events(&adapter->device);
}

static int patience(const struct vb_adapter *adapter)
{
    if (!is_idle(adapter))
        return 0;
    if (timers_may_run(adapter))
        return ticks_owed(adapter) < MIN_TICK_RUN;
    return adapter->is_closing ? CLOSING_PATIENCE_MS : VB_WAIT_FOR_EVER;
}

void vb_begin_turn(struct vb_adapter *adapter, struct vb_watch_list *list)
{
    adapter->owner.watch(adapter->owner.context, list);
    vb_watch_network(&adapter->network, list);
}

void vb_finish_turn(struct vb_adapter *adapter, struct vb_watch_list *list)
{
    int milliseconds = patience(adapter);
    bool sleeps = milliseconds != 0 && !timers_may_run(adapter);
    unsigned frames_before = adapter->network.frames_undelivered;

    if (is_idle(adapter) && !vb_network_is_stalled(&adapter->network))
        vb_announce_idle(&adapter->network);
    if (sleeps)
        vb_sim_flush_recording(adapter->sim);

    bool heard = vb_await_files(list, milliseconds);

    if (sleeps)
        adapter->tick_time = vb_nanoseconds();
    if (sleeps && !heard && vb_network_is_stalled(&adapter->network))
        adapter->network.is_mute = true;
    if (adapter->network.frames_undelivered > frames_before)
        note_work(adapter);
    /* A peer's answers are sent before its word that it is idle, so all must have been read. */
    if (!heard && is_idle(adapter) && timers_may_run(adapter))
        start_ticks(adapter);
    if (!is_idle(adapter))
        run_cycles(adapter);
    if (vb_send_frames(&adapter->network))
        note_work(adapter);
}

static bool has_work(const struct vb_adapter *adapter)
{
    return !is_idle(adapter) || vb_network_is_stalled(&adapter->network);
}

static void take_own_turn(struct vb_adapter *adapter)
{
    vb_begin_turn(adapter, &adapter->command_watches);
    vb_finish_turn(adapter, &adapter->command_watches);
}

void vb_let_adapter_settle(struct vb_adapter *adapter)
{
    uint64_t limit = vb_sim_cycle(adapter->sim) + MAX_SETTLING_CYCLES;

    while (adapter->has_new_doorbells && !is_idle(adapter) && vb_sim_cycle(adapter->sim) < limit &&
           !vb_sim_failure(adapter->sim))
        take_own_turn(adapter);
    adapter->has_new_doorbells = false;
}

void vb_drain_adapter(struct vb_adapter *adapter)
{
    adapter->longest_wait = 0;
    /* It takes no more frames, or a peer that keeps sending would keep it here. */
    adapter->network.is_deaf = true;
    while (has_work(adapter) && !vb_sim_failure(adapter->sim))
        take_own_turn(adapter);
}

bool vb_adapter_takes_doorbells(const struct vb_adapter *adapter)
{
    return vb_node_accesses_pending(adapter->node) < MAX_PENDING_STORES;
}

void vb_store_to_adapter(struct vb_adapter *adapter, uint32_t address, uint64_t value,
                         unsigned length)
{
    note_traffic(adapter);
    note_work(adapter);
    adapter->has_new_doorbells |= address >= VB_DOORBELL_BASE;
    vb_node_write(adapter->node, address, value, length);
}

/* ---- The driver's port ---- */

static uint64_t read_register(void *context, uint32_t address)
{
    struct vb_adapter *adapter = context;

    return vb_node_read_now(adapter->node, address);
}

static void write_register(void *context, uint32_t address, uint64_t value, unsigned bytes)
{
    vb_store_to_adapter(context, address, value, bytes);
}

static bool allocate(void *context, struct vb_block *block)
{
    struct vb_adapter *adapter = context;
    bool is_read_only =
        block->purpose == VB_BLOCK_COMMAND_RING || block->purpose == VB_BLOCK_PAGE_TABLE;

    /* Only the bus address needs the alignment, since the driver works on bytes. */
    block->host = calloc(1, block->bytes);
    if (block->host && block->purpose != VB_BLOCK_DRIVER_STATE)
        block->bus = vb_map_window(
            &adapter->iommu,
            &(struct vb_window){.kind = is_read_only ? VB_WINDOW_READ_ONLY : VB_WINDOW_WRITABLE,
                                .address = (uintptr_t)block->host,
                                .length = block->bytes});
    return block->host != NULL;
}

static void release(void *context, const struct vb_block *block)
{
    struct vb_adapter *adapter = context;

    if (block->purpose != VB_BLOCK_DRIVER_STATE)
        vb_unmap_window(&adapter->iommu, block->bus);
    free(block->host);
}

/* The driver and the engine share one thread. */
static void barrier(void *context)
{
    (void)context;
}

static bool wait_for_engine(void *context, uint32_t attempt)
{
    struct vb_adapter *adapter = context;

    (void)attempt;
    if (!has_work(adapter))
        vb_sim_fail(adapter->sim, "driver", "the engine went idle without answering a command");
    if (!vb_sim_failure(adapter->sim))
        take_own_turn(adapter);
    return !vb_sim_failure(adapter->sim);
}

static void on_event(void *context, const struct vb_event_entry *event)
{
    struct vb_adapter *adapter = context;

    adapter->owner.on_event(adapter->owner.context, event);
}

/* ---- Opening and closing ---- */

static bool create_sim(struct vb_adapter *adapter, const struct vb_exec_options *options,
                       struct vb_sim_error *error)
{
    struct vb_node_config node = {
        .mac = vb_mac_of(adapter->network.ipv4),
        .memory = vb_iommu_as_memory(&adapter->iommu),
        .timing = TIMING,
        .observer = {.context = adapter,
                     .dma = on_dma,
                     .frame_sent = on_frame_sent,
                     .frame_delivered = on_frame_delivered,
                     .interrupts_changed = on_interrupts},
    };
    struct vb_sim_config config = {
        .dut = options->dut,
        .seed = options->seed,
        .node_count = 1,
        .nodes = &node,
        .pcap_path = options->pcap_path,
        .record_path = options->record_path,
    };

    adapter->sim = adapter->iommu.sim = adapter->network.sim = vb_sim_create(&config, error);
    if (!adapter->sim)
        return false;
    adapter->node = vb_sim_node(adapter->sim, 0);
    vb_sim_keep_outside_frames(adapter->sim);
    return true;
}

bool vb_open_adapter(struct vb_adapter *adapter, const struct vb_exec_options *options,
                     const struct vb_adapter_owner *owner, struct vb_sim_error *error)
{
    adapter->owner = *owner;
    if (!vb_open_network(&adapter->network, error) || !create_sim(adapter, options, error))
        return false;

    struct vb_port port = {adapter, read_register, write_register,  allocate,
                           release, barrier,       wait_for_engine, on_event};
    struct vb_device_config config = {
        .mac = vb_mac_of(adapter->network.ipv4),
        .ipv4 = adapter->network.ipv4,
        .qp_log = VB_ADAPTER_QP_LOG,
        .cq_log = VB_ADAPTER_CQ_LOG,
        .key_log = VB_ADAPTER_KEY_LOG,
        .command_log = COMMAND_LOG,
        .event_log = EVENT_LOG,
    };

    vb_sim_run(adapter->sim, VB_CLEAR_CYCLES);
    note_work(adapter);

    int result = vb_open_device(&adapter->device, &port, &config);

    if (result != 0 && !vb_sim_failure(adapter->sim))
        return vb_sim_error_set(error, "cannot bring the engine up: %s", vb_result_text(result));
    return true;
}

bool vb_close_adapter(struct vb_adapter *adapter, struct vb_sim_error *error)
{
    bool written = !adapter->sim || vb_sim_finish(adapter->sim, error);

    vb_close_device(&adapter->device);
    vb_sim_destroy(adapter->sim);
    vb_close_network(&adapter->network);
    vb_free_iommu(&adapter->iommu);
    vb_free_watch_list(&adapter->command_watches);
    return written;
}
