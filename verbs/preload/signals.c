/*
 * Shares SIGBUS with the program. Our handler stays installed and passes on whatever is not a
 * doorbell. The signal is never blocked, since the kernel would then kill at a doorbell.
 */
#include "verbs/preload/preload.h"

/* What the program believes to be installed. */
static struct sigaction program_action;

static const sigset_t *without_sigbus(const sigset_t *set, sigset_t *copy)
{
    if (!set)
        return NULL;
    *copy = *set;
    sigdelset(copy, SIGBUS);
    return copy;
}

static void die_as_without_us(bool is_fault)
{
    vb_libc()->next_signal(SIGBUS, SIG_DFL);
    /* A fault comes again by itself, at the program's own instruction. */
    if (!is_fault)
        raise(SIGBUS);
}

static void call_program(struct sigaction action, siginfo_t *info, ucontext_t *registers)
{
    sigset_t mask;

    if (action.sa_flags & SA_RESETHAND)
        program_action = (struct sigaction){.sa_handler = SIG_DFL};
    sigorset(&mask, &registers->uc_sigmask, &action.sa_mask);
    sigdelset(&mask, SIGBUS);
    vb_libc()->next_pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SIGBUS, info, registers);
    else
        action.sa_handler(SIGBUS);
}

static void on_sigbus(int number, siginfo_t *info, void *registers)
{
    struct sigaction action = program_action;
    bool is_fault = info->si_code > 0;

    (void)number;
    if (vb_take_doorbell(info, registers) || (action.sa_handler == SIG_IGN && !is_fault))
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        die_as_without_us(is_fault);
    else
        call_program(action, info, registers);
}

static void install_handler(void)
{
    struct sigaction ours = {.sa_sigaction = on_sigbus, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigset_t sigbus;

    /* A doorbell is one instruction, which no other handler can interrupt. */
    sigfillset(&ours.sa_mask);
    vb_libc()->next_sigaction(SIGBUS, &ours, &program_action);
    sigemptyset(&sigbus);
    sigaddset(&sigbus, SIGBUS);
    vb_libc()->next_pthread_sigmask(SIG_UNBLOCK, &sigbus, NULL);
}

__attribute__((constructor)) static void take_sigbus(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, install_handler);
}

VB_INTERPOSE(sigaction);
int vb_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction copy = action ? *action : (struct sigaction){0};

    if (number != SIGBUS) {
        sigdelset(&copy.sa_mask, SIGBUS);
        return vb_libc()->next_sigaction(number, action ? &copy : NULL, old);
    }
    take_sigbus();
    if (old)
        *old = program_action;
    if (action)
        program_action = copy;
    return 0;
}

static sighandler_t replace_sigbus_handler(sighandler_t handler, int flags)
{
    struct sigaction old;

    vb_sigaction(SIGBUS, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, &old);
    return old.sa_handler;
}

VB_INTERPOSE(signal);
sighandler_t vb_signal(int number, sighandler_t handler)
{
    if (number == SIGBUS)
        return replace_sigbus_handler(handler, SA_RESTART);
    return vb_libc()->next_signal(number, handler);
}

/* What signal() becomes in a program compiled as strict C. */
VB_INTERPOSE(sysv_signal);
VB_ALSO_AS(__sysv_signal, sysv_signal);
sighandler_t vb_sysv_signal(int number, sighandler_t handler)
{
    if (number == SIGBUS)
        return replace_sigbus_handler(handler, (int)SA_RESETHAND);
    return vb_libc()->next_sysv_signal(number, handler);
}

VB_INTERPOSE(sigprocmask);
int vb_sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;

    return vb_libc()->next_sigprocmask(how, without_sigbus(set, &copy), old);
}

VB_INTERPOSE(pthread_sigmask);
int vb_pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;

    return vb_libc()->next_pthread_sigmask(how, without_sigbus(set, &copy), old);
}

VB_INTERPOSE(pthread_attr_setsigmask_np);
int vb_pthread_attr_setsigmask_np(pthread_attr_t *attributes, const sigset_t *set)
{
    sigset_t copy;

    return vb_libc()->next_pthread_attr_setsigmask_np(attributes, without_sigbus(set, &copy));
}
