#include "tb/test.h"

VB_TEST(qp_query_paths, "A full query gives both paths, and all that was changed in SQD")
{
    struct vb_end *end = vb_make_pair(VB_QP()).a;

    vb_move(end, VB_QP_STATE_SQD);
    struct vb_modify_qp_command change = vb_change_to_rearm(end);
    change.attributes |= VB_QP_ATTRIBUTE_PATH | VB_QP_ATTRIBUTE_TIMEOUT |
                         VB_QP_ATTRIBUTE_PKEY_INDEX | VB_QP_ATTRIBUTE_RETRY_COUNT |
                         VB_QP_ATTRIBUTE_MAX_READS_OUT;
    change.timeout = 21;
    change.pkey_index = 3;
    change.retry_count = 2;
    change.max_reads_out = 5;
    change.alternate_mac ^= 0xa5a5a5a500;
    change.alternate_ipv4 ^= 0xa5a5a5;
    change.alternate_timeout = 10;
    change.alternate_pkey_index = 2;
    vb_modify(end, &change);

    struct vb_full_qp_report report = vb_query_fully(end);
    VB_CHECK_EQUAL(report.attributes.state, VB_QP_STATE_SQD);
    VB_CHECK_EQUAL(report.attributes.migration, VB_MIGRATION_REARM);
    VB_CHECK_EQUAL(report.attributes.retry_count, 2);
    VB_CHECK_EQUAL(report.attributes.max_reads_out, 5);
    VB_CHECK_EQUAL(report.path.peer_mac, change.peer_mac);
    VB_CHECK_EQUAL(report.path.peer_ipv4_or_qkey, change.peer_ipv4);
    VB_CHECK_EQUAL(report.path.traffic_class, change.traffic_class);
    VB_CHECK_EQUAL(report.path.hop_limit, change.hop_limit);
    VB_CHECK_EQUAL(report.path.timeout, 21);
    VB_CHECK_EQUAL(report.path.pkey_index, 3);
    VB_CHECK_EQUAL(report.alternate_path.peer_mac, change.alternate_mac);
    VB_CHECK_EQUAL(report.alternate_path.peer_ipv4_or_qkey, change.alternate_ipv4);
    VB_CHECK_EQUAL(report.alternate_path.traffic_class, change.alternate_traffic_class);
    VB_CHECK_EQUAL(report.alternate_path.hop_limit, change.alternate_hop_limit);
    VB_CHECK_EQUAL(report.alternate_path.timeout, 10);
    VB_CHECK_EQUAL(report.alternate_path.pkey_index, 2);
}
