/* One WQE, CQE or context while it is printed, and what a ring format adds to that. */
#ifndef VB_DECODE_ENTRY_H
#define VB_DECODE_ENTRY_H

#include "decode/decode.h"
#include "vb_tables.h"

struct vb_decode_entry {
    FILE *out;
    const uint8_t *bytes;
    uint8_t *shown;    /* for each byte, the bits that have been printed */
    size_t available;  /* bytes up to the end of the dump */
    size_t used;       /* bytes asked for so far, which may be more */
    size_t stride;     /* entries start at multiples of this, or if it is 0 back to back */
    size_t slot_bytes; /* as the user gave them, or 0 */
    const uint8_t
        *link; /* the VB_LINK_BYTES that describe this entry, on a format that has links */
    const struct vb_coded_field *codes;
};

/* A field that holds an enum's values, though its type is a plain number. */
struct vb_coded_field {
    const struct vb_layout *layout;
    const char *field;
    const char *(*value_name)(unsigned value);
};

typedef void vb_entry_printer(struct vb_decode_entry *entry);

/* A WQE does not say what sort of queue it is from, so the user does. */
enum vb_ring_entry {
    VB_ENTRY_WQE,
    VB_ENTRY_UD_WQE,
    VB_ENTRY_RQE,
    VB_ENTRY_SRQ_WQE,
    VB_ENTRY_CQE,
    VB_RING_ENTRIES
};

struct vb_decode_format {
    vb_entry_printer *printers[VB_RING_ENTRIES]; /* NULL for what the format lacks */
    const struct vb_coded_field *codes;          /* ends with one that has no layout */
    bool has_links;                              /* a WQE starts with a description of the next */
};

extern const struct vb_decode_format vb_decode_irdma, vb_decode_mlx5, vb_decode_mlx4,
    vb_decode_tavor, vb_decode_arbel, vb_decode_hns;

/* Counts the bytes up to `end` as the entry's. False if the dump lacks them. */
bool vb_entry_reaches(struct vb_decode_entry *entry, size_t end);

/* For an entry that does not give its own size: its slot, or failing that the whole dump. */
size_t vb_slot_end(const struct vb_decode_entry *entry);

/*
 * Prints a layout that starts at that offset, less the fields that `omitted` lists between blanks.
 * False if the dump lacks it.
 */
bool vb_show_layout(struct vb_decode_entry *entry, const struct vb_layout *layout, size_t offset,
                    const char *omitted);
bool vb_show_bytes(struct vb_decode_entry *entry, const char *name, size_t offset, size_t length);
void vb_show_note(const struct vb_decode_entry *entry, const char *text);
/* If the bytes reached so far are all zero, says so and what that means, and returns true. */
bool vb_show_if_zero(const struct vb_decode_entry *entry, const char *meaning);

/* Prints the set bits of the entry that no field has covered. */
void vb_show_rest(struct vb_decode_entry *entry);

#endif
