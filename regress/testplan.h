/* The testplan: what is to be shown, and the runs that show it. */
#ifndef VB_REGRESS_TESTPLAN_H
#define VB_REGRESS_TESTPLAN_H

#include "regress/code_plan.h"
#include "regress/regress.h"
#include "regress/yaml_file.h"

#include <jansson.h>

enum { VB_MAX_SUITES = 16, VB_STAGES = 3, VB_MAX_FIGURE_PATTERNS = 16 };

extern const char *const vb_stages[VB_STAGES];

struct vb_suite {
    const char *name;
    unsigned time_limit;
    bool has_seed; /* or else each regression draws one */
    uint64_t seed;
    bool performance;
    char *accepted_figures; /* a path, or NULL for the built-in ones */
    const char *figure_patterns[VB_MAX_FIGURE_PATTERNS];
    size_t figure_pattern_count;
    bool mixed_formats;
    unsigned formats_per_test;
    bool long_tests;
    bool all_configurations; /* or else only that of the running program */
    struct vb_code_runs code_runs;
};

struct vb_testpoint {
    const char *name;
    const char *description;
    const char *stage;
    bool *names_test;              /* for each of the simulator's tests */
    bool *has_test;                /* likewise, less those for which the build has no format */
    unsigned formats;              /* bit N: the simulator's format N */
    unsigned configurations;       /* bit N: vb_build.configurations[N] */
    unsigned seeds[VB_MAX_SUITES]; /* for each test, configuration and format */
    unsigned mixed_runs;           /* for each test and configuration */
    unsigned formats_per_test;     /* 0: as the suite has it */
    bool *has_group;               /* for each group of the simulator's coverage model */
    struct vb_code_runs code_runs;
    const char **sources; /* patterns of the files whose holes are its own, ending with NULL */
};

struct vb_pin {
    size_t test;
    uint64_t seed;
    unsigned format;
    unsigned peer;
    unsigned configuration;
    const char **settings;
    size_t setting_count;
};

struct vb_testplan {
    struct vb_yaml yaml; /* holds the texts */
    struct vb_suite suites[VB_MAX_SUITES];
    const char *suite_names[VB_MAX_SUITES + 1];
    unsigned suite_count;
    struct vb_testpoint *testpoints;
    size_t testpoint_count;
    struct vb_pin *pins;
    size_t pin_count;
    json_t *signoff; /* or NULL */
};

/* A NULL path is the built-in one. Returns false, having said why. Either way it must be freed. */
bool vb_read_testplan(struct vb_testplan *testplan, const char *path,
                      const struct vb_simulator *simulator);
void vb_free_testplan(struct vb_testplan *testplan);

/* The index of the simulator's test that the node names. */
size_t vb_read_test(struct vb_yaml *yaml, const yaml_node_t *node,
                    const struct vb_simulator *simulator);

#endif
