#include "sim/lockstep.h"

#include <inttypes.h>
#include <stdio.h>

/* Each of these says what the model has on one channel. */

static void describe_read(FILE *text, const struct vb_pins_out *out)
{
    if (out->mem_arvalid)
        fprintf(text, "; the model asks for a %s read at 0x%" PRIx64,
                vb_read_client_name(out->mem_arid), out->mem_araddr);
}

static void describe_write(FILE *text, const struct vb_write_agent *writes,
                           const struct vb_pins_out *out)
{
    const struct vb_transaction *write = STAILQ_FIRST(&writes->collecting);
    if (write && out->mem_wvalid)
        fprintf(text, "; the model's data is beat %u of the %s write at 0x%" PRIx64,
                write->beats_on_bus, vb_write_client_name(write->burst.id), write->burst.address);
    if (out->mem_awvalid)
        fprintf(text, "; the model asks for a %s write at 0x%" PRIx64,
                vb_write_client_name(out->mem_awid), out->mem_awaddr);
}

static void describe_frame(FILE *text, const struct vb_frame_agent *frames,
                           const struct vb_pins_out *out)
{
    if (!out->tx_tvalid)
        return;
    fprintf(text, "; the model's beat is at byte %zu of a frame", frames->outbound_length);
    if (frames->outbound_length == 0)
        return;
    uint8_t start[2 * VB_BEAT_BYTES];
    memcpy(start, frames->outbound, sizeof start);
    if (frames->outbound_length == VB_BEAT_BYTES)
        memcpy(start + VB_BEAT_BYTES, out->tx_tdata, VB_BEAT_BYTES);
    struct vb_roce_header header = vb_roce_header_unpack(start);
    fprintf(text, " (%s, to QP %u, PSN %u)", vb_bth_opcode_name(header.opcode), header.qpn,
            header.psn);
}

void vb_lockstep_check(struct vb_node *node)
{
    const struct vb_pins_out *model = node->site.out;
    const struct vb_pins_out *rtl = &node->engine.rtl_outputs;
    if (vb_pins_agree(model, rtl))
        return;

    char pins[sizeof node->site.run->failure.message];
    vb_pins_describe(model, "in the model", rtl, "in the RTL", pins, sizeof pins);
    char context[512] = "";
    FILE *text = fmemopen(context, sizeof context, "w");
    if (text) {
        if (strstr(pins, "mem_ar"))
            describe_read(text, model);
        if (strstr(pins, "mem_aw") || strstr(pins, "mem_w"))
            describe_write(text, &node->writes, model);
        if (strstr(pins, "tx_t"))
            describe_frame(text, &node->frames, model);
        fclose(text);
    }
    vb_site_fail(&node->site, "lockstep", "%s%s", pins, context);
}
