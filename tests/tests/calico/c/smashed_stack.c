/* An overflow that the stack protector must catch. */
// clang: -fstack-protector-strong
#include <stdio.h>

__attribute__((noinline)) static int fill(int count) {
    volatile char buffer[16];
    for (int index = 0; index < count; index++) buffer[index] = 'x';
    return buffer[0];
}

int main(int one, char **arguments) {
    printf("%d\n", fill(15 + one));
    fflush(stdout);
    printf("%d\n", fill(63 + one));
}
