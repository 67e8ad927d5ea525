/* Writes a coverage file, and makes the two hashes that identify it. */
#include "regress/coverage/internal.h"

#include "regress/build.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <xxhash.h>
#include <zlib.h>

const char *const vb_cov_note_keys[VB_COV_NOTES] = {"configuration", "commit", "verbatim",
                                                    "compiler", "verilator"};

static json_t *run_as_json(const struct vb_coverage *coverage, const struct vb_cov_run *run)
{
    json_t *settings = json_array();
    char *hex = cov_bits_as_text(coverage, run->hit);

    for (size_t i = 0; i < run->setting_count; i++)
        json_array_append_new(settings, json_string(run->settings[i]));

    json_t *object =
        json_pack("{s:s, s:o, s:s, s:s, s:o, s:I, s:s}", "test", run->test, "seed",
                  json_sprintf("%" PRIu64, run->seed), "format", run->format, "dut", run->dut,
                  "settings", settings, "cycles", (json_int_t)run->cycles, "hit", hex);
    free(hex);
    return object;
}

static json_t *hits_as_json(const struct vb_coverage *coverage)
{
    json_t *hits = json_array();

    for (size_t point = 0; point < coverage->bin_count; point++)
        json_array_append_new(hits, json_integer((json_int_t)coverage->points[point].hits));
    return json_pack("{s:o}", "hits", hits);
}

/* Drops the reference. The caller frees the text. */
static char *line_of(json_t *value)
{
    char *line = vb_allocated(json_dumps(vb_allocated(value), JSON_COMPACT));

    json_decref(value);
    return line;
}

static bool put_line(gzFile file, json_t *value)
{
    char *line = line_of(value);
    bool written = gzputs(file, line) >= 0 && gzputc(file, '\n') >= 0;

    free(line);
    return written;
}

static bool put_lines(gzFile file, const struct vb_coverage *coverage)
{
    json_t *header = json_pack("{s:s, s:i, s:s, s:s, s:I}", "type", COV_FILE_TYPE, "format_version",
                               COV_FORMAT_VERSION, "build", coverage->build, "model",
                               coverage->model, "runs", (json_int_t)coverage->run_count);
    for (size_t i = 0; i < VB_COV_NOTES; i++)
        json_object_set_new(header, vb_cov_note_keys[i], json_string(coverage->notes[i]));
    bool written = put_line(file, header) && put_line(file, cov_model_as_json(coverage));

    for (size_t i = 0; written && i < coverage->run_count; i++)
        written = put_line(file, run_as_json(coverage, &coverage->runs[i]));
    return written && put_line(file, hits_as_json(coverage));
}

bool vb_cov_write(const struct vb_coverage *coverage, const char *path, struct vb_cov_error *error)
{
    gzFile file = gzopen(path, "wbe");
    bool written = file != NULL && put_lines(file, coverage);

    if (file != NULL && gzclose(file) != Z_OK)
        written = false;
    return written || cov_refuse(error, "cannot write %s: %s", path, strerror(errno));
}

bool cov_close(FILE *file, const char *path, struct vb_cov_error *error)
{
    bool written = file != NULL && !ferror(file);

    if (file != NULL && fclose(file) != 0)
        written = false;
    return written || cov_refuse(error, "cannot write %s: %s", path, strerror(errno));
}

void vb_cov_seal_model(struct vb_coverage *coverage)
{
    char *line = line_of(cov_model_as_json(coverage));

    snprintf(coverage->model, sizeof coverage->model, "%016" PRIx64,
             XXH3_64bits(line, strlen(line)));
    free(line);
}

void vb_cov_set_build(struct vb_coverage *coverage, uint64_t digest, const char *configuration)
{
    const char *notes[VB_COV_NOTES] = {configuration, vb_build.commit, VB_VERSION,
                                       vb_build.compiler, vb_build.verilator};

    for (size_t i = 0; i < VB_COV_NOTES; i++) {
        free(coverage->notes[i]);
        coverage->notes[i] = vb_printable(notes[i]);
    }
    snprintf(coverage->build, sizeof coverage->build, "%016" PRIx64, digest);
}
