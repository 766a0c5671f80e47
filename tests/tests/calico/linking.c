/* Linkage, alignment and calls into the C library, all in a function that calls setjmp. */
#include <alloca.h>
#include <complex.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))

int tentative, large[1000000];
_Alignas(8192) char aligned[5] = {1};
extern int absent __attribute__((weak));
static jmp_buf again;

__attribute__((weak)) int replaceable(int n) { return n + 1; }
KEPT float complex product(float complex a, float complex b) { return a * b + a; }
KEPT unsigned __int128 modulo(unsigned __int128 a, unsigned __int128 b, unsigned __int128 m) { return a * b % m; }
static void farewell(void) { puts("bye"); }

/* At -O2 this is a table of distances. */
KEPT const char *name(int n) {
    switch (n) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    default: return "many";
    }
}

int main(int one, char **arguments) {
    atexit(farewell);
    tentative = large[999999] = one;
    printf("%d %d %d %d\n", &absent == 0, replaceable(tentative), (int)((uintptr_t)aligned % 8192), large[999999]);
    float complex z = product(one + 2 * I, 3 - I);
    unsigned __int128 rest = modulo(~(unsigned __int128)0 / 3 * one, 123456789, ((unsigned __int128)77 << 70) + one);
    printf("%g %g %lx %g\n", crealf(z), cimagf(z), (long)rest, (double)rest);

    int kept = one * 77, round_number = setjmp(again);
    int a = round_number * 3 + kept, b = a * a;
    printf("%s %d %d %d\n", name(round_number), a, b, b - a + large[round_number]);
    if (round_number < 4) longjmp(again, round_number + 1);

    for (int i = 1; i < 4; i++) {
        volatile int numbers[i * 3000];
        _Alignas(64) char line[10];
        volatile char *byte = alloca(i * one);
        numbers[0] = *byte = i;
        printf("%d %d %d %d %d %d %d %d\n", 1, 2, 3, 4, 5, numbers[0], (int)((uintptr_t)line % 64), *byte);
    }
    double x = one * 2.5;
    fprintf(stdout, "%g %g %g %g %ld ", round(x), fmin(x, 1), copysign(x, -1), fma(x, x, 1), lround(x));
    fprintf(stdout, "%g %g %g %g\n", fmod(x, 1), ldexp(x, one), powf(x, x), rint(x));
    exit(0);
}
