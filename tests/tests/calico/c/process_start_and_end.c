/* The environment, and the handlers that run around fork and at exit. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;
static int forks;
static void before(void) { forks += 1; }
static void in_parent(void) { forks += 10; }
static void in_child(void) { forks += 100; }
static void late(void) { puts("late"); }
static void first(void) { puts("first"); atexit(late); }
static void with_status(int status, void *text) { printf("%s %d\n", (char *)text, status); }
static void quickly(void) { puts("quickly"); fflush(stdout); }

static void wait_for(pid_t child) {
    int status;
    waitpid(child, &status, 0);
    printf("%d %d %d\n", forks, WIFEXITED(status), WEXITSTATUS(status));
    fflush(stdout);
}

int main(int count, char **arguments, char **environment) {
    printf("%d %d\n", errno, environment == environ);
    fflush(stdout);
    atexit(first);
    on_exit(with_status, "status");
    at_quick_exit(quickly);
    pthread_atfork(before, in_parent, in_child);
    pid_t child = fork();
    if (child == 0) return forks;
    wait_for(child);
    if ((child = fork()) == 0) quick_exit(4);
    wait_for(child);
    if ((child = vfork()) == 0) _exit(5);
    waitpid(child, 0, 0);
    errx(6, "the library calls exit itself");
}
