#include "tb/state.h"
#include "tb/test.h"

#define PAGE_ADDRESS (~UINT64_C(0xfff))

enum { LOG = 0x1f, ROUNDS = 4, OUTSIDE_THE_REGISTERS = 0x1000 };

static const struct setting {
    uint32_t address;
    uint32_t limit; /* of a size; else 0 */
    uint64_t bits;
} settings[] = {
    {VB_REG_SCRATCH, 0, UINT64_MAX},
    {VB_REG_MAC, 0, UINT64_C(0xffffffffffff)},
    {VB_REG_IPV4, 0, UINT32_MAX},
    {VB_REG_TICK_CYCLES, 0, UINT32_MAX},
    {VB_REG_QP_TABLE, 0, PAGE_ADDRESS},
    {VB_REG_QP_LOG, VB_MAX_QP_LOG, LOG},
    {VB_REG_CQ_TABLE, 0, PAGE_ADDRESS},
    {VB_REG_CQ_LOG, VB_MAX_CQ_LOG, LOG},
    {VB_REG_KEY_TABLE, 0, PAGE_ADDRESS},
    {VB_REG_KEY_LOG, VB_MAX_KEY_LOG, LOG},
    {VB_REG_LIST_TABLE, 0, PAGE_ADDRESS},
    {VB_REG_READ_TABLE, 0, PAGE_ADDRESS},
    {VB_REG_COMMAND_RING, 0, PAGE_ADDRESS},
    {VB_REG_COMMAND_LOG, VB_MAX_CONTROL_RING_LOG, LOG},
    {VB_REG_COMMAND_PRODUCER, 0, UINT32_MAX},
    {VB_REG_PKEY_TABLE, 0, UINT64_MAX},
    {VB_REG_EVENT_RING, 0, PAGE_ADDRESS},
    {VB_REG_EVENT_LOG, VB_MAX_CONTROL_RING_LOG, LOG},
    {VB_REG_EVENT_CONSUMER, 0, UINT32_MAX},
};

/* A value of its own for each register, so that one that aliases another shows. */
static uint64_t value_for(uint32_t address, uint64_t pattern)
{
    return pattern ^ address * UINT64_C(0x9e3779b97f4a7c15) >> 3;
}

static unsigned copies_of(const struct setting *setting)
{
    return setting->address >= VB_REG_EVENT_RING ? VB_EVENT_QUEUES : 1;
}

static void write_all(struct vb_node *node, uint64_t pattern)
{
    for (const struct setting *setting = settings; setting < settings + VB_COUNT(settings);
         setting++) {
        for (unsigned copy = 0; copy < copies_of(setting); copy++) {
            uint32_t address = setting->address + copy * VB_EVENT_QUEUE_STRIDE;
            vb_node_write(node, address, value_for(address, pattern), sizeof(uint64_t));
        }
    }
}

static void check_all(struct vb_host *host, uint64_t pattern)
{
    for (const struct setting *setting = settings; setting < settings + VB_COUNT(settings);
         setting++) {
        for (unsigned copy = 0; copy < copies_of(setting); copy++) {
            uint32_t address = setting->address + copy * VB_EVENT_QUEUE_STRIDE;
            uint64_t kept = value_for(address, pattern) & setting->bits;

            if (setting->limit && kept > setting->limit)
                kept = setting->limit;
            vb_note("register 0x%x", address);
            VB_CHECK_EQUAL(vb_read_register(host, address), kept);
            VB_CHECK_EQUAL(vb_read_register(host, OUTSIDE_THE_REGISTERS + address), 0);
        }
    }
}

VB_TEST(register_widths, "Each setting keeps just its own bits, and a size stops at its limit")
{
    /* It is never brought up, so its engine acts on none of the values. */
    struct vb_host *host = &vb_tb.machines[0].host;

    for (unsigned round = 0; round < ROUNDS; round++) {
        uint64_t pattern = vb_random_next(vb_stream());

        for (unsigned sense = 0; sense < 2; sense++, pattern = ~pattern) {
            write_all(host->node, pattern);
            check_all(host, pattern);
        }
    }
    /* A consumer that is behind keeps its interrupt raised. */
    for (unsigned queue = 0; queue < VB_EVENT_QUEUES; queue++)
        vb_node_write(host->node, VB_REG_EVENT_CONSUMER + queue * VB_EVENT_QUEUE_STRIDE, 0,
                      sizeof(uint64_t));
    VB_CHECK_EQUAL(vb_read_register(host, VB_REG_ENABLE), 0);
}
