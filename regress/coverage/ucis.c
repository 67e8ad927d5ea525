/* Coverage in the XML interchange format of Accellera's UCIS 1.0. Each group is a covergroup with
 * one coverpoint, whose bins are the group's points. */
#include "regress/coverage/internal.h"
#include "regress/regress.h"

#include <errno.h>
#include <inttypes.h>
#include <libxml/tree.h>
#include <stdarg.h>
#include <time.h>

#define UCIS_VERSION "1.0"

/* Takes names and values of attributes in turn, and NULL after them. */
__attribute__((sentinel)) static xmlNode *add(xmlNode *parent, const char *element, ...)
{
    xmlNode *node = vb_allocated(xmlNewChild(parent, NULL, BAD_CAST element, NULL));
    va_list arguments;

    va_start(arguments, element);
    for (const char *name; (name = va_arg(arguments, const char *)) != NULL;)
        xmlNewProp(node, BAD_CAST name, BAD_CAST va_arg(arguments, const char *));
    va_end(arguments);
    return node;
}

struct digits {
    char text[sizeof "18446744073709551615"];
};

static struct digits decimal(uint64_t number)
{
    struct digits digits;

    snprintf(digits.text, sizeof digits.text, "%" PRIu64, number);
    return digits;
}

static void add_note(xmlNode *parent, const char *key, const char *text)
{
    xmlNodeAddContent(add(parent, "userAttr", "key", key, "type", "str", NULL), BAD_CAST text);
}

/* The schema demands a place in a source file. */
static void add_place(xmlNode *parent, const char *element)
{
    add(parent, element, "file", "1", "line", "1", "inlineCount", "1", NULL);
}

static void add_run(xmlNode *root, const struct vb_cov_run *run, size_t number, const char *program,
                    const char *date)
{
    char *line = vb_cov_run_line(run, program);
    char *command = vb_printable(line);
    char *name = vb_text("%s.%zu", run->test, number);

    add(root, "historyNodes", "historyNodeId", decimal(number).text, "logicalName", name, "kind",
        "test", "testStatus", "true", "seed", decimal(run->seed).text, "cmd", command, "date", date,
        "toolCategory", "UCIS:simulator", "ucisVersion", UCIS_VERSION, "vendorId", "Verbatim",
        "vendorTool", "verbatim", "vendorToolVersion", VB_VERSION, NULL);
    free(name);
    free(command);
    free(line);
}

/* Returns its contents. A bin's value is its position in the coverpoint. */
static xmlNode *add_bin(xmlNode *coverpoint, size_t position, const char *name, const char *type,
                        uint64_t hits, const char *reason)
{
    struct digits value = decimal(position);
    xmlNode *bin =
        add(coverpoint, "coverpointBin", "name", name, "key", value.text, "type", type, NULL);
    xmlNode *range = add(bin, "range", "from", value.text, "to", value.text, NULL);

    if (reason != NULL)
        add_note(bin, "reason", reason);
    return add(range, "contents", "coverageCount", decimal(hits).text, NULL);
}

static void add_bins(xmlNode *coverpoint, const struct vb_coverage *coverage,
                     const struct vb_cov_waivers *waivers, size_t number)
{
    const struct vb_cov_group *group = &coverage->groups[number];
    size_t position = 0;

    for (size_t point = group->first; point < group->first + group->count; point++) {
        const struct vb_cov_run *witness = vb_cov_witness(coverage, point);
        const char *reason = vb_cov_waiver_of(waivers, point);
        xmlNode *contents =
            add_bin(coverpoint, position++, coverage->points[point].name,
                    reason != NULL ? "ignore" : "bins", coverage->points[point].hits, reason);

        if (witness != NULL)
            xmlNodeAddContent(add(contents, "historyNodeId", NULL),
                              BAD_CAST decimal((uint64_t)(witness - coverage->runs)).text);
    }
    for (size_t i = 0; i < coverage->exclusion_count; i++) {
        const struct vb_cov_exclusion *exclusion = &coverage->exclusions[i];
        if (exclusion->group == number)
            add_bin(coverpoint, position++, exclusion->name,
                    exclusion->illegal ? "illegal" : "ignore", 0, exclusion->reason);
    }
}

static void add_group(xmlNode *design, const struct vb_coverage *coverage,
                      const struct vb_cov_waivers *waivers, size_t number)
{
    const struct vb_cov_group *group = &coverage->groups[number];
    xmlNode *instance = add(add(design, "covergroupCoverage", NULL), "cgInstance", "name",
                            group->name, "key", decimal(number).text, NULL);

    add(instance, "options", "comment", group->description, NULL);
    xmlNode *id = add(instance, "cgId", "cgName", group->name, "moduleName", "verbatim", NULL);
    add_place(id, "cginstSourceId");
    add_place(id, "cgSourceId");

    xmlNode *coverpoint = add(instance, "coverpoint", "name", group->name, "key", "0", NULL);
    add(coverpoint, "options", NULL);
    add_bins(coverpoint, coverage, waivers, number);
    add_note(instance, "kind", group->kind);
}

static void fill(xmlDoc *document, const struct vb_coverage *coverage,
                 const struct vb_cov_waivers *waivers, const char *program,
                 const struct vb_cov_note *notes)
{
    xmlNode *root = vb_allocated(xmlNewNode(NULL, BAD_CAST "UCIS"));
    time_t now = time(NULL);
    char date[32];

    strftime(date, sizeof date, "%FT%TZ", gmtime(&now));
    xmlDocSetRootElement(document, root);
    xmlSetNs(root, xmlNewNs(root, BAD_CAST "UCIS", NULL));
    xmlNewProp(root, BAD_CAST "ucisVersion", BAD_CAST UCIS_VERSION);
    xmlNewProp(root, BAD_CAST "writtenBy", BAD_CAST "verbatim " VB_VERSION);
    xmlNewProp(root, BAD_CAST "writtenTime", BAD_CAST date);

    add(root, "sourceFiles", "fileName", "scoreboard/coverage_model.c", "id", "1", NULL);
    for (size_t i = 0; i < coverage->run_count; i++)
        add_run(root, &coverage->runs[i], i, program, date);

    xmlNode *design = add(root, "instanceCoverages", "name", "verbatim", "key", "0", "instanceId",
                          "0", "moduleName", "verbatim", NULL);
    add_place(design, "id");
    for (size_t i = 0; i < coverage->group_count; i++)
        add_group(design, coverage, waivers, i);
    add_note(design, "build", coverage->build);
    add_note(design, "model", coverage->model);
    for (const struct vb_cov_note *note = notes; note->key != NULL; note++)
        add_note(design, note->key, note->text);
}

bool vb_cov_write_ucis(const struct vb_coverage *coverage, const struct vb_cov_waivers *waivers,
                       const char *program, const struct vb_cov_note *notes, const char *path,
                       struct vb_cov_error *error)
{
    xmlDoc *document = vb_allocated(xmlNewDoc(BAD_CAST "1.0"));
    xmlChar *text = NULL;
    int bytes = 0;

    fill(document, coverage, waivers, program, notes);
    xmlDocDumpFormatMemoryEnc(document, &text, &bytes, "UTF-8", 1);
    xmlFreeDoc(document);

    FILE *file = fopen(path, "we");
    bool written = file != NULL && fwrite(vb_allocated(text), (size_t)bytes, 1, file) == 1;
    if (file != NULL && fclose(file) != 0)
        written = false;
    if (!written)
        cov_refuse(error, "cannot write %s: %s", path, strerror(errno));
    xmlFree(text);
    return written;
}
