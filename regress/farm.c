#include "regress/farm.h"

#include "regress/files.h"
#include "regress/journal.h"
#include "regress/process.h"
#include "regress/text.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 3 };

static char *folder_in(const char *results)
{
    return vb_text("%s/verbatim-jobs", results);
}

static char *program_path(const struct vb_farm *farm, unsigned configuration)
{
    return vb_text("%s/verbatim-%s", farm->folder, vb_build.configurations[configuration]);
}

/* Named for the build and the run, so that a straggler of another night is not taken for it. */
static char *outcome_path(const struct vb_farm *farm, const struct vb_planned_run *run)
{
    const struct vb_plan *plan = farm->plan;

    return vb_text("%s/%016" PRIx64 "-%s-%zu.json", farm->folder,
                   plan->build_digest ^ plan->runs_digest, run->invocation.dut, run->number);
}

bool vb_open_farm(struct vb_farm *farm, const struct vb_plan *plan)
{
    char *folder = folder_in(plan->options->folder);

    *farm = (struct vb_farm){plan, vb_make_folders(folder) ? realpath(folder, NULL) : NULL};
    bool opened = farm->folder != NULL;
    if (!opened)
        vb_complain("cannot make '%s': %s", folder, strerror(errno));
    free(folder);
    for (unsigned i = 0; opened && i < vb_build.configuration_count; i++)
        opened = plan->programs[i].path == NULL ||
                 vb_copy_program(plan->programs[i].path, program_path(farm, i));
    return opened;
}

void vb_close_farm(struct vb_farm *farm)
{
    free(farm->folder);
}

void vb_clear_farm(const struct vb_plan *plan)
{
    vb_remove_folder(folder_in(plan->options->folder));
}

char *vb_job_command(const struct vb_farm *farm, const struct vb_planned_run *run)
{
    char *program = program_path(farm, run->configuration);
    char *outcome = outcome_path(farm, run);
    char *job = vb_shell_line((char *[]){program, "regress", "--job", outcome, NULL});
    char **words = vb_invocation_words(&run->invocation);
    char *arguments = vb_shell_line(words + 1);
    char *command = vb_text("exec %s --time-limit %u -- verbatim %s", job,
                            farm->plan->selection.time_limit, arguments);

    free(arguments);
    vb_free_words(words);
    free(job);
    free(outcome);
    free(program);
    return command;
}

char *vb_write_script(const struct vb_farm *farm, char *name, char *commands)
{
    char *path = vb_text("%s/%s.sh", farm->folder, name);
    struct vb_draft script;
    bool written = vb_begin_draft(&script, vb_text("%s", path), 0777) &&
                   vb_end_draft(&script, fprintf(script.file, "#!/bin/sh\n%s\n", commands) > 0);

    free(name);
    free(commands);
    if (written)
        return path;
    free(path);
    return NULL;
}

bool vb_collect_job(const struct vb_farm *farm, struct vb_planned_run *run)
{
    char *path = outcome_path(farm, run);
    json_t *line = json_load_file(path, 0, NULL);
    bool collected = vb_take_outcome(run, line);

    json_decref(line);
    free(path);
    return collected;
}

void vb_lose_job(struct vb_planned_run *run, char *cause)
{
    if (++run->lost_attempts >= MOST_ATTEMPTS) {
        char *message = vb_text("no result in %u attempts; %s", run->lost_attempts, cause);
        run->outcome = VB_OUTCOME_LOST;
        run->message = vb_printable(message);
        free(message);
    }
    free(cause);
}

enum vb_verdict vb_run_job(const char *path, char *const *words, unsigned time_limit,
                           const char *result_path)
{
    struct vb_planned_run run = {.invocation.test = words[2]};
    struct vb_process process;
    struct vb_draft result;

    signal(SIGCHLD, SIG_DFL);
    bool ran = vb_run_process(&process, path, words, time_limit);
    if (ran && vb_was_evicted(&process.remains)) {
        vb_complain("the run was killed from outside");
        ran = false;
    }
    if (ran) {
        run.seconds = vb_wall_clock() - process.started;
        vb_judge(&run, &process.remains);
        ran = vb_begin_draft(&result, vb_text("%s", result_path), 0666) &&
              vb_end_draft(&result, vb_write_outcome(&run, 0, result.file));
    }
    vb_release_process(&process);
    vb_forget_outcome(&run);
    return ran ? VB_PASSED : VB_COULD_NOT_RUN;
}
