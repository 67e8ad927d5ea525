/* Prints ring entries, contexts and commands as named fields. */
#ifndef VB_DECODE_H
#define VB_DECODE_H

#include "vb_spec.h"

#include <stdio.h>

/* The kinds whose layout depends on the ring format: wqe, rqe and cqe. */
bool vb_decode_needs_format(const char *kind);

/* Those, "command", and each layout of spec/, with or without its "_context" or "_entry". */
bool vb_decode_knows(const char *kind);

/*
 * Prints one entry after another. Returns 0, or if the bytes end inside an entry, the length that
 * they would need to go on.
 */
size_t vb_decode(FILE *out, const char *kind, enum vb_format format, const uint8_t *bytes,
                 size_t length);

#endif
