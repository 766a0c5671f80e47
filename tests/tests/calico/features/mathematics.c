/* The library's functions on each float type, complex numbers, and variadic arguments of each class. */
#include <complex.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define ALL(type, suffix) { \
    volatile type x = -6.375, y = 0.75; \
    type whole; int exponent; \
    long double part = __builtin_modf##suffix(x, &whole), digits = __builtin_frexp##suffix(x, &exponent); \
    printf("%Lg %Lg %Lg %d %Lg %ld\n", part, (long double)whole, digits, exponent, \
        (long double)__builtin_powi##suffix(y, exponent), __builtin_lround##suffix(x)); \
    type z = y; \
    printf("%.5Lf %.5Lf %Lg %d\n", (long double)__builtin_sin##suffix(z), (long double)__builtin_cos##suffix(z), \
        (long double)__builtin_ldexp##suffix(x, 3), __builtin_fpclassify(0, 1, 2, 3, 4, x) + __builtin_signbit(x)); \
    volatile type complex w = x + y * I; \
    long double complex quotient = w * w / (w + 1); \
    printf("%.4Lf %.4Lf\n", creall(quotient), cimagl(cexpl(quotient))); }

typedef float Floats __attribute__((vector_size(16)));
typedef short Shorts __attribute__((vector_size(8)));

__attribute__((noinline)) static long double total(int count, ...) {
    va_list rest;
    va_start(rest, count);
    long double sum = 0;
    while (count--) {
        sum += va_arg(rest, Floats)[3], sum += va_arg(rest, long double), sum += va_arg(rest, int);
        sum += va_arg(rest, Shorts)[2], sum += va_arg(rest, __int128) >> 70;
    }
    va_end(rest);
    return sum;
}

int main(void) {
    ALL(float, f) ALL(double, ) ALL(long double, l)
#define GROUP(n) (Floats){0, 0, 0, n}, n##.5L, n, (Shorts){0, 0, n}, (__int128)n << 70
    printf("%Lg\n", total(5, GROUP(1), GROUP(2), GROUP(3), GROUP(4), GROUP(5)));
    int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (int index = 0; index < 4; index++) fesetround(modes[index]), printf("%d\n", FLT_ROUNDS);
}
