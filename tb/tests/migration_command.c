#include "tb/test.h"

static void migrate(enum vb_qp_type type)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = type));
    struct vb_rule *frames = vb_count_frames(pair.b, VB_ALL);

    for (unsigned round = 0; round < 2; round++) {
        vb_arm_paths(pair);
        VB_CHECK(!frames->last_packet.header.migrated);
        VB_CHECK_EQUAL(vb_query(pair.a).migration, VB_MIGRATION_ARMED);
        struct vb_full_qp_report armed = vb_query_fully(pair.b);
        VB_CHECK_EQUAL(armed.attributes.migration, VB_MIGRATION_ARMED);

        vb_start_mix(pair.a, 4, 3000);
        vb_modify(pair.a, &(struct vb_modify_qp_command){.attributes = VB_QP_ATTRIBUTE_MIGRATION,
                                                         .migration = VB_MIGRATION_MIGRATED});
        vb_transfer(pair.a, VB_WORK());
        vb_expect_event(pair.a->host, VB_EVENT_TYPE_MIGRATED, pair.a->qp.number);
        vb_expect_event(pair.b->host, VB_EVENT_TYPE_MIGRATED, pair.b->qp.number);

        vb_transfer(pair.b, VB_WORK());
        VB_CHECK(frames->last_packet.header.migrated);
        VB_CHECK_EQUAL(frames->last_packet.header.hop_limit, armed.alternate_path.hop_limit);
        VB_CHECK_EQUAL(vb_query_fully(pair.b).path.traffic_class,
                       armed.alternate_path.traffic_class);
        vb_settle();
    }
}

VB_TEST(migration_command, "Software moves a busy QP to its alternate path, and the peer follows")
{
    migrate(VB_QP_TYPE_RC);
    if (vb_first_unreliable_type() == VB_QP_TYPE_UC)
        migrate(VB_QP_TYPE_UC);
}
