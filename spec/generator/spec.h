/* The parsed form of the .spec files; docs/spec-files.md gives their syntax. */
#ifndef VB_SPEC_GENERATOR_H
#define VB_SPEC_GENERATOR_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_DEFINITIONS = 512, MAX_MEMBERS = 256 };

enum kind { KIND_CONST, KIND_ENUM, KIND_RECORD, KIND_PINS, KIND_LAYOUT };

/* A value of an enum, or a field of anything else. */
struct member {
    const char *name;
    const char *doc;
    uint64_t value;
    const struct definition *type; /* an enum or a record; NULL for plain bits */
    unsigned width;                /* of one element */
    unsigned elements;             /* 0 unless it is an array */
    bool is_bytes;
    unsigned position; /* lowest bit, with the layout read as one integer in its byte order */
    const char *valid_pin;
};

struct definition {
    enum kind kind;
    const char *name;
    const char *doc;
    const char *file;
    uint64_t value;
    unsigned width;
    bool big_endian;
    unsigned member_count;
    struct member members[MAX_MEMBERS];
};

struct spec {
    unsigned count;
    unsigned first_emitted; /* those before it only lend their types */
    struct definition definitions[MAX_DEFINITIONS];
};

/* Adds a file's definitions. On a mistake it names the line and exits. */
void parse_file(struct spec *spec, const char *path);

void emit_c(const struct spec *spec);
void emit_sv(const struct spec *spec);
void emit_places(const struct spec *spec);
void emit_markdown(const struct spec *spec);
void emit_tables(const struct spec *spec);

void print_upper(const char *name);

static inline unsigned member_bits(const struct member *member)
{
    return member->width * (member->elements ? member->elements : 1);
}

/* The address, within a layout, of the byte that holds a bit position. */
static inline unsigned byte_of(const struct definition *layout, unsigned position)
{
    return layout->big_endian ? (layout->width - 1 - position) / 8 : position / 8;
}

#endif
