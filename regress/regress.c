#include "regress/regress.h"

#include "regress/collect.h"
#include "regress/files.h"
#include "regress/history.h"
#include "regress/investigate.h"
#include "regress/journal.h"
#include "regress/json.h"
#include "regress/local.h"
#include "regress/performance.h"
#include "regress/slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

static const struct writer {
    const char *name;
    unsigned mode;
    bool (*write)(const struct vb_report *report, FILE *file);
} writers[] = {
    {"results.json", 0666, vb_write_results_json},
    {"junit.xml", 0666, vb_write_junit},
    {"index.html", 0666, vb_write_html},
    {"rerun.sh", 0777, vb_write_rerun},
};

enum { REPORTS = sizeof writers / sizeof *writers };

/* Returns the open folder, which no other regression can have until it is closed, or -1. */
static int claim_folder(const char *path)
{
    bool is_writable = vb_make_folders(path) && access(path, W_OK | X_OK) == 0;
    int folder = is_writable ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

    if (folder < 0) {
        vb_complain("cannot write reports in '%s': %s", path, strerror(errno));
    } else if (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        vb_complain("another regression is running in '%s'", path);
        close(folder);
        return -1;
    }
    return folder;
}

/* Old reports go first, so that they are not taken for those of a run that was cut short. */
static bool remove_reports(const struct vb_plan *plan)
{
    for (size_t i = 0; i < REPORTS; i++) {
        if (!vb_remove_file(vb_text("%s/%s", plan->options->folder, writers[i].name)))
            return false;
    }
    return vb_remove_coverage_files(plan);
}

static bool write_reports(const struct vb_report *report)
{
    for (const struct writer *writer = writers; writer < writers + REPORTS; writer++) {
        struct vb_draft draft;
        if (!vb_begin_draft(&draft, vb_text("%s/%s", report->plan->options->folder, writer->name),
                            writer->mode) ||
            !vb_end_draft(&draft, writer->write(report, draft.file)))
            return false;
    }
    return true;
}

static bool take_earlier_results(struct vb_plan *plan)
{
    const struct vb_regress_options *options = plan->options;

    if (options->merge == NULL)
        return !options->resume || vb_read_journal(plan, options->folder);
    for (char *const *folder = options->merge; *folder != NULL; folder++) {
        if (!vb_read_journal(plan, *folder))
            return false;
    }
    for (struct vb_planned_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        if (run->outcome == VB_OUTCOME_PENDING) {
            run->outcome = VB_OUTCOME_LOST;
            run->message = vb_text("none of the merged folders has a result");
        }
    }
    return true;
}

static bool run_on_farm(struct vb_progress *progress)
{
    struct vb_plan *plan = progress->plan;
    struct vb_farm farm;
    bool going = vb_open_farm(&farm, plan);

    /* Some may have finished after the last runner stopped. */
    for (size_t i = 0; going && i < plan->run_count; i++) {
        if (plan->runs[i].outcome == VB_OUTCOME_PENDING && vb_collect_job(&farm, &plan->runs[i]))
            going = vb_keep_outcome(progress, &plan->runs[i]);
    }
    going = going && (plan->options->slurm ? vb_run_on_slurm(progress, &farm)
                                           : vb_run_locally(progress, &farm));
    vb_close_farm(&farm);
    return going;
}

static bool run_the_rest(struct vb_plan *plan)
{
    const struct vb_regress_options *options = plan->options;
    struct vb_progress progress;

    if (!options->resume)
        vb_clear_farm(plan);
    FILE *journal = vb_start_journal(plan);
    if (journal == NULL)
        return false;
    vb_start_progress(&progress, plan, journal);
    bool ran = options->slurm || options->launcher != NULL ? run_on_farm(&progress)
                                                           : vb_run_locally(&progress, NULL);
    vb_clear_progress(&progress);
    fclose(journal);
    if (ran)
        vb_clear_farm(plan);
    else
        vb_complain("stopped with %zu runs to go: --resume finishes them", progress.pending);
    return ran;
}

/* Trouble with the history or the kept files costs the exit status, but not the reports. */
static enum vb_verdict conclude(struct vb_plan *plan, struct vb_triage *triage,
                                struct vb_history *history)
{
    struct vb_report report = {.plan = plan, .triage = triage};

    vb_group_failures(triage, plan);
    vb_collect_coverage(plan);
    bool is_whole = vb_investigate(triage, plan);
    json_t *performance = vb_measure_performance(plan);
    vb_record_runs(history, plan);
    vb_consult_history(history, plan, triage);
    report.results = vb_describe_results(plan, triage, performance);
    vb_record_figures(history, report.results);
    report.trends = vb_read_trends(history);
    is_whole &= vb_write_coverage_files(plan) && write_reports(&report) && !history->failed;
    vb_finish_table(&report);

    const char *status = is_whole ? vb_word_at(report.results, "status") : "";
    enum vb_verdict verdict = strcmp(status, "pass") == 0   ? VB_PASSED
                              : strcmp(status, "fail") == 0 ? VB_FAILED
                                                            : VB_COULD_NOT_RUN;
    json_decref(report.results);
    json_decref(report.trends);
    return verdict;
}

static enum vb_verdict carry_out(struct vb_plan *plan, struct vb_triage *triage)
{
    int folder = claim_folder(plan->options->folder);
    enum vb_verdict verdict = VB_COULD_NOT_RUN;
    struct vb_history history;

    if (folder < 0)
        return VB_COULD_NOT_RUN;
    if (vb_open_history(&history, plan->options) && take_earlier_results(plan) &&
        remove_reports(plan) && run_the_rest(plan))
        verdict = conclude(plan, triage, &history);
    vb_close_history(&history);
    close(folder);
    return verdict;
}

enum vb_verdict vb_regress(const struct vb_regress_options *options)
{
    struct vb_selection selection = options->selection;
    enum vb_verdict verdict = VB_COULD_NOT_RUN;
    json_t *recalled = NULL;
    struct vb_triage triage;
    struct vb_plan plan;

    /* If whoever started us ignores SIGCHLD, the exit statuses would be lost. */
    signal(SIGCHLD, SIG_DFL);
    if (options->merge != NULL)
        selection.shard = selection.shards = 1;
    if (options->merge != NULL || options->resume) {
        recalled =
            vb_recall_selection(&selection, options->resume ? options->folder : options->merge[0]);
        if (recalled == NULL)
            return VB_COULD_NOT_RUN;
    }
    bool planned = vb_make_plan(&plan, options, &selection);
    if (vb_start_triage(&triage, options) && planned)
        verdict = carry_out(&plan, &triage);
    vb_free_triage(&triage);
    vb_free_plan(&plan);
    json_decref(recalled);
    return verdict;
}
