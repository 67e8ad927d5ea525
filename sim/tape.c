#include "sim/tape.h"

#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/run.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structures are stored as they stand");

enum {
    VERSION = 1,
    FULL_BLOCK_BYTES = 1 << 18,
    MAX_BLOCK_BYTES = 1 << 24, /* leaves room for all that one cycle can add to a full block */
    MAX_PACKED_BYTES = 2 * MAX_BLOCK_BYTES,
    FASTEST_COMPRESSION = 1
};

#define MAGIC "Verbatim recording\n"

struct file_header {
    char magic[sizeof MAGIC];
    uint32_t version;
};

/* A gzip member follows, which has a checksum of its own. */
struct block_header {
    uint32_t number;
    uint32_t packed_bytes;
    uint32_t checksum; /* of the two above, so that a damaged length cannot pass for a cut */
};

struct entry_header {
    uint16_t kind;
    uint16_t node;
    uint32_t length;
    uint64_t cycle;
    uint64_t subject;
    uint64_t value;
};

struct vb_tape {
    FILE *file;
    const char *verb; /* "write" or "read" */
    struct libdeflate_compressor *compressor;
    struct libdeflate_decompressor *decompressor;
    bool failed;
    struct vb_sim_error error;
    uint32_t blocks;
    size_t used;   /* bytes of the block */
    size_t offset; /* of the entry to be looked at */
    struct vb_entry entry;
    uint8_t block[MAX_BLOCK_BYTES];
    uint8_t packed[MAX_PACKED_BYTES];
    char path[];
};

static bool fail(struct vb_tape *tape, const char *cause)
{
    if (!tape->failed)
        vb_sim_error_set(&tape->error, "cannot %s the recording %s: %s", tape->verb, tape->path,
                         cause);
    tape->failed = true;
    return false;
}

static bool fail_as_damaged(struct vb_tape *tape, const char *fault)
{
    char cause[128];
    snprintf(cause, sizeof cause, "it is damaged: block %" PRIu32 " %s", tape->blocks, fault);
    return fail(tape, cause);
}

static struct vb_tape *begin(const char *path, const char *mode, const char *verb,
                             struct vb_sim_error *error)
{
    size_t path_size = strlen(path) + 1;
    struct vb_tape *tape = calloc(1, sizeof *tape + path_size);
    if (!tape) {
        vb_sim_error_set(error, "there is no memory for the recording");
        return NULL;
    }
    memcpy(tape->path, path, path_size);
    tape->verb = verb;
    tape->compressor = libdeflate_alloc_compressor(FASTEST_COMPRESSION);
    tape->decompressor = libdeflate_alloc_decompressor();
    if (tape->compressor && tape->decompressor)
        tape->file = fopen(path, mode);
    if (tape->file)
        return tape;
    fail(tape, strerror(errno));
    vb_tape_close(tape, error);
    return NULL;
}

bool vb_tape_close(struct vb_tape *tape, struct vb_sim_error *error)
{
    if (tape->file && fclose(tape->file) != 0)
        fail(tape, strerror(errno));
    bool failed = tape->failed;
    if (failed)
        *error = tape->error;
    libdeflate_free_compressor(tape->compressor);
    libdeflate_free_decompressor(tape->decompressor);
    free(tape);
    return !failed;
}

static struct vb_tape *unless_failed(struct vb_tape *tape, struct vb_sim_error *error)
{
    if (!tape->failed)
        return tape;
    vb_tape_close(tape, error);
    return NULL;
}

static uint32_t checksum_of(const struct block_header *header)
{
    return libdeflate_crc32(0, header, offsetof(struct block_header, checksum));
}

/* ---- Writing ---- */

static void put(struct vb_tape *tape, const void *bytes, size_t length)
{
    if (!tape->failed && (fwrite(bytes, 1, length, tape->file) != length || fflush(tape->file)))
        fail(tape, strerror(errno));
}

struct vb_tape *vb_tape_create(const char *path, struct vb_sim_error *error)
{
    struct vb_tape *tape = begin(path, "wbe", "write", error);
    if (!tape)
        return NULL;
    put(tape, &(struct file_header){MAGIC, VERSION}, sizeof(struct file_header));
    return unless_failed(tape, error);
}

void vb_tape_append(struct vb_tape *tape, const struct vb_entry *entry)
{
    struct entry_header header = {entry->kind,  entry->node,    entry->length,
                                  entry->cycle, entry->subject, entry->value};
    if (sizeof header + entry->length > sizeof tape->block - tape->used) {
        fail(tape, "one cycle brought more than a block holds");
        return;
    }
    memcpy(tape->block + tape->used, &header, sizeof header);
    if (entry->length != 0)
        memcpy(tape->block + tape->used + sizeof header, entry->bytes, entry->length);
    tape->used += sizeof header + entry->length;
}

bool vb_tape_block_is_full(const struct vb_tape *tape)
{
    return tape->used >= FULL_BLOCK_BYTES;
}

void vb_tape_end_block(struct vb_tape *tape)
{
    struct block_header header = {
        .number = tape->blocks++,
        .packed_bytes = libdeflate_gzip_compress(tape->compressor, tape->block, tape->used,
                                                 tape->packed, sizeof tape->packed),
    };
    header.checksum = checksum_of(&header);
    put(tape, &header, sizeof header);
    put(tape, tape->packed, header.packed_bytes);
    tape->used = 0;
}

/* ---- Reading ---- */

/* False at the end of the file too, which is no failure. */
static bool get(struct vb_tape *tape, void *bytes, size_t length)
{
    if (fread(bytes, 1, length, tape->file) == length)
        return true;
    return ferror(tape->file) ? fail(tape, strerror(errno)) : false;
}

static bool get_file_header(struct vb_tape *tape)
{
    struct file_header header;
    if (!get(tape, &header, sizeof header) || memcmp(header.magic, MAGIC, sizeof MAGIC) != 0)
        return fail(tape, "it is not a recording");
    if (header.version == VERSION)
        return true;
    char cause[128];
    snprintf(cause, sizeof cause, "its format is version %" PRIu32 ", and this build reads %d",
             header.version, VERSION);
    return fail(tape, cause);
}

static bool get_block(struct vb_tape *tape)
{
    struct block_header header;
    tape->used = tape->offset = 0;
    if (tape->failed || !get(tape, &header, sizeof header))
        return false;
    if (header.checksum != checksum_of(&header) || header.packed_bytes > sizeof tape->packed)
        return fail_as_damaged(tape, "has a bad header");
    if (header.number != tape->blocks)
        return fail_as_damaged(tape, "is missing");
    if (!get(tape, tape->packed, header.packed_bytes))
        return false;
    enum libdeflate_result result =
        libdeflate_gzip_decompress(tape->decompressor, tape->packed, header.packed_bytes,
                                   tape->block, sizeof tape->block, &tape->used);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return fail_as_damaged(tape, "holds more than 16 MiB");
    if (result != LIBDEFLATE_SUCCESS)
        return fail_as_damaged(tape, "fails its checksum");
    tape->blocks++;
    return true;
}

const struct vb_entry *vb_tape_look(struct vb_tape *tape)
{
    if (tape->failed || (tape->offset == tape->used && !get_block(tape)))
        return NULL;
    struct entry_header header = {0};
    size_t left = tape->used - tape->offset;
    if (left >= sizeof header)
        memcpy(&header, tape->block + tape->offset, sizeof header);
    if (left < sizeof header + header.length || header.kind > VB_ENTRY_END) {
        fail(tape, "it is damaged: an entry is malformed");
        return NULL;
    }
    if (header.cycle > VB_MAX_RECORDED_CYCLES) {
        fail(tape, "it is longer than 2^40 cycles");
        return NULL;
    }
    tape->entry = (struct vb_entry){
        .kind = header.kind,
        .node = header.node,
        .cycle = header.cycle,
        .subject = header.subject,
        .value = header.value,
        .bytes = tape->block + tape->offset + sizeof header,
        .length = header.length,
    };
    return &tape->entry;
}

void vb_tape_skip(struct vb_tape *tape)
{
    tape->offset += sizeof(struct entry_header) + tape->entry.length;
}

static void check_entries(struct vb_tape *tape)
{
    bool ended = false;
    for (const struct vb_entry *entry; !ended && (entry = vb_tape_look(tape)); vb_tape_skip(tape))
        ended = entry->kind == VB_ENTRY_END;
    if (tape->blocks == 0)
        fail(tape, "it is cut short before its first cycle");
    if (ended && fgetc(tape->file) != EOF)
        fail(tape, "it is damaged: bytes follow its end");
    tape->blocks = 0;
    tape->used = tape->offset = 0;
    if (fseek(tape->file, sizeof(struct file_header), SEEK_SET) != 0)
        fail(tape, "it is read twice, so it cannot be a pipe");
}

struct vb_tape *vb_tape_open(const char *path, struct vb_sim_error *error)
{
    struct vb_tape *tape = begin(path, "rbe", "read", error);
    if (!tape)
        return NULL;
    if (get_file_header(tape))
        check_entries(tape);
    return unless_failed(tape, error);
}
