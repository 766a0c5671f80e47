/* A signal handler that does not return. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

static sigjmp_buf place;
static void leave(int number) { siglongjmp(place, number); }

int main(void) {
    signal(SIGUSR1, leave);
    int number = sigsetjmp(place, 1);
    if (!number) raise(SIGUSR1);
    printf("%d\n", number);
}
