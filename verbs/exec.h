/* Runs an unmodified libibverbs program on a simulated engine. docs/exec.md says how it works. */
#ifndef VB_VERBS_EXEC_H
#define VB_VERBS_EXEC_H

#include "sim/sim.h"
#include "vb_spec.h"

struct vb_exec_options {
    char *const *words; /* the program and its arguments, ending with NULL */
    enum vb_format format;
    enum vb_dut dut;
    uint64_t seed;
    const char *record_path;
    const char *pcap_path;
};

struct vb_exec_result {
    int wait_status; /* the program's, as from waitpid */
    bool failed;     /* a check did, and the program was killed */
    struct vb_failure failure;
};

/*
 * Returns false and the cause if it could not run the program or write a file. It takes over this
 * process's signals, so the caller should do little more than report and exit.
 */
bool vb_exec(const struct vb_exec_options *options, struct vb_exec_result *result,
             struct vb_sim_error *error);

#endif
