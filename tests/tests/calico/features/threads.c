/* Eight threads share atomics, and count in variables of their own. One leaves by unwinding our frames. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 8, ROUNDS = 5000 };
static atomic_long added, swapped;
static _Atomic double halves;
static atomic_int is_open;
static unsigned short greatest;
static long published, totals[THREADS];
static _Thread_local long count = 3;
_Thread_local struct { char tag; _Alignas(64) int steps[3]; } record;

static void *work(void *argument) {
    long index = (long)argument;
    while (!atomic_load_explicit(&is_open, memory_order_acquire)) sched_yield();
    for (int round = 0; round < ROUNDS; round++) {
        long seen = swapped;
        while (!atomic_compare_exchange_weak(&swapped, &seen, seen + 3)) {}
        added += published;
        halves += 0.5;
        __atomic_fetch_max(&greatest, index * ROUNDS + round, __ATOMIC_RELAXED);
        count += index;
        record.steps[round % 3]++;
    }
    totals[index] = count + record.steps[2] + (long)record.steps % 64;
    if (index == 1) pthread_exit(&totals[1]);
    return 0;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long index = 0; index < THREADS; index++) pthread_create(&threads[index], 0, work, (void *)index);
    published = 2;
    atomic_store_explicit(&is_open, 1, memory_order_release);
    for (int index = 0; index < THREADS; index++) {
        void *result;
        pthread_join(threads[index], &result);
        printf("%ld %d\n", totals[index], result != 0);
    }
    printf("%ld %ld %g %d %ld\n", added, swapped, halves, greatest, count);
}
