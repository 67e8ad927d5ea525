#include "cli/failure_group.h"

#include "regress/report.h"

struct vb_chosen_group vb_take_group(int argc, char **argv)
{
    if (optind == argc)
        VB_REFUSE("%s needs the folder of a regression", argv[0]);

    struct vb_chosen_group chosen = {.folder = argv[optind++], .number = 1};
    const char *number = vb_take_operand(argc, argv);
    chosen.results = vb_load_results(chosen.folder);
    if (chosen.results == NULL)
        exit(VB_COULD_NOT_RUN);

    json_t *groups = json_object_get(chosen.results, "failure_groups");
    if (json_array_size(groups) == 0)
        VB_REFUSE("no run failed in '%s'", chosen.folder);
    if (number != NULL)
        chosen.number = vb_parse_number("GROUP", number, 1, json_array_size(groups));
    chosen.group = json_array_get(groups, chosen.number - 1);
    return chosen;
}
