#include "regress/local.h"

#include "regress/judge.h"
#include "regress/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct job {
    struct vb_planned_run *run; /* NULL while the job is free */
    pid_t process;
    double started;
    struct vb_remains remains;
};

struct pool {
    struct vb_plan *plan;
    struct job *jobs;
    size_t started;
    size_t finished;
    sigset_t child_ended;
    sigset_t callers_mask;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static _Noreturn void become_simulator(const struct pool *pool, const struct job *job, pid_t runner)
{
    const char *path = pool->plan->options->simulator.path;

    /* The runner may have died before the kernel was asked to pass that on. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != runner)
        _exit(VB_COULD_NOT_RUN);
    sigprocmask(SIG_SETMASK, &pool->callers_mask, NULL);
    dup2(fileno(job->remains.output), STDOUT_FILENO);
    dup2(fileno(job->remains.errors), STDERR_FILENO);
    execv(path, vb_invocation_words(&job->run->invocation));
    vb_complain("cannot execute %s: %s", path, strerror(errno));
    _exit(VB_COULD_NOT_RUN);
}

static void free_job(struct job *job)
{
    if (job->remains.output != NULL)
        fclose(job->remains.output);
    if (job->remains.errors != NULL)
        fclose(job->remains.errors);
    *job = (struct job){0};
}

static bool start_job(struct pool *pool, struct job *job)
{
    pid_t runner = getpid();

    job->run = &pool->plan->runs[pool->started++];
    job->started = now();
    job->remains.output = tmpfile();
    job->remains.errors = tmpfile();
    job->process = job->remains.output != NULL && job->remains.errors != NULL ? fork() : -1;
    if (job->process == 0)
        become_simulator(pool, job, runner);
    if (job->process > 0)
        return true;
    vb_complain("cannot start a run: %s", strerror(errno));
    free_job(job);
    return false;
}

static void kill_job(struct job *job)
{
    kill(job->process, SIGKILL);
    waitpid(job->process, NULL, 0);
}

/* Returns true if the job's run is over, and has been judged. */
static bool finish_job(struct pool *pool, struct job *job)
{
    job->run->seconds = now() - job->started;
    if (waitpid(job->process, &job->remains.wait_status, WNOHANG) != job->process) {
        if (job->run->seconds < pool->plan->time_limit)
            return false;
        kill_job(job);
        job->remains.timed_out = true;
    }
    vb_judge(job->run, &job->remains);
    free_job(job);
    pool->finished++;
    return true;
}

static bool run_pool(struct pool *pool, void (*judged)(void *context), void *context)
{
    static const struct timespec time_limit_check = {.tv_nsec = 100000000};
    struct vb_plan *plan = pool->plan;

    for (;;) {
        for (struct job *job = pool->jobs; job < pool->jobs + plan->options->jobs; job++) {
            if (job->run != NULL && finish_job(pool, job))
                judged(context);
            if (job->run == NULL && pool->started < plan->run_count && !start_job(pool, job))
                return false;
        }
        if (pool->finished == plan->run_count)
            return true;
        sigtimedwait(&pool->child_ended, NULL, &time_limit_check);
    }
}

bool vb_run_locally(struct vb_plan *plan, void (*judged)(void *context), void *context)
{
    unsigned jobs = plan->options->jobs;
    struct pool pool = {.plan = plan, .jobs = vb_allocated(calloc(jobs, sizeof *pool.jobs))};
    double started = now();

    /* If whoever started us ignores SIGCHLD, the exit statuses would be lost. */
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&pool.child_ended);
    sigaddset(&pool.child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &pool.child_ended, &pool.callers_mask);

    bool ran = run_pool(&pool, judged, context);

    for (struct job *job = pool.jobs; job < pool.jobs + jobs; job++) {
        if (job->run != NULL)
            kill_job(job);
        free_job(job);
    }
    sigprocmask(SIG_SETMASK, &pool.callers_mask, NULL);
    free(pool.jobs);
    plan->seconds = now() - started;
    return ran;
}
