/* rerun.sh, which repeats every run that failed. */
#include "regress/report.h"
#include "regress/text.h"

#include <unistd.h>

bool vb_write_rerun(const struct vb_plan *plan, const struct vb_triage *triage, FILE *file)
{
    char *folder = getcwd(NULL, 0);
    char *enter = vb_shell_line((char *[]){"cd", folder != NULL ? folder : ".", NULL});

    (void)triage;
    fprintf(file, "#!/bin/sh\n# Repeats the runs that failed, with any options given here.\n");
    fprintf(file, "%s || exit 2\nstatus=0\n", enter);
    for (size_t i = 0; i < plan->run_count; i++) {
        if (!vb_has_failed(&plan->runs[i]))
            continue;
        char *line = vb_invocation_line(&plan->runs[i].invocation);
        fprintf(file, "timeout --foreground %u %s \"$@\" || status=1\n", plan->selection.time_limit,
                line);
        free(line);
    }
    free(enter);
    free(folder);
    return fputs("exit $status\n", file) != EOF;
}
