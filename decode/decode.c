#include "decode/decode.h"

#include "decode/dump.h"
#include "decode/entry.h"

#include <string.h>
#include <strings.h>

static const struct vb_decode_format *const FORMATS[] = {
    [VB_FORMAT_IRDMA] = &vb_decode_irdma,
    [VB_FORMAT_MLX5] = &vb_decode_mlx5,
};

static const struct vb_layout *find_layout(const char *stem, const char *ending)
{
    size_t length = strlen(stem);

    for (const struct vb_layout *const *layout = vb_layouts; *layout; layout++)
        if (strncasecmp((*layout)->name, stem, length) == 0 &&
            strcmp((*layout)->name + length, ending) == 0)
            return *layout;
    return NULL;
}

static const struct vb_layout *layout_of_kind(const char *kind)
{
    const struct vb_layout *layout = find_layout(kind, "");

    if (!layout)
        layout = find_layout(kind, "_context");
    return layout ? layout : find_layout(kind, "_entry");
}

/* A command that has more than a header has a layout named after its opcode. */
static void show_command(struct vb_decode_entry *entry)
{
    if (!vb_entry_reaches(entry, VB_COMMAND_BYTES))
        return;

    const char *opcode = vb_command_opcode_name(vb_command_header_unpack(entry->bytes).opcode);
    const struct vb_layout *layout = find_layout(opcode, "_command");

    vb_show_layout(entry, layout ? layout : &vb_command_header_layout, 0, "");
}

static vb_entry_printer *printer_of_kind(const char *kind, const struct vb_decode_format *format)
{
    if (strcmp(kind, "wqe") == 0)
        return format->wqe;
    if (strcmp(kind, "rqe") == 0)
        return format->rqe;
    if (strcmp(kind, "cqe") == 0)
        return format->cqe;
    return strcmp(kind, "command") == 0 ? show_command : NULL;
}

bool vb_decode_needs_format(const char *kind)
{
    vb_entry_printer *printer = printer_of_kind(kind, FORMATS[0]);

    return printer && printer != show_command;
}

bool vb_decode_knows(const char *kind)
{
    return printer_of_kind(kind, FORMATS[0]) || layout_of_kind(kind);
}

size_t vb_decode(FILE *out, const char *kind, enum vb_format format, const uint8_t *bytes,
                 size_t length)
{
    static uint8_t shown[VB_MAX_DUMP_BYTES];
    vb_entry_printer *printer = printer_of_kind(kind, FORMATS[format]);

    memset(shown, 0, length);
    for (size_t start = 0; start < length;) {
        struct vb_decode_entry entry = {.out = out,
                                        .bytes = bytes + start,
                                        .shown = shown + start,
                                        .available = length - start,
                                        .codes = FORMATS[format]->codes};

        fprintf(out, "%s at byte %zu\n", kind, start);
        if (printer)
            printer(&entry);
        else
            vb_show_layout(&entry, layout_of_kind(kind), 0, "");
        if (entry.used > entry.available)
            return start + entry.used;
        vb_show_rest(&entry);
        start += entry.used;
        if (entry.stride)
            start = (start + entry.stride - 1) / entry.stride * entry.stride;
    }
    return 0;
}
