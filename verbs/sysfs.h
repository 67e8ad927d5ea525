/* The files from which libibverbs learns of the device, in a private temporary folder. */
#ifndef VB_VERBS_SYSFS_H
#define VB_VERBS_SYSFS_H

#include "verbs/provider.h"

#include <limits.h>

/* The root is "" if there is nothing to remove. */
bool vb_create_sysfs(char root[PATH_MAX], const struct vb_provider *provider, uint32_t ipv4,
                     struct vb_sim_error *error);
void vb_remove_sysfs(const char *root);

#endif
