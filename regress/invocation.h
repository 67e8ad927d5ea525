/* The `verbatim run` command for one run: the one that is executed, and the one that is printed. */
#ifndef VB_REGRESS_INVOCATION_H
#define VB_REGRESS_INVOCATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How much coverage a run gives. Each level includes those before it. */
enum vb_collect { VB_COLLECT_BINS, VB_COLLECT_LINES, VB_COLLECT_TOGGLES, VB_COLLECT_LEVELS };
extern const char *const vb_collect_names[VB_COLLECT_LEVELS];

struct vb_invocation {
    const char *program;
    const char *test;
    uint64_t seed;
    const char *format;
    const char *peer; /* the second engine's format, or NULL for the same */
    const char *dut;
    const char *const *settings; /* each KNOB=VALUE */
    size_t setting_count;
    const char *collect; /* the level of its hits, or NULL for the program's own */
};

/* The arguments of a run that prints JSON with its hits, ending with NULL. */
char **vb_invocation_words(const struct vb_invocation *invocation);
void vb_free_words(char **words);

/* The command to paste into a shell. The caller frees it. */
char *vb_invocation_line(const struct vb_invocation *invocation);

#endif
