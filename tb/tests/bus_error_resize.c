#include "tb/test.h"

VB_TEST(bus_error_resize, "A bus error on the record that a resize reads fails the CQ, for good",
        .features = VB_FEATURE_CQ_RESIZE, .traits = VB_CQ_HAS_RECORD)
{
    struct vb_host *host = vb_host(0);
    struct vb_cq *cq = vb_make_cq(host, VB_CQ(.entries = 8));
    const uint32_t capacity = cq->capacity;

    vb_fail_next_read(host, VB_READ_CLIENT_CQ_RECORD);
    VB_CHECK_EQUAL(vb_try_resize(cq, 100), VB_COMMAND_STATUS_FAILED);
    vb_expect_event(host, VB_EVENT_TYPE_CQ_ERROR, cq->number);
    VB_CHECK_EQUAL(vb_try_resize(cq, 100), VB_COMMAND_STATUS_FAILED);
    VB_CHECK_EQUAL(cq->capacity, capacity);
    vb_remove_cq(cq);
}
