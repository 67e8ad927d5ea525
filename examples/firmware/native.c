/* The board as a program of this machine, with the model for its engine. */
#include "board.h"
#include "sim/inspect.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CYCLES_PER_MICROSECOND = 250, HANG_MICROSECONDS = 20000 };

static struct vb_sim *sim;
static struct vb_node *engine;

static uint8_t *memory_at(uint64_t address, size_t length)
{
    uint64_t offset = address - (uintptr_t)board_memory;

    return offset <= BOARD_MEMORY_BYTES - length ? board_memory + offset : NULL;
}

static bool dma_read(void *context, uint64_t address, void *bytes, size_t length)
{
    (void)context;
    return memory_at(address, length) && memcpy(bytes, memory_at(address, length), length);
}

static bool dma_write(void *context, uint64_t address, const void *bytes, size_t length)
{
    (void)context;
    return memory_at(address, length) && memcpy(memory_at(address, length), bytes, length);
}

/* A breakpoint here stops at each misuse. */
static void explain(void *context, uint64_t cycle, const char *text)
{
    (void)context;
    fprintf(stderr, "engine, cycle %" PRIu64 ": %s\n", cycle, text);
}

/* Under gdb, this leaves the firmware's stack to look at. */
static void stop(const char *cause)
{
    fprintf(stderr, "cycle %" PRIu64 ": %s\n", vb_sim_cycle(sim), cause);
    abort();
}

void board_put(char character)
{
    putchar(character);
    fflush(stdout);
}

void board_reset_engine(void)
{
    vb_node_reset(engine);
    board_wait_a_microsecond();
}

uint64_t board_read(void *context, uint32_t address)
{
    (void)context;
    return vb_node_read_now(engine, address);
}

void board_write(void *context, uint32_t address, uint64_t value, unsigned bytes)
{
    (void)context;
    vb_node_write(engine, address, value, bytes);
}

void board_wait_a_microsecond(void)
{
    if (!vb_sim_run(sim, CYCLES_PER_MICROSECOND))
        stop(vb_sim_failure(sim)->message);
}

int board_engine_has_stopped(void)
{
    return vb_node_irq_fatal(engine);
}

void board_await_interrupt(void)
{
    for (unsigned waited = 0; waited < HANG_MICROSECONDS; waited++) {
        board_wait_a_microsecond();
        if (vb_node_irq_event(engine) || vb_node_irq_fatal(engine))
            return;
    }
    stop("no interrupt has come");
}

int main(void)
{
    struct vb_node_config node = {.mac = BOARD_MAC,
                                  .memory = {.read = dma_read, .write = dma_write}};
    struct vb_sim_config config = {.dut = VB_DUT_MODEL, .node_count = 1, .nodes = &node};
    struct vb_sim_error error;

    sim = vb_sim_create(&config, &error);
    if (!sim) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    engine = vb_sim_node(sim, 0);
    vb_model_explain_to(vb_node_model(engine), explain, NULL);

    int result = firmware_main();

    vb_sim_destroy(sim);
    return result;
}
