/* Handlers, masks and signals that are sent to the whole process. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static volatile sig_atomic_t seen;
static void note(int number) { seen = number; }
static void note_with_record(int number, siginfo_t *record, void *context) { seen = record->si_signo + 100; }
static void soon(void) { setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, 0); }
static int is_blocked(int number) {
    sigset_t set;
    sigprocmask(SIG_BLOCK, 0, &set);
    return sigismember(&set, number);
}

int main(void) {
    printf("%d %d\n", signal(SIGSEGV, SIG_DFL) == SIG_DFL, signal(SIGPIPE, SIG_DFL) == SIG_DFL);
    signal(SIGUSR1, note);
    kill(getpid(), SIGUSR1);
    printf("%d %d\n", seen, signal(SIGUSR1, SIG_DFL) == note);

    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = note_with_record, .sa_flags = SA_SIGINFO}, 0);
    seen = 0;
    soon();
    while (!seen) {}
    printf("%d\n", seen);

    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    static sigjmp_buf with_mask, without_mask, copy;
    if (!sigsetjmp(with_mask, 1)) {
        sigprocmask(SIG_BLOCK, &set, 0);
        memcpy(copy, with_mask, sizeof copy);
        siglongjmp(copy, 1);
    }
    printf("%d\n", is_blocked(SIGUSR2));
    if (!sigsetjmp(without_mask, 0)) {
        sigprocmask(SIG_BLOCK, &set, 0);
        siglongjmp(without_mask, 1);
    }
    kill(getpid(), SIGUSR2);
    int number;
    sigwait(&set, &number);
    printf("%d %d\n", is_blocked(SIGUSR2), number);
    fflush(stdout);
    raise(SIGTERM);
}
