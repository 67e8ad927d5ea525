#include "regress/local.h"

#include "regress/process.h"
#include "regress/text.h"

#include <signal.h>
#include <sys/wait.h>

struct slot {
    struct vb_planned_run *run; /* NULL while it is free */
    struct vb_process process;
};

struct pool {
    struct vb_progress *progress;
    const struct vb_farm *farm;
    size_t next; /* no run before it waits for a slot */
};

static bool start_simulator(const struct vb_plan *plan, struct slot *slot)
{
    char **words = vb_invocation_words(&slot->run->invocation);
    bool started = vb_start_process(&slot->process, plan->programs[slot->run->configuration].path,
                                    words, SIGKILL);

    vb_free_words(words);
    return started;
}

/* Told to stop, this shell gives its whole group a second in which to cancel the job. */
static const char launcher_guard[] = "trap 'trap \"\" TERM; kill 0; sleep 1; kill -KILL 0' TERM; "
                                     "/bin/sh -c \"$0\" sh \"$1\" & wait $!";

static bool start_launcher(const struct vb_farm *farm, struct slot *slot)
{
    char *script =
        vb_write_script(farm, vb_text("%zu", slot->run->number), vb_job_command(farm, slot->run));
    char *command = vb_text("%s \"$1\"", farm->plan->options->launcher);
    char *words[] = {"sh", "-c", (char *)launcher_guard, command, script, NULL};
    bool started = script != NULL && vb_start_process(&slot->process, "/bin/sh", words, SIGTERM);

    free(command);
    free(script);
    return started;
}

static void lose_launcher(struct slot *slot)
{
    const struct vb_remains *remains = &slot->process.remains;
    char *cause = remains->timed_out ? vb_text("the launcher was stopped at the queue limit")
                  : WIFEXITED(remains->wait_status)
                      ? vb_text("the launcher exited with %d", WEXITSTATUS(remains->wait_status))
                      : vb_text("the launcher was killed");

    vb_lose_job(slot->run, vb_with_last_words(cause, remains));
}

/* Returns true if the slot's process is over. Its run may still be pending, for another try. */
static bool finish_process(const struct pool *pool, struct slot *slot)
{
    const struct vb_plan *plan = pool->progress->plan;
    unsigned waiting = pool->farm != NULL ? plan->options->queue_limit : 0;

    if (!vb_process_has_ended(&slot->process, plan->selection.time_limit + waiting))
        return false;
    if (pool->farm == NULL) {
        slot->run->seconds = vb_wall_clock() - slot->process.started;
        vb_judge(slot->run, &slot->process.remains);
    } else if (!vb_collect_job(pool->farm, slot->run)) {
        lose_launcher(slot);
    }
    vb_release_process(&slot->process);
    return true;
}

static bool serve_slot(struct pool *pool, struct slot *slot)
{
    struct vb_plan *plan = pool->progress->plan;

    if (slot->run != NULL && !finish_process(pool, slot))
        return true;
    if (slot->run != NULL && slot->run->outcome != VB_OUTCOME_PENDING) {
        if (!vb_keep_outcome(pool->progress, slot->run))
            return false;
        slot->run = NULL;
    }
    for (; slot->run == NULL && pool->next < plan->run_count; pool->next++) {
        if (plan->runs[pool->next].outcome == VB_OUTCOME_PENDING)
            slot->run = &plan->runs[pool->next];
    }
    if (slot->run == NULL)
        return true;
    return pool->farm != NULL ? start_launcher(pool->farm, slot) : start_simulator(plan, slot);
}

bool vb_run_locally(struct vb_progress *progress, const struct vb_farm *farm)
{
    unsigned jobs = progress->plan->options->jobs;
    struct slot *slots = vb_allocated(calloc(jobs, sizeof *slots));
    struct pool pool = {.progress = progress, .farm = farm};
    bool going = true;

    while (going && progress->pending > 0) {
        for (unsigned i = 0; going && i < jobs; i++)
            going = serve_slot(&pool, &slots[i]);
        vb_show_progress(progress);
        if (progress->pending > 0)
            vb_await_processes();
    }
    /* All are told first, since a launcher takes a second to stop. */
    for (unsigned i = 0; i < jobs; i++) {
        if (slots[i].process.id > 0)
            kill(slots[i].process.id, slots[i].process.stop_signal);
    }
    for (unsigned i = 0; i < jobs; i++)
        vb_release_process(&slots[i].process);
    free(slots);
    return going;
}
