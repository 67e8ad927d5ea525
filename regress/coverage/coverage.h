/* Coverage of one run or of many: points in groups, their hits, and the runs that hit them.
 *
 * Running out of memory here ends the program. */
#ifndef VB_REGRESS_COVERAGE_H
#define VB_REGRESS_COVERAGE_H

#include "regress/invocation.h"

#include <stdio.h>

enum { VB_COV_ID_BYTES = 17 }; /* 16 hex digits */

struct vb_cov_error {
    char message[1024];
};

/* In the order of their points. All but the first are code coverage. */
enum vb_cov_kind {
    VB_COV_FUNCTIONAL,
    VB_COV_COVER,
    VB_COV_LINE,
    VB_COV_BRANCH,
    VB_COV_MODEL,
    VB_COV_TOGGLE,
    VB_COV_KINDS
};

extern const struct vb_cov_kind_names {
    const char *name;
    const char *title;
} vb_cov_kinds[VB_COV_KINDS];

struct vb_cov_source {
    char *path;
    char *text;
    char **lines; /* without their ends */
    size_t line_count;
};

/* Its points lie together, from `first` on. A group of code coverage is one kind in one source. */
struct vb_cov_group {
    enum vb_cov_kind kind;
    char *name;
    char *description;
    size_t source;
    size_t first;
    size_t count;
};

struct vb_cov_point {
    char *name;
    uint64_t hits;  /* of code coverage: the runs that hit it */
    size_t witness; /* if it has hits: the shortest of its runs */
    unsigned line;  /* in its group's source, from 1; 0 if it is functional */
    char *lines;    /* NULL, or those that run if it is hit, such as "3,5-7" */
};

/* A combination that is no point, since no passing run can hit it. */
struct vb_cov_exclusion {
    size_t group;
    char *name;
    bool illegal; /* or else impossible */
    char *reason;
};

struct vb_cov_run {
    char *test;
    uint64_t seed;
    char *format;
    char *dut;
    char **settings;
    size_t setting_count;
    uint64_t cycles;
    uint64_t *hit; /* a bit for each point */
};

/* What is said of the build: its configuration, its commit and the versions of its tools. */
enum { VB_COV_NOTES = 5 };
extern const char *const vb_cov_note_keys[VB_COV_NOTES];

/* Zeroed, it is empty, and the first merge gives it a build and a model. */
struct vb_coverage {
    char build[VB_COV_ID_BYTES];
    char model[VB_COV_ID_BYTES]; /* a hash of the sources, groups, points and exclusions */
    char *notes[VB_COV_NOTES];   /* NULL if unknown */
    struct vb_cov_source *sources;
    size_t source_count;
    struct vb_cov_group *groups;
    size_t group_count;
    struct vb_cov_point *points;
    size_t point_count;
    size_t bin_count; /* the functional points, which come first */
    struct vb_cov_exclusion *exclusions;
    size_t exclusion_count;
    struct vb_cov_run *runs;
    size_t run_count;
};

/* Leaves it empty. */
void vb_cov_clear(struct vb_coverage *coverage);

/* ---- Recording: first the model, then vb_cov_seal_model, then runs ---- */

/* Points and exclusions go into the group that was added last. */
void vb_cov_add_group(struct vb_coverage *coverage, const char *name, const char *description);
void vb_cov_add_point(struct vb_coverage *coverage, const char *name);
void vb_cov_add_exclusion(struct vb_coverage *coverage, const char *name, bool illegal,
                          const char *reason);

/* Code coverage follows all that is functional. A source that is there already stays as it is. */
size_t vb_cov_add_source(struct vb_coverage *coverage, const char *path, const char *text);
void vb_cov_add_code_group(struct vb_coverage *coverage, enum vb_cov_kind kind, size_t source);
void vb_cov_add_code_point(struct vb_coverage *coverage, const char *name, unsigned line,
                           const char *lines);

void vb_cov_seal_model(struct vb_coverage *coverage);

/* In place of all the above, for coverage that is still empty. */
void vb_cov_copy_model(struct vb_coverage *coverage, const struct vb_coverage *from);

/* A build is known by the digest of its program file. Its commit and tools are ours. */
void vb_cov_set_build(struct vb_coverage *coverage, uint64_t digest, const char *configuration);

/* `hits` has a count for each point. A peer must be given among the settings. */
void vb_cov_add_run(struct vb_coverage *coverage, const struct vb_invocation *invocation,
                    uint64_t cycles, const uint64_t *hits);

/* Of one run: the model's hash, " BIN:COUNT" for each bin that was hit, and with code coverage '/'
 * and the bits of all points. The caller frees it. */
char *vb_cov_hits_as_text(const struct vb_coverage *coverage);

/* A count for each point, which the caller frees. NULL if it is no such text, of this model. */
uint64_t *vb_cov_parse_hits(const struct vb_coverage *coverage, const char *text);

/* ---- Files ---- */

bool vb_cov_write(const struct vb_coverage *coverage, const char *path, struct vb_cov_error *error);

/* A file that is damaged, foreign, or of another build or model is refused, and adds nothing. */
bool vb_cov_merge_file(struct vb_coverage *coverage, const char *path, struct vb_cov_error *error);

/* A file, or every *.cov in and below a folder, in order of name. Stops at the first refusal. */
bool vb_cov_merge_path(struct vb_coverage *coverage, const char *path, struct vb_cov_error *error);

/* ---- Runs ---- */

static inline bool vb_cov_run_hit(const struct vb_cov_run *run, size_t point)
{
    return run->hit[point / 64] >> point % 64 & 1;
}

/* The shortest run that hit the point, or NULL for a hole. */
static inline const struct vb_cov_run *vb_cov_witness(const struct vb_coverage *coverage,
                                                      size_t point)
{
    const struct vb_cov_point *own = &coverage->points[point];
    return own->hits > 0 ? &coverage->runs[own->witness] : NULL;
}

/* The command that repeats it. The caller frees it. */
char *vb_cov_run_line(const struct vb_cov_run *run, const char *program);

/* Runs that together hit every point that is covered, and of which none can be left out. */
struct vb_cov_ranking {
    struct vb_cov_rank {
        size_t run;
        size_t new_points; /* that no run before it hits */
    } * ranks;             /* the caller frees it */
    size_t count;
    size_t lower_bound; /* no set of fewer runs has the same coverage */
};

struct vb_cov_ranking vb_cov_rank(const struct vb_coverage *coverage);

/* ---- Sources ---- */

static inline bool vb_cov_is_of_source(const struct vb_cov_group *group, size_t source)
{
    return group->kind != VB_COV_FUNCTIONAL && group->source == source;
}

/* The text of a line. "" if the source has no such line. */
const char *vb_cov_source_line(const struct vb_cov_source *source, size_t line);

/* What the line, branch and model points say of a line of a source, over all instances. */
struct vb_cov_line {
    size_t points; /* that run it */
    size_t covered;
    uint64_t least_hits;
};

/* Indexed by the lines' numbers, up to the source's count. The caller frees it. */
struct vb_cov_line *vb_cov_tally_lines(const struct vb_coverage *coverage, size_t source);

/* ---- Waivers ---- */

struct vb_cov_waiver {
    char *pattern; /* either may be "", which matches all */
    char *source;
    char *reason;
    size_t line;
    size_t holes;   /* how many it matches */
    size_t covered; /* likewise; these still count as covered */
    size_t first_covered;
};

/* Zeroed, it waives nothing. */
struct vb_cov_waivers {
    const char *path;
    struct vb_cov_waiver *list;
    size_t count;
    const char **reasons; /* for each point: NULL unless it is a waived hole */
};

/* Returns false, having said why. Either way they must be freed. Keeps the pointer `path`. */
bool vb_cov_read_waivers(struct vb_cov_waivers *waivers, const char *path);

/* A copy, matched against the coverage as it is now. It must be freed too. */
struct vb_cov_waivers vb_cov_apply_waivers(const struct vb_cov_waivers *waivers,
                                           const struct vb_coverage *coverage);
void vb_cov_free_waivers(struct vb_cov_waivers *waivers);

static inline const char *vb_cov_waiver_of(const struct vb_cov_waivers *waivers, size_t point)
{
    return waivers->reasons != NULL ? waivers->reasons[point] : NULL;
}

/* If the waiver matches nothing, or something covered, a line that says so. The caller frees it. */
char *vb_cov_staleness(const struct vb_coverage *coverage, const struct vb_cov_waivers *waivers,
                       size_t index);
size_t vb_cov_count_stale(const struct vb_cov_waivers *waivers);

static inline bool vb_cov_is_hole(const struct vb_coverage *coverage,
                                  const struct vb_cov_waivers *waivers, size_t point)
{
    return coverage->points[point].hits == 0 && vb_cov_waiver_of(waivers, point) == NULL;
}

/* ---- Reports ---- */

struct vb_cov_figures {
    size_t points;
    size_t covered;
    size_t waived;
};

/* Of one group, or with NULL of all kinds together. */
struct vb_cov_figures vb_cov_figures_of(const struct vb_coverage *coverage,
                                        const struct vb_cov_waivers *waivers,
                                        const struct vb_cov_group *group);

/* It has no points if the kind was not collected. */
struct vb_cov_figures vb_cov_figures_of_kind(const struct vb_coverage *coverage,
                                             const struct vb_cov_waivers *waivers,
                                             enum vb_cov_kind kind);

/* In percent, to a tenth. Rounded down, so that 100 means no hole. */
double vb_cov_without_waivers(struct vb_cov_figures figures);
double vb_cov_with_waivers(struct vb_cov_figures figures);

void vb_cov_print_summary(FILE *out, const struct vb_coverage *coverage,
                          const struct vb_cov_waivers *waivers);

/* The points and exclusions whose names match, as in a shell. Returns how many did. */
size_t vb_cov_print_points(FILE *out, const struct vb_coverage *coverage,
                           const struct vb_cov_waivers *waivers, const char *pattern,
                           const char *program);

void vb_cov_print_ranking(FILE *out, const struct vb_coverage *coverage, const char *program);

bool vb_cov_write_ucis(const struct vb_coverage *coverage, const struct vb_cov_waivers *waivers,
                       const char *program, const char *path, struct vb_cov_error *error);

/* Lines and branches as lcov's .info, without waivers. */
bool vb_cov_write_lcov(const struct vb_coverage *coverage, const char *path,
                       struct vb_cov_error *error);

#endif
