/* A program that changes how floats round, and tests their flags. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#pragma STDC FENV_ACCESS ON

#define FLAGS(expression) \
    feclearexcept(FE_ALL_EXCEPT), (void)(expression), printf("%s: %x\n", #expression, fetestexcept(FE_ALL_EXCEPT))

int main(void) {
    double one = 1, three = 3, zero = 0, nan = NAN, large = 0x1.8p63;
    for (int round = 0; round < 2; round++) {
        fesetround(round ? FE_UPWARD : FE_DOWNWARD);
        printf("%a %a %a %ld\n", one / three, (float)(one / three), sqrt(three) * three + one, lrint(2.5 * one));
    }
    FLAGS(one / zero), FLAGS(one / three), FLAGS(one + three), FLAGS(nan < one), FLAGS(nan == one), FLAGS(one < three);
    FLAGS((unsigned long)large), FLAGS((unsigned long)three);
    printf("%lx %g\n", (unsigned long)large, trunc(large / 0x1p63));
}
