/* Threads, forks, signals and crashes. */
#include "tests/verbs/rig.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

static void *work(void *pd)
{
    struct pair pair = make_pair(pd);
    for (uint32_t round = 0; round < 40; round++)
        exchange(&pair, round);
    return NULL;
}

/* They share a doorbell page, and have every signal blocked. */
static void threads(struct ibv_pd *pd)
{
    pthread_t workers[4];
    sigset_t all, before;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_SETMASK, &all, &before) == 0);
    for (unsigned i = 0; i < 4; i++)
        CHECK(pthread_create(&workers[i], NULL, work, pd) == 0);
    CHECK(sigprocmask(SIG_SETMASK, &before, NULL) == 0);
    for (unsigned i = 0; i < 4; i++)
        CHECK(pthread_join(workers[i], NULL) == 0);
}

static void expect_success_of(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

/* The child uses the context that it inherited and a new one, while the parent goes on. */
static void forks(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    exchange(&pair, 1);
    pid_t child = fork();
    if (child == 0) {
        work(open_pd());
        struct pair own = make_pair(ibv_alloc_pd(pd->context));
        exchange(&own, 3);
        CHECK(pair.b.buffer[0] == 1);
        execlp("ibv_devices", "ibv_devices", NULL);
        _exit(1);
    }
    for (uint32_t round = 2; round < 20; round++)
        exchange(&pair, round);
    expect_success_of(child);
    exchange(&pair, 20);
}

static volatile uint8_t *page_that_raises(int number)
{
    int protection = number == SIGSEGV ? PROT_NONE : PROT_WRITE;
    void *page = mmap(NULL, 4096, protection, MAP_SHARED, memfd_create("empty", 0), 0);
    CHECK(page != MAP_FAILED);
    return page;
}

static sigjmp_buf recovery;
static void *volatile fault_address;
static volatile sig_atomic_t signals_taken;
static struct pair alarm_pair;

static void recover(int number, siginfo_t *info, void *registers)
{
    (void)registers;
    fault_address = info->si_addr;
    siglongjmp(recovery, number);
}

static void count_signal(int number)
{
    (void)number;
    signals_taken++;
}

static void check_own_handler(const struct pair *pair, int number)
{
    struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO};
    struct sigaction old;
    volatile uint8_t *page = page_that_raises(number);

    CHECK(sigaction(number, &action, &old) == 0 && old.sa_handler == SIG_DFL);
    if (sigsetjmp(recovery, true) == 0) {
        exchange(pair, 1);
        page[5] = 1;
    }
    CHECK(fault_address == page + 5);
    CHECK(signal(number, count_signal) == action.sa_handler);
    signals_taken = 0;
    exchange(pair, 2);
    CHECK(raise(number) == 0 && signals_taken == 1);
    signal(number, SIG_DFL);
}

static void post_from_handler(int number)
{
    post(&alarm_pair.a, &alarm_pair.b, IBV_WR_RDMA_WRITE, 8, number);
}

static void signals(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    check_own_handler(&pair, SIGSEGV);
    check_own_handler(&pair, SIGBUS);

    struct sigaction action = {.sa_handler = post_from_handler};
    sigfillset(&action.sa_mask);
    alarm_pair = pair;
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
    expect_completion(&pair.a, SIGUSR1, IBV_WC_SUCCESS);

    /* With no SA_RESTART, these would interrupt any wait for a command. */
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL) == 0);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL) == 0);
    work(pd);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL) == 0 && signals_taken > 1);
}

static void crash_by_sigsegv(struct ibv_pd *pd)
{
    work(pd);
    *page_that_raises(SIGSEGV) = 1;
}

static void crash_by_sigbus(struct ibv_pd *pd)
{
    work(pd);
    *page_that_raises(SIGBUS) = 1;
}

/* Leaves QPs in RTS, says so, and sleeps until it is killed. */
static void idle(struct ibv_pd *pd)
{
    work(pd);
    puts("asleep");
    fflush(stdout);
    pause();
}

const struct scenario PROCESS_SCENARIOS[] = {
    {"threads", threads},
    {"forks", forks},
    {"signals", signals},
    {"crash_by_sigsegv", crash_by_sigsegv},
    {"crash_by_sigbus", crash_by_sigbus},
    {"idle", idle},
    {0},
};
