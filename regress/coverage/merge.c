/* Reads coverage files into the coverage so far. Only the first file's model is parsed. */
#include "regress/coverage/internal.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <inttypes.h>
#include <jansson.h>
#include <sys/stat.h>
#include <zlib.h>

enum { MAX_LINE_MIB = 64, CHUNK_BYTES = 1 << 16 };

/* In memory a run takes a bit for each point, and about RUN_BITS besides. */
#define MOST_RUN_BITS (1ULL << 33)
enum { RUN_BITS = 2048 };

struct reader {
    const char *path;
    gzFile file;
    char *line;
    size_t line_number;
    json_t *value; /* of the line that was parsed last */
    struct vb_coverage *coverage;
    struct vb_cov_error *error;
};

static bool damaged(const struct reader *reader, const char *cause)
{
    return cov_refuse(reader->error, "%s is damaged: line %zu: %s", reader->path,
                      reader->line_number, cause);
}

static bool too_large(const struct reader *reader, const char *limit)
{
    return cov_refuse(reader->error, "%s has more than %s", reader->path, limit);
}

/* zlib knows of a file that is cut short, and of a wrong checksum. */
static bool check_stream(const struct reader *reader)
{
    int code;

    gzerror(reader->file, &code);
    if (code == Z_ERRNO)
        return cov_refuse(reader->error, "cannot read %s: %s", reader->path, strerror(errno));
    return code == Z_OK ||
           cov_refuse(reader->error, "%s is damaged: %s", reader->path,
                      code == Z_BUF_ERROR ? "it is cut short" : "its compressed data is corrupt");
}

static bool read_line(struct reader *reader)
{
    reader->line_number++;
    for (size_t used = 0; used < (size_t)MAX_LINE_MIB << 20; used += CHUNK_BYTES - 1) {
        reader->line = vb_allocated(realloc(reader->line, used + CHUNK_BYTES));
        char *chunk = gzgets(reader->file, reader->line + used, CHUNK_BYTES);

        if (!check_stream(reader))
            return false;
        if (chunk != NULL && strchr(chunk, '\n') != NULL)
            return true;
        if (chunk == NULL || strlen(chunk) < CHUNK_BYTES - 1)
            return damaged(reader, "it is missing or has no end");
    }
    return cov_refuse(reader->error, "%s: line %zu is longer than %d MiB", reader->path,
                      reader->line_number, MAX_LINE_MIB);
}

static bool parse_line(struct reader *reader, json_error_t *cause)
{
    json_decref(reader->value);
    reader->value = json_loads(reader->line, 0, cause);
    return reader->value != NULL;
}

static bool read_value(struct reader *reader)
{
    json_error_t cause;
    return read_line(reader) && (parse_line(reader, &cause) || damaged(reader, cause.text));
}

static bool unpack(const struct reader *reader, json_t *value, const char *format, ...)
{
    json_error_t cause;
    va_list arguments;

    va_start(arguments, format);
    int status = json_vunpack_ex(value, &cause, 0, format, arguments);
    va_end(arguments);
    return status == 0 || damaged(reader, cause.text);
}

/* ---- The header and the model ---- */

static bool foreign(const struct reader *reader)
{
    return cov_refuse(reader->error, "%s is not a coverage file of Verbatim", reader->path);
}

static bool read_header(struct reader *reader)
{
    const char *type;
    json_int_t version;
    bool is_plain = gzdirect(reader->file);

    if (!check_stream(reader))
        return false;
    if (is_plain && gzgetc(reader->file) < 0)
        return cov_refuse(reader->error, "%s is empty", reader->path);
    if (is_plain)
        return foreign(reader);
    if (!read_line(reader))
        return false;
    if (!parse_line(reader, NULL) ||
        json_unpack(reader->value, "{s:s, s:I}", "type", &type, "format_version", &version) != 0 ||
        strcmp(type, COV_FILE_TYPE) != 0)
        return foreign(reader);
    return version == COV_FORMAT_VERSION ||
           cov_refuse(reader->error, "%s has format version %lld, but this program reads %d",
                      reader->path, version, COV_FORMAT_VERSION);
}

static bool adopt_model(struct reader *reader, const char *build, const char *model)
{
    struct vb_coverage *coverage = reader->coverage;
    char claimed[VB_COV_ID_BYTES];

    snprintf(coverage->build, sizeof coverage->build, "%s", build);
    snprintf(claimed, sizeof claimed, "%s", model);
    for (size_t i = 0; i < VB_COV_NOTES; i++) {
        const char *note = json_string_value(json_object_get(reader->value, vb_cov_note_keys[i]));
        coverage->notes[i] = note != NULL ? vb_printable(note) : NULL;
    }
    if (!read_value(reader))
        return false;

    const char *limit = cov_exceeded_limit(reader->value);
    if (limit != NULL)
        return too_large(reader, limit);
    if (!cov_take_model(coverage, reader->value))
        return damaged(reader, "the model is malformed");
    if (coverage->point_count == 0)
        return damaged(reader, "the model has no points");
    return strcmp(coverage->model, claimed) == 0 ||
           damaged(reader, "the model is not the one that the header names");
}

static bool expect_same(const struct reader *reader, const char *what, const char *its,
                        const char *ours)
{
    return strcmp(its, ours) == 0 ||
           cov_refuse(reader->error, "%s is of a different %s: %s, where earlier files have %s",
                      reader->path, what, its, ours);
}

/* ---- Runs and hits ---- */

static bool read_run(struct reader *reader)
{
    struct vb_invocation invocation = {0};
    const char *seed, *hex;
    json_t *settings;
    json_int_t cycles;

    if (!read_value(reader) ||
        !unpack(reader, reader->value, "{s:s, s:s, s:s, s:s, s:o, s:I, s:s}", "test",
                &invocation.test, "seed", &seed, "format", &invocation.format, "dut",
                &invocation.dut, "settings", &settings, "cycles", &cycles, "hit", &hex))
        return false;

    const char **texts = cov_array(json_array_size(settings), sizeof *texts);
    bool valid = vb_parse_decimal(seed, &invocation.seed) && cycles >= 0 && json_is_array(settings);
    for (size_t i = 0; valid && i < json_array_size(settings); i++) {
        texts[invocation.setting_count++] = json_string_value(json_array_get(settings, i));
        valid = texts[i] != NULL;
    }
    invocation.settings = texts;
    if (valid) {
        struct vb_cov_run *run = cov_new_run(reader->coverage, &invocation, (uint64_t)cycles);
        valid = cov_parse_bits(reader->coverage, hex, run->hit);
    }
    free(texts);
    return valid || damaged(reader, "a run's seed, settings, cycles or points are malformed");
}

/* A bin has hits exactly if one of the file's runs hit it. */
static bool check_hits(const struct reader *reader, const json_t *hits, size_t first_run)
{
    const struct vb_coverage *coverage = reader->coverage;
    struct vb_cov_run any = {.hit = cov_new_bits(coverage)};
    bool valid = json_array_size(hits) == coverage->bin_count;

    for (size_t i = first_run; i < coverage->run_count; i++)
        cov_add_bits(coverage, any.hit, coverage->runs[i].hit);
    for (size_t point = 0; valid && point < coverage->bin_count; point++) {
        const json_t *item = json_array_get(hits, point);
        json_int_t count = json_integer_value(item);

        valid = json_is_integer(item) && count >= 0 && (count > 0) == vb_cov_run_hit(&any, point) &&
                (uint64_t)count <= INT64_MAX - coverage->points[point].hits;
    }
    free(any.hit);
    return valid || damaged(reader, "the hits do not agree with the model and the runs");
}

/* The hits are added last, once nothing can be refused any more. */
static bool read_hits(struct reader *reader, size_t first_run)
{
    if (!read_value(reader))
        return false;
    if (gzgetc(reader->file) >= 0)
        return damaged(reader, "more follows the hits");

    const json_t *hits = json_object_get(reader->value, "hits");
    if (!check_stream(reader) || !check_hits(reader, hits, first_run))
        return false;
    for (size_t run = first_run; run < reader->coverage->run_count; run++)
        cov_credit_run(reader->coverage, run);
    for (size_t point = 0; point < reader->coverage->bin_count; point++)
        reader->coverage->points[point].hits += json_integer_value(json_array_get(hits, point));
    return true;
}

static bool read_file(struct reader *reader)
{
    const struct vb_coverage *coverage = reader->coverage;
    size_t first_run = coverage->run_count;
    const char *build, *model;
    json_int_t runs;

    if (!read_header(reader) || !unpack(reader, reader->value, "{s:s, s:s, s:I}", "build", &build,
                                        "model", &model, "runs", &runs))
        return false;

    bool valid;
    if (coverage->point_count == 0)
        valid = adopt_model(reader, build, model);
    else
        valid = expect_same(reader, "build", build, coverage->build) &&
                expect_same(reader, "coverage model", model, coverage->model) && read_line(reader);
    if (valid && runs > 0 && (uint64_t)runs > MOST_RUN_BITS / (coverage->point_count + RUN_BITS))
        return too_large(reader, "1 GiB of runs");
    for (json_int_t i = 0; valid && i < runs; i++)
        valid = read_run(reader);
    return valid && read_hits(reader, first_run);
}

bool vb_cov_merge_file(struct vb_coverage *coverage, const char *path, struct vb_cov_error *error)
{
    struct reader reader = {path, gzopen(path, "rbe"), .coverage = coverage, .error = error};
    bool was_empty = coverage->point_count == 0;
    size_t run_count = coverage->run_count;

    if (reader.file == NULL)
        return cov_refuse(error, "cannot read %s: %s", path, strerror(errno));
    gzbuffer(reader.file, CHUNK_BYTES);
    bool merged = read_file(&reader);
    if (!merged && was_empty)
        vb_cov_clear(coverage);
    else if (!merged)
        cov_drop_runs_from(coverage, run_count);
    json_decref(reader.value);
    free(reader.line);
    gzclose(reader.file);
    return merged;
}

/* ---- Folders ---- */

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool vb_cov_merge_path(struct vb_coverage *coverage, const char *path, struct vb_cov_error *error)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return vb_cov_merge_file(coverage, path, error);

    char *roots[] = {(char *)path, NULL};
    FTS *walk = vb_allocated(fts_open(roots, FTS_LOGICAL, by_name));
    bool merged = true;
    size_t files = 0;
    for (const FTSENT *entry; merged && (entry = fts_read(walk)) != NULL;) {
        bool is_folder = entry->fts_info == FTS_D || entry->fts_info == FTS_DP;

        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
            merged = cov_refuse(error, "cannot read %s: %s", entry->fts_path,
                                strerror(entry->fts_errno));
        } else if (!is_folder && fnmatch("*.cov", entry->fts_name, 0) == 0) {
            merged = vb_cov_merge_file(coverage, entry->fts_path, error);
            files++;
        }
    }
    fts_close(walk);
    return merged && (files > 0 || cov_refuse(error, "the folder %s holds no *.cov file", path));
}
