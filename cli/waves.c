#include "cli/failure_group.h"
#include "regress/files.h"

#include <errno.h>
#include <unistd.h>

static const struct vb_cli_command waves_command;

static char *path_of(const struct vb_chosen_group *chosen, json_t *findings, const char *kind)
{
    const char *file = vb_text_at(json_object_get(findings, "files"), kind);

    if (file == NULL && strcmp(vb_word_at(chosen->results, "dut"), "model") == 0)
        VB_REFUSE("the regression ran on the model, which has no waves");
    if (file == NULL)
        VB_REFUSE("group %zu has no waves. %s\nTo make them:\n  %s --waves FILE", chosen->number,
                  vb_word_at(findings, "note"), vb_word_at(findings, "reproduce_kept"));

    char *folder = vb_absolute_path(chosen->folder);
    char *path = vb_text("%s/%s", folder, file);
    if (access(path, R_OK) != 0)
        VB_REFUSE("cannot read '%s': %s", path, strerror(errno));
    free(folder);
    return path;
}

static enum vb_verdict waves(int argc, char **argv)
{
    static const struct option options[] = {{"shrunk", no_argument, NULL, 'K'},
                                            {"script", required_argument, NULL, 'S'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool wants_shrunk = false;
    const char *script = NULL;

    for (int option; (option = vb_next_option(argc, argv, ":h", options)) != -1;) {
        if (option == 'h') {
            vb_print_usage(&waves_command);
            return VB_PASSED;
        }
        wants_shrunk |= option == 'K';
        script = option == 'S' ? optarg : script;
    }
    struct vb_chosen_group chosen = vb_take_group(argc, argv);
    json_t *findings = wants_shrunk ? json_object_get(chosen.group, "shrunk") : chosen.group;
    if (findings == NULL)
        VB_REFUSE("group %zu was not shrunk", chosen.number);

    char *fst = path_of(&chosen, findings, "waves");
    char *save_file = path_of(&chosen, findings, "save_file");
    execlp("gtkwave", "gtkwave", fst, save_file, script != NULL ? "--script" : NULL, script, NULL);
    VB_REFUSE("cannot start gtkwave: %s", strerror(errno));
}

static const struct vb_cli_command waves_command = {
    .name = "waves",
    .summary = "Open GTKWave at the failing cycle of a regression's failure",
    .usage = "DIR [GROUP] [OPTION...]\n\n"
             "  GROUP          the number of a failure group in the report; by default 1\n"
             "  --shrunk       the shrunk run, in place of the group's shortest\n"
             "  --script FILE  Tcl for GTKWave to run\n",
    .main = waves,
};
VB_REGISTER_COMMAND(waves_command);
