/* The command ring: fetches commands, hands each to its context unit, and answers it. */
#include "model/explain.h"

#include <string.h>

enum { COMMAND_BEATS = VB_COMMAND_BYTES / VB_BEAT_BYTES };

static void request_command(struct vb_model *engine, struct clock *clock)
{
    const struct vb_settings *settings = &engine->registers.settings;
    uint64_t slot = low_bits(engine->control.commands_requested++, settings->command_log);

    start_read(&engine->dma, VB_READ_CLIENT_COMMAND,
               page_start(settings->command_ring) + slot * VB_COMMAND_BYTES, COMMAND_BEATS, clock);
}

static void load(struct control *control, struct dma *dma, struct clock *clock)
{
    memcpy(control->command + (size_t)control->beats_loaded * VB_BEAT_BYTES,
           take_beat(dma, VB_READ_CLIENT_COMMAND, clock)->data, VB_BEAT_BYTES);
    control->beats_loaded = (control->beats_loaded + 1) % COMMAND_BEATS;
    if (control->beats_loaded == 0)
        control->phase = CONTROL_DISPATCHING;
}

static bool is_among(uint8_t opcode, enum vb_command_opcode first, enum vb_command_opcode last)
{
    return opcode >= first && opcode <= last;
}

static void dispatch(struct vb_model *engine, struct clock *clock)
{
    const struct vb_settings *settings = &engine->registers.settings;
    struct control *control = &engine->control;
    struct vb_command_header header = vb_command_header_unpack(control->command);
    bool for_qp =
        is_among(header.opcode, VB_COMMAND_OPCODE_CREATE_QP, VB_COMMAND_OPCODE_MODIFY_SRQ);
    bool for_cq =
        is_among(header.opcode, VB_COMMAND_OPCODE_CREATE_CQ, VB_COMMAND_OPCODE_DESTROY_CQ);
    bool for_key =
        is_among(header.opcode, VB_COMMAND_OPCODE_CREATE_KEY, VB_COMMAND_OPCODE_DESTROY_KEY);
    unsigned table_log = for_qp ? settings->qp_log : for_cq ? settings->cq_log : settings->key_log;

    control->result = (struct vb_command_result){0};
    control->phase = CONTROL_ANSWERING;
    if (!for_qp && !for_cq && !for_key) {
        if (header.opcode != VB_COMMAND_OPCODE_NOP)
            control->result.status = vb_refuse(engine, VB_COMMAND_STATUS_BAD_OPCODE,
                                               "no command has opcode 0x%02x", header.opcode);
        return;
    }
    if (header.number >> table_log) {
        control->result.status = vb_refuse(engine, VB_COMMAND_STATUS_BAD_NUMBER,
                                           "its table has %u entries", 1U << table_log);
        return;
    }

    control->phase = CONTROL_WAITING;
    if (for_qp)
        *PUSH(&control->qp_commands, clock) = header.number;
    else if (header.opcode == VB_COMMAND_OPCODE_RESIZE_CQ)
        *PUSH(&control->resizes, clock) = header.number;
    else if (for_cq)
        *PUSH(&control->cq_commands, clock) = header.number;
    else
        *PUSH(&control->key_commands, clock) = header.number;
}

/* Each stream keeps its order, so whatever was in it at the mark is out once the count passes. */
static void drain(struct control *control, const uint16_t *left, struct clock *clock)
{
    if (!has_reached(left[control->stream], control->mark))
        return;
    note_move(clock);
    control->stream = (control->stream + 1) % VB_STREAMS;
    control->phase = control->stream ? CONTROL_MARKING : CONTROL_ANSWERING;
}

static void answer(struct control *control, struct clock *clock)
{
    struct vb_command_answer *given = PUSH(&control->answers, clock);

    *given = (struct vb_command_answer){
        .status = control->result.status,
        .number = vb_command_header_unpack(control->command).number,
    };
    memcpy(given->report, control->result.report, sizeof given->report);
    control->phase = CONTROL_LOADING;
}

void vb_control_step(struct vb_model *engine, struct clock *clock)
{
    const struct vb_settings *settings = &engine->registers.settings;
    struct control *control = &engine->control;

    if (control->commands_requested != settings->command_producer && settings->enabled &&
        can_read(&engine->dma, VB_READ_CLIENT_COMMAND, clock))
        request_command(engine, clock);

    switch (control->phase) {
    case CONTROL_LOADING:
        if (has_beat(&engine->dma, VB_READ_CLIENT_COMMAND, clock))
            load(control, &engine->dma, clock);
        break;
    case CONTROL_DISPATCHING:
        dispatch(engine, clock);
        break;
    case CONTROL_WAITING:
        if (CAN_POP(&control->results, clock)) {
            control->result = *POP(&control->results, clock);
            control->phase = control->result.drains ? CONTROL_MARKING : CONTROL_ANSWERING;
        }
        break;
    case CONTROL_MARKING:
        control->mark = engine->entered[control->stream];
        control->phase = CONTROL_DRAINING;
        break;
    case CONTROL_DRAINING:
        drain(control, engine->left, clock);
        break;
    case CONTROL_ANSWERING:
        if (CAN_PUSH(&control->answers, clock)) {
            answer(control, clock);
            engine->ring_pages.forgets = true;
        }
        break;
    }
}
