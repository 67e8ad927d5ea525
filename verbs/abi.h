/* The kernel's side of verbs: its headers, and the numbers that they leave to libibverbs. */
#ifndef VB_VERBS_ABI_H
#define VB_VERBS_ABI_H

#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>

enum vb_ibv_qp_attribute {
    VB_IBV_STATE = 1 << 0,
    VB_IBV_CUR_STATE = 1 << 1,
    VB_IBV_EN_SQD_ASYNC_NOTIFY = 1 << 2,
    VB_IBV_ACCESS_FLAGS = 1 << 3,
    VB_IBV_PKEY_INDEX = 1 << 4,
    VB_IBV_PORT = 1 << 5,
    VB_IBV_QKEY = 1 << 6,
    VB_IBV_AV = 1 << 7,
    VB_IBV_PATH_MTU = 1 << 8,
    VB_IBV_TIMEOUT = 1 << 9,
    VB_IBV_RETRY_CNT = 1 << 10,
    VB_IBV_RNR_RETRY = 1 << 11,
    VB_IBV_RQ_PSN = 1 << 12,
    VB_IBV_MAX_QP_RD_ATOMIC = 1 << 13,
    VB_IBV_ALT_PATH = 1 << 14,
    VB_IBV_MIN_RNR_TIMER = 1 << 15,
    VB_IBV_SQ_PSN = 1 << 16,
    VB_IBV_MAX_DEST_RD_ATOMIC = 1 << 17,
    VB_IBV_PATH_MIG_STATE = 1 << 18,
    VB_IBV_CAP = 1 << 19,
    VB_IBV_DEST_QPN = 1 << 20,
    VB_IBV_STANDARD_ATTRIBUTES = (1 << 21) - 1
};

enum vb_ibv_event {
    VB_IBV_EVENT_CQ_ERR = 0,
    VB_IBV_EVENT_QP_FATAL = 1,
    VB_IBV_EVENT_QP_REQ_ERR = 2,
    VB_IBV_EVENT_QP_ACCESS_ERR = 3
};

enum { VB_IBV_QPT_RC = 2, VB_IBV_QPT_UC = 3, VB_IBV_QPT_UD = 4 };

/* An MTU's code is its log2, less 7. */
enum { VB_IBV_MTU_256 = 1, VB_IBV_MTU_4096 = 5, VB_IBV_MTU_LOG_BIAS = 7 };

/* The one port. */
enum { VB_PORT_NUMBER = 1, VB_GID_SLOTS = 4, VB_FULL_MEMBER_KEY = 0xffff };

#endif
