/* For sim/boundaries.h: where each field of a record lies, in its C struct and in the RTL. */
#include "spec/generator/spec.h"

#include <stdio.h>

static bool is_record(const struct definition *type)
{
    return type && (type->kind == KIND_RECORD || (type->kind == KIND_LAYOUT && !type->big_endian));
}

// NOLINTNEXTLINE(misc-no-recursion): a record holds only those defined before it
static void emit_fields(const struct definition *outer, const struct definition *type,
                        const char *prefix, unsigned first_bit)
{
    for (const struct member *field = type->members; field < type->members + type->member_count;
         field++) {
        for (unsigned element = 0; element == 0 || element < field->elements; element++) {
            unsigned bit = first_bit + field->position + element * field->width;
            char name[256];

            snprintf(name, sizeof name, field->elements ? "%s%s%s[%u]" : "%s%s%s", prefix,
                     *prefix ? "." : "", field->name, element);
            if (is_record(field->type))
                emit_fields(outer, field->type, name, bit);
            else
                printf("    {\"%s\", offsetof(struct vb_%s, %s), %u, %u},\n", name, outer->name,
                       name, bit, field->width);
        }
    }
}

void emit_places(const struct spec *spec)
{
    printf("/* Generated from the .spec files. Do not edit. */\n#pragma once\n\n");
    for (const struct definition *type = spec->definitions; type < spec->definitions + spec->count;
         type++) {
        if (!is_record(type))
            continue;
        printf("static const struct vb_field_place vb_%s_places[] = {\n", type->name);
        emit_fields(type, type, "", 0);
        printf("    {0},\n};\n\n");
    }
}
