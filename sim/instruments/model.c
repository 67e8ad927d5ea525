/* The model's lines, from gcov. Its notes are carried and its counts come from memory, so nothing
 * of the build folder is needed. */
#include "model/model.h"
#include "sim/instruments/internal.h"
#include "sim/run.h"

#include <errno.h>
#include <ftw.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef VB_GCOV
#define VB_GCOV "gcov"
#endif

/* The linker and libgcov choose these names. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
struct gcov_info;
extern const struct gcov_info *const __start_vb_gcov_info[], *const __stop_vb_gcov_info[];
void __gcov_info_to_gcda(const struct gcov_info *info, void (*name)(const char *, void *),
                         void (*write)(const void *, unsigned, void *),
                         void *(*allocate)(unsigned, void *), void *context);

__typeof__(vb_model_create) vb_model_create_counted, __real_vb_model_create;
__typeof__(vb_model_destroy) vb_model_destroy_counted, __real_vb_model_destroy;
__typeof__(vb_model_outputs) vb_model_outputs_counted, __real_vb_model_outputs;
__typeof__(vb_model_clock) vb_model_clock_counted, __real_vb_model_clock;

static bool counting;

struct vb_model *__wrap_vb_model_create(void)
{
    return counting ? vb_model_create_counted() : __real_vb_model_create();
}

void __wrap_vb_model_destroy(struct vb_model *model)
{
    (counting ? vb_model_destroy_counted : __real_vb_model_destroy)(model);
}

const struct vb_pins_out *__wrap_vb_model_outputs(const struct vb_model *model)
{
    return (counting ? vb_model_outputs_counted : __real_vb_model_outputs)(model);
}

void __wrap_vb_model_clock(struct vb_model *model, const struct vb_pins_in *inputs)
{
    (counting ? vb_model_clock_counted : __real_vb_model_clock)(model, inputs);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void vb_start_counting_model(void)
{
    counting = true;
}

/* A folder of our own, with the notes and the counts of each object file. */
struct folder {
    char path[PATH_MAX];
    FILE *file;
    bool failed;
};

static void end_file(struct folder *folder)
{
    if (folder->file != NULL && fclose(folder->file) != 0)
        folder->failed = true;
    folder->file = NULL;
}

static void begin_file(const char *name, void *context)
{
    struct folder *folder = context;
    char path[PATH_MAX + NAME_MAX];

    end_file(folder);
    snprintf(path, sizeof path, "%s/%s", folder->path, basename(name));
    folder->file = fopen(path, "we");
}

static void extend_file(const void *bytes, unsigned length, void *context)
{
    struct folder *folder = context;

    if (folder->file == NULL || fwrite(bytes, 1, length, folder->file) != length)
        folder->failed = true;
}

static bool fill_folder(struct folder *folder)
{
    for (const struct vb_carried_file *file = vb_carried_files; file->path != NULL; file++) {
        if (strstr(file->path, ".gcno") != NULL) {
            begin_file(file->path, folder);
            extend_file(file->bytes, (unsigned)file->length, folder);
        }
    }
    /* Only value profiles would allocate. */
    for (const struct gcov_info *const *info = __start_vb_gcov_info; info != __stop_vb_gcov_info;
         info++)
        __gcov_info_to_gcda(*info, begin_file, extend_file, NULL, folder);
    end_file(folder);
    return !folder->failed;
}

static void visit_lines(json_t *source, vb_code_visitor *visit, void *context)
{
    const char *path = json_string_value(json_object_get(source, "file"));
    const json_t *lines = json_object_get(source, "lines");
    char number[16];
    struct vb_code_point point = {VB_CODE_MODEL, path != NULL ? vb_find_carried_file(path) : NULL,
                                  .lines = number, .instance = ""};

    for (size_t i = 0; point.file != NULL && i < json_array_size(lines); i++) {
        json_int_t line, count;

        if (json_unpack(json_array_get(lines, i), "{s:I, s:I, s:s}", "line_number", &line, "count",
                        &count, "function_name", &point.what) != 0)
            continue;
        point.line = (unsigned)line;
        point.hit = count > 0;
        snprintf(number, sizeof number, "%u", point.line);
        visit(context, &point);
    }
}

/* It prints an object for each file. One of another version than the compiler's fails. */
static bool run_gcov(const struct folder *folder, vb_code_visitor *visit, void *context)
{
    ptrdiff_t objects = 0;

    setenv("VB_GCOV_FOLDER", folder->path, true);
    // NOLINTNEXTLINE(cert-env33-c): the command is a constant
    FILE *output = popen("cd \"$VB_GCOV_FOLDER\" && LC_ALL=C && exec " VB_GCOV
                         " --json-format --stdout *.gcda",
                         "re");
    if (output == NULL)
        return false;
    for (json_t *object; (object = json_loadf(output, JSON_DISABLE_EOF_CHECK, NULL)); objects++) {
        const json_t *sources = json_object_get(object, "files");

        for (size_t i = 0; i < json_array_size(sources); i++)
            visit_lines(json_array_get(sources, i), visit, context);
        json_decref(object);
    }
    return pclose(output) == 0 && objects == __stop_vb_gcov_info - __start_vb_gcov_info;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

bool vb_read_model_points(vb_code_visitor *visit, void *context, struct vb_sim_error *error)
{
    const char *parent = getenv("TMPDIR");
    struct folder folder = {0};
    bool read = false;

    snprintf(folder.path, sizeof folder.path, "%s/verbatim-gcov-XXXXXX",
             parent != NULL && *parent != '\0' ? parent : P_tmpdir);
    if (mkdtemp(folder.path) == NULL)
        return vb_sim_error_set(error, "cannot make %s: %s", folder.path, strerror(errno));
    if (!fill_folder(&folder))
        vb_sim_error_set(error, "cannot write in %s: %s", folder.path, strerror(errno));
    else if (run_gcov(&folder, visit, context))
        read = true;
    else
        vb_sim_error_set(error, "the model's line coverage needs " VB_GCOV " of GCC " __VERSION__);
    nftw(folder.path, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    return read;
}
