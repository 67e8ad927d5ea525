/* Results in words, for the terminal and the reports alike. */
#include "regress/files.h"
#include "regress/json.h"
#include "regress/report.h"

#include <inttypes.h>
#include <sys/param.h>

enum { COMMIT_DIGITS = 12 };

char *vb_tally_text(const struct vb_tally *tally)
{
    if (tally->lost > 0)
        return vb_text("%zu passed, %zu failed, %zu lost", tally->passed, tally->failed,
                       tally->lost);
    return vb_text("%zu passed, %zu failed", tally->passed, tally->failed);
}

char *vb_run_name(const struct vb_plan *plan, const struct vb_planned_run *run)
{
    return vb_text("%s, %s, %s, seed %" PRIu64 "%s", run->invocation.test,
                   vb_build.configurations[run->configuration], plan->pairings[run->pairing].name,
                   run->invocation.seed, run->is_pinned ? ", pinned" : "");
}

char *vb_run_cause(const struct vb_planned_run *run)
{
    if (run->outcome == VB_OUTCOME_FAIL)
        return vb_text("%s at cycle %" PRIu64, run->checker, run->failure_cycle);
    return vb_text("%s", vb_outcome_name(run->outcome));
}

char *vb_counts_text(json_t *counts)
{
    const char *separator = "";
    char *text = NULL;
    size_t length;
    FILE *list = vb_allocated(open_memstream(&text, &length));
    const char *kind;
    json_t *count;

    json_object_foreach(counts, kind, count)
    {
        fprintf(list, "%s%lld %s%s", separator, json_integer_value(count), kind,
                json_integer_value(count) == 1 ? "" : "s");
        separator = ", ";
    }
    fputs(json_object_size(counts) == 0 ? "no steps" : "", list);
    fclose(list);
    return vb_allocated(text);
}

char *vb_night_text(json_t *regression)
{
    const char *commit = vb_word_at(regression, "commit");

    return vb_text("commit %.*s%s, %.10s", (int)MIN(strcspn(commit, "+"), COMMIT_DIGITS), commit,
                   strchr(commit, '+') != NULL ? " with local changes" : "",
                   vb_word_at(regression, "finished"));
}

char *vb_absence_text(json_t *absent)
{
    const char *verdict = strcmp(vb_word_at(absent, "status"), "fixed") == 0 ? "Fixed" : "Not seen";

    if (vb_text_at(absent, "ticket") == NULL)
        return vb_text("%s: %s", verdict, vb_word_at(absent, "signature"));
    return vb_text("%s (%s): %s", verdict, vb_word_at(absent, "ticket"),
                   vb_word_at(absent, "signature"));
}

char *vb_group_command(const struct vb_plan *plan, const char *command, size_t number)
{
    char *group = vb_text("%zu", number);
    char *folder = vb_absolute_path(plan->options->folder);
    char *line = vb_shell_line(
        (char *[]){(char *)plan->options->simulator.name, (char *)command, folder, group, NULL});

    free(folder);
    free(group);
    return line;
}
