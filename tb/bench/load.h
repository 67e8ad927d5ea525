/* The bench's work: requests of one kind and length from host A to host B. */
#ifndef VB_TB_BENCH_LOAD_H
#define VB_TB_BENCH_LOAD_H

#include "tb/test.h"

enum { VB_MEMORY_LATENCY = 400, VB_SMALL_BYTES = 64, VB_LARGE_BYTES = 4096 };

struct vb_load {
    enum vb_wr_opcode opcode;
    uint32_t length;
    uint32_t qps;
    uint32_t window; /* requests kept outstanding, over all the QPs */
    uint32_t requests;
    bool is_inline;
};

/* The fields of the two main loads. */
#define VB_SMALL_LOAD(kind, qps)                                                                   \
    VB_WR_##kind, VB_SMALL_BYTES, (qps), .window = (qps) == 1 ? 1024 : 4096, .requests = 49152
#define VB_LARGE_LOAD(kind, qps)                                                                   \
    VB_WR_##kind, VB_LARGE_BYTES, (qps), .window = 512, .requests = 3072

struct vb_findings {
    uint64_t first_doorbell_cycle;
    uint64_t last_cqe_cycle;
    uint32_t qp_cache_misses[VB_HOSTS]; /* between those two */
    uint64_t longest_cycles;            /* of the requests that are timed one by one */
    double least_over_most;
};

/* The QPs of a load. On each host they share one CQ and one key. */
struct vb_rig {
    const struct vb_load *load;
    struct vb_end **senders;
    struct vb_region *regions[VB_HOSTS];
};

struct vb_rig vb_build_rig(const struct vb_load *load);

/* Ends the set-up: memory takes its full latency from now on. */
void vb_slow_memory_down(void);

/* The number chooses the buffers, which repeat after a window. */
void vb_post_request(const struct vb_rig *rig, struct vb_end *sender, uint32_t number);

/* A trial's body: the load as fast as it will go, with the QPs taking requests in turn. */
void vb_saturate(const struct vb_load *load, struct vb_findings *findings);

double vb_cycles_each(const struct vb_load *load, const struct vb_findings *findings);

/* Such as "writes". */
const char *vb_requests_of(const struct vb_load *load);

#endif
