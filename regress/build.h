/* What this program was built from, and the programs of the other configurations. */
#ifndef VB_REGRESS_BUILD_H
#define VB_REGRESS_BUILD_H

#include "regress/regress.h"

struct vb_build {
    const char *commit; /* then '+' and a checksum of any local changes */
    const char *compiler;
    const char *verilator;
    const char *formats; /* those that are built, with blanks between */
    const char *configuration;
    const char *const *configurations; /* all that there are */
    const char *const *parameters;     /* of each, as NAME=VALUE ... */
    unsigned configuration_count;
};

extern const struct vb_build vb_build;

/* The text of regress/testplan.yaml. */
extern const char vb_built_in_testplan[];

/* A patch from the commit to what was built; empty if they are the same. */
extern const char vb_local_changes[];

/* The simulator of one configuration. */
struct vb_program {
    char *path; /* the same file for as long as we run, even if a build replaces it */
    char *name; /* what the user would type for it */
    int file;
    uint64_t digest;
    bool is_instrumented;
    struct vb_coverage coverage_model; /* empty unless it is instrumented */
};

/* What a program of that configuration, built along with this one, says of itself. */
char *vb_build_line(const char *configuration);

/*
 * Another configuration than our own is verbatim-CONFIGURATION, in our folder, and an instrumented
 * one verbatim-CONFIGURATION-instrumented. Returns false, having said why, if it is missing or
 * stale. Either way the program must be closed.
 */
bool vb_open_program(struct vb_program *program, const struct vb_simulator *simulator,
                     const char *configuration, bool instrumented);
void vb_close_program(struct vb_program *program);

#endif
