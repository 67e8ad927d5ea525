/* The layouts as data, for code that walks any of them. spec/layout.h has the types. */
#include "spec/generator/spec.h"

#include <stdio.h>

static void emit_field(const struct member *field)
{
    unsigned width = field->is_bytes ? 8 : field->width;
    unsigned elements = field->is_bytes ? field->width / 8 : field->elements;

    printf("    {\"%s\", %u, %u, %u, ", field->name, field->position, width, elements);
    if (field->type && field->type->kind == KIND_ENUM)
        printf("vb_%s_name},\n", field->type->name);
    else
        printf("NULL},\n");
}

static void emit_layout(const struct definition *layout)
{
    const char *name = layout->name;

    printf("static const struct vb_field vb_%s_fields[] = {\n", name);
    for (unsigned i = 0; i < layout->member_count; i++)
        emit_field(&layout->members[i]);
    printf(
        "};\nstatic const struct vb_layout vb_%s_layout = {\"%s\", %u, %s, vb_%s_fields, %u};\n\n",
        name, name, layout->width / 8, layout->big_endian ? "true" : "false", name,
        layout->member_count);
}

void emit_tables(const struct spec *spec)
{
    printf("/* Generated from the .spec files. Do not edit. */\n#pragma once\n\n");
    printf("#include \"spec/layout.h\"\n#include \"vb_spec.h\"\n\n");
    for (unsigned i = spec->first_emitted; i < spec->count; i++)
        if (spec->definitions[i].kind == KIND_LAYOUT)
            emit_layout(&spec->definitions[i]);

    printf("static const struct vb_layout *const vb_layouts[] = {\n");
    for (unsigned i = spec->first_emitted; i < spec->count; i++)
        if (spec->definitions[i].kind == KIND_LAYOUT)
            printf("    &vb_%s_layout,\n", spec->definitions[i].name);
    printf("    NULL,\n};\n");
}
