/* The two scripts that repeat every run that failed: with the programs of today, and of then. */
#include "regress/files.h"
#include "regress/report.h"
#include "regress/text.h"

static bool write_runs(const struct vb_plan *plan, bool uses_kept, FILE *file)
{
    fputs("status=0\n", file);
    for (const struct vb_planned_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        if (!vb_has_failed(run))
            continue;
        struct vb_invocation invocation = run->invocation;
        char *kept = vb_text("verbatim-%s", vb_build.configurations[run->configuration]);
        invocation.program = uses_kept ? kept : invocation.program;
        char *line = vb_invocation_line(&invocation);
        fprintf(file, "timeout --foreground %u %s%s \"$@\" || status=1\n",
                plan->selection.time_limit, uses_kept ? "\"$kept\"/" : "", line);
        free(line);
        free(kept);
    }
    return fputs("exit $status\n", file) != EOF;
}

bool vb_write_rerun(const struct vb_report *report, FILE *file)
{
    char *folder = vb_absolute_path(".");
    char *enter = vb_shell_line((char *[]){"cd", folder, NULL});

    fprintf(file, "#!/bin/sh\n# Repeats the runs that failed, with any options given here.\n");
    fprintf(file, "%s || exit 2\n", enter);
    free(enter);
    free(folder);
    return write_runs(report->plan, false, file);
}

bool vb_write_kept_rerun(const struct vb_plan *plan, FILE *file)
{
    fprintf(file,
            "#!/bin/sh\n# Repeats the runs that failed at commit %s,\n"
            "# with the programs of then and any options given here.\n"
            "kept=$(dirname \"$0\")\n",
            vb_build.commit);
    return write_runs(plan, true, file);
}
