/* The AXI4-Lite slave: registers, doorbell pages and the tick of the protocol timers. */
#include "model/explain.h"
#include "model/model.h"

#include <endian.h>
#include <string.h>

enum { REGISTER_BYTES = 8, ALL_STROBES = 0xff, LOG_BITS = 5, MAC_BITS = 48, PAGE_LOG = 12 };

static uint64_t read_status(const struct vb_model *engine)
{
    struct vb_status_reg status = {
        .ready = engine->registers.cycles_cleared == VB_CLEAR_CYCLES,
        .fatal = engine->dma.fatal,
        .timers = engine->qp_ctx.timers || engine->cq_ctx.timers,
    };
    uint8_t bytes[REGISTER_BYTES];

    vb_status_reg_pack(&status, bytes);
    return little_endian_word(bytes);
}

static uint64_t read_capabilities(void)
{
    struct vb_capabilities_reg capabilities = {
        .formats = VB_FORMATS_BUILT,
        .cache_ways = VB_CACHE_WAYS,
        .qp_cache_sets = VB_QP_CACHE_SETS,
        .cq_cache_sets = VB_CQ_CACHE_SETS,
        .key_cache_sets = VB_KEY_CACHE_SETS,
    };
    uint8_t bytes[REGISTER_BYTES];

    vb_capabilities_reg_pack(&capabilities, bytes);
    return little_endian_word(bytes);
}

static uint8_t log_up_to(uint64_t value, unsigned limit)
{
    return (uint8_t)smaller((uint32_t)low_bits(value, LOG_BITS), limit);
}

/* Each setting's register, its field, the low bits that it drops, and what it keeps of the rest. */
#define SETTINGS(X)                                                                                \
    X(SCRATCH, scratch, 0, value)                                                                  \
    X(ENABLE, enabled, 0, value & 1)                                                               \
    X(MAC, mac, 0, low_bits(value, MAC_BITS))                                                      \
    X(IPV4, ipv4, 0, (uint32_t)value)                                                              \
    X(TICK_CYCLES, tick_cycles, 0, (uint32_t)value)                                                \
    X(QP_TABLE, qp_table, PAGE_LOG, value)                                                         \
    X(QP_LOG, qp_log, 0, log_up_to(value, VB_MAX_QP_LOG))                                          \
    X(CQ_TABLE, cq_table, PAGE_LOG, value)                                                         \
    X(CQ_LOG, cq_log, 0, log_up_to(value, VB_MAX_CQ_LOG))                                          \
    X(KEY_TABLE, key_table, PAGE_LOG, value)                                                       \
    X(KEY_LOG, key_log, 0, log_up_to(value, VB_MAX_KEY_LOG))                                       \
    X(LIST_TABLE, list_table, PAGE_LOG, value)                                                     \
    X(READ_TABLE, read_table, PAGE_LOG, value)                                                     \
    X(COMMAND_RING, command_ring, PAGE_LOG, value)                                                 \
    X(COMMAND_LOG, command_log, 0, log_up_to(value, VB_MAX_CONTROL_RING_LOG))                      \
    X(COMMAND_PRODUCER, command_producer, 0, (uint32_t)value)                                      \
    X(PKEY_TABLE, pkey_table, 0, value)                                                            \
    X(EVENT_RING, event_ring[queue], PAGE_LOG, value)                                              \
    X(EVENT_LOG, event_log[queue], 0, log_up_to(value, VB_MAX_CONTROL_RING_LOG))                   \
    X(EVENT_CONSUMER, event_consumer[queue], 0, (uint32_t)value)

#define READ_SETTING(name, field, dropped, kept)                                                   \
    case VB_REG_##name:                                                                            \
        return (uint64_t)model->registers.settings.field << (dropped);

#define WRITE_SETTING(name, field, dropped, kept)                                                  \
    case VB_REG_##name:                                                                            \
        value >>= (dropped);                                                                       \
        registers->settings.field = (kept);                                                        \
        break;

/* The event queue that an address belongs to, or 0. Moves the address to that of queue 0. */
static unsigned take_queue(uint32_t *address)
{
    unsigned queue = (*address - VB_REG_EVENT_RING) / VB_EVENT_QUEUE_STRIDE;

    if (queue >= VB_EVENT_QUEUES)
        return 0;
    *address -= queue * VB_EVENT_QUEUE_STRIDE;
    return queue;
}

/* NULL if the address is not a counter's. */
static const uint32_t *counter_at(const struct vb_model *engine, uint32_t address)
{
    uint32_t counter = (address - VB_REG_COUNTERS) / REGISTER_BYTES;

    switch (counter) {
    case VB_COUNTER_QP_CACHE_MISSES:
        return &engine->qp_ctx.cache.misses;
    case VB_COUNTER_CQ_CACHE_MISSES:
        return &engine->cq_ctx.cache.misses;
    case VB_COUNTER_KEY_CACHE_MISSES:
        return &engine->key_ctx.cache.misses;
    default:
        return counter < VB_COUNTERS ? &engine->registers.counters[counter] : NULL;
    }
}

uint64_t vb_model_read_register(const struct vb_model *model, uint32_t address)
{
    const uint32_t *counter = counter_at(model, address);
    unsigned queue = take_queue(&address);

    switch (address) {
        SETTINGS(READ_SETTING)
    case VB_REG_VERSION:
        return VB_INTERFACE_VERSION;
    case VB_REG_STATUS:
        return read_status(model);
    case VB_REG_CAPABILITIES:
        return read_capabilities();
    default:
        return counter ? *counter : 0;
    }
}

static void explain_ignored_write(const struct vb_model *engine, uint32_t address)
{
    if (address <= VB_REG_CAPABILITIES)
        vb_explain(engine, "register %s (0x%x) is read-only; the write is ignored",
                   vb_reg_name(address), address);
    else
        vb_explain(engine, "no register has address 0x%x; the write is ignored", address);
}

static void explain_ring_overruns(const struct vb_model *engine, uint32_t address, unsigned queue)
{
    const struct vb_settings *settings = &engine->registers.settings;
    uint32_t waiting = settings->command_producer - engine->control.commands_requested;
    uint32_t written = engine->event_queue.started[queue];

    if (address == VB_REG_COMMAND_PRODUCER && waiting > 1U << settings->command_log)
        vb_explain(engine, "the command ring is overrun: %u commands wait in its %u slots", waiting,
                   1U << settings->command_log);
    if (address == VB_REG_EVENT_CONSUMER &&
        (int32_t)(settings->event_consumer[queue] - written) > 0)
        vb_explain(engine, "event queue %u: %u events are consumed, but only %u were written",
                   queue, settings->event_consumer[queue], written);
}

static void write_register(struct vb_model *engine, uint32_t address, const uint8_t *bytes)
{
    struct registers *registers = &engine->registers;
    uint64_t value = little_endian_word(bytes);
    struct vb_doorbell_page_reg page = vb_doorbell_page_reg_unpack(bytes);
    uint32_t *counter = (uint32_t *)counter_at(engine, address);
    unsigned queue = take_queue(&address);

    switch (address) {
        SETTINGS(WRITE_SETTING)
    case VB_REG_DOORBELL_PAGE:
        page.enabled &= format_is_built(page.format);
        registers->pages[page.page] = page;
        break;
    default:
        if (counter)
            *counter = (uint32_t)value;
        else
            explain_ignored_write(engine, address + queue * VB_EVENT_QUEUE_STRIDE);
        break;
    }
    explain_ring_overruns(engine, address, queue);
    vb_event_queue_drive_irq(engine);
}

static void ring_doorbell(struct vb_model *engine, uint32_t address, const uint8_t *bytes,
                          uint8_t strobes, struct clock *clock)
{
    struct registers *registers = &engine->registers;
    unsigned page_number = address / VB_DOORBELL_PAGE_BYTES;
    const struct vb_doorbell_page_reg *page = &registers->pages[page_number];
    struct vb_doorbell doorbell = {.owner = page->owner, .format = page->format};

    if (!registers->settings.enabled || !page->enabled) {
        vb_explain(engine, "doorbell page %u: a store is dropped, since the %s is not enabled",
                   page_number, page->enabled ? "engine" : "page");
        return;
    }
    memcpy(doorbell.store, bytes, sizeof doorbell.store);
    format_of(page->format)->decode_doorbell(&doorbell, address % VB_DOORBELL_PAGE_BYTES, strobes);
    if (doorbell.kind >= VB_DOORBELL_KIND_ARM)
        *PUSH(&registers->cq_doorbells, clock) = doorbell;
    else if (doorbell.kind != VB_DOORBELL_KIND_NONE)
        *PUSH(&registers->qp_doorbells, clock) = doorbell;
}

static void take_write(struct vb_model *engine, struct clock *clock)
{
    struct registers *registers = &engine->registers;
    uint32_t address = *FRONT(&registers->aw);
    uint32_t doorbell_address = address - VB_DOORBELL_BASE;
    bool is_doorbell = doorbell_address < VB_DOORBELL_PAGES * VB_DOORBELL_PAGE_BYTES;

    if (registers->cycles_cleared != VB_CLEAR_CYCLES || !CAN_POP(&registers->w, clock) ||
        !CAN_PUSH(&registers->b, clock))
        return;
    if (is_doorbell &&
        !(CAN_PUSH(&registers->qp_doorbells, clock) && CAN_PUSH(&registers->cq_doorbells, clock)))
        return;

    const struct register_store *store = POP(&registers->w, clock);
    uint64_t little_endian = htole64(store->data);
    uint8_t bytes[REGISTER_BYTES];

    memcpy(bytes, &little_endian, sizeof bytes);
    if (is_doorbell)
        ring_doorbell(engine, doorbell_address, bytes, store->strobes, clock);
    else if (store->strobes == ALL_STROBES)
        write_register(engine, address, bytes);
    else
        vb_explain(engine, "a write of less than 8 bytes to register 0x%x is ignored", address);
    DROP(&registers->aw, clock);
    *PUSH(&registers->b, clock) = true;
}

static void exchange(struct registers *registers, const struct vb_pins_in *in,
                     struct vb_pins_out *out, struct clock *clock)
{
    bool inputs_are_valid = in->reg_awvalid | in->reg_wvalid | in->reg_arvalid;

    /* Whatever changes these queues shows on a pin, or as an answer. */
    if (!inputs_are_valid && !HOLDS_ANY(&registers->b) && !HOLDS_ANY(&registers->r))
        return;
    if (in->reg_awvalid && out->reg_awready)
        *PUSH(&registers->aw, clock) = in->reg_awaddr / REGISTER_BYTES * REGISTER_BYTES;
    if (in->reg_wvalid && out->reg_wready)
        *PUSH(&registers->w, clock) = (struct register_store){in->reg_wdata, in->reg_wstrb};
    if (in->reg_arvalid && out->reg_arready)
        *PUSH(&registers->ar, clock) = in->reg_araddr / REGISTER_BYTES * REGISTER_BYTES;
    if (out->reg_bvalid && in->reg_bready)
        DROP(&registers->b, clock);
    if (out->reg_rvalid && in->reg_rready)
        DROP(&registers->r, clock);

    out->reg_awready = HAS_ROOM(&registers->aw);
    out->reg_wready = HAS_ROOM(&registers->w);
    out->reg_arready = HAS_ROOM(&registers->ar);
    out->reg_bvalid = HOLDS_ANY(&registers->b);
    out->reg_rvalid = HOLDS_ANY(&registers->r);
    out->reg_rdata = *FRONT(&registers->r);
}

void vb_registers_read_step(struct vb_model *engine, struct clock *clock)
{
    struct registers *registers = &engine->registers;

    if (CAN_POP(&registers->ar, clock) && CAN_PUSH(&registers->r, clock))
        *PUSH(&registers->r, clock) = vb_model_read_register(engine, *POP(&registers->ar, clock));
}

void vb_registers_step(struct vb_model *engine, const struct vb_pins_in *in, struct clock *clock)
{
    struct registers *registers = &engine->registers;
    uint32_t tick_cycles = registers->settings.tick_cycles;

    if (tick_cycles && ++registers->tick_phase >= tick_cycles) {
        registers->tick_phase = 0;
        registers->ticks++;
    }
    if (CAN_POP(&registers->aw, clock))
        take_write(engine, clock);
    if (registers->cycles_cleared != VB_CLEAR_CYCLES) {
        registers->cycles_cleared++;
        note_move(clock);
    }
    exchange(registers, in, &engine->out, clock);
}
