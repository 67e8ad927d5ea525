#include "tb/coroutine.h"
#include "tb/scheduler.h"
#include "tb/state.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

enum {
    WATCHDOG_CYCLES = 4096,
    POLL_CYCLES = 50,
    /* Progress elsewhere excuses a wait for this many times the patience. */
    PATIENCE_BESIDE_PROGRESS = 8,
};

struct vb_task {
    void (*body)(void *argument);
    void *argument;
    struct vb_coroutine coroutine;
    struct vb_random random;
    uint64_t children;
    bool is_daemon;
    bool has_ended;
    struct vb_signal ended;
    struct vb_task *next; /* among the ready, the sleepers, or one signal's waiters */
    uint64_t wake_cycle;
    const char *waits_for; /* NULL unless the wait can be a hang */
    uint64_t waits_since;
    LIST_ENTRY(vb_task) link;
};

static struct scheduler {
    struct vb_coroutine coroutine;
    jmp_buf stop;
    struct vb_task *current; /* NULL while the clock runs */
    struct vb_task *ready;
    struct vb_task *last_ready;
    struct vb_task *sleepers; /* the earliest first */
    LIST_HEAD(, vb_task) live;
    unsigned foreground_tasks;
    struct vb_signal task_ended;
    uint64_t patience;
} scheduler;

uint64_t vb_now(void)
{
    return vb_sim_cycle(vb_tb.sim);
}

void vb_set_patience(uint64_t cycles)
{
    scheduler.patience = cycles;
}

static void yield(void)
{
    vb_switch(&scheduler.current->coroutine, &scheduler.coroutine);
}

void vb_stop(const char *checker, const char *format, ...)
{
    char message[sizeof(struct vb_failure)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    vb_hear_scoreboard();
    vb_sim_fail(vb_tb.sim, checker, "%s", message);
    /* A task is never resumed after a failure. */
    if (scheduler.current)
        yield();
    longjmp(scheduler.stop, 1);
}

static struct vb_task *current_task(void)
{
    if (!scheduler.current)
        vb_stop("test", "a frame filter may not wait, start a task or draw a random number");
    return scheduler.current;
}

struct vb_random *vb_stream(void)
{
    return &current_task()->random;
}

uint32_t vb_between(uint32_t low, uint32_t high)
{
    uint64_t choices = (uint64_t)high - low + 1;
    return low + (uint32_t)((vb_random_next(vb_stream()) >> 32) * choices >> 32);
}

bool vb_chance(uint32_t percent)
{
    return vb_random_percent(vb_stream(), percent);
}

static void make_ready(struct vb_task *task)
{
    task->next = NULL;
    if (scheduler.ready)
        scheduler.last_ready->next = task;
    else
        scheduler.ready = task;
    scheduler.last_ready = task;
}

void vb_raise(struct vb_signal *signal)
{
    if (signal->waiters)
        vb_sim_pause(vb_tb.sim);
    while (signal->waiters) {
        struct vb_task *task = signal->waiters;
        signal->waiters = task->next;
        make_ready(task);
    }
}

void vb_sleep(uint64_t cycles)
{
    struct vb_task *task = current_task();
    task->wake_cycle = vb_now() + cycles;
    struct vb_task **place = &scheduler.sleepers;
    while (*place && (*place)->wake_cycle <= task->wake_cycle)
        place = &(*place)->next;
    task->next = *place;
    *place = task;
    yield();
}

void vb_wait_once(struct vb_signal *signal, const char *what, uint64_t since)
{
    struct vb_task *task = current_task();
    task->waits_for = what;
    task->waits_since = since;
    if (signal) {
        task->next = signal->waiters;
        signal->waiters = task;
        yield();
    } else {
        vb_sleep(POLL_CYCLES);
    }
    task->waits_for = NULL;
}

static void run_body(void)
{
    struct vb_task *task = scheduler.current;
    task->body(task->argument);
    task->has_ended = true;
    yield();
}

static struct vb_task *start_task(void (*body)(void *), void *argument, struct vb_random random,
                                  bool is_daemon)
{
    struct vb_task *task = vb_allocate(sizeof *task);
    *task = (struct vb_task){
        .body = body, .argument = argument, .random = random, .is_daemon = is_daemon};
    if (!vb_create_coroutine(&task->coroutine, run_body))
        vb_stop("harness", "there is no memory for another task's stack");

    LIST_INSERT_HEAD(&scheduler.live, task, link);
    scheduler.foreground_tasks += !is_daemon;
    make_ready(task);
    return task;
}

struct vb_task *vb_spawn(void (*body)(void *argument), void *argument)
{
    struct vb_task *parent = current_task();
    return start_task(body, argument, vb_random_child(parent->random, parent->children++), false);
}

void vb_spawn_daemon(void (*body)(void *argument), void *argument)
{
    start_task(body, argument, (struct vb_random){0}, true);
}

void vb_join(struct vb_task *task)
{
    VB_WAIT(&task->ended, task->has_ended, NULL);
    vb_free(task);
}

void vb_join_all(void)
{
    VB_WAIT(&scheduler.task_ended, scheduler.foreground_tasks == 1, NULL);
}

static void retire(struct vb_task *task)
{
    vb_destroy_coroutine(&task->coroutine);
    LIST_REMOVE(task, link);
    scheduler.foreground_tasks -= !task->is_daemon;
}

static void run_next_task(void)
{
    struct vb_task *task = scheduler.ready;
    scheduler.ready = task->next;
    scheduler.current = task;
    vb_switch(&scheduler.coroutine, &task->coroutine);
    scheduler.current = NULL;
    vb_hear_scoreboard();
    if (task->has_ended) {
        retire(task);
        vb_raise(&task->ended);
        vb_raise(&scheduler.task_ended);
    }
}

static bool is_hung(const struct vb_task *task)
{
    uint64_t waited = vb_now() - task->waits_since;
    if (waited <= scheduler.patience)
        return false;
    return vb_now() - vb_tb.last_progress > scheduler.patience ||
           waited > PATIENCE_BESIDE_PROGRESS * scheduler.patience + vb_tb.peak_backlog;
}

static void watch_for_hang(void)
{
    const struct vb_task *longest = NULL;
    const struct vb_task *task;
    LIST_FOREACH (task, &scheduler.live, link) {
        if (task->waits_for && (!longest || task->waits_since <= longest->waits_since))
            longest = task;
    }
    if (longest && is_hung(longest))
        vb_stop("hang", "waiting since cycle %" PRIu64 " for %s", longest->waits_since,
                longest->waits_for);
    if (!longest && !scheduler.sleepers && !scheduler.ready)
        vb_stop("test", "every task waits for another");
}

/* Runs the clock to the next multiple of WATCHDOG_CYCLES, or until a task has something to do. */
static void pass_time(void)
{
    uint64_t until = (vb_now() / WATCHDOG_CYCLES + 1) * WATCHDOG_CYCLES;
    if (scheduler.sleepers && scheduler.sleepers->wake_cycle < until)
        until = scheduler.sleepers->wake_cycle;
    if (!vb_sim_run(vb_tb.sim, until - vb_now()))
        return;
    while (scheduler.sleepers && scheduler.sleepers->wake_cycle <= vb_now()) {
        struct vb_task *task = scheduler.sleepers;
        scheduler.sleepers = task->next;
        make_ready(task);
    }
    if (vb_now() % WATCHDOG_CYCLES == 0)
        watch_for_hang();
}

void vb_run_tasks(void (*first)(void *argument), void *argument)
{
    scheduler = (struct scheduler){.patience = UINT32_MAX};
    if (setjmp(scheduler.stop) == 0) {
        start_task(first, argument, vb_seeded_stream(VB_STREAM_TASKS), false);
        while (scheduler.foreground_tasks > 0 && !vb_sim_failure(vb_tb.sim)) {
            if (scheduler.ready)
                run_next_task();
            else
                pass_time();
        }
    }
    while (!LIST_EMPTY(&scheduler.live))
        retire(LIST_FIRST(&scheduler.live));
}
