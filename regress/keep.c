#include "regress/keep.h"

#include "regress/files.h"
#include "regress/report.h"
#include "regress/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#define KEPT_FOLDERS "verbatim-failures"

enum { REGRESSIONS_KEPT = 7 };

char *vb_kept_name(const struct vb_plan *plan, const char *file)
{
    const struct vb_selection *selection = &plan->selection;
    uint32_t digest = (uint32_t)(plan->build_digest ^ plan->runs_digest) + selection->shard;

    return vb_text(KEPT_FOLDERS "/%s-%08" PRIx32 "/%s", selection->dut, digest, file);
}

char *vb_kept_path(const struct vb_plan *plan, const char *file)
{
    char *folder = vb_absolute_path(plan->options->folder);
    char *name = vb_kept_name(plan, file);
    char *path = vb_text("%s/%s", folder, name);

    free(name);
    free(folder);
    return path;
}

char *vb_kept_program(const struct vb_plan *plan, unsigned configuration)
{
    char *file = vb_text("verbatim-%s", vb_build.configurations[configuration]);
    char *path = vb_kept_path(plan, file);

    free(file);
    return path;
}

static double modified_at(const struct stat *status)
{
    return (double)status->st_mtim.tv_sec + (double)status->st_mtim.tv_nsec / 1e9;
}

/* Each regression adds one folder, so removing one is enough. */
static void make_room(const struct vb_plan *plan)
{
    char *path = vb_text("%s/" KEPT_FOLDERS, plan->options->folder);
    DIR *folders = opendir(path);
    char *oldest = NULL;
    double oldest_time = 0;
    unsigned count = 0;

    for (struct dirent *entry; folders != NULL && (entry = readdir(folders)) != NULL;) {
        struct stat status;
        if (entry->d_name[0] == '.' ||
            fstatat(dirfd(folders), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISDIR(status.st_mode))
            continue;
        if (count++ == 0 || modified_at(&status) < oldest_time) {
            free(oldest);
            oldest = vb_text("%s/%s", path, entry->d_name);
            oldest_time = modified_at(&status);
        }
    }
    if (count >= REGRESSIONS_KEPT)
        vb_remove_folder(oldest);
    else
        free(oldest);
    if (folders != NULL)
        closedir(folders);
    free(path);
}

static bool make_folder(const struct vb_plan *plan)
{
    char *folder = vb_kept_path(plan, "");

    vb_remove_folder(vb_text("%s", folder));
    make_room(plan);
    bool made = vb_make_folders(folder);
    if (!made)
        vb_complain("cannot make '%s': %s", folder, strerror(errno));
    free(folder);
    return made;
}

bool vb_keep_failures(const struct vb_plan *plan)
{
    bool kept = make_folder(plan);
    unsigned configurations = 0;
    struct vb_draft draft;

    for (size_t i = 0; i < plan->run_count; i++)
        configurations |= (unsigned)vb_has_failed(&plan->runs[i]) << plan->runs[i].configuration;
    for (unsigned i = 0; kept && i < vb_build.configuration_count; i++) {
        if (configurations >> i & 1)
            kept = vb_copy_program(plan->programs[i].path, vb_kept_program(plan, i));
    }
    if (kept && vb_local_changes[0] != '\0')
        kept = vb_begin_draft(&draft, vb_kept_path(plan, "local.diff"), 0666) &&
               vb_end_draft(&draft, fputs(vb_local_changes, draft.file) != EOF);
    return kept && vb_begin_draft(&draft, vb_kept_path(plan, "rerun.sh"), 0777) &&
           vb_end_draft(&draft, vb_write_kept_rerun(plan, draft.file));
}
