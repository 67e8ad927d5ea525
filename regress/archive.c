#include "regress/archive.h"

#include "regress/embed.h"
#include "regress/files.h"
#include "regress/text.h"

#include <stdlib.h>

VB_EMBED(vb_archive_script, "regress/archive.sh");

char *vb_archive_path(const char *folder, const char *configuration)
{
    return vb_text("%s/signoff-%s.tar.gz", folder, configuration);
}

char *vb_write_archive(const char *folder, const char *configuration, const char *verdict)
{
    char *path = vb_archive_path(folder, configuration);
    char *verdict_path = vb_text("%s.txt", path);
    struct vb_draft draft;
    char *sum = NULL;

    if (vb_begin_draft(&draft, vb_text("%s", verdict_path), 0666) &&
        vb_end_draft(&draft, fputs(verdict, draft.file) != EOF)) {
        sum = vb_output_of((char *[]){"sh", "-c", (char *)vb_archive_script, "archive.sh",
                                      (char *)folder, path, verdict_path, NULL});
        if (sum == NULL)
            vb_complain("cannot write '%s'", path);
    }
    vb_remove_file(verdict_path);
    free(path);
    return sum;
}
