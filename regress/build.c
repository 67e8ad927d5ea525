#include "regress/build.h"

#include "regress/embed.h"
#include "regress/files.h"
#include "regress/text.h"
#include "vb_build.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const configurations[] = {VB_BUILD_CONFIGURATIONS};
static const char *const parameters[] = {VB_BUILD_PARAMETERS};

const struct vb_build vb_build = {
    .commit = VB_BUILD_COMMIT,
    .compiler = VB_BUILD_COMPILER,
    .verilator = VB_BUILD_VERILATOR,
    .formats = VB_BUILD_FORMATS,
    .configuration = VB_BUILD_CONFIGURATION,
    .configurations = configurations,
    .parameters = parameters,
    .configuration_count = sizeof configurations / sizeof *configurations,
};

VB_EMBED(vb_built_in_testplan, "regress/testplan.yaml");
VB_EMBED(vb_local_changes, VB_BUILD_LOCAL_CHANGES);

char *vb_build_line(const char *configuration)
{
    return vb_text("%s configuration, commit %s, %s, formats %s", configuration, vb_build.commit,
                   vb_build.verilator, vb_build.formats);
}

static bool is_current(const struct vb_program *program, const char *configuration)
{
    char *expected = vb_build_line(configuration);
    char *said = vb_output_of((char *[]){program->path, "regress", "--build", NULL});
    bool current = said != NULL && strcmp(said, expected) == 0;

    if (!current)
        vb_complain("'%s' is '%s', not '%s': 'make %s' brings it up to date", program->name,
                    said != NULL ? said : "unknown", expected,
                    program->is_instrumented ? "instrumented" : configuration);
    free(said);
    free(expected);
    return current;
}

static bool ask_for_coverage_model(struct vb_program *program)
{
    int file = memfd_create("coverage", 0);
    char *path = vb_text("/proc/self/fd/%d", file);
    char *said = vb_output_of((char *[]){program->path, "coverage", "empty", "-o", path, NULL});
    struct vb_cov_error error = {"it failed"};
    bool known = said != NULL && vb_cov_merge_file(&program->coverage_model, path, &error);

    if (!known)
        vb_complain("'%s' did not list its cover points: %s", program->name, error.message);
    free(said);
    free(path);
    close(file);
    return known;
}

static bool open_neighbour(struct vb_program *program, const struct vb_simulator *simulator,
                           const char *configuration)
{
    char *own = realpath(simulator->path, NULL);

    program->name = vb_text("%s/verbatim-%s%s", dirname(own), configuration,
                            program->is_instrumented ? "-instrumented" : "");
    free(own);
    program->file = open(program->name, O_RDONLY);
    if (program->file >= 0) {
        program->path = vb_text("/proc/self/fd/%d", program->file);
        return is_current(program, configuration);
    }
    if (program->is_instrumented)
        vb_complain("cannot open '%s', which counts code coverage: %s. Run 'make instrumented', or "
                    "use --no-code-coverage",
                    program->name, strerror(errno));
    else
        vb_complain("cannot open '%s', the %s configuration: %s. Build it, or use --config %s",
                    program->name, configuration, strerror(errno), vb_build.configuration);
    return false;
}

bool vb_open_program(struct vb_program *program, const struct vb_simulator *simulator,
                     const char *configuration, bool instrumented)
{
    *program = (struct vb_program){.file = -1, .is_instrumented = instrumented};
    if (strcmp(configuration, vb_build.configuration) == 0 &&
        (simulator->is_instrumented || !instrumented)) {
        program->path = vb_text("%s", simulator->path);
        program->name = vb_text("%s", simulator->name);
        program->is_instrumented = simulator->is_instrumented;
    } else if (!open_neighbour(program, simulator, configuration)) {
        return false;
    }
    return vb_digest_file(program->path, program->name, &program->digest) &&
           (!program->is_instrumented || ask_for_coverage_model(program));
}

void vb_close_program(struct vb_program *program)
{
    if (program->name != NULL && program->file >= 0)
        close(program->file);
    vb_cov_clear(&program->coverage_model);
    free(program->path);
    free(program->name);
}
