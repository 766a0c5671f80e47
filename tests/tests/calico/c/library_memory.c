/* Memory and functions that pass to the C library and back. */
#define _GNU_SOURCE
#include <argz.h>
#include <errno.h>
#include <malloc.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ssize_t shout(void *total, const char *bytes, size_t count) { return *(size_t *)total += count, count; }
static int compare(const void *first, const void *second) { return strcmp(first, second); }
__attribute__((noinline)) static long depth(volatile long n) { return n ? depth(n - 1) + n % 2 : 0; }

/* At -O2 this is a table of distances. */
__attribute__((noinline)) const char *name(int n) {
    switch (n) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    default: return "many";
    }
}

int main(int one, char **arguments) {
    size_t total = 0;
    FILE *stream = fopencookie(&total, "w", (cookie_io_functions_t){.write = shout});
    fputs("twelve bytes", stream);
    fclose(stream);

    void *tree = 0;
    tsearch(strcpy(malloc(2), "a"), &tree, compare);
    tsearch(strdup("b"), &tree, compare);
    tdestroy(tree, free);

    char *list = calloc(1, 1);
    size_t length = 1;
    argz_add(&list, &length, "a word that needs a good deal more room than there was");
    volatile char *block = malloc(3);
    block[malloc_usable_size((void *)block) - 1] = name(one)[1];

    volatile size_t huge = -1;
    void *volatile nothing = reallocarray(0, huge, 2);
    printf("%d %d\n", nothing == 0, errno == ENOMEM);
    printf("%zu %c %c %ld\n", total, list[length - 2], name(one)[2], depth(100000));
    free(list);
}
