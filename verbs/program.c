#include "verbs/program.h"

#include "sim/run.h"
#include "verbs/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY "lib/verbatim/libverbatim-preload.so"

static const int FORWARDED_SIGNALS[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                        SIGUSR1, SIGUSR2, SIGALRM};

/* The command is in PREFIX/bin, in the build folder as when it is installed. */
static bool find_library(char path[PATH_MAX], struct vb_sim_error *error)
{
    char command[PATH_MAX] = "";

#ifndef __x86_64__
    return vb_sim_error_set(error, "exec runs only on x86-64");
#endif
    if (!realpath("/proc/self/exe", command))
        return vb_sim_error_set(error, "exec needs /proc: %s", strerror(errno));
    *strrchr(command, '/') = '\0';
    snprintf(path, PATH_MAX, "%.4000s/../" LIBRARY, command);
    if (access(path, R_OK) != 0)
        return vb_sim_error_set(error, "cannot find %s: %s", path, strerror(errno));
    /* LD_PRELOAD has no way to quote its separators. */
    if (strpbrk(path, " :$"))
        snprintf(path, PATH_MAX, "/proc/%d/fd/%d", getpid(), open(path, O_RDONLY | O_CLOEXEC));
    return true;
}

static bool add_to_list(const char *variable, const char *item)
{
    const char *others = getenv(variable);
    char *list;

    if (asprintf(&list, "%s%s%s", others ? others : "", others ? ":" : "", item) < 0)
        return false;
    bool is_set = setenv(variable, list, true) == 0;

    free(list);
    return is_set;
}

bool vb_prepare_environment(const char *device_name, const char *sysfs, struct vb_sim_error *error)
{
    char library[PATH_MAX];

    if (!find_library(library, error))
        return false;
    /* AddressSanitizer otherwise refuses to start behind any preloaded library. */
    if (add_to_list("LD_PRELOAD", library) &&
        add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0") &&
        setenv(VB_DEVICE_VARIABLE, device_name, true) == 0 &&
        setenv("SYSFS_PATH", sysfs, true) == 0)
        return true;
    return vb_sim_error_set(error, "cannot set the environment: %s", strerror(errno));
}

/* What the program would have inherited without us. */
struct inheritance {
    sigset_t mask;
    sighandler_t on_child;
};

static int take_signals(struct inheritance *inheritance)
{
    sigset_t taken;

    sigemptyset(&taken);
    sigaddset(&taken, SIGCHLD);
    sigaddset(&taken, SIGPIPE);
    for (size_t i = 0; i < sizeof FORWARDED_SIGNALS / sizeof FORWARDED_SIGNALS[0]; i++)
        sigaddset(&taken, FORWARDED_SIGNALS[i]);
    sigprocmask(SIG_BLOCK, &taken, &inheritance->mask);
    inheritance->on_child = signal(SIGCHLD, SIG_DFL);
    sigdelset(&taken, SIGPIPE);
    return signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
}

__attribute__((noreturn)) static void
become_program(char *const *words, const struct inheritance *inheritance, pid_t parent, int report)
{
    /* Without its engine it would poll for ever. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, inheritance->on_child);
    sigprocmask(SIG_SETMASK, &inheritance->mask, NULL);
    if (getppid() == parent)
        execvp(words[0], words);
    int cause = errno;

    _exit(write(report, &cause, sizeof cause) < 0);
}

/* Each context, channel and peer takes some. */
static void allow_most_files(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/*
 * A program polls without a pause, and the engine must take the processor from it at once when it
 * has work. Since Linux 6.12 that needs a short time slice; earlier kernels do it anyway.
 */
static void ask_for_short_slices(void)
{
    enum { SHORTEST_SLICE_NANOSECONDS = 100000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes;

    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
        return;
    attributes.runtime = SHORTEST_SLICE_NANOSECONDS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

bool vb_start_program(struct vb_program *program, char *const *words, struct vb_sim_error *error)
{
    struct inheritance inheritance;
    pid_t parent = getpid();
    int report[2];

    program->signals = take_signals(&inheritance);
    if (program->signals < 0 || pipe2(report, O_CLOEXEC) != 0)
        return vb_sim_error_set(error, "cannot start %s: %s", words[0], strerror(errno));

    pid_t child = fork();
    int cause = errno;

    if (child == 0)
        become_program(words, &inheritance, parent, report[1]);
    close(report[1]);
    program->id = child > 0 ? child : 0;

    bool started = child > 0 && read(report[0], &cause, sizeof cause) == 0;

    close(report[0]);
    allow_most_files();
    ask_for_short_slices();
    return started || vb_sim_error_set(error, "cannot run %s: %s", words[0], strerror(cause));
}

static void take_signal(void *context, short events)
{
    struct vb_program *program = context;
    struct signalfd_siginfo info;

    (void)events;
    if (read(program->signals, &info, sizeof info) != sizeof info)
        return;
    if (program->id == 0) {
        program->is_unwanted |= info.ssi_signo != SIGCHLD;
    } else if (info.ssi_signo == SIGCHLD) {
        if (waitpid(program->id, &program->wait_status, WNOHANG) > 0)
            program->id = 0;
    } else if (info.ssi_code != SI_KERNEL ||
               (info.ssi_signo != SIGINT && info.ssi_signo != SIGQUIT)) {
        /* A key on the terminal has reached the program by itself. */
        kill(program->id, (int)info.ssi_signo);
    }
}

void vb_watch_program(struct vb_program *program, struct vb_watch_list *list)
{
    vb_watch(list, program->signals, POLLIN, take_signal, program);
}

void vb_end_program(struct vb_program *program)
{
    if (program->id == 0)
        return;
    kill(program->id, SIGKILL);
    waitpid(program->id, &program->wait_status, 0);
    program->id = 0;
}
