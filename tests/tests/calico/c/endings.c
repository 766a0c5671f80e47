/* `abort` that the program expects, and `longjmp` that frees the stack. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static jmp_buf place;
static void last_words(int number) { _exit(number); }

int main(void) {
    volatile int round = 0;
    setjmp(place);
    if (round++ < 100) {
        volatile char large[1000000 + round];
        large[0] = 1;
        longjmp(place, 1);
    }

    void *(*resize)(void *, size_t) = dlsym(RTLD_DEFAULT, "realloc");
    volatile char *block = resize(malloc(4), 60);
    block[50] = 1;
    free((void *)block);

    int status;
    if (!fork()) abort();
    wait(&status);
    printf("%d %d\n", WTERMSIG(status), dlsym(RTLD_DEFAULT, "free") == free);
    fflush(stdout);
    signal(SIGABRT, last_words);
    abort();
}
