/* The `verbatim run` command for one run: the one that is executed, and the one that is printed. */
#ifndef VB_REGRESS_INVOCATION_H
#define VB_REGRESS_INVOCATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct vb_invocation {
    const char *program;
    const char *test;
    uint64_t seed;
    const char *format;
    const char *peer; /* the second engine's format, or NULL for the same */
    const char *dut;
    const char *const *settings; /* each KNOB=VALUE */
    size_t setting_count;
};

/* The arguments of a run that prints JSON with its hits, ending with NULL. */
char **vb_invocation_words(const struct vb_invocation *invocation);
void vb_free_words(char **words);

/* The command to paste into a shell. The caller frees it. */
char *vb_invocation_line(const struct vb_invocation *invocation);

#endif
