#include "model/model.h"

#include "model/engine.h"

#include <stdlib.h>
#include <string.h>

static void reset_counts(struct vb_model *engine)
{
    struct cache *caches[] = {&engine->qp_ctx.cache, &engine->cq_ctx.cache, &engine->key_ctx.cache};
    const uint16_t start = (uint16_t)VB_COUNT_AT_RESET;

    for (unsigned index = 0; index < sizeof caches / sizeof(struct cache *); index++)
        caches[index]->write_backs_started = caches[index]->write_backs_done = start;
    for (unsigned stream = 0; stream < VB_STREAMS; stream++)
        engine->entered[stream] = engine->left[stream] = start;
    engine->gather.packets_packed = start;
    engine->registers.ticks = VB_TICKS_AT_RESET;
    vb_work_lists_reset(engine->lists);
}

static void reset(struct vb_model *engine)
{
    memset(&engine->clock, 0, sizeof *engine - offsetof(struct vb_model, clock));
    engine->clock = (struct clock){STAMP_OF_RESET, STAMP_OF_RESET};
    vb_dma_reset(&engine->dma);
    reset_counts(engine);
    engine->registers.settings.tick_cycles = VB_TICK_CYCLES_AT_RESET;
    engine->registers.settings.pkey_table = VB_PKEYS_AT_RESET;
    engine->out = (struct vb_pins_out){
        .reg_awready = true,
        .reg_wready = true,
        .reg_arready = true,
        .mem_rready = true,
        .mem_bready = true,
        .rx_tready = true,
    };
}

struct vb_model *vb_model_create(void)
{
    struct vb_model *engine = calloc(1, sizeof *engine);

    if (engine)
        reset(engine);
    return engine;
}

void vb_model_destroy(struct vb_model *model)
{
    free(model);
}

const struct vb_pins_out *vb_model_outputs(const struct vb_model *model)
{
    return &model->out;
}

static const struct reader_ports send_ports = {
    .client = VB_READ_CLIENT_SEND_WQE,
    .user = VB_RING_USER_SEND_READER,
    .keeps_segments = true,
    .extension_client = VB_READ_CLIENT_SEND_EXTENSION,
    .extension_user = VB_RING_USER_SEND_EXTENSION,
};

static const struct reader_ports scatter_ports = {
    .client = VB_READ_CLIENT_SCATTER_WQE,
    .user = VB_RING_USER_SCATTER_READER,
    .keeps_segments = true,
    .extension_client = VB_READ_CLIENT_SCATTER_EXTENSION,
    .extension_user = VB_RING_USER_SCATTER_EXTENSION,
};

static const struct reader_ports retire_ports = {
    .client = VB_READ_CLIENT_RETIRE_WQE,
    .user = VB_RING_USER_RETIRE_READER,
};

static void step_reader(struct vb_model *engine, struct wqe_reader *reader,
                        const struct reader_ports *ports, struct clock *clock)
{
    if (!wqe_reader_is_idle(reader))
        vb_wqe_step(reader, ports, &engine->dma, &engine->ring_pages, clock);
}

static void step_transmit(struct vb_model *engine, const struct vb_pins_in *in, struct clock *clock)
{
    step_reader(engine, &engine->send_reader, &send_ports, clock);
    vb_packetizer_step(engine, clock);
    vb_translate_step(&engine->gather_translate, VB_READ_CLIENT_GATHER_PAGE, &engine->dma, clock);
    vb_gather_step(engine, clock);
    vb_framer_step(engine, in, clock);
}

static void step_receive(struct vb_model *engine, const struct vb_pins_in *in, struct clock *clock)
{
    vb_parser_step(engine, in, clock);
    vb_probe_step(engine, clock);
    step_reader(engine, &engine->scatter_reader, &scatter_ports, clock);
    vb_scatter_step(engine, clock);
    vb_translate_step(&engine->scatter_translate, VB_READ_CLIENT_SCATTER_PAGE, &engine->dma, clock);
    vb_writer_step(engine, clock);
}

static void step_contexts(struct vb_model *engine, struct clock *clock)
{
    vb_qp_ctx_step(engine, clock);
    vb_key_ctx_step(engine, clock);
    vb_cq_ctx_step(engine, clock);
    vb_work_lists_step(engine->lists, &engine->spill, &engine->dma, &engine->registers.settings,
                       clock);
}

/*
 * Queues hide the order of the blocks. Where one block reads another's register, the reader runs
 * first, so that it sees the value from before the clock edge:
 *   register reads          the counters
 *   control and the binder  the stream counters
 *   the QP unit             the framer's count of departures
 *   the parser              the writer's row
 *   the revoker             the counts of packets cut and packed
 *   the packetizer          the framer's row
 *   the users of rings      the ring pages
 *   all                     the settings
 *
 * Most calls of a cycle find nothing to do, so they are all inlined.
 */
__attribute__((flatten)) void vb_model_clock(struct vb_model *model,
                                             const struct vb_pins_in *inputs)
{
    if (!inputs->rst_n) {
        reset(model);
        return;
    }

    struct clock *clock = &model->clock;

    clock->now--;
    vb_dma_issue(&model->dma, clock);
    vb_registers_read_step(model, clock);
    vb_control_step(model, clock);
    vb_binder_step(model, clock);
    step_contexts(model, clock);
    step_receive(model, inputs, clock);
    step_transmit(model, inputs, clock);
    step_reader(model, &model->retire_reader, &retire_ports, clock);
    vb_cqe_step(model, clock);
    vb_ring_pages_step(&model->ring_pages, &model->dma, clock);
    vb_event_queue_step(model, clock);
    vb_registers_step(model, inputs, clock);
    vb_dma_exchange(&model->dma, inputs, &model->out, clock);
}
