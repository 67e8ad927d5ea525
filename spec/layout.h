/* A layout of the .spec files as data. vb_tables.h, which is generated, holds one for each. */
#ifndef VB_SPEC_LAYOUT_H
#define VB_SPEC_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

struct vb_field {
    const char *name;
    unsigned position; /* lowest bit, with the layout read as one integer in its byte order */
    unsigned width;    /* of one element */
    unsigned elements; /* 0 unless it is an array */
    const char *(*value_name)(unsigned value); /* NULL unless its type is an enum */
};

struct vb_layout {
    const char *name;
    unsigned bytes;
    bool big_endian;
    const struct vb_field *fields;
    unsigned field_count;
};

#endif
