#include "sim/save_file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/run.h"

/* GTKWave's flags for the lines that follow them. */
#define AS_HEXADECIMAL "@22"
#define OPEN_GROUP_BEGIN "@800200"
#define OPEN_GROUP_END "@1000200"
#define CLOSED_GROUP_BEGIN "@c00200"
#define CLOSED_GROUP_END "@1401200"

enum { NAME_SIZE = 256, PICOSECONDS_BEFORE_MARKER = 12000 };

/* The first prefix that fits a pin gives its group. */
static const struct {
    const char *prefix;
    const char *group;
} PIN_GROUPS[] = {
    {"clk_", "clock and interrupts"},
    {"rst_", "clock and interrupts"},
    {"irq_", "clock and interrupts"},
    {"reg_", "registers"},
    {"mem_ar", "memory reads"},
    {"mem_r", "memory reads"},
    {"mem_", "memory writes"},
    {"tx_", "frames out"},
    {"rx_", "frames in"},
    {"", "other pins"},
};
enum { BLOCK_RANK = sizeof PIN_GROUPS / sizeof PIN_GROUPS[0] };

struct vb_shown_signal {
    unsigned engine;
    unsigned rank; /* the place in PIN_GROUPS, or BLOCK_RANK */
    size_t serial;
    char group[NAME_SIZE];
    char name[NAME_SIZE];
};

/* True if the first part of a path is a port's name. Any other parts are its fields. */
static bool starts_with_port(const char *path)
{
    size_t length = strcspn(path, ".[( ");
    return length > 2 && path[length - 2] == '_' && strchr("io", path[length - 1]);
}

/* The path is the one below vb_engine. Returns false for a signal that is not to be shown. */
static bool choose_group(struct vb_shown_signal *signal, const char *path)
{
    if (starts_with_port(path)) {
        while (strstr(path, PIN_GROUPS[signal->rank].prefix) != path)
            signal->rank++;
        snprintf(signal->group, NAME_SIZE, "%s", PIN_GROUPS[signal->rank].group);
        return true;
    }
    const char *dot = strchr(path, '.');
    if (!dot || !starts_with_port(dot + 1))
        return false;
    signal->rank = BLOCK_RANK;
    snprintf(signal->group, NAME_SIZE, "%.*s", (int)(dot - path), path);
    return strncmp(dot, ".clk_", 5) != 0 && strncmp(dot, ".rst_", 5) != 0;
}

static void append(struct vb_save_file *save_file, const struct vb_shown_signal *signal)
{
    if (save_file->count == save_file->capacity) {
        size_t capacity = 2 * save_file->capacity + 64;
        struct vb_shown_signal *signals = realloc(save_file->signals, capacity * sizeof *signals);
        save_file->out_of_memory |= !signals;
        if (!signals)
            return;
        save_file->signals = signals;
        save_file->capacity = capacity;
    }
    save_file->signals[save_file->count++] = *signal;
}

/* GTKWave joins a name to its bit range, and shortens a range of one bit to an index. */
static void spell_as_gtkwave(char spelling[NAME_SIZE], const char *name)
{
    int length = (int)strcspn(name, " ");
    const char *range = name[length] ? name + length + 1 : "";
    snprintf(spelling, NAME_SIZE, "%.*s%s", length, name, strcmp(range, "[0:0]") ? range : "[0]");
}

void vb_save_file_add_signal(void *context, const char *name)
{
    static const char TOP[] = ".vb_engine.";
    struct vb_save_file *save_file = context;
    char *after_number;
    struct vb_shown_signal signal = {
        .engine = strtoul(name + strcspn(name, "0123456789"), &after_number, 10),
        .serial = save_file->count,
    };
    if (strncmp(after_number, TOP, strlen(TOP)) != 0 || strlen(name) >= NAME_SIZE ||
        !choose_group(&signal, after_number + strlen(TOP)))
        return;

    spell_as_gtkwave(signal.name, name);
    append(save_file, &signal);
}

static int compare_places(const void *first_signal, const void *second_signal)
{
    const struct vb_shown_signal *first = first_signal;
    const struct vb_shown_signal *second = second_signal;
    if (first->engine != second->engine)
        return first->engine < second->engine ? -1 : 1;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return first->serial < second->serial ? -1 : 1;
}

/* Returns the first signal that is not in the group. Blocks start closed, and pins open. */
static const struct vb_shown_signal *write_group(FILE *file, const struct vb_shown_signal *first,
                                                 const struct vb_shown_signal *end)
{
    bool closed = first->rank == BLOCK_RANK;
    fprintf(file, "%s\n-engine%u %s\n%s\n", closed ? CLOSED_GROUP_BEGIN : OPEN_GROUP_BEGIN,
            first->engine, first->group, AS_HEXADECIMAL);
    const struct vb_shown_signal *signal = first;
    while (signal != end && signal->engine == first->engine && !strcmp(signal->group, first->group))
        fprintf(file, "%s\n", signal++->name);
    fprintf(file, "%s\n-engine%u %s\n", closed ? CLOSED_GROUP_END : OPEN_GROUP_END, first->engine,
            first->group);
    return signal;
}

static void write_contents(const struct vb_save_file *save_file, FILE *file, const char *waves_path,
                           uint64_t marker)
{
    /* A save file is read line by line, so a path with a line break cannot be named in it. */
    if (!strpbrk(waves_path, "\r\n"))
        fprintf(file, "[dumpfile] \"%s\"\n", waves_path);
    fprintf(file, "[timestart] %" PRIu64 "\n[size] 1400 900\n[signals_width] 380\n",
            marker > PICOSECONDS_BEFORE_MARKER ? marker - PICOSECONDS_BEFORE_MARKER : 0);
    /* The zoom, then the primary marker. */
    fprintf(file, "*-12.5 %" PRIu64 "\n", marker);

    const struct vb_shown_signal *end = save_file->signals + save_file->count;
    for (const struct vb_shown_signal *signal = save_file->signals; signal != end;)
        signal = write_group(file, signal, end);
}

bool vb_save_file_write(struct vb_save_file *save_file, const char *waves_path,
                        uint64_t marker_picoseconds, struct vb_sim_error *error)
{
    const char *dot = strrchr(waves_path, '.');
    size_t stem = dot && !strcmp(dot, ".fst") ? (size_t)(dot - waves_path) : strlen(waves_path);
    char path[PATH_MAX + sizeof ".gtkw"];
    snprintf(path, sizeof path, "%.*s.gtkw", (int)stem, waves_path);
    if (save_file->out_of_memory || save_file->count == 0)
        return vb_sim_error_set(error, "cannot list the signals for %s", path);
    qsort(save_file->signals, save_file->count, sizeof *save_file->signals, compare_places);

    FILE *file = fopen(path, "we");
    if (file) {
        write_contents(save_file, file, waves_path, marker_picoseconds);
        bool failed = ferror(file);
        if (fclose(file) == 0 && !failed)
            return true;
    }
    return vb_sim_error_set(error, "cannot write the save file %s: %s", path, strerror(errno));
}

void vb_save_file_free(struct vb_save_file *save_file)
{
    free(save_file->signals);
}
