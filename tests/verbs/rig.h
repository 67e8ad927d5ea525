/* What the scenarios share. They are ordinary libibverbs code, and know nothing of Verbatim. */
#ifndef VB_TESTS_VERBS_RIG_H
#define VB_TESTS_VERBS_RIG_H

#include <errno.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))

enum {
    BUFFER_BYTES = 3 * 4096,
    DEPTH = 64,
    FULL_ACCESS = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
    TO_INIT = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
    TO_RTR = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
             IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
    TO_RTS = IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
             IBV_QP_MAX_QP_RD_ATOMIC
};

struct end {
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    struct ibv_qp *qp;
    struct ibv_mr *mr;
    uint8_t *buffer;
};

struct pair {
    struct end a, b;
};

struct scenario {
    const char *name;
    void (*run)(struct ibv_pd *pd);
};

/* Each list ends with a NULL name. */
extern const struct scenario TRAFFIC_SCENARIOS[], PROCESS_SCENARIOS[], ARGUMENT_SCENARIOS[],
    FEATURE_SCENARIOS[], RING_SCENARIOS[];

__attribute__((noreturn)) void give_up(const char *file, int line, const char *condition);

struct ibv_pd *open_pd(void);
bool is_device(const struct ibv_pd *pd, const char *stem);
/* 0 on Ethernet. */
uint16_t lid_of(const struct ibv_pd *pd);
/* With its QP in RESET. */
struct end make_end(struct ibv_pd *pd, int cq_entries);
/* All that the three moves to RTS need. */
struct ibv_qp_attr attributes_for(struct ibv_pd *pd, uint32_t peer_qpn);
int move_qp(struct ibv_qp *qp, struct ibv_qp_attr attributes, enum ibv_qp_state state, int mask);
void connect_qp(struct ibv_qp *qp, struct ibv_qp_attr attributes);
struct pair make_pair(struct ibv_pd *pd);

void post_receive(const struct end *end, uint64_t id);
/* Between the starts of the two buffers, with the id as its immediate. */
void post(const struct end *from, const struct end *to, enum ibv_wr_opcode opcode, uint32_t length,
          uint64_t id);
struct ibv_wc next_completion(const struct end *end);
void expect_completion(const struct end *end, uint64_t id, enum ibv_wc_status status);
void expect_event(struct ibv_pd *pd, enum ibv_event_type type, const void *element);
/* Sends bytes that depend on the round from a to b, and checks them. */
void exchange(const struct pair *pair, uint32_t round);

#endif
