#include "tb/test.h"

enum { LENGTH = 2500 };

VB_TEST(uc_write_refused, "A UC write that its key or QP forbids is dropped, and the QP carries on",
        .features = VB_FEATURE_UC)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UC));
    struct vb_region *region = vb_make_region(pair.b->host, VB_REGION());
    struct vb_work write = *VB_WORK(.opcode = VB_WR_WRITE, .length = LENGTH, .bad_remote_key = true,
                                    .remote = vb_slice(region, 0, LENGTH));
    uint8_t before[LENGTH];
    memcpy(before, region->bytes, LENGTH);

    vb_perform(pair.a, &write);
    vb_transfer(pair.a, VB_WORK());

    write.opcode = VB_WR_WRITE_IMMEDIATE;
    vb_receive(pair.b, VB_WORK());
    vb_perform(pair.a, &write);
    vb_expect_receive(pair.b, VB_WC_LOCAL_ACCESS);

    /* A write that the QP does not allow leaves the receive to the next message. */
    vb_modify(pair.b, &(struct vb_modify_qp_command){.attributes = VB_QP_ATTRIBUTE_ACCESS});
    write.bad_remote_key = false;
    vb_receive(pair.b, VB_WORK());
    vb_perform(pair.a, &write);
    vb_perform(pair.a, VB_WORK(.length = 9));
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, 9);

    VB_CHECK(memcmp(before, region->bytes, LENGTH) == 0);
}
