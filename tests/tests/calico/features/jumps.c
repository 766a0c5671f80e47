/* Tail calls, label differences, empty assembly, frames and the builtin setjmp. */
#include <stdio.h>
#define KEPT __attribute__((noinline))

typedef long Step(long, long, long, long, long, long, long, long double, double);
static Step count_down;
static Step *volatile next = count_down;
KEPT static long turn(long n, long a, long b, long c, long d, long e, long f, long double x, double y) {
    __attribute__((musttail)) return next(n, f, a, b, c, d, e + 1, y, x + 1);
}
KEPT static long count_down(long n, long a, long b, long c, long d, long e, long f, long double x, double y) {
    if (!n) return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + x * 7 + y;
    __attribute__((musttail)) return turn(n - 1, a, b, c, d, e, f, x, y);
}

KEPT static int dispatch(const char *code) {
    static const int offsets[] = {&&end - &&end, &&add - &&end, &&twice - &&end};
    int value = 0;
    goto *(&&end + offsets[*code++]);
add: value += 3; goto *(&&end + offsets[*code++]);
twice: value *= 2; goto *(&&end + offsets[*code++]);
end: return value;
}

KEPT static int assembly(int x) {
    long wide; double y = 2; int kept = 5, copy, *pointer = &kept;
    __asm__("" : "=r"(wide), "+x"(y), "+rm"(x) : "0"(7L));
    __asm__ volatile("" : "=a"(copy) : "a"(x), "r"(pointer), "m"(kept) : "memory");
    __asm__ goto("" : : "r"(x) : : never);
    return wide + y + x + copy + kept;
never: return -1;
}

static void *buffer[5];
KEPT static void dive(int depth) {
    volatile long clutter[4] = {depth};
    if (!depth) __builtin_longjmp(buffer, 1);
    dive(clutter[0] - 1);
    puts("not reached");
}
KEPT static int come_back(int depth) {
    volatile int visits = 0;
    if (__builtin_setjmp(buffer)) return ++visits;
    visits += 10;
    dive(depth);
    return 0;
}

KEPT static void *caller(void) { return __builtin_return_address(0); }
KEPT static int is_below(void *outer) { return (char *)__builtin_frame_address(0) < (char *)outer; }

int main(void) {
    printf("%ld %d %d\n", count_down(1000, 1, 2, 3, 4, 5, 6, 7, 8), dispatch("\1\2\1\2"), assembly(4));
    long total = 0;
    for (volatile int depth = 0; depth < 3; depth++) total = total * 7 + come_back(depth);
    printf("%ld %d %d\n", total, caller() != 0, is_below(__builtin_frame_address(0)));
}
