/* The time and memory of long and large runs. Each has a process to itself, for the peak's sake. */
#include "tb/bench/parts.h"
#include "tb/bench/trial.h"
#include "tb/knobs.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KIB_IN_MIB = 1024 };

struct cost {
    double seconds;
    double peak_mib;
};

/* What the child leaves in shared memory. */
struct outcome {
    bool is_written;
    bool could_not_run;
    struct vb_sim_error error;
    bool passed;
    struct vb_failure failure;
};

static _Noreturn void be_child(struct vb_bench *bench, struct vb_trial *trial, pid_t parent,
                               struct outcome *outcome)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) {
        vb_run_trial(bench, trial, VB_DUT_MODEL);
        *outcome = (struct outcome){true, bench->could_not_run, *bench->error,
                                    bench->result->passed, bench->result->failure};
    }
    _exit(0);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void await_child(struct vb_bench *bench, const struct vb_trial *trial, pid_t child,
                        const struct outcome *outcome, struct cost *cost)
{
    int status = 0;
    struct rusage usage = {0};
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) {
        bench->could_not_run = true;
        vb_reject(bench->error, "cannot run a process: %s", strerror(errno));
    } else if (!outcome->is_written) {
        bench->could_not_run = true;
        vb_reject(bench->error, "the process of the load %s ended early: %s", trial->subject.load,
                  WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no result");
    } else {
        bench->could_not_run = outcome->could_not_run;
        *bench->error = outcome->error;
        bench->result->passed = outcome->passed;
        bench->result->failure = outcome->failure;
    }
    cost->seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    cost->peak_mib = (double)usage.ru_maxrss / KIB_IN_MIB;
}

static bool run_apart(struct vb_bench *bench, struct vb_trial trial, struct cost *cost)
{
    struct outcome *outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (outcome == MAP_FAILED) {
        bench->could_not_run = true;
        vb_reject(bench->error, "cannot share memory with a process: %s", strerror(errno));
        return false;
    }
    /* If whoever started us ignores SIGCHLD, the child's usage would be lost. */
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0)
        be_child(bench, &trial, parent, outcome);
    await_child(bench, &trial, child, outcome, cost);
    munmap(outcome, sizeof *outcome);
    return !vb_has_stopped(bench);
}

void vb_measure_growth(struct vb_bench *bench, enum vb_format format)
{
    struct vb_subject time = {VB_TIME_GROWTH, "random", format};
    struct vb_subject memory = {VB_MEMORY_GROWTH, "random", format};
    struct vb_trial shorter = {time, .test = "random", .settings = {"requests=6000"}};
    struct vb_trial longer = {time, .test = "random", .settings = {"requests=60000"}};
    bool is_wanted = vb_wants(bench, time);
    is_wanted |= vb_wants(bench, memory);

    struct cost once;
    struct cost tenfold;
    if (!is_wanted || !run_apart(bench, shorter, &once) || !run_apart(bench, longer, &tenfold))
        return;
    vb_add_figure(bench, time, tenfold.seconds / once.seconds, "%.2f s with %s, %.2f s with %s",
                  tenfold.seconds, longer.settings[0], once.seconds, shorter.settings[0]);
    vb_add_figure(bench, memory, tenfold.peak_mib / once.peak_mib,
                  "%.1f MiB with %s, %.1f MiB with %s", tenfold.peak_mib, longer.settings[0],
                  once.peak_mib, shorter.settings[0]);
}

void vb_measure_many_qps(struct vb_bench *bench, enum vb_format format)
{
    struct vb_subject subject = {VB_PEAK_MEMORY, "qp_all", format};
    struct cost cost;
    if (vb_wants(bench, subject) &&
        run_apart(bench, (struct vb_trial){subject, .test = "qp_all"}, &cost))
        vb_add_figure(bench, subject, cost.peak_mib, "The test passed in %.1f s", cost.seconds);
}
