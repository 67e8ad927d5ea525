#include "platform/riscv/faults.h"

#include "platform/riscv/options.h"
#include "platform/riscv/top.h"
#include "vb_spec.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { AXI_IDS = 32 };

/* It hits `count` things, from the one numbered `first`; 0 means that it is not armed. */
struct fault {
    const char *option;
    const char *things;
    uint64_t first;
    uint64_t count;
    uint64_t seen;
};

static struct fault command_timeout = {.option = "--command-timeout", .things = "command"};
static struct fault dma_error = {.option = "--dma-error", .things = "burst"};
static struct fault link_loss = {.option = "--link-loss", .things = "frame"};
static const char *dma_client;
static uint32_t commands_since_reset;
static bool engine_is_deaf;

static void arm(struct fault *fault, const char *first, uint64_t count)
{
    if (fault->first != 0)
        vb_platform_refuse("%s can be given only once", fault->option);
    fault->first = vb_platform_parse_count(fault->option, first);
    fault->count = count;
}

static bool strikes(struct fault *fault)
{
    if (++fault->seen == fault->first)
        vb_top_say("%s strikes at %s %" PRIu64, fault->option, fault->things, fault->seen);
    return fault->seen >= fault->first && fault->seen - fault->first < fault->count;
}

static const char *client_name(bool is_write, unsigned id)
{
    return is_write ? vb_write_client_name(id) : vb_read_client_name(id);
}

static bool is_client(const char *name)
{
    for (unsigned id = 0; id < AXI_IDS; id++)
        if (strcasecmp(name, client_name(false, id)) == 0 ||
            strcasecmp(name, client_name(true, id)) == 0)
            return strcasecmp(name, "unknown") != 0;
    return false;
}

void vb_faults_arm_command_timeout(char *text)
{
    arm(&command_timeout, text, 1);
}

void vb_faults_arm_dma_error(char *text)
{
    dma_client = strsep(&text, ":");
    if (!is_client(dma_client))
        vb_platform_refuse("unknown DMA client '%s': choose a read_client or write_client of the "
                           "reference tables, such as payload, send_wqe, cqe or command",
                           dma_client);
    arm(&dma_error, text ? text : "1", 1);
}

void vb_faults_arm_link_loss(char *text)
{
    const char *first = strsep(&text, ":");

    arm(&link_loss, first, text ? vb_platform_parse_count(link_loss.option, text) : UINT64_MAX);
}

bool vb_faults_swallow_write(uint32_t address, uint64_t value)
{
    if (address != VB_REG_COMMAND_PRODUCER || command_timeout.first == 0)
        return false;
    for (; commands_since_reset < (uint32_t)value && !engine_is_deaf; commands_since_reset++)
        engine_is_deaf = strikes(&command_timeout);
    return engine_is_deaf;
}

bool vb_faults_fail_burst(const struct vb_burst *burst)
{
    return dma_client && strcasecmp(dma_client, client_name(burst->is_write, burst->id)) == 0 &&
           strikes(&dma_error);
}

bool vb_faults_lose_frame(void)
{
    return strikes(&link_loss);
}

void vb_faults_note_reset(void)
{
    commands_since_reset = 0;
    engine_is_deaf = false;
}

void vb_faults_expect_all_struck(void)
{
    const struct fault *faults[] = {&command_timeout, &dma_error, &link_loss};

    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
        if (faults[i]->seen < faults[i]->first)
            vb_platform_refuse(
                "%s never struck: it waits for %s %" PRIu64 ", and there were %" PRIu64,
                faults[i]->option, faults[i]->things, faults[i]->first, faults[i]->seen);
}
