/* Starts the workers, here or through Slurm, then the prover, and then reports. */
#include "regress/files.h"
#include "regress/json.h"
#include "regress/mutation/campaign.h"
#include "regress/mutation/tally.h"
#include "regress/process.h"

#include <math.h>
#include <signal.h>

enum { PROGRESS_SECONDS = 60 };

static size_t count_with(json_t *list, const char *key)
{
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(list); i++)
        count += json_object_get(json_array_get(list, i), key) != NULL;
    return count;
}

static void show_progress(const struct vb_campaign *campaign)
{
    fprintf(campaign->options->table,
            "%zu of %zu runs done; %zu of %zu mutants have failed, %zu of them without lockstep\n",
            count_with(campaign->runs, "done"), json_array_size(campaign->runs),
            count_with(campaign->mutants, vb_mode_keys[VB_WITH_LOCKSTEP]),
            json_array_size(campaign->mutants),
            count_with(campaign->mutants, vb_mode_keys[VB_WITHOUT_LOCKSTEP]));
    fflush(campaign->options->table);
}

/* srun waits for its task, and cancels it when it is told to stop. */
static bool start_worker(const struct vb_mutation_options *options, unsigned number,
                         struct vb_process *process)
{
    char *own = vb_shell_line(options->command);
    char *command =
        vb_text("exec %s%s --worker %u --jobs %u",
                options->slurm ? "srun --ntasks=1 --job-name=verbatim-mutate --quiet " : "", own,
                number, options->workers);
    bool started =
        vb_start_process(process, "/bin/sh", (char *[]){"sh", "-c", command, NULL}, SIGTERM);

    free(command);
    free(own);
    return started;
}

static bool has_ended(struct vb_process *process, unsigned number)
{
    if (process->id == 0)
        return true;
    if (!vb_process_has_ended(process, INFINITY))
        return false;
    if (process->remains.wait_status != 0) {
        char *words = vb_with_last_words(vb_text("worker %u stopped", number), &process->remains);
        vb_complain("%s", words);
        free(words);
    }
    return true;
}

static bool run_workers(struct vb_campaign *campaign)
{
    unsigned workers = campaign->options->workers;
    struct vb_process *processes = vb_allocated(calloc(workers, sizeof *processes));
    double shown = vb_wall_clock();
    bool going = true;

    signal(SIGCHLD, SIG_DFL);
    for (unsigned i = 0; going && i < workers; i++)
        going = start_worker(campaign->options, i, &processes[i]);
    for (unsigned ended = 0; going && ended < workers;) {
        vb_await_processes();
        ended = 0;
        for (unsigned i = 0; i < workers; i++)
            ended += has_ended(&processes[i], i);
        if (vb_wall_clock() - shown > PROGRESS_SECONDS) {
            going = vb_catch_up(campaign);
            show_progress(campaign);
            shown = vb_wall_clock();
        }
    }
    for (unsigned i = 0; i < workers; i++)
        vb_release_process(&processes[i]);
    free(processes);
    return going && vb_catch_up(campaign);
}

static bool lists_number(const char *lines, const char *number)
{
    char *padded = vb_text("\n%s\n", lines), *wanted = vb_text("\n%s\n", number);
    bool is_listed = strstr(padded, wanted) != NULL;

    free(wanted);
    free(padded);
    return is_listed;
}

/* Frees the numbers, which follow the prover and the sample. */
static bool ask_prover(struct vb_campaign *campaign, char **words)
{
    char *proved = vb_output_of(words);
    bool going = proved != NULL;

    if (!going)
        vb_complain("'%s' failed", words[0]);
    for (char **number = words + 2; *number != NULL; number++) {
        going = going &&
                vb_add_to_journal(campaign, "prover",
                                  json_pack("{s:I, s:{s:b}}", "mutant", strtoll(*number, NULL, 10),
                                            "found", "proved", lists_number(proved, *number)));
        free(*number);
        *number = NULL;
    }
    free(proved);
    return going;
}

/* It is asked of those that were caught too, which tests the prover. */
static bool try_to_prove(struct vb_campaign *campaign)
{
    size_t count = 0, mutants = json_array_size(campaign->mutants);
    char **words = vb_allocated(calloc(2 + mutants + 1, sizeof *words));

    words[0] = (char *)campaign->options->prover;
    words[1] = (char *)campaign->options->sample;
    for (size_t i = 0; i < mutants; i++) {
        if (json_object_get(json_array_get(campaign->mutants, i), "proved") == NULL)
            words[2 + count++] = vb_text("%zu", i + 1);
    }
    bool going = count == 0 || ask_prover(campaign, words);
    free(words);
    return going;
}

static bool write_report(json_t *report, const char *path)
{
    struct vb_draft draft;

    return vb_begin_draft(&draft, vb_text("%s", path), 0666) &&
           vb_end_draft(&draft, json_dumpf(report, draft.file,
                                           JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0 &&
                                    fputc('\n', draft.file) != EOF);
}

enum vb_verdict vb_measure_mutants(struct vb_campaign *campaign)
{
    const struct vb_mutation_options *options = campaign->options;
    size_t runs = json_array_size(campaign->runs);

    /* An earlier report must not be taken for that of a measurement that is cut short. */
    if (!vb_remove_file(vb_text("%s", options->report_path)))
        return VB_COULD_NOT_RUN;
    show_progress(campaign);
    if (count_with(campaign->runs, "done") < runs && !run_workers(campaign))
        return VB_COULD_NOT_RUN;
    if (count_with(campaign->runs, "done") < runs) {
        vb_complain("stopped with %zu runs to go: the same command finishes them",
                    runs - count_with(campaign->runs, "done"));
        return VB_COULD_NOT_RUN;
    }
    if (options->prover != NULL && !try_to_prove(campaign))
        return VB_COULD_NOT_RUN;

    json_t *report = vb_tally_mutants(campaign);
    bool is_written = write_report(report, options->report_path);
    bool is_sound = strcmp(vb_word_at(report, "status"), "pass") == 0;
    vb_print_mutation(report, options->table);
    json_decref(report);
    return !is_written ? VB_COULD_NOT_RUN : is_sound ? VB_PASSED : VB_FAILED;
}
