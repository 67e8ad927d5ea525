#include "regress/process.h"

#include "regress/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

double vb_wall_clock(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static sigset_t child_ended(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

/* In memory, so that a full disk does not turn a good run into an error. */
static FILE *open_output(void)
{
    int file = memfd_create("output", MFD_CLOEXEC);

    return file >= 0 ? fdopen(file, "r") : NULL;
}

static _Noreturn void become(const struct vb_process *process, const char *path, char *const *words,
                             pid_t parent)
{
    sigset_t none;

    signal(SIGTERM, SIG_DFL);
    /*
     * In a group of its own, Ctrl-C does not reach it, and so is not taken for a crash.
     * The parent may have died before the kernel was asked to pass that on.
     */
    if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, process->stop_signal) != 0 ||
        getppid() != parent)
        _exit(VB_COULD_NOT_RUN);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(fileno(process->remains.output), STDOUT_FILENO);
    dup2(fileno(process->remains.errors), STDERR_FILENO);
    execv(path, words);
    vb_complain("cannot execute %s: %s", path, strerror(errno));
    _exit(VB_COULD_NOT_RUN);
}

bool vb_start_process(struct vb_process *process, const char *path, char *const *words,
                      int stop_signal)
{
    pid_t parent = getpid();
    sigset_t awaited = child_ended();

    sigprocmask(SIG_BLOCK, &awaited, NULL);
    *process = (struct vb_process){.stop_signal = stop_signal, .started = vb_wall_clock()};
    process->remains.output = open_output();
    process->remains.errors = open_output();
    pid_t id = process->remains.output != NULL && process->remains.errors != NULL ? fork() : -1;
    if (id == 0)
        become(process, path, words, parent);
    if (id < 0)
        vb_complain("cannot start a run: %s", strerror(errno));
    else
        process->id = id;
    return id > 0;
}

static void stop(struct vb_process *process)
{
    kill(process->id, process->stop_signal);
    waitpid(process->id, NULL, 0);
}

bool vb_process_has_ended(struct vb_process *process, double limit)
{
    if (waitpid(process->id, &process->remains.wait_status, WNOHANG) != process->id) {
        if (vb_wall_clock() - process->started < limit)
            return false;
        stop(process);
        process->remains.timed_out = true;
    }
    process->id = 0;
    return true;
}

void vb_await_processes(void)
{
    sigset_t awaited = child_ended();

    sigtimedwait(&awaited, NULL, &(struct timespec){.tv_nsec = 100000000});
}

bool vb_run_process(struct vb_process *process, const char *path, char *const *words, double limit)
{
    bool started = vb_start_process(process, path, words, SIGKILL);

    while (started && !vb_process_has_ended(process, limit))
        vb_await_processes();
    return started;
}

void vb_release_process(struct vb_process *process)
{
    if (process->id > 0)
        stop(process);
    if (process->remains.output != NULL)
        fclose(process->remains.output);
    if (process->remains.errors != NULL)
        fclose(process->remains.errors);
    *process = (struct vb_process){0};
}
