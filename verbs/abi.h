/* The kernel's side of verbs: its headers, and the numbers that they leave to libibverbs. */
#ifndef VB_VERBS_ABI_H
#define VB_VERBS_ABI_H

#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>

/* QP states, attributes and rights are numbered as in the engine's commands. */
enum { VB_IBV_STANDARD_ATTRIBUTES = (1 << 21) - 1, VB_IBV_SRQ_LIMIT = 2, VB_IBV_CQ_MODERATE = 1 };

enum vb_ibv_event {
    VB_IBV_EVENT_CQ_ERR = 0,
    VB_IBV_EVENT_QP_FATAL = 1,
    VB_IBV_EVENT_QP_REQ_ERR = 2,
    VB_IBV_EVENT_QP_ACCESS_ERR = 3,
    VB_IBV_EVENT_COMM_EST = 4,
    VB_IBV_EVENT_SQ_DRAINED = 5,
    VB_IBV_EVENT_PATH_MIG = 6,
    VB_IBV_EVENT_PATH_MIG_ERR = 7,
    VB_IBV_EVENT_SRQ_ERR = 14,
    VB_IBV_EVENT_SRQ_LIMIT_REACHED = 15,
    VB_IBV_EVENT_QP_LAST_WQE_REACHED = 16
};

enum { VB_IBV_MW_TYPE_1 = 1, VB_IBV_MW_TYPE_2 = 2 };

enum { VB_IBV_QPT_RC = 2, VB_IBV_QPT_UC = 3, VB_IBV_QPT_UD = 4 };

/* An MTU's code is its log2, less 7. */
enum { VB_IBV_MTU_256 = 1, VB_IBV_MTU_4096 = 5, VB_IBV_MTU_LOG_BIAS = 7 };

/* Of each port. */
enum { VB_GID_SLOTS = 4, VB_FULL_MEMBER_KEY = 0xffff };

#endif
