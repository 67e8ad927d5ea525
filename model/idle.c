/*
 * Skips the cycles in which the engine only waits, for its pins or for a timer.
 *
 * Every push and pop counts as a move. Between two of them a block takes a few silent steps at
 * most, such as from one phase to the next; one that takes more notes a move itself. So an engine
 * that has not moved for longer than that will not, until an input or a tick makes it.
 */
#include "model/engine.h"

enum { MAX_SILENT_CYCLES = 4 };

static bool offers_anything(const struct vb_pins_out *out)
{
    return out->reg_bvalid || out->reg_rvalid || out->mem_arvalid || out->mem_awvalid ||
           out->mem_wvalid || out->tx_tvalid;
}

static uint64_t cycles_to_next_tick(const struct registers *registers)
{
    uint32_t tick_cycles = registers->settings.tick_cycles;

    return registers->tick_phase < tick_cycles ? tick_cycles - registers->tick_phase : 1;
}

static uint64_t cycles_until_due(const struct registers *registers, const struct work_list *timers)
{
    if (!HOLDS_ANY(&timers->entries))
        return UINT64_MAX;

    uint32_t ticks_left = ticks_until_due(timers, registers->ticks);
    if (ticks_left == 0)
        return 0;
    if (registers->settings.tick_cycles == 0)
        return UINT64_MAX;
    return cycles_to_next_tick(registers) +
           (uint64_t)(ticks_left - 1) * registers->settings.tick_cycles;
}

uint64_t vb_model_idle_cycles(const struct vb_model *model)
{
    if (cycles_since(&model->clock, model->clock.last_move) <= MAX_SILENT_CYCLES ||
        offers_anything(&model->out))
        return 0;

    uint64_t for_qps = cycles_until_due(&model->registers, &model->lists[TIMER_LIST]);
    uint64_t for_cqs = cycles_until_due(&model->registers, &model->lists[CQ_TIMER_LIST]);
    return for_qps < for_cqs ? for_qps : for_cqs;
}

void vb_model_skip(struct vb_model *model, uint64_t cycles)
{
    struct registers *registers = &model->registers;
    uint32_t tick_cycles = registers->settings.tick_cycles;
    uint64_t first_tick = cycles_to_next_tick(registers);

    model->clock.now -= cycles;
    if (tick_cycles == 0)
        return;
    if (cycles < first_tick) {
        registers->tick_phase += (uint32_t)cycles;
        return;
    }
    registers->ticks += (uint32_t)(1 + (cycles - first_tick) / tick_cycles);
    registers->tick_phase = (uint32_t)((cycles - first_tick) % tick_cycles);
}
