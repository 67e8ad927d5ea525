/*
 * Tries each run with all mutants on that are still alive, and halves a group that fails. So the
 * survivors cost one pass of the suite between them. Only a mutant that fails alone is caught.
 */
#include "regress/json.h"
#include "regress/mutation/campaign.h"
#include "regress/process.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>

/* A group that is far slower than any run should be is halved, like one that fails. */
enum { LEAST_PATIENCE = 1000, GROUP_LEAST_SECONDS = 5, GROUP_CYCLES_A_SECOND = 3000 };

struct worker {
    struct vb_campaign *campaign;
    unsigned number;
    char *journal;
    json_t *run;
    enum vb_mode mode;
    bool is_sound[VB_MODES]; /* the run has passed with no mutant on */
    bool has_stopped;        /* having said why */
    double seconds;          /* since the last entry in the journal */
    int trials;
};

/* Ends with NULL. */
static char **settings_of(json_t *run, char *last)
{
    json_t *pinned = json_object_get(run, "pinned");
    char **settings = vb_allocated(calloc(json_array_size(pinned) + 2, sizeof *settings));
    size_t count = 0;

    for (; count < json_array_size(pinned); count++)
        settings[count] = vb_text("%s", json_string_value(json_array_get(pinned, count)) ?: "");
    settings[count] = last;
    return settings;
}

static char *list_numbers(json_t *const *group, size_t count)
{
    char *text = NULL;
    size_t length;
    FILE *list = vb_allocated(open_memstream(&text, &length));

    for (size_t i = 0; i < count; i++)
        fprintf(list, "%s%" PRIu64, i > 0 ? "," : "", vb_number_at(group[i], "number"));
    fclose(list);
    return vb_allocated(text);
}

/* With a log of steps, a lockstep failure is not run twice more for its diagnosis. */
static void execute(struct worker *worker, struct vb_planned_run *trial, double time_limit)
{
    const struct vb_mutation_options *options = worker->campaign->options;
    char **words = vb_invocation_words(&trial->invocation);
    struct vb_process process;
    size_t count = 0;

    while (words[count] != NULL)
        count++;
    free(words[count - 1]);
    words[count - 1] = vb_text("--step-log=/dev/null"); /* in place of --hits */

    worker->has_stopped = !vb_run_process(&process, options->simulator->path, words, time_limit);
    trial->seconds = vb_wall_clock() - process.started;
    if (!worker->has_stopped && vb_was_evicted(&process.remains)) {
        vb_complain("a run was killed from outside");
        worker->has_stopped = true;
    }
    if (!worker->has_stopped)
        vb_judge(trial, &process.remains);
    worker->seconds += trial->seconds;
    worker->trials++;
    vb_release_process(&process);
    vb_free_words(words);
}

/* A group that hangs is only to be halved, so it is not given the time that proves a hang. */
static char *short_patience(json_t *run)
{
    return vb_text("patience=%" PRIu64, 2 * vb_number_at(run, "cycles") + LEAST_PATIENCE);
}

static double time_limit_for(const struct worker *worker, size_t mutants)
{
    double whole = worker->campaign->options->time_limit;
    double cycles = (double)vb_number_at(worker->run, "cycles");

    return mutants > 1 ? fmin(whole, GROUP_LEAST_SECONDS + cycles / GROUP_CYCLES_A_SECOND) : whole;
}

/* Returns NULL if the run passed, and else {outcome, checker, message, reproduce}. */
static json_t *try_group(struct worker *worker, json_t *const *group, size_t count)
{
    json_t *run = worker->run;
    bool is_hurried = count > 1 && worker->mode == VB_WITHOUT_LOCKSTEP;
    char **settings = settings_of(run, is_hurried ? short_patience(run) : NULL);
    char *numbers = list_numbers(group, count);
    bool is_mixed = strcmp(vb_word_at(run, "peer"), vb_word_at(run, "format")) != 0;
    struct vb_planned_run trial = {
        .invocation = {
            .program = worker->campaign->options->simulator->name,
            .test = vb_word_at(run, "test"),
            .seed = strtoull(vb_word_at(run, "seed"), NULL, 10),
            .format = vb_word_at(run, "format"),
            .peer = is_mixed ? vb_word_at(run, "peer") : NULL,
            .dut = worker->mode == VB_WITH_LOCKSTEP ? "lockstep" : "rtl",
            .settings = (const char *const *)settings,
            .setting_count = json_array_size(json_object_get(run, "pinned")) + is_hurried,
        }};
    json_t *failure = NULL;

    setenv("VERBATIM_MUTANTS", numbers, 1);
    execute(worker, &trial, time_limit_for(worker, count));
    if (trial.message != NULL) {
        char *line = vb_invocation_line(&trial.invocation);
        failure = json_pack(
            "{s:s, s:s*, s:o, s:o}", "outcome", vb_outcome_name(trial.outcome), "checker",
            trial.checker, "message",
            vb_json_text(vb_text("%.*s", (int)strcspn(trial.message, "\n"), trial.message)),
            "reproduce", vb_json_text(vb_text("VERBATIM_MUTANTS=%s %s", numbers, line)));
        free(line);
    }
    vb_forget_outcome(&trial);
    vb_free_words(settings);
    free(numbers);
    return failure;
}

static void note(struct worker *worker, json_t *entry)
{
    json_object_set_new(entry, "seconds", json_real(worker->seconds));
    json_object_set_new(entry, "trials", json_integer(worker->trials));
    worker->seconds = 0;
    worker->trials = 0;
    worker->has_stopped |= !vb_add_to_journal(worker->campaign, worker->journal, entry);
}

/* Takes over the failure. */
static void convict(struct worker *worker, json_t *mutant, json_t *failure)
{
    json_t *own_failure = worker->is_sound[worker->mode] ? NULL : try_group(worker, NULL, 0);

    if (own_failure != NULL) {
        vb_complain("the netlist fails with no mutant on, so it can show nothing: %s\n  %s",
                    vb_word_at(own_failure, "message"), vb_word_at(own_failure, "reproduce"));
        worker->has_stopped = true;
    }
    worker->is_sound[worker->mode] = true;
    if (!worker->has_stopped)
        note(worker, json_pack("{s:O, s:{s:O}}", "mutant", json_object_get(mutant, "number"),
                               "found", vb_mode_keys[worker->mode], failure));
    json_decref(own_failure);
    json_decref(failure);
}

/* A run that passes in lockstep passes without it, so only those that lockstep ended are left. */
static bool is_on_trial(const struct worker *worker, json_t *mutant)
{
    return json_object_get(mutant, vb_mode_keys[worker->mode]) == NULL &&
           (worker->mode == VB_WITH_LOCKSTEP ||
            json_object_get(mutant, vb_mode_keys[VB_WITH_LOCKSTEP]) != NULL);
}

/* Returns whether the group passed. It need not be tried whole if it is known to fail. */
/* NOLINTNEXTLINE(misc-no-recursion): it halves */
static bool sift(struct worker *worker, json_t **group, size_t count, bool is_failing)
{
    size_t left = 0;

    worker->has_stopped = worker->has_stopped || !vb_catch_up(worker->campaign);
    for (size_t i = 0; i < count; i++) {
        if (is_on_trial(worker, group[i]))
            group[left++] = group[i];
    }
    if (left == 0 || worker->has_stopped)
        return false;
    if (left == 1 || left < count || !is_failing) {
        json_t *failure = try_group(worker, group, left);
        if (failure == NULL)
            return true;
        if (left == 1) {
            convict(worker, group[0], failure);
            return false;
        }
        json_decref(failure);
    }
    bool first_passed = sift(worker, group, left / 2, false);
    sift(worker, group + left / 2, left - left / 2, first_passed);
    return false;
}

static void do_run(struct worker *worker, size_t index)
{
    json_t *mutants = worker->campaign->mutants;
    size_t count = json_array_size(mutants);
    size_t start = count * worker->number / worker->campaign->options->workers;
    json_t **alive = vb_allocated(calloc(count + 1, sizeof(json_t *)));
    json_t **group = vb_allocated(calloc(count + 1, sizeof(json_t *)));
    size_t alive_count = 0;

    worker->run = json_array_get(worker->campaign->runs, index);
    worker->is_sound[VB_WITH_LOCKSTEP] = worker->is_sound[VB_WITHOUT_LOCKSTEP] = false;
    worker->mode = VB_WITH_LOCKSTEP;
    /* Workers start at different mutants, so that they seldom catch the same one. */
    for (size_t i = 0; i < count; i++) {
        json_t *mutant = json_array_get(mutants, (start + i) % count);
        if (is_on_trial(worker, mutant))
            alive[alive_count++] = mutant;
    }
    memcpy(group, alive, alive_count * sizeof(json_t *));
    sift(worker, group, alive_count, false);

    /* Those that have just failed in lockstep are likely to fail without it: each is tried alone.
     */
    worker->mode = VB_WITHOUT_LOCKSTEP;
    worker->is_sound[VB_WITHOUT_LOCKSTEP] = worker->is_sound[VB_WITH_LOCKSTEP];
    for (size_t i = 0; i < alive_count; i++)
        sift(worker, &alive[i], 1, false);
    for (size_t i = 0; i < count; i++)
        group[i] = json_array_get(mutants, (start + i) % count);
    sift(worker, group, count, false);

    if (!worker->has_stopped)
        note(worker, json_pack("{s:I}", "run", (json_int_t)index));
    free(group);
    free(alive);
}

bool vb_work_on_campaign(struct vb_campaign *campaign, unsigned number)
{
    struct worker worker = {campaign, number, .journal = vb_text("worker-%u", number)};

    signal(SIGCHLD, SIG_DFL);
    for (size_t i = number; i < json_array_size(campaign->runs) && !worker.has_stopped;
         i += campaign->options->workers) {
        if (json_object_get(json_array_get(campaign->runs, i), "done") == NULL)
            do_run(&worker, i);
    }
    free(worker.journal);
    return !worker.has_stopped;
}
