#include "sim/waves.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/run.h"
#include "sim/save_file.h"

enum { PICOSECONDS_PER_CYCLE = 1000, CYCLES_AFTER_MARKER = 20 };

struct vb_waves {
    struct vb_rtl *rtl;
    uint64_t end_cycle;
    char *path;
};

/* The FST writer seeks, and keeps quiet about a file that it cannot make. */
static bool can_write(const char *path, struct vb_sim_error *error)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file < 0)
        return vb_sim_error_set(error, "cannot write the waves %s: %s", path, strerror(errno));
    struct stat status;
    bool is_regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    close(file);
    return is_regular ||
           vb_sim_error_set(error, "cannot write the waves %s: it is not a regular file", path);
}

struct vb_waves *vb_waves_open(struct vb_rtl *rtl, const char *path, struct vb_sim_error *error)
{
    if (!rtl->open_waves) {
        vb_sim_error_set(error, "this build of the RTL has no waves");
        return NULL;
    }
    if (!can_write(path, error))
        return NULL;
    struct vb_waves *waves = calloc(1, sizeof *waves);
    if (waves)
        waves->path = realpath(path, NULL);
    if (!waves || !waves->path) {
        vb_sim_error_set(error, "cannot write the waves %s: %s", path, strerror(errno));
        free(waves);
        return NULL;
    }
    waves->rtl = rtl;
    rtl->open_waves(rtl, waves->path);
    return waves;
}

/* With the clock still high from the last edge, inputs are seen to change at it, as outputs do. */
void vb_waves_write(struct vb_waves *waves, unsigned engine_count, uint64_t cycle)
{
    struct vb_rtl *rtl = waves->rtl;
    for (unsigned half = 0; half < 2; half++) {
        for (unsigned engine = 0; engine < engine_count; engine++)
            rtl->set_clock(rtl, engine, half == 0);
        rtl->dump_waves(rtl, cycle * PICOSECONDS_PER_CYCLE + half * PICOSECONDS_PER_CYCLE / 2);
    }
    waves->end_cycle = cycle + 1;
}

bool vb_waves_close(struct vb_waves *waves, uint64_t marked_cycle, struct vb_sim_error *error)
{
    /* If the save file's view reaches past the end, GTKWave shows the start instead. */
    uint64_t end_cycle = marked_cycle + CYCLES_AFTER_MARKER;
    if (waves->end_cycle > end_cycle)
        end_cycle = waves->end_cycle;
    waves->rtl->dump_waves(waves->rtl, end_cycle * PICOSECONDS_PER_CYCLE);

    struct vb_save_file save_file = {0};
    bool written =
        waves->rtl->close_waves(waves->rtl, vb_save_file_add_signal, &save_file)
            ? vb_save_file_write(&save_file, waves->path, marked_cycle * PICOSECONDS_PER_CYCLE,
                                 error)
            : vb_sim_error_set(error, "the waves %s were not written whole", waves->path);
    vb_save_file_free(&save_file);
    free(waves->path);
    free(waves);
    return written;
}
