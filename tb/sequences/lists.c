#include "tb/sequences/lists.h"

#include "tb/test.h"

struct vb_rule *vb_on_list(struct vb_host *host, enum vb_list list, struct vb_burst_rule *match)
{
    uint64_t bytes_for_qps = (uint64_t)VB_LIST_ENTRY_BYTES << vb_read_register(host, VB_REG_QP_LOG);
    uint64_t bytes_for_cqs = (uint64_t)VB_LIST_ENTRY_BYTES << vb_read_register(host, VB_REG_CQ_LOG);

    match->address = vb_read_register(host, VB_REG_LIST_TABLE) + list * bytes_for_qps;
    match->length = list == VB_CQ_TIMER_LIST ? bytes_for_cqs : bytes_for_qps;
    return vb_on_bursts(host, match);
}
