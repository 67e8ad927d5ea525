#include "sim/capture.h"

#include <errno.h>
#include <pcap/pcap.h>
#include <stdlib.h>

#include "sim/run.h"

enum { NANOSECONDS_PER_CYCLE = 4, NANOSECONDS_PER_SECOND = 1000000000 };

struct vb_capture {
    pcap_dumper_t *dumper;
    int first_errno;
    char path[];
};

/* Takes the file over, as libpcap does. */
static pcap_dumper_t *start_dump(FILE *file)
{
    pcap_t *format = pcap_open_dead_with_tstamp_precision(DLT_EN10MB, VB_MAX_FRAME_BYTES,
                                                          PCAP_TSTAMP_PRECISION_NANO);
    if (!format) {
        fclose(file);
        return NULL;
    }
    pcap_dumper_t *dumper = pcap_dump_fopen(format, file);
    pcap_close(format);
    return dumper;
}

struct vb_capture *vb_capture_open(const char *path, struct vb_sim_error *error)
{
    size_t path_size = strlen(path) + 1;
    struct vb_capture *capture = calloc(1, sizeof *capture + path_size);
    FILE *file = capture ? fopen(path, "wbe") : NULL;
    if (file)
        capture->dumper = start_dump(file);
    if (!file || !capture->dumper) {
        vb_sim_error_set(error, "cannot write the capture %s: %s", path, strerror(errno));
        free(capture);
        return NULL;
    }
    memcpy(capture->path, path, path_size);
    return capture;
}

static void note_error(struct vb_capture *capture)
{
    if (capture->first_errno == 0 && ferror(pcap_dump_file(capture->dumper)))
        capture->first_errno = errno;
}

void vb_capture_write(struct vb_capture *capture, uint64_t cycle, const uint8_t *bytes,
                      size_t length)
{
    uint64_t time = cycle * NANOSECONDS_PER_CYCLE;
    struct pcap_pkthdr header = {
        .ts.tv_sec = (time_t)(time / NANOSECONDS_PER_SECOND),
        .ts.tv_usec = (suseconds_t)(time % NANOSECONDS_PER_SECOND),
        .caplen = length,
        .len = length,
    };
    pcap_dump((u_char *)capture->dumper, &header, bytes);
    note_error(capture);
}

bool vb_capture_close(struct vb_capture *capture, struct vb_sim_error *error)
{
    pcap_dump_flush(capture->dumper);
    note_error(capture);
    pcap_dump_close(capture->dumper);

    bool written = capture->first_errno == 0;
    if (!written)
        vb_sim_error_set(error, "cannot write the capture %s: %s", capture->path,
                         strerror(capture->first_errno));
    free(capture);
    return written;
}
