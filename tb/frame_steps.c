/* Each random fault on the link is a step. */
#include "tb/rules.h"
#include "tb/sequences/internal.h"

/* The fault 700002 hits the third frame, in either direction, of the request that is step 7. */
enum { FRAMES_PER_STEP = 100000 };

static struct vb_request *request_of(const struct vb_link_frame *frame)
{
    if (!vb_tb.has_request_steps || frame->destination == VB_OUTSIDE ||
        frame->length < VB_ROCE_HEADER_BYTES)
        return NULL;
    struct vb_roce_header header = vb_roce_header_unpack(frame->bytes);
    const struct vb_end_state *to = vb_find_end(&vb_tb.machines[frame->destination], header.qpn);
    if (!to)
        return NULL;
    const struct vb_end *requester =
        vb_packet_parts(header.opcode) & VB_PART_RESPONSE ? &to->end : to->end.peer;
    return requester ? vb_owner_of_psn(requester, header.psn) : NULL;
}

struct vb_frame_fate vb_draw_frame_fate(const struct vb_link_frame *frame)
{
    struct vb_request *request = request_of(frame);
    if (!request || request->step == 0) {
        bool stands = frame->fate.faults && vb_take_step("stray_fault", frame->serial);
        return stands ? frame->fate : (struct vb_frame_fate){0};
    }
    /* Drawn for the request, the fault stays with it when other traffic is left out. */
    uint64_t number = request->step * FRAMES_PER_STEP + request->frames++;
    struct vb_random random = vb_stream_for("fault", number);
    struct vb_frame_fate fate = vb_link_draw_fate(&vb_tb.link, &random);
    return fate.faults && vb_take_step("fault", number) ? fate : (struct vb_frame_fate){0};
}
