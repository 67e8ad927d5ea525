#include "regress/investigate.h"

#include "regress/json.h"
#include "regress/keep.h"
#include "regress/process.h"
#include "regress/shrink.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_GROUPS_RERUN = 10,
    MAX_FILE_MIB = 32,
    WAVES_LEAD_CYCLES = 2000,
    MAX_CAUSE_LEAD_CYCLES = 20000,
};

/* The part of its time that a group may spend on shrinking. The rest is for the shrunk run's files.
 */
static const double SHRINKING_SHARE = 0.8;

struct inquiry {
    const struct vb_plan *plan;
    const struct vb_failure_group *group;
    size_t number; /* of the group, from 1 */
    double deadline;
    char *program; /* the kept one */
    char *step_log;
    struct vb_planned_run latest; /* of the reruns that failed in the group's way */
};

/* The group's run, with `steps` in place of any such setting unless it is NULL. Free its settings.
 */
static struct vb_invocation invocation_of(const struct inquiry *inquiry, const char *steps)
{
    const struct vb_invocation *whole = &inquiry->group->shortest->invocation;
    const char **settings = vb_allocated(calloc(whole->setting_count + 1, sizeof *settings));
    struct vb_invocation invocation = *whole;

    invocation.settings = settings;
    invocation.setting_count = 0;
    for (size_t i = 0; i < whole->setting_count; i++) {
        if (steps == NULL || strncmp(whole->settings[i], "steps=", strlen("steps=")) != 0)
            settings[invocation.setting_count++] = whole->settings[i];
    }
    if (steps != NULL)
        settings[invocation.setting_count++] = steps;
    return invocation;
}

static char *command_of(const struct inquiry *inquiry, const char *program, const char *steps)
{
    struct vb_invocation invocation = invocation_of(inquiry, steps);

    invocation.program = program;
    char *line = vb_invocation_line(&invocation);
    free((void *)invocation.settings);
    return line;
}

static bool fails_alike(const struct inquiry *inquiry, const struct vb_planned_run *run)
{
    char *signature = vb_has_failed(run) ? vb_signature(run) : NULL;
    bool is_alike = signature != NULL && strcmp(signature, inquiry->group->signature) == 0;

    free(signature);
    return is_alike;
}

/* Runs the kept program. The options are shell text, in which $0 is the path. */
static enum vb_trial rerun(struct inquiry *inquiry, const char *steps, const char *options,
                           char *path)
{
    double limit = inquiry->deadline - vb_wall_clock();
    if (limit <= 0)
        return VB_OUT_OF_TIME;

    struct vb_planned_run run = {.invocation = inquiry->group->shortest->invocation};
    struct vb_process process;
    char *command = command_of(inquiry, inquiry->program, steps);
    char *script = vb_text("trap '' XFSZ; ulimit -c 0; ulimit -f %d; exec %s --json %s",
                           MAX_FILE_MIB * (1 << 20) / 512, command, options);
    if (vb_run_process(&process, "/bin/sh", (char *[]){"sh", "-c", script, path, NULL}, limit))
        vb_judge(&run, &process.remains);
    vb_release_process(&process);
    free(script);
    free(command);

    if (fails_alike(inquiry, &run)) {
        vb_forget_outcome(&inquiry->latest);
        inquiry->latest = run;
        return VB_STILL_FAILS;
    }
    enum vb_trial trial = run.outcome == VB_OUTCOME_TIMEOUT ? VB_OUT_OF_TIME : VB_FAILS_NO_MORE;
    vb_forget_outcome(&run);
    return trial;
}

/* A message may name an earlier cycle as the cause, as that of a lockstep mismatch does. */
static uint64_t first_cycle_of_waves(const struct vb_planned_run *run)
{
    uint64_t first = run->failure_cycle;

    for (const char *at = run->message; (at = strstr(at, "cycle ")) != NULL;) {
        at += strlen("cycle ");
        char *end;
        uint64_t cycle = strtoull(at, &end, 10);
        if (end != at && cycle < first && run->failure_cycle - cycle <= MAX_CAUSE_LEAD_CYCLES)
            first = cycle;
    }
    return first > WAVES_LEAD_CYCLES ? first - WAVES_LEAD_CYCLES : 0;
}

static void add_note(json_t *findings, char *note)
{
    json_object_set_new(findings, "note", vb_json_text(note));
}

/* Lists the files that a rerun left. Returns false if one of them was cut off. */
static bool list_files(json_t *findings, const struct vb_plan *plan, const char *stem)
{
    static const char *const kinds[][2] = {
        {"waves", "fst"}, {"save_file", "gtkw"}, {"capture", "pcap"}, {"trace", "trace.txt"}};
    json_t *files = json_object();
    bool are_whole = true;

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        char *file = vb_text("%s.%s", stem, kinds[i][1]);
        char *path = vb_kept_path(plan, file);
        struct stat status;
        if (stat(path, &status) == 0 && status.st_size > 0) {
            json_object_set_new(files, kinds[i][0], vb_json_text(vb_kept_name(plan, file)));
            are_whole &= status.st_size < MAX_FILE_MIB << 20;
        }
        free(path);
        free(file);
    }
    json_object_set_new(findings, "files", files);
    return are_whole;
}

/* Reruns with waves, capture and trace. `expected` says where the run will fail. */
static enum vb_trial record(struct inquiry *inquiry, const char *steps,
                            const struct vb_planned_run *expected, json_t *findings)
{
    char *stem = vb_text("%zu%s", inquiry->number, steps ? "-shrunk" : "");
    char *path = vb_kept_path(inquiry->plan, stem);
    bool has_waves =
        expected->outcome == VB_OUTCOME_FAIL && strcmp(expected->invocation.dut, "model") != 0;
    char *waves = has_waves ? vb_text("--waves \"$0.fst\" --waves-from %" PRIu64,
                                      first_cycle_of_waves(expected))
                            : vb_text("%s", "");
    char *options = vb_text("%s --pcap \"$0.pcap\" --trace 2>\"$0.trace.txt\"", waves);
    enum vb_trial trial = rerun(inquiry, steps, options, path);
    bool are_whole = list_files(findings, inquiry->plan, stem);

    if (!are_whole)
        add_note(findings, vb_text("A file was cut off at %d MiB.", MAX_FILE_MIB));
    else if (trial == VB_OUT_OF_TIME)
        add_note(findings, vb_text("The rerun was stopped at the triage limit."));
    else if (trial == VB_FAILS_NO_MORE)
        add_note(findings, vb_text("The rerun did not fail in the same way."));
    /* Waves that were never closed cannot be opened. */
    if (json_object_get(json_object_get(findings, "files"), "save_file") == NULL)
        json_object_del(json_object_get(findings, "files"), "waves");
    free(options);
    free(waves);
    free(path);
    free(stem);
    /* A run that cannot write its files gives no result. */
    return are_whole ? trial : VB_STILL_FAILS;
}

static enum vb_trial log_steps(struct inquiry *inquiry, const char *setting, struct vb_steps *taken)
{
    enum vb_trial trial = rerun(inquiry, setting, "--step-log \"$0\"", inquiry->step_log);

    *taken = vb_read_step_log(inquiry->step_log);
    unlink(inquiry->step_log);
    return trial;
}

static enum vb_trial try_steps(void *inquiry, struct vb_steps *steps)
{
    char *setting = vb_steps_as_setting(steps);
    struct vb_steps taken;
    enum vb_trial trial = log_steps(inquiry, setting, &taken);

    if (taken.count > 0 && taken.count < steps->count) {
        memcpy(steps->items, taken.items, taken.count * sizeof *taken.items);
        steps->count = taken.count;
    }
    free(taken.items);
    free(setting);
    return trial;
}

static void describe_case(json_t *findings, const struct inquiry *inquiry, const char *steps)
{
    struct vb_invocation invocation = invocation_of(inquiry, steps);
    json_t *settings = json_array();

    for (size_t i = 0; i < invocation.setting_count; i++)
        json_array_append_new(settings, json_string(invocation.settings[i]));
    json_object_set_new(findings, "settings", settings);
    json_object_set_new(findings, "reproduce", vb_json_text(vb_invocation_line(&invocation)));
    json_object_set_new(findings, "reproduce_kept",
                        vb_json_text(command_of(inquiry, inquiry->program, steps)));
    free((void *)invocation.settings);
}

static json_t *describe_shrunk(struct inquiry *inquiry, const struct vb_steps *steps)
{
    char *setting = vb_steps_as_setting(steps);
    json_t *shrunk = vb_allocated(json_pack("{s:o}", "steps", vb_count_steps(steps)));

    describe_case(shrunk, inquiry, setting);
    record(inquiry, setting, &inquiry->latest, shrunk);
    json_object_set_new(shrunk, "cycle", json_integer((json_int_t)inquiry->latest.failure_cycle));
    json_object_set_new(shrunk, "message", json_string(inquiry->latest.message));
    free(setting);
    return shrunk;
}

static void shrink(struct inquiry *inquiry, json_t *findings)
{
    double deadline = inquiry->deadline;
    struct vb_steps steps;

    inquiry->deadline -= (deadline - vb_wall_clock()) * (1 - SHRINKING_SHARE);
    if (log_steps(inquiry, NULL, &steps) == VB_STILL_FAILS && steps.count > 0) {
        size_t count = steps.count;
        json_object_set_new(findings, "steps", vb_count_steps(&steps));
        bool is_minimal = vb_shrink(&steps, try_steps, inquiry);
        inquiry->deadline = deadline;
        if (steps.count < count) {
            json_t *shrunk = describe_shrunk(inquiry, &steps);
            json_object_set_new(shrunk, "is_minimal", json_boolean(is_minimal));
            json_object_set_new(findings, "shrunk", shrunk);
        }
    }
    free(steps.items);
}

static void inquire(struct inquiry *inquiry, json_t *findings)
{
    const struct vb_planned_run *run = inquiry->group->shortest;

    describe_case(findings, inquiry, NULL);
    if (run->outcome == VB_OUTCOME_TIMEOUT) {
        add_note(findings, vb_text("A timeout is not rerun."));
    } else if (inquiry->number > MAX_GROUPS_RERUN) {
        add_note(findings, vb_text("Only the first %d groups are rerun.", MAX_GROUPS_RERUN));
    } else if (vb_wall_clock() >= inquiry->deadline) {
        add_note(findings, vb_text("The triage limit left no time for a rerun."));
    } else {
        fprintf(stderr, "Rerunning and shrinking failure group %zu\n", inquiry->number);
        if (record(inquiry, NULL, run, findings) == VB_STILL_FAILS &&
            run->outcome != VB_OUTCOME_ERROR)
            shrink(inquiry, findings);
    }
}

bool vb_investigate(struct vb_triage *triage, const struct vb_plan *plan)
{
    size_t reruns = triage->group_count < MAX_GROUPS_RERUN ? triage->group_count : MAX_GROUPS_RERUN;
    bool is_kept = triage->group_count == 0 || vb_keep_failures(plan);
    double end = vb_wall_clock() + (is_kept ? plan->options->triage_limit : 0);

    for (size_t i = 0; i < triage->group_count; i++) {
        struct vb_failure_group *group = &triage->groups[i];
        double now = vb_wall_clock();
        struct inquiry inquiry = {
            .plan = plan,
            .group = group,
            .number = i + 1,
            /* What a group does not use is shared by those after it. */
            .deadline = i < reruns ? now + (end - now) / (double)(reruns - i) : now,
            .program = vb_kept_program(plan, group->shortest->configuration),
            .step_log = vb_kept_path(plan, "steps.txt"),
        };
        inquire(&inquiry, group->findings);
        vb_forget_outcome(&inquiry.latest);
        free(inquiry.program);
        free(inquiry.step_log);
    }
    return is_kept;
}
