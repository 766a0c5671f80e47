/* Functions with the names of the library's, which no compiler may replace by its own idea of them. */
// clang: -fno-builtin
#include <stdio.h>

static int calls;
char from[100] = "copied";
__attribute__((noinline)) size_t strlen(const char *text) { return 42 + calls++; }
__attribute__((noinline)) int puts(const char *text) { return printf("[%s]\n", text); }

int main(void) {
    char to[100];
    __builtin_memcpy_inline(to, from, 99);
    __builtin_memset_inline(to + 1, '-', 3);
    printf("plain\n");
    printf("%zu %s\n", strlen("abc"), to);
}
