/* For commands whose operands are DIR [GROUP]: one failure group of a finished regression. */
#ifndef VB_CLI_FAILURE_GROUP_H
#define VB_CLI_FAILURE_GROUP_H

#include "cli/cli.h"
#include "regress/json.h"

struct vb_chosen_group {
    const char *folder;
    size_t number; /* from 1 */
    json_t *results;
    json_t *group; /* lasts as long as the results */
};

/* After the options. The caller drops the results. */
struct vb_chosen_group vb_take_group(int argc, char **argv);

#endif
