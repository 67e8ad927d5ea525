#include "regress/evidence.h"

#include "regress/json.h"

#include <errno.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

const char *const vb_plain_checks[] = {"lint", "synthesis", "formal", NULL};

static void load(json_t *evidence, const char *folder, const char *kind, bool is_regression)
{
    char *path =
        vb_text("%s/evidence/%s%s", folder, kind, is_regression ? "/results.json" : ".json");
    json_error_t error;
    json_t *piece = json_load_file(path, 0, &error);
    char *flaw = NULL;

    if (piece == NULL)
        flaw = access(path, F_OK) != 0 && errno == ENOENT ? NULL : vb_text("%s", error.text);
    else if (vb_number_at(piece, "format_version") != FORMAT_VERSION)
        flaw = vb_text("it does not have format_version %d", FORMAT_VERSION);
    else if (strcmp(vb_word_at(piece, "kind"), is_regression ? "" : kind) != 0)
        flaw = vb_text("it is of another kind");

    if (flaw != NULL)
        json_object_set_new(vb_object_at(evidence, kind), "unusable",
                            vb_json_text(vb_text("%s: %s", path, flaw)));
    else if (piece != NULL)
        json_object_set(evidence, kind, piece);
    json_decref(piece);
    free(flaw);
    free(path);
}

json_t *vb_load_evidence(const char *folder)
{
    json_t *evidence = vb_allocated(json_object());

    for (const char *const *kind = vb_plain_checks; *kind != NULL; kind++)
        load(evidence, folder, *kind, false);
    load(evidence, folder, "mutation", false);
    load(evidence, folder, "soak", true);
    load(evidence, folder, "newest_verilator", true);
    return evidence;
}
