/* The bench's work: RDMA writes of one length from host A to host B, as fast as they will go. */
#ifndef VB_TB_BENCH_LOAD_H
#define VB_TB_BENCH_LOAD_H

#include "tb/run.h"

struct vb_load {
    const char *name; /* in the keys of its figures */
    uint32_t qps;
    uint32_t length;
    uint32_t window; /* requests kept outstanding, over all the QPs */
    uint32_t requests;
};

struct vb_load_run {
    struct vb_run_options options; /* for vb_open_session */
    struct vb_load load;
    uint64_t first_doorbell_cycle;
    uint64_t last_cqe_cycle;
};

/* The run must stay in place until its session is closed. */
void vb_prepare_load(struct vb_load_run *run, const struct vb_load *load, enum vb_format format,
                     enum vb_dut dut);

#endif
