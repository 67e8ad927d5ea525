#include "regress/slurm.h"

#include "regress/files.h"
#include "regress/process.h"
#include "regress/text.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    MOST_TASKS = 1000,      /* in an array; whatever the cluster allows, its queue is finite too */
    SILENCE_LIMIT = 600,    /* seconds for which squeue may fail */
    SPARE_MINUTES = 2,      /* so that our time limit comes before Slurm's */
    FIRST_POLL = 250000,    /* microseconds */
    SLOWEST_POLL = 8000000, /* to spare the controller */
};

struct array {
    struct vb_progress *progress;
    const struct vb_farm *farm;
    char name[32]; /* of this runner's jobs, and of no others */
    size_t limit;
    struct vb_planned_run *runs[MOST_TASKS];
    size_t count;
};

static bool find_limit(struct array *array)
{
    static const char *const settings[] = {"\nMaxArraySize", "max_array_tasks"};
    char *configuration = vb_output_of((char *[]){"scontrol", "show", "config", NULL});

    if (configuration == NULL) {
        vb_complain("cannot reach Slurm: 'scontrol show config' failed");
        return false;
    }
    array->limit = MOST_TASKS;
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        const char *setting = strstr(configuration, settings[i]);
        const char *equals = setting != NULL ? strchr(setting, '=') : NULL;
        size_t limit = equals != NULL ? strtoul(equals + 1, NULL, 10) : MOST_TASKS;
        array->limit = limit < array->limit ? limit : array->limit;
    }
    free(configuration);
    if (array->limit == 0)
        vb_complain("this Slurm allows no job arrays: use --launcher srun");
    return array->limit > 0;
}

static void fill_array(struct array *array)
{
    struct vb_plan *plan = array->progress->plan;

    array->count = 0;
    for (size_t i = 0; i < plan->run_count && array->count < array->limit; i++) {
        if (plan->runs[i].outcome == VB_OUTCOME_PENDING)
            array->runs[array->count++] = &plan->runs[i];
    }
}

static char *write_script(const struct array *array)
{
    char *commands = NULL;
    size_t length;
    FILE *text = vb_allocated(open_memstream(&commands, &length));

    fputs("case $SLURM_ARRAY_TASK_ID in\n", text);
    for (size_t i = 0; i < array->count; i++) {
        char *command = vb_job_command(array->farm, array->runs[i]);
        fprintf(text, "%zu) %s ;;\n", i, command);
        free(command);
    }
    fputs("esac", text);
    fclose(text);
    return vb_write_script(array->farm, vb_text("array"), vb_allocated(commands));
}

/* Returns the job's ID, or NULL. */
static char *submit(struct array *array)
{
    const struct vb_plan *plan = array->progress->plan;
    char *script = write_script(array);

    if (script == NULL)
        return NULL;
    char *tasks = plan->options->jobs > 0
                      ? vb_text("--array=0-%zu%%%u", array->count - 1, plan->options->jobs)
                      : vb_text("--array=0-%zu", array->count - 1);
    char *time = vb_text("--time=%u", plan->selection.time_limit / 60 + SPARE_MINUTES);
    char *id = vb_output_of((char *[]){"sbatch", "--parsable", "--job-name", array->name, tasks,
                                       time, "--no-requeue", "--output=/dev/null", script, NULL});
    if (id == NULL)
        vb_complain("sbatch refused an array of %zu runs", array->count);
    free(time);
    free(tasks);
    free(script);
    return id;
}

static bool collect(struct array *array)
{
    for (size_t i = 0; i < array->count; i++) {
        struct vb_planned_run *run = array->runs[i];
        if (run->outcome == VB_OUTCOME_PENDING && vb_collect_job(array->farm, run) &&
            !vb_keep_outcome(array->progress, run))
            return false;
    }
    vb_show_progress(array->progress);
    return true;
}

/* The queue is asked first: a task that has left it, and has left no outcome, is lost. */
static bool await_array(struct array *array)
{
    double heard = vb_wall_clock();
    useconds_t pause = FIRST_POLL;

    for (bool queued = true; queued; pause += pause < SLOWEST_POLL ? pause / 16 : 0) {
        usleep(pause);
        char *queue = vb_output_of((char *[]){"squeue", "--all", "--noheader", "--format=%i",
                                              "--name", array->name, NULL});
        queued = queue == NULL || queue[0] != '\0';
        heard = queue != NULL ? vb_wall_clock() : heard;
        free(queue);
        if (!collect(array))
            return false;
        if (vb_wall_clock() - heard > SILENCE_LIMIT) {
            vb_complain("Slurm has not answered for %d s", SILENCE_LIMIT);
            return false;
        }
    }
    return true;
}

static bool run_array(struct array *array)
{
    fill_array(array);
    char *id = submit(array);
    bool going = id != NULL && await_array(array);

    for (size_t i = 0; going && i < array->count; i++) {
        struct vb_planned_run *run = array->runs[i];
        if (run->outcome != VB_OUTCOME_PENDING)
            continue;
        vb_lose_job(run, vb_text("the last was task %zu of Slurm job %s", i, id));
        going = run->outcome == VB_OUTCOME_PENDING || vb_keep_outcome(array->progress, run);
    }
    free(id);
    return going;
}

/* A shell that cancels our jobs when its input ends, as it does even if we are killed. */
static FILE *start_canceller(struct array *array)
{
    uint64_t unique;
    FILE *canceller = NULL;

    if (getrandom(&unique, sizeof unique, 0) == sizeof unique) {
        snprintf(array->name, sizeof array->name, "verbatim-%016" PRIx64, unique);
        char *command =
            vb_text("exec setsid sh -c 'read -r nothing; scancel --quiet --name %s'", array->name);
        canceller = popen(command, "we");
        free(command);
    }
    if (canceller == NULL)
        vb_complain("cannot start a shell: %s", strerror(errno));
    return canceller;
}

bool vb_run_on_slurm(struct vb_progress *progress, const struct vb_farm *farm)
{
    struct array array = {.progress = progress, .farm = farm};
    FILE *canceller = find_limit(&array) ? start_canceller(&array) : NULL;
    bool going = canceller != NULL;

    while (going && progress->pending > 0)
        going = run_array(&array);
    if (canceller != NULL)
        pclose(canceller);
    return going;
}
