/* Copies of structs that ask for more alignment than the stack has, also as variable arguments. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#define KEPT __attribute__((noinline))
struct Line { _Alignas(32) long words[4]; };
struct Page { _Alignas(8192) long word; };
static struct Line line = {{1, 2, 3, 4}};
static struct Page page = {5};

static long slack(void *volatile address, long align) { return (uintptr_t)address % align; }

KEPT long fixed(long a, long b, long c, long d, long e, long f, long g, struct Line first, long h, struct Page second) {
    return 1000 * (slack(&first, 32) + slack(&second, 8192)) + g + h + first.words[3] + second.word;
}

KEPT long variable(int count, ...) {
    va_list rest;
    va_start(rest, count);
    long sum = va_arg(rest, struct Line).words[1];
    sum += va_arg(rest, struct Page).word;
    va_end(rest);
    return sum;
}

KEPT __attribute__((aligned(256))) void report(void) {
    for (int round = 0; round < 2; round++) printf("%ld %ld\n", fixed(1, 2, 3, 4, 5, 6, 7, line, 8, page), variable(2, line, page));
}

int main(void) {
    for (int bytes = 16; bytes <= 48; bytes += 16) {
        volatile char shift[bytes];
        shift[0] = 0;
        report();
    }
    printf("%ld\n", slack(report, 256));
}
