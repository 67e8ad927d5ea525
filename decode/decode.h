/* Prints ring entries, contexts and commands as named fields. */
#ifndef VB_DECODE_H
#define VB_DECODE_H

#include "vb_spec.h"

#include <stdio.h>

/* True for the entries of rings, such as "wqe" and "cqe". */
bool vb_decode_needs_format(const char *kind);

/* Those that the format has, contexts such as "qp", "command", "event", and each layout of spec/.
 */
bool vb_decode_knows(const char *kind, enum vb_format format);

/*
 * Prints one entry after another. Returns 0, or if the bytes end inside an entry, the length that
 * they would need to go on.
 */
size_t vb_decode(FILE *out, const char *kind, enum vb_format format, const uint8_t *bytes,
                 size_t length);

#endif
