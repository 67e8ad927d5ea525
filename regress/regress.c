#include "regress/regress.h"

#include "regress/local.h"
#include "regress/report.h"
#include "regress/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct report {
    const char *name;
    bool (*write)(const struct vb_plan *plan, FILE *file);
} reports[] = {
    {"results.json", vb_write_results_json},
    {"junit.xml", vb_write_junit},
    {"index.html", vb_write_html},
};

enum { REPORTS = sizeof reports / sizeof *reports };

static bool make_folders(const char *path)
{
    bool made = true;

    for (size_t length = 0; made && path[length] != '\0';) {
        length += 1 + strcspn(path + length + 1, "/");
        char *part = vb_text("%.*s", (int)length, path);
        made = mkdir(part, 0777) == 0 || errno == EEXIST;
        free(part);
    }
    return made;
}

/* Old reports go first, so that they are not taken for those of a run that was cut short. */
static bool clear_folder(const char *folder)
{
    bool cleared = make_folders(folder) && access(folder, W_OK | X_OK) == 0;

    for (size_t i = 0; cleared && i < REPORTS; i++) {
        char *path = vb_text("%s/%s", folder, reports[i].name);
        cleared = unlink(path) == 0 || errno == ENOENT;
        free(path);
    }
    if (!cleared)
        vb_complain("cannot write reports in '%s': %s", folder, strerror(errno));
    return cleared;
}

static bool write_report(const struct vb_plan *plan, const struct report *report)
{
    char *path = vb_text("%s/%s", plan->options->folder, report->name);
    FILE *file = fopen(path, "w");
    bool written = file != NULL && report->write(plan, file) && !ferror(file);

    if (file != NULL && fclose(file) != 0)
        written = false;
    if (!written) {
        vb_complain("cannot write '%s': %s", path, strerror(errno));
        unlink(path);
    }
    free(path);
    return written;
}

static void show_progress(void *table)
{
    vb_extend_table(table);
}

static enum vb_verdict carry_out(struct vb_plan *plan)
{
    struct vb_table table;

    if (!clear_folder(plan->options->folder))
        return VB_COULD_NOT_RUN;
    vb_start_table(&table, plan);
    if (!vb_run_locally(plan, show_progress, &table))
        return VB_COULD_NOT_RUN;
    vb_finish_table(&table);
    for (size_t i = 0; i < REPORTS; i++) {
        if (!write_report(plan, &reports[i]))
            return VB_COULD_NOT_RUN;
    }
    return vb_count_outcome(plan, VB_OUTCOME_PASS) == plan->run_count ? VB_PASSED : VB_FAILED;
}

enum vb_verdict vb_regress(const struct vb_regress_options *options)
{
    struct vb_plan plan;
    enum vb_verdict verdict = vb_make_plan(&plan, options) ? carry_out(&plan) : VB_COULD_NOT_RUN;

    vb_free_plan(&plan);
    return verdict;
}
