/* rerun.sh, which repeats every run that failed. */
#include "regress/files.h"
#include "regress/investigate.h"
#include "regress/report.h"
#include "regress/text.h"

static const char start[] =
    "#!/bin/sh\n"
    "# Repeats the runs that failed, passing on any options of `verbatim run`. It uses the "
    "programs as\n"
    "# they are now, or, with --kept as the first option, the copies of those that failed.\n"
    "kept=\n"
    "if [ \"$1\" = --kept ]; then\n"
    "    kept=$(dirname \"$(realpath \"$0\")\")/" VB_FAILURES_FOLDER "\n"
    "    shift\n"
    "fi\n"
    "status=0\n"
    "repeat() {\n"
    "    program=${kept:+$kept/verbatim-$1}\n"
    "    program=${program:-$2}\n"
    "    shift 2\n"
    "    timeout --foreground \"$time_limit\" \"$program\" \"$@\" || status=1\n"
    "}\n";

bool vb_write_rerun(const struct vb_report *report, FILE *file)
{
    const struct vb_plan *plan = report->plan;
    char *folder = vb_absolute_path(".");
    char *enter = vb_shell_line((char *[]){"cd", folder, NULL});

    fprintf(file, "%stime_limit=%u\n[ -n \"$kept\" ] || %s || exit 2\n", start,
            plan->selection.time_limit, enter);
    for (const struct vb_planned_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        if (!vb_has_failed(run))
            continue;
        char *line = vb_invocation_line(&run->invocation);
        fprintf(file, "repeat %s %s \"$@\"\n", vb_build.configurations[run->configuration], line);
        free(line);
    }
    free(enter);
    free(folder);
    return fputs("exit $status\n", file) != EOF;
}
