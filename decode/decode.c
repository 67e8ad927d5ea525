#include "decode/decode.h"

#include "decode/dump.h"
#include "decode/entry.h"

#include <string.h>
#include <strings.h>

static const struct vb_decode_format *const FORMATS[] = {
    [VB_FORMAT_IRDMA] = &vb_decode_irdma, [VB_FORMAT_MLX5] = &vb_decode_mlx5,
    [VB_FORMAT_MLX4] = &vb_decode_mlx4,   [VB_FORMAT_TAVOR] = &vb_decode_tavor,
    [VB_FORMAT_ARBEL] = &vb_decode_arbel, [VB_FORMAT_HNS] = &vb_decode_hns,
};

static const char *const RING_KINDS[VB_RING_ENTRIES] = {[VB_ENTRY_WQE] = "wqe",
                                                        [VB_ENTRY_UD_WQE] = "ud-wqe",
                                                        [VB_ENTRY_RQE] = "rqe",
                                                        [VB_ENTRY_SRQ_WQE] = "srq-wqe",
                                                        [VB_ENTRY_CQE] = "cqe"};

/* The kinds, and the commands, whose layout has another name. */
static const struct {
    const char *name;
    const struct vb_layout *layout;
} ALIASES[] = {
    {"qp", &vb_qp_context_layout},
    {"srq", &vb_qp_context_layout},
    {"cq", &vb_cq_context_layout},
    {"key", &vb_key_context_layout},
    {"address", &vb_key_context_layout},
    {"event", &vb_event_entry_layout},
    {"resize_cq", &vb_create_cq_command_layout},
};

static const struct vb_layout *find_layout(const char *stem, const char *ending)
{
    size_t length = strlen(stem);

    for (size_t i = 0; i < sizeof ALIASES / sizeof ALIASES[0]; i++)
        if (strcasecmp(ALIASES[i].name, stem) == 0)
            return ALIASES[i].layout;
    for (const struct vb_layout *const *layout = vb_layouts; *layout; layout++)
        if (strncasecmp((*layout)->name, stem, length) == 0 &&
            strcmp((*layout)->name + length, ending) == 0)
            return *layout;
    return NULL;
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

static void show_plain(struct vb_decode_entry *entry, const struct vb_layout *layout)
{
    if (strcmp(layout->name, vb_qp_context_layout.name) == 0)
        entry->stride = VB_QP_TABLE_BYTES_PER_QP;
    vb_show_layout(entry, layout, 0, "");
}

/* VB_RING_ENTRIES if it is none. */
static enum vb_ring_entry ring_entry_of(const char *kind)
{
    enum vb_ring_entry entry = 0;

    while (entry < VB_RING_ENTRIES && strcmp(kind, RING_KINDS[entry]) != 0)
        entry++;
    return entry;
}

bool vb_decode_has_links(enum vb_format format)
{
    return FORMATS[format]->has_links;
}

bool vb_decode_needs_format(const char *kind)
{
    return ring_entry_of(kind) != VB_RING_ENTRIES;
}

static vb_entry_printer *printer_of(const char *kind, enum vb_format format)
{
    if (vb_decode_needs_format(kind))
        return FORMATS[format]->printers[ring_entry_of(kind)];
    return strcmp(kind, "command") == 0 ? show_command : NULL;
}

bool vb_decode_knows(const char *kind, enum vb_format format)
{
    return printer_of(kind, format) || find_layout(kind, "");
}

size_t vb_decode(FILE *out, const struct vb_decode_subject *subject, const uint8_t *bytes,
                 size_t length)
{
    static uint8_t shown[VB_MAX_DUMP_BYTES];
    const char *kind = subject->kind;
    const uint8_t *link = subject->link;
    vb_entry_printer *printer = printer_of(kind, subject->format);

    memset(shown, 0, length);
    for (size_t start = 0; start < length;) {
        struct vb_decode_entry entry = {.out = out,
                                        .bytes = bytes + start,
                                        .shown = shown + start,
                                        .available = length - start,
                                        .slot_bytes = subject->slot_bytes,
                                        .link = link,
                                        .codes = FORMATS[subject->format]->codes};

        fprintf(out, "%s at byte %zu\n", kind, start);
        if (printer)
            printer(&entry);
        else
            show_plain(&entry, find_layout(kind, ""));
        if (entry.used > entry.available)
            return start + entry.used;
        vb_show_rest(&entry);
        start += entry.used;
        link = entry.bytes;
        if (entry.slot_bytes)
            entry.stride = entry.slot_bytes;
        if (entry.stride)
            start = (start + entry.stride - 1) / entry.stride * entry.stride;
    }
    return 0;
}
