#include "cli/failure_group.h"
#include "regress/pins.h"

#include <unistd.h>

#define BUILT_IN_TESTPLAN "regress/testplan.yaml"

static const struct vb_cli_command pin_command;

static enum vb_verdict add_pin(const struct vb_chosen_group *chosen, const char *path,
                               const char *reason)
{
    json_t *shrunk = json_object_get(chosen->group, "shrunk");
    json_t *run = json_array_get(json_object_get(chosen->results, "runs"),
                                 vb_number_at(chosen->group, "shortest"));

    if (path == NULL)
        path = vb_text_at(chosen->results, "testplan");
    bool is_built_in = path == NULL;
    if (is_built_in && access(BUILT_IN_TESTPLAN, F_OK) != 0)
        VB_REFUSE("there is no " BUILT_IN_TESTPLAN " here: name the file with --testplan");
    if (!json_is_object(run))
        VB_REFUSE("the results in '%s' lack the run of group %zu", chosen->folder, chosen->number);

    path = is_built_in ? BUILT_IN_TESTPLAN : path;
    if (!vb_pin(path, run, json_object_get(shrunk != NULL ? shrunk : chosen->group, "settings"),
                reason != NULL ? reason : vb_word_at(chosen->group, "signature")))
        return VB_COULD_NOT_RUN;
    printf("Pinned the %s run of group %zu in %s%s.\n", shrunk != NULL ? "shrunk" : "shortest",
           chosen->number, path, is_built_in ? ", which make builds into the program" : "");
    return VB_PASSED;
}

static enum vb_verdict pin(int argc, char **argv)
{
    static const struct option options[] = {{"testplan", required_argument, NULL, 'P'},
                                            {"reason", required_argument, NULL, 'R'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *path = NULL;
    const char *reason = NULL;

    for (int option; (option = vb_next_option(argc, argv, ":h", options)) != -1;) {
        if (option == 'h') {
            vb_print_usage(&pin_command);
            return VB_PASSED;
        }
        *(option == 'P' ? &path : &reason) = optarg;
    }
    if (reason != NULL && reason[0] == '\0')
        VB_REFUSE("--reason is empty");
    struct vb_chosen_group chosen = vb_take_group(argc, argv);
    enum vb_verdict verdict = add_pin(&chosen, path, reason);
    json_decref(chosen.results);
    return verdict;
}

static const struct vb_cli_command pin_command = {
    .name = "pin",
    .summary = "Add a regression's failure to the testplan, shrunk if it could be",
    .usage = "DIR [GROUP] [OPTION...]\n\n"
             "  GROUP            the number of a failure group in the report; by default 1\n"
             "  --testplan FILE  by default that of the regression, or " BUILT_IN_TESTPLAN "\n"
             "  --reason TEXT    such as a ticket; by default the signature\n",
    .main = pin,
};
VB_REGISTER_COMMAND(pin_command);
