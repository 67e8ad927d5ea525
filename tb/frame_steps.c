/* Each random fault on the link is a step. */
#include "tb/rules.h"
#include "tb/sequences/internal.h"

/* The fault 700002 hits the third frame, in either direction, of the request that is step 7. */
enum { FRAMES_PER_STEP = 100000 };

struct vb_frame_fate vb_draw_frame_fate(const struct vb_link_frame *frame)
{
    struct vb_request *request = vb_tb.has_request_steps ? vb_owner_of_frame(frame).request : NULL;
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
