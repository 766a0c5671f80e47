/* A function that the C library calls on a thread of its own. */
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static volatile int has_rung;
static void ring(union sigval value) { has_rung = 1; }

int main(void) {
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_THREAD, .sigev_notify_function = ring}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, 0);
    while (!has_rung) usleep(100);
    puts("rung");
}
