/* Repeats a run that had a vb_sim_config.record_path, cycle for cycle and with all checks. */
#ifndef VB_SIM_REPLAY_H
#define VB_SIM_REPLAY_H

#include "sim/sim.h"

enum { VB_CHECKER_BYTES = 32 };

struct vb_replay_options {
    const char *path;
    bool has_dut; /* else the recorded one, or lockstep if that is the model and waves are wanted */
    enum vb_dut dut;
    const char *waves_path;
    uint64_t waves_from_cycle;
    const char *pcap_path;
};

struct vb_replay_result {
    enum vb_dut dut;
    uint64_t cycles;
    uint64_t digest;
    bool cut_short; /* the recording has no end, and was replayed as far as it goes */
    char recorded_checker[VB_CHECKER_BYTES]; /* the one that failed in the recorded run, or "" */
    bool failed;
    /* Its checker is "replay" if the engine did not do what the recorded one did. */
    struct vb_failure failure;
    char checker[VB_CHECKER_BYTES]; /* where failure.checker may point */
};

/* Returns false and the cause if it could not: the file is damaged, say, or of another version. */
bool vb_replay(const struct vb_replay_options *options, struct vb_replay_result *result,
               struct vb_sim_error *error);

#endif
