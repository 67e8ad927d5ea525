/* Prints ring entries, contexts and commands as named fields. */
#ifndef VB_DECODE_H
#define VB_DECODE_H

#include "vb_spec.h"

#include <stdio.h>

enum { VB_LINK_BYTES = 8 };

/* What the bytes are. They show none of this themselves. */
struct vb_decode_subject {
    const char *kind;
    enum vb_format format;
    size_t slot_bytes;           /* from one entry to the next, or 0 if unknown */
    uint8_t link[VB_LINK_BYTES]; /* to the first entry, or zeros */
};

/* True if a WQE's opcode and size lie in the WQE before it. */
bool vb_decode_has_links(enum vb_format format);

/* True for the entries of rings, such as "wqe" and "cqe". */
bool vb_decode_needs_format(const char *kind);

/* Those that the format has, contexts such as "qp", "command", "event", and each layout of spec/.
 */
bool vb_decode_knows(const char *kind, enum vb_format format);

/*
 * Prints one entry after another. Returns 0, or if the bytes end inside an entry, the length that
 * they would need to go on.
 */
size_t vb_decode(FILE *out, const struct vb_decode_subject *subject, const uint8_t *bytes,
                 size_t length);

#endif
