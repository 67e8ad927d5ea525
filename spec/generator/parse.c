/* Reads .spec files. Names point into their text, which is kept until the program ends. */
#include "spec/generator/spec.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t\r\n";

struct line {
    const char *file;
    unsigned number;
    char *rest;
    const char *doc;
};

static _Noreturn void refuse(const struct line *line, const char *cause, const char *word)
{
    fprintf(stderr, "%s:%u: %s: %s\n", line->file, line->number, cause, word);
    exit(1);
}

static char *optional_word(struct line *line)
{
    return strtok_r(line->rest, BLANKS, &line->rest);
}

static char *word(struct line *line, const char *what)
{
    char *text = optional_word(line);

    if (!text)
        refuse(line, "missing", what);
    return text;
}

static uint64_t number(const struct line *line, const char *text)
{
    char *end = NULL;
    uint64_t value = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);

    if (!isdigit((unsigned char)*text) || *end)
        refuse(line, "not a number", text);
    return value;
}

static const struct definition *find(const struct spec *spec, const char *name)
{
    for (unsigned i = 0; i < spec->count; i++)
        if (strcmp(spec->definitions[i].name, name) == 0)
            return &spec->definitions[i];
    return NULL;
}

static void parse_type(const struct spec *spec, struct line *line, struct member *field)
{
    char *elements = word(line, "a type");
    const char *type = strsep(&elements, "[");

    if (elements)
        field->elements = (unsigned)number(line, strsep(&elements, "]"));
    field->type = find(spec, type);
    field->is_bytes = strncmp(type, "bytes", 5) == 0;
    if (field->type)
        field->width = field->type->width;
    else if (strcmp(type, "bool") == 0)
        field->width = 1;
    else if (field->is_bytes)
        field->width = 8 * (unsigned)number(line, type + 5);
    else if (type[0] == 'u')
        field->width = (unsigned)number(line, type + 1);
    if (field->width == 0 || (field->width > 64 && !field->type && !field->is_bytes))
        refuse(line, "unknown type", type);
}

/* "BYTE.BIT": the field's first byte in memory, and its lowest bit within its lowest byte. */
static unsigned parse_position(struct line *line, const struct definition *layout, unsigned bits)
{
    char *bit_text = word(line, "BYTE.BIT");
    unsigned byte = (unsigned)number(line, strsep(&bit_text, "."));
    unsigned bit = (unsigned)number(line, bit_text ? bit_text : "");
    unsigned end_byte = byte + (bit + bits + 7) / 8;

    if (end_byte * 8 > layout->width)
        refuse(line, "field lies outside", layout->name);
    return bit + (layout->big_endian ? layout->width - end_byte * 8 : byte * 8);
}

static void check_place(const struct line *line, const struct definition *layout,
                        const struct member *field)
{
    unsigned end = field->position + member_bits(field);

    if (end > layout->width)
        refuse(line, "field lies outside", layout->name);
    if (field->type && field->type->kind != KIND_ENUM)
        refuse(line, "a layout cannot hold a record", field->name);
    if (field->is_bytes && (field->position % 8 || layout->big_endian))
        refuse(line, "bytes need a whole-byte place in a little-endian layout", field->name);
    for (const struct member *other = layout->members; other != field; other++)
        if (other->position < end && field->position < other->position + member_bits(other))
            refuse(line, "field overlaps", other->name);
}

static void parse_field(const struct spec *spec, struct line *line, struct definition *owner,
                        struct member *field)
{
    parse_type(spec, line, field);
    if (field != owner->members)
        field->position = field[-1].position + member_bits(&field[-1]);

    const char *keyword = optional_word(line);
    if (keyword && owner->kind == KIND_LAYOUT && strcmp(keyword, "at") == 0)
        field->position = parse_position(line, owner, member_bits(field));
    else if (keyword && owner->kind == KIND_PINS && strcmp(keyword, "when") == 0)
        field->valid_pin = word(line, "a pin");
    else if (keyword)
        refuse(line, "unexpected word", keyword);

    if (owner->kind == KIND_LAYOUT)
        check_place(line, owner, field);
    else
        owner->width += member_bits(field);
}

static void parse_member(struct spec *spec, struct line *line, const char *name)
{
    if (spec->count == 0 || spec->definitions[spec->count - 1].kind == KIND_CONST)
        refuse(line, "indented line belongs to nothing", name);

    struct definition *owner = &spec->definitions[spec->count - 1];
    if (owner->member_count == MAX_MEMBERS)
        refuse(line, "too many members in", owner->name);

    struct member *member = &owner->members[owner->member_count++];
    member->name = name;
    member->doc = line->doc;
    if (owner->kind != KIND_ENUM) {
        parse_field(spec, line, owner, member);
        return;
    }
    member->value = number(line, word(line, "a value"));
    if (member->value >> owner->width)
        refuse(line, "value is too wide for", owner->name);
}

/* "record NAME extends BASE" starts with the fields of BASE. */
static void parse_base(const struct spec *spec, struct line *line, struct definition *record)
{
    const char *keyword = optional_word(line);

    if (!keyword)
        return;
    if (strcmp(keyword, "extends") != 0)
        refuse(line, "unexpected word", keyword);

    const char *name = word(line, "a record");
    const struct definition *base = find(spec, name);
    if (!base || base == record || base->kind != KIND_RECORD)
        refuse(line, "not an earlier record", name);
    record->width = base->width;
    record->member_count = base->member_count;
    memcpy(record->members, base->members, sizeof record->members);
}

static void parse_definition(struct spec *spec, struct line *line, const char *keyword)
{
    const char *name = word(line, "a name");

    if (find(spec, name))
        refuse(line, "defined twice", name);
    if (spec->count == MAX_DEFINITIONS)
        refuse(line, "too many definitions", name);

    struct definition *definition = &spec->definitions[spec->count++];
    definition->name = name;
    definition->doc = line->doc;
    definition->file = line->file;
    if (strcmp(keyword, "const") == 0) {
        definition->kind = KIND_CONST;
        definition->value = number(line, word(line, "a value"));
    } else if (strcmp(keyword, "enum") == 0) {
        definition->kind = KIND_ENUM;
        definition->width = (unsigned)number(line, word(line, "a width"));
    } else if (strcmp(keyword, "layout") == 0) {
        definition->kind = KIND_LAYOUT;
        definition->width = 8 * (unsigned)number(line, word(line, "a size"));
        const char *order = word(line, "le or be");
        definition->big_endian = strcmp(order, "be") == 0;
        if (!definition->big_endian && strcmp(order, "le") != 0)
            refuse(line, "unknown byte order", order);
    } else if (strcmp(keyword, "record") == 0) {
        definition->kind = KIND_RECORD;
        parse_base(spec, line, definition);
    } else if (strcmp(keyword, "pins") == 0) {
        definition->kind = KIND_PINS;
    } else {
        refuse(line, "unknown keyword", keyword);
    }
}

static void parse_line(struct spec *spec, struct line *line, char *text)
{
    bool indented = isblank((unsigned char)*text);

    if (text[strspn(text, BLANKS)] == '#')
        return;
    line->rest = strsep(&text, "\"");
    line->doc = text ? strsep(&text, "\"") : "";

    const char *first = optional_word(line);
    if (!first)
        return;
    if (indented)
        parse_member(spec, line, first);
    else
        parse_definition(spec, line, first);

    const char *extra = optional_word(line);
    if (extra)
        refuse(line, "unexpected word", extra);
}

void parse_file(struct spec *spec, const char *path)
{
    struct line line = {.file = path};
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;

    if (!file || getdelim(&text, &capacity, '\0', file) < 0)
        refuse(&line, "cannot read", file && feof(file) ? "it is empty" : strerror(errno));
    fclose(file);
    while (text) {
        line.number++;
        parse_line(spec, &line, strsep(&text, "\n"));
    }
}
