/* Aliases, sections, constructors and destructors. */
#include <stdio.h>
#include <stdlib.h>

int original[2] = {1, 2};
extern int renamed[2] __attribute__((alias("original")));
static int plain(int x) { return x + 1; }
int fallback(int) __attribute__((weak, alias("plain")));
_Thread_local int own = 4;
extern _Thread_local int own_too __attribute__((alias("own")));

struct Entry { const char *name; int (*run)(int); };
__attribute__((section("own_code"))) static int doubled(int x) { return 2 * x; }
#define ENTRY(run) __attribute__((used, section("own_entries"))) static const struct Entry entry_##run = {#run, run};
ENTRY(plain) ENTRY(doubled)
extern const struct Entry __start_own_entries[], __stop_own_entries[];

static void at_exit(void) { puts("atexit"); }
__attribute__((constructor)) static void third(int count) { printf("third %d\n", count), atexit(at_exit); }
__attribute__((constructor)) static void fourth(void) { puts("fourth"); }
__attribute__((constructor(500))) static void second(void) { puts("second"); }
static void first(void) { puts("first"); }
__attribute__((used, section(".preinit_array"))) static void (*const early)(void) = first;
__attribute__((destructor(200))) static void very_last(void) { puts("very last"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

int main(void) {
    original[1] = 5;
    *(volatile int *)&renamed[1] = 6;
    own_too++;
    printf("%d %d %d\n", *(volatile int *)&original[1], fallback(1), *(volatile int *)&own);
    int sum = 0;
    for (const struct Entry *entry = __start_own_entries; entry < __stop_own_entries; entry++) sum += entry->run(10);
    printf("%d %d\n", sum, (char)(long)&original[1] - (char)(long)original & 7);
    exit(0);
}
