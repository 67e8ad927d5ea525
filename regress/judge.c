#include "regress/judge.h"

#include "regress/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { KEPT_ERROR_BYTES = 2000 };

char *vb_with_last_words(char *cause, const struct vb_remains *remains)
{
    char tail[KEPT_ERROR_BYTES + 1];

    if (fseek(remains->errors, -KEPT_ERROR_BYTES, SEEK_END) != 0)
        rewind(remains->errors);
    size_t length = fread(tail, 1, KEPT_ERROR_BYTES, remains->errors);
    while (length > 0 && tail[length - 1] == '\n')
        length--;
    tail[length] = '\0';

    char *message = vb_text("%s%s%s", cause, length > 0 ? "\n" : "", tail);
    free(cause);
    return message;
}

/* The process did not speak for itself, so its last words are kept beside the cause. */
static void blame_process(struct vb_planned_run *run, const struct vb_remains *remains,
                          enum vb_outcome outcome, char *cause)
{
    char *message = vb_with_last_words(cause, remains);

    run->outcome = outcome;
    run->message = vb_printable(message);
    free(message);
}

static bool take_failure(struct vb_planned_run *run, json_t *result)
{
    const char *checker;
    const char *message;
    double cycle;

    if (json_unpack(result, "{s:{s:s, s:F, s:s}}", "failure", "checker", &checker, "cycle", &cycle,
                    "message", &message) != 0)
        return false;
    run->outcome = VB_OUTCOME_FAIL;
    run->checker = vb_printable(checker);
    run->failure_cycle = (uint64_t)cycle;
    run->message = vb_printable(message);
    return true;
}

static bool take_result(struct vb_planned_run *run, json_t *result, int exit_status)
{
    const char *test;
    const char *status;
    const char *digest;
    double cycles;

    if (json_unpack(result, "{s:s, s:s, s:F, s:s}", "test", &test, "status", &status, "cycles",
                    &cycles, "digest", &digest) != 0 ||
        strcmp(test, run->invocation.test) != 0)
        return false;
    run->cycles = (uint64_t)cycles;
    run->digest = vb_printable(digest);
    if (exit_status == VB_PASSED && strcmp(status, "pass") == 0) {
        const char *hits = "";
        json_unpack(result, "{s:{s:s}}", "coverage", "hits", &hits);
        run->hits = vb_printable(hits);
        run->outcome = VB_OUTCOME_PASS;
        return true;
    }
    return exit_status == VB_FAILED && strcmp(status, "fail") == 0 && take_failure(run, result);
}

bool vb_was_evicted(const struct vb_remains *remains)
{
    int signal = WIFSIGNALED(remains->wait_status) ? WTERMSIG(remains->wait_status) : 0;

    return signal == SIGTERM || signal == SIGKILL || signal == SIGHUP;
}

void vb_judge(struct vb_planned_run *run, const struct vb_remains *remains)
{
    if (remains->timed_out) {
        blame_process(run, remains, VB_OUTCOME_TIMEOUT,
                      vb_text("stopped at the time limit, after %.0f s", run->seconds));
        return;
    }
    if (WIFSIGNALED(remains->wait_status)) {
        int signal = WTERMSIG(remains->wait_status);
        blame_process(run, remains, VB_OUTCOME_CRASH,
                      vb_text("ended by signal %d (%s)", signal, strsignal(signal)));
        return;
    }

    int exit_status = WEXITSTATUS(remains->wait_status);
    rewind(remains->output);
    /* Jansson's integers are signed, and a seed may not fit one. */
    json_t *result = json_loadf(remains->output, JSON_DECODE_INT_AS_REAL, NULL);
    if (!take_result(run, result, exit_status))
        blame_process(run, remains, VB_OUTCOME_ERROR,
                      vb_text("exit status %d, and no result that agrees with it", exit_status));
    json_decref(result);
}
