/* The testplan's section `pinned`: single runs that once failed, and are now in every suite. */
#ifndef VB_REGRESS_PINS_H
#define VB_REGRESS_PINS_H

#include "regress/testplan.h"

void vb_read_pins(struct vb_testplan *testplan, const yaml_node_t *list,
                  const struct vb_simulator *simulator);

/*
 * Adds a run of results.json, with these settings, to the file, and leaves all else in it as it
 * was. Returns false, having said why, if the file is unchanged.
 */
bool vb_pin(const char *path, json_t *run, json_t *settings, const char *reason);

#endif
