/* The waiver file: a YAML list of points by name, each with its reason. */
#include "regress/coverage/internal.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <yaml.h>

enum { MAX_FILE_BYTES = 1 << 20 };

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    struct vb_cov_waivers *waivers;
    struct vb_cov_error *error;
};

static bool refuse_at(const struct reader *reader, size_t line, const char *cause)
{
    return cov_refuse(reader->error, "%s:%zu: %s", reader->waivers->path, line, cause);
}

static size_t line_of(const struct reader *reader)
{
    return reader->event.start_mark.line + 1;
}

static bool advance(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;

    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (parser->error == YAML_READER_ERROR)
        return cov_refuse(reader->error, "%s: %s at byte %zu; save it as UTF-8",
                          reader->waivers->path, parser->problem, parser->problem_offset);
    return cov_refuse(reader->error, "%s:%zu: %s %s", reader->waivers->path,
                      parser->problem_mark.line + 1, parser->problem,
                      parser->context != NULL ? parser->context : "in the YAML");
}

static bool expect(const struct reader *reader, yaml_event_type_t type, const char *otherwise)
{
    return reader->event.type == type || refuse_at(reader, line_of(reader), otherwise);
}

static const char *text_of(const struct reader *reader)
{
    return (const char *)reader->event.data.scalar.value;
}

/* On one line, with single spaces between its words. */
static char *tidy_copy(const char *text)
{
    static const char blanks[] = " \t\r\n";
    char *copy = vb_printable(text);
    char *to = copy;

    for (const char *from = copy + strspn(copy, blanks); *from != '\0';) {
        size_t blank = strspn(from, blanks);
        if (blank == 0)
            *to++ = *from++;
        else if (*(from += blank) != '\0')
            *to++ = ' ';
    }
    *to = '\0';
    return copy;
}

static bool read_field(struct reader *reader, struct vb_cov_waiver *waiver)
{
    if (!expect(reader, YAML_SCALAR_EVENT, "expected 'name' or 'reason'"))
        return false;

    bool is_name = strcmp(text_of(reader), "name") == 0;
    char **field = is_name ? &waiver->pattern : &waiver->reason;
    if (!is_name && strcmp(text_of(reader), "reason") != 0)
        return cov_refuse(reader->error,
                          "%s:%zu: unknown key '%s': a waiver has a name and a reason",
                          reader->waivers->path, line_of(reader), text_of(reader));
    if (*field != NULL)
        return refuse_at(reader, line_of(reader), "this key comes twice; start a waiver with '- '");
    if (!advance(reader) ||
        !expect(reader, YAML_SCALAR_EVENT, "expected text; quote a value that starts with * or ["))
        return false;
    *field = tidy_copy(text_of(reader));
    return true;
}

static bool is_missing(const char *text)
{
    return text == NULL || text[0] == '\0' || strcmp(text, "~") == 0 || strcmp(text, "null") == 0;
}

static bool read_waiver(struct reader *reader)
{
    struct vb_cov_waivers *waivers = reader->waivers;

    if (!expect(reader, YAML_MAPPING_START_EVENT, "expected a waiver, with a name and a reason"))
        return false;
    waivers->list = cov_grow(waivers->list, waivers->count, sizeof *waivers->list);
    struct vb_cov_waiver *waiver = &waivers->list[waivers->count++];
    *waiver = (struct vb_cov_waiver){.line = line_of(reader)};

    bool valid = advance(reader);
    while (valid && reader->event.type != YAML_MAPPING_END_EVENT)
        valid = read_field(reader, waiver) && advance(reader);
    if (valid && is_missing(waiver->pattern))
        return refuse_at(reader, waiver->line, "this waiver has no name");
    if (valid && is_missing(waiver->reason))
        return refuse_at(reader, waiver->line, "this waiver has no reason");
    return valid;
}

static bool read_list(struct reader *reader)
{
    if (reader->event.type == YAML_SCALAR_EVENT && is_missing(text_of(reader)))
        return true;

    bool valid = expect(reader, YAML_SEQUENCE_START_EVENT,
                        "expected a list of waivers, each starting with '- name:'") &&
                 advance(reader);
    while (valid && reader->event.type != YAML_SEQUENCE_END_EVENT)
        valid = read_waiver(reader) && advance(reader);
    return valid;
}

/* Files that were joined, each with its "---", read as one. */
static bool read_documents(struct reader *reader)
{
    bool valid = true;

    while (valid && reader->event.type != YAML_STREAM_END_EVENT) {
        bool starts_document = reader->event.type == YAML_DOCUMENT_START_EVENT;
        valid = advance(reader) && (!starts_document || read_list(reader));
    }
    return valid;
}

static bool read_file(struct reader *reader, FILE *file)
{
    struct stat status;

    if (fstat(fileno(file), &status) == 0 && S_ISDIR(status.st_mode))
        return cov_refuse(reader->error, "%s is a folder", reader->waivers->path);
    if (status.st_size > MAX_FILE_BYTES)
        return cov_refuse(reader->error, "%s is larger than 1 MiB", reader->waivers->path);
    if (!yaml_parser_initialize(&reader->parser))
        vb_allocated(NULL);
    yaml_parser_set_input_file(&reader->parser, file);

    bool valid = read_documents(reader);
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
    return valid;
}

static void match(struct vb_cov_waiver *waiver, const struct vb_coverage *coverage,
                  const char **reasons)
{
    for (size_t point = 0; point < coverage->point_count; point++) {
        if (fnmatch(waiver->pattern, coverage->points[point].name, 0) != 0)
            continue;
        if (coverage->points[point].hits == 0) {
            waiver->holes++;
            reasons[point] = waiver->reason;
        } else if (waiver->covered++ == 0) {
            waiver->first_covered = point;
        }
    }
}

bool vb_cov_read_waivers(struct vb_cov_waivers *waivers, const char *path,
                         const struct vb_coverage *coverage, struct vb_cov_error *error)
{
    FILE *file = fopen(path, "rbe");

    *waivers = (struct vb_cov_waivers){.path = path};
    if (file == NULL)
        return cov_refuse(error, "cannot read %s: %s", path, strerror(errno));
    bool valid = read_file(&(struct reader){.waivers = waivers, .error = error}, file);
    fclose(file);
    if (!valid) {
        vb_cov_free_waivers(waivers);
        return false;
    }

    waivers->reasons = cov_array(coverage->point_count, sizeof *waivers->reasons);
    for (size_t i = 0; i < waivers->count; i++)
        match(&waivers->list[i], coverage, waivers->reasons);
    return true;
}

void vb_cov_free_waivers(struct vb_cov_waivers *waivers)
{
    for (size_t i = 0; i < waivers->count; i++) {
        free(waivers->list[i].pattern);
        free(waivers->list[i].reason);
    }
    free(waivers->list);
    free(waivers->reasons);
    *waivers = (struct vb_cov_waivers){0};
}
