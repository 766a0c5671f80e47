/* A thread that outlives main's. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *work(void *text) {
    usleep(20000);
    puts(text);
    return 0;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, work, "last");
    pthread_exit(0);
}
