#include "tests/unit/driver_fake.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { PATIENCE = 1000 };

/* Keeps bus addresses apart from pointers, so that mixing them up shows. */
static const uint64_t bus_offset = 1ULL << 56;
static const uint64_t odd_page_offset = 1ULL << 57;

const struct vb_device_config fake_config = {
    .mac = 0x020000000001,
    .ipv4 = 0xc0000201,
    .tick_cycles = 5,
    .qp_log = 9,
    .cq_log = 7,
    .key_log = 3,
    .command_log = 1,
    .event_log = 1,
    .extra_event_queues = 2,
};

uint64_t *fake_register(struct fake_engine *fake, uint32_t address)
{
    assert_in_range(address, 0, sizeof fake->registers - sizeof(uint64_t));
    return &fake->registers[address / sizeof(uint64_t)];
}

uint8_t *fake_memory(uint64_t bus)
{
    return (uint8_t *)(uintptr_t)(bus & ~(bus_offset | odd_page_offset));
}

static uint8_t *ring_entry(struct fake_engine *fake, uint32_t base, uint32_t log, uint32_t count,
                           size_t bytes)
{
    uint64_t slot = count % (1U << *fake_register(fake, log));

    return fake_memory(*fake_register(fake, base) + slot * bytes);
}

bool fake_write_event_to(struct fake_engine *fake, unsigned queue, struct vb_event_entry event)
{
    uint32_t offset = queue * VB_EVENT_QUEUE_STRIDE;
    uint32_t slots = 1U << *fake_register(fake, VB_REG_EVENT_LOG + offset);
    uint32_t *written = &fake->events_written[queue];

    if (*written - *fake_register(fake, VB_REG_EVENT_CONSUMER + offset) == slots)
        return false;
    event.phase = *written / slots % 2 == 0;
    vb_event_entry_pack(&event,
                        ring_entry(fake, VB_REG_EVENT_RING + offset, VB_REG_EVENT_LOG + offset,
                                   (*written)++, VB_EVENT_ENTRY_BYTES));
    return true;
}

bool fake_write_event(struct fake_engine *fake, struct vb_event_entry event)
{
    return fake_write_event_to(fake, 0, event);
}

void fake_answer_command(struct fake_engine *fake)
{
    if (fake->commands_run != *fake_register(fake, VB_REG_COMMAND_PRODUCER)) {
        const uint8_t *command = ring_entry(fake, VB_REG_COMMAND_RING, VB_REG_COMMAND_LOG,
                                            fake->commands_run, VB_COMMAND_BYTES);
        struct vb_event_entry done = {
            .event_type = VB_EVENT_TYPE_COMMAND_DONE,
            .status = fake->status,
            .number = vb_command_header_unpack(command).number,
        };

        memcpy(done.report, fake->report, sizeof done.report);
        if (!fake_write_event(fake, done))
            return;
        memcpy(fake->last_command, command, VB_COMMAND_BYTES);
        fake->commands_run++;
    }
}

static uint64_t read_register(void *context, uint32_t address)
{
    return *fake_register(context, address);
}

static void write_register(void *context, uint32_t address, uint64_t value, unsigned bytes)
{
    struct fake_engine *fake = context;

    if (address >= VB_DOORBELL_BASE) {
        fake->doorbells[fake->doorbell_count++ % FAKE_LOG_SIZE] =
            (struct fake_doorbell){address, bytes, value};
        return;
    }
    assert_int_equal(bytes, sizeof value);
    *fake_register(fake, address) = value;
}

static bool allocate(void *context, struct vb_block *block)
{
    struct fake_engine *fake = context;
    void *memory = NULL;

    if (fake->allocations_left == 0)
        return false;
    assert_int_equal(posix_memalign(&memory, block->alignment, block->bytes), 0);
    block->host = memset(memory, 0, block->bytes);
    block->bus = (uintptr_t)memory + bus_offset;
    fake->allocations_left--;
    fake->live_blocks++;
    return true;
}

static void release(void *context, const struct vb_block *block)
{
    struct fake_engine *fake = context;

    fake->live_blocks--;
    free(block->host);
}

static uint64_t locate(void *context, const struct vb_block *block, size_t offset)
{
    uint64_t bus = block->bus + offset;

    (void)context;
    assert_true(block->paged);
    assert_in_range(offset, 0, block->bytes - 1);
    return bus / FAKE_PAGE_BYTES % 2 ? bus | odd_page_offset : bus;
}

static void barrier(void *context)
{
    (void)context;
}

static bool wait_for_engine(void *context, uint32_t attempt)
{
    struct fake_engine *fake = context;

    if (fake->yield)
        fake->yield();
    else if (!fake->stalled)
        fake_answer_command(fake);
    return attempt < PATIENCE;
}

static void on_event(void *context, const struct vb_event_entry *event)
{
    struct fake_engine *fake = context;

    fake->last_event = *event;
    fake->events_seen++;
}

void fake_prepare(struct fake_engine *fake)
{
    *fake = (struct fake_engine){
        .port = {fake, read_register, write_register, allocate, release, locate, barrier,
                 wait_for_engine, on_event},
        .allocations_left = UINT_MAX,
    };
    *fake_register(fake, VB_REG_VERSION) = VB_INTERFACE_VERSION;
    *fake_register(fake, VB_REG_STATUS) = 1;
    *fake_register(fake, VB_REG_CAPABILITIES) = (1 << FAKE_FORMATS) - 1;
}

void fake_open(struct fake_engine *fake)
{
    fake_prepare(fake);
    assert_int_equal(vb_open_device(&fake->device, &fake->port, &fake_config), 0);
}

void fake_close(struct fake_engine *fake)
{
    vb_close_device(&fake->device);
    assert_int_equal(fake->live_blocks, 0);
}

void fake_create_cq(struct fake_engine *fake, struct fake_queues *queues, enum vb_format format,
                    struct vb_cq_config config)
{
    assert_int_equal(vb_open_doorbell_page(&fake->device, &queues->page, VB_ANY_NUMBER, 1, format),
                     0);
    assert_int_equal(vb_create_cq(&queues->page, &queues->cq, &config), 0);
}

void fake_create_qp(struct fake_queues *queues, struct vb_qp_config config)
{
    config.send_cq = &queues->cq;
    config.receive_cq = &queues->cq;
    assert_int_equal(vb_create_qp(&queues->page, &queues->qp, &config), 0);
    assert_int_equal(vb_move_qp(&queues->qp, VB_QP_STATE_RTS), 0);
}

void fake_create_queues(struct fake_engine *fake, struct fake_queues *queues, enum vb_format format,
                        uint32_t cq_entries, struct vb_qp_config config)
{
    fake_create_cq(fake, queues, format,
                   (struct vb_cq_config){.number = VB_ANY_NUMBER, .entries = cq_entries});
    fake_create_qp(queues, config);
}

void fake_destroy_queues(struct fake_queues *queues)
{
    assert_int_equal(vb_destroy_qp(&queues->qp), 0);
    assert_int_equal(vb_destroy_cq(&queues->cq), 0);
    vb_close_doorbell_page(&queues->page);
}
