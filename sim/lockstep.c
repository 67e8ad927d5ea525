#include "sim/lockstep.h"

#include "sim/boundaries.h"

#include <inttypes.h>
#include <stdio.h>

/* Where model and RTL both offer a transfer, the model's is taken as the clue. */
struct mismatch {
    const struct vb_pins_out *model;
    const struct vb_pins_out *rtl;
    struct vb_clue *clue;
    char context[128];
};

static void blame_burst(struct mismatch *mismatch, bool is_write, unsigned id, uint64_t address)
{
    mismatch->clue->has_address = true;
    mismatch->clue->address = address;
    snprintf(mismatch->context, sizeof mismatch->context, " (the %s %s at 0x%" PRIx64 ")",
             is_write ? vb_write_client_name(id) : vb_read_client_name(id),
             is_write ? "write" : "read", address);
}

static void blame_read(struct mismatch *mismatch)
{
    const struct vb_pins_out *out = mismatch->model->mem_arvalid ? mismatch->model : mismatch->rtl;
    if (out->mem_arvalid)
        blame_burst(mismatch, false, out->mem_arid, out->mem_araddr);
}

static void blame_write_address(struct mismatch *mismatch)
{
    const struct vb_pins_out *out = mismatch->model->mem_awvalid ? mismatch->model : mismatch->rtl;
    if (out->mem_awvalid)
        blame_burst(mismatch, true, out->mem_awid, out->mem_awaddr);
}

static void blame_write_data(struct mismatch *mismatch, const struct vb_write_agent *writes)
{
    const struct vb_transaction *write = STAILQ_FIRST(&writes->collecting);
    if (write)
        blame_burst(mismatch, true, write->burst.id, write->burst.address);
    else
        blame_write_address(mismatch);
}

static void blame_frame(struct mismatch *mismatch, struct vb_frame_agent *frames)
{
    const struct vb_pins_out *out = mismatch->model->tx_tvalid ? mismatch->model : mismatch->rtl;
    size_t length = frames->outbound_length;
    if (!out->tx_tvalid || length == VB_MAX_FRAME_BYTES)
        return;
    memcpy(frames->outbound + length, out->tx_tdata, VB_BEAT_BYTES);
    mismatch->clue->frame = frames->outbound;
    mismatch->clue->frame_length = length + __builtin_popcount(out->tx_tkeep);
    snprintf(mismatch->context, sizeof mismatch->context, " (the beat at byte %zu of a frame)",
             length);
}

void vb_lockstep_check(struct vb_node *node, struct vb_clue *clue)
{
    if (node->site.config.compare_boundaries)
        vb_check_boundaries(&node->engine);
    if (vb_pins_agree(node->site.out, &node->engine.rtl_outputs))
        return;

    struct mismatch mismatch = {node->site.out, &node->engine.rtl_outputs, .clue = clue};
    char pins[sizeof node->site.run->failure.message];
    vb_pins_describe(mismatch.model, "in the model", mismatch.rtl, "in the RTL", pins, sizeof pins);

    clue->node = node->site.index;
    if (strstr(pins, "tx_t"))
        blame_frame(&mismatch, &node->frames);
    else if (strstr(pins, "mem_aw"))
        blame_write_address(&mismatch);
    else if (strstr(pins, "mem_w"))
        blame_write_data(&mismatch, &node->writes);
    else if (strstr(pins, "mem_ar"))
        blame_read(&mismatch);
    vb_site_fail(&node->site, "lockstep", "%s%s", pins, mismatch.context);
}
