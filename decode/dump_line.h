/* One line of a dump, whichever tool wrote it. */
#ifndef VB_DECODE_DUMP_LINE_H
#define VB_DECODE_DUMP_LINE_H

#include "decode/dump.h"

enum vb_line_kind {
    VB_LINE_OTHER,  /* a prompt, a message or nothing */
    VB_LINE_REPEAT, /* the '*' that stands for copies of the line before */
    VB_LINE_DATA,
    VB_LINE_DAMAGED
};

struct vb_dump_line {
    enum vb_line_kind kind;
    bool has_offset;
    bool offset_is_bare; /* it has no colon, so a last line may hold nothing else */
    uint64_t offset;
    const char *words; /* hex words between blanks; or what is wrong with a damaged line */
    size_t word_count;
    size_t word_bytes;        /* of the first; the last may be shorter */
    enum vb_word_order order; /* as far as the line itself shows */
};

/* Cuts the text up, and points into it. */
struct vb_dump_line vb_split_dump_line(char *text);

/*
 * Stores the line's bytes, with its words read in that order, and returns how many there are. Those
 * past the room are only counted.
 */
size_t vb_dump_line_bytes(const struct vb_dump_line *line, enum vb_word_order order, uint8_t *bytes,
                          size_t room);

#endif
