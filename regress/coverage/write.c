/* Writes a coverage file, and makes the two hashes that identify it. */
#include "regress/coverage/internal.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <xxhash.h>
#include <zlib.h>

static json_t *group_as_json(const struct vb_coverage *coverage, size_t number)
{
    const struct vb_cov_group *group = &coverage->groups[number];
    json_t *points = json_array();
    json_t *exclusions = json_array();

    for (size_t i = 0; i < group->count; i++)
        json_array_append_new(points, json_string(coverage->points[group->first + i].name));
    for (size_t i = 0; i < coverage->exclusion_count; i++) {
        const struct vb_cov_exclusion *exclusion = &coverage->exclusions[i];
        if (exclusion->group == number)
            json_array_append_new(exclusions,
                                  json_pack("{s:s, s:b, s:s}", "name", exclusion->name, "illegal",
                                            exclusion->illegal, "reason", exclusion->reason));
    }
    return json_pack("{s:s, s:s, s:s, s:o, s:o}", "kind", group->kind, "name", group->name,
                     "description", group->description, "points", points, "exclusions", exclusions);
}

static json_t *model_as_json(const struct vb_coverage *coverage)
{
    json_t *groups = json_array();

    for (size_t number = 0; number < coverage->group_count; number++)
        json_array_append_new(groups, group_as_json(coverage, number));
    return json_pack("{s:o}", "groups", groups);
}

static json_t *run_as_json(const struct vb_coverage *coverage, const struct vb_cov_run *run)
{
    json_t *settings = json_array();
    char *hex = cov_array(cov_words(coverage) * COV_HEX_PER_WORD + 1, 1);

    for (size_t i = 0; i < run->setting_count; i++)
        json_array_append_new(settings, json_string(run->settings[i]));
    for (size_t word = 0; word < cov_words(coverage); word++)
        sprintf(hex + word * COV_HEX_PER_WORD, "%016" PRIx64, run->hit[word]);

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

    for (size_t point = 0; point < coverage->point_count; point++)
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
    bool written = put_line(file, header) && put_line(file, model_as_json(coverage));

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

void vb_cov_seal_model(struct vb_coverage *coverage)
{
    char *line = line_of(model_as_json(coverage));

    snprintf(coverage->model, sizeof coverage->model, "%016" PRIx64,
             XXH3_64bits(line, strlen(line)));
    free(line);
}

void vb_cov_set_build(struct vb_coverage *coverage, uint64_t digest)
{
    snprintf(coverage->build, sizeof coverage->build, "%016" PRIx64, digest);
}
