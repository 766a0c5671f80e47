/* Idioms that our own optimiser knows, each beside the case in which it must leave them alone. */
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define KEPT __attribute__((noinline))

typedef struct { double x, y, z; } Point;
typedef struct { float x, y, z; } Small;
typedef struct { _Alignas(64) long word; } Aligned;
Point shared = {1, 2, 3};

/* It changes its own copy, and what that was copied from. */
static double spoil(Point point) { shared.y += 10; point.x *= 5; return point.x + point.y; }
static long misalignment(Aligned value) { volatile uintptr_t address = (uintptr_t)&value; return address % 64 + value.word; }
static Small moved(Small from, Small by) { return (Small){from.x + by.y, from.y - by.z, from.z * by.x}; }

KEPT void by_value(void) {
    Small small = {1, 2, 3};
    for (int i = 0; i < 40; i++) small = moved(small, (Small){1, i, 0.5f});
    double first = spoil(shared), second = spoil(shared);
    printf("%g %g %g %g %g %g %ld\n", first, second, shared.x, small.x, small.y, small.z, misalignment((Aligned){7}));
}

static int find(const int *list, int count, int wanted, int *place) {
    for (int i = 0; i < count; i++) if (list[i] == wanted) return *place = i, 0;
    return count ? 1 : -1;
}

KEPT int decide(const int *list, int count, int a, int b) {
    int place = -5, fault = find(list, count, a, &place), sum = 0;
    if (fault == 0) sum += place; else sum -= fault;
    if (a < b) sum *= 3; else sum += 7;
    if (a <= b) sum ^= 64;
    if ((unsigned)a < (unsigned)b) sum += 1000;
    if (b == 2) sum += fault;
    if (b > 1) sum *= 2;
    return sum + (a >= -1 && a <= 2 ? 5 : 9) + (a == 0 || a == 3 ? fault : b) + (b < -1 || b > 0 ? a : 4);
}

KEPT int overwrite(int *first, int *second) { *first = 1; int seen = *second; *first = 2; *second += 10; *first = seen + *first; return seen; }
KEPT float clamp(float value, float low, float high) { if (value < low) value = low; return high < value ? high : value; }

KEPT uint64_t divide(uint64_t number, int64_t other) {
    int narrow = (int)number;
    uint64_t mixed = number / 7 + number / 10 + number % 10 + number / 14 + number / 1000000000 + number / 641 + number / 0x7ffffffffffffffe;
    mixed = mixed * 31 + narrow / 2 + narrow % 8 + narrow / (1 << 30) + (narrow % 4 == 0) + (int64_t)number / 2 + (int64_t)number / 64;
    unsigned __int128 product = (unsigned __int128)number * mixed;
    return (product >> 64) + (int64_t)number % other + (int64_t)number / other * 3 + (uint64_t)(double)(number >> 11);
}

long total;
KEPT void tally(long *cells, int count) {
    long *own = malloc(count * sizeof *own);
    for (int i = 0; i < count; i++) { if (cells[i] & 1) total += cells[i]; own[i] = total; }
    for (int i = 0; i < count; i++) total += own[i], cells[i] += 2;
    free(own);
}

KEPT int letters(char *text) {
    int count = 0;
    for (size_t i = 0; i < strlen(text); i++) count += !!isalpha(text[i]) + toupper(text[i]);
    for (size_t i = 0; i < strlen(text); i++) if (count++, text[i] == ' ') text[i + 1] = 0;
    return count;
}

/* The sums of the second loop may wrap around. */
KEPT long neighbours(const int *cells, int start, int end) {
    long sum = 0;
    for (int i = 1; i < 5; i++) sum += cells[i - 1] * cells[i + 2];
    for (int i = start; i < end; i++) sum += (long)(int)((unsigned)i + 2) + (long)(int)((unsigned)i - 1);
    return sum;
}

int main(void) {
    int list[] = {3, -1, 2, 8, 0, 5, 6};
    by_value();
    for (int a = -2; a < 4; a++)
        for (int b = -2; b < 4; b++) printf("%d ", decide(list, (b + 2) % 5, a, b));
    int apart = overwrite(list, list + 1), alike = overwrite(list + 2, list + 2);
    printf("%d %d %d %d\n", apart, alike, list[0], list[2]);
    printf("%g %g %g %g %g\n", clamp(NAN, 0, 1), clamp(2, NAN, 1), clamp(-0.f, 0, 1), clamp(0, -1, -0.f), pow(list[0], 2));
    for (uint64_t number = 0; number < 40; number++) printf("%lx\n", divide(number < 20 ? -number : number * 0x0666666666666667, -3 - number));
    long cells[] = {1, 2, 3};
    tally(cells, 3), tally(&total, 1);
    char text[] = "two 2 words";
    printf("%ld %d\n", total, letters(text));
    printf("%ld %ld\n", neighbours(list, INT32_MAX - 3, INT32_MAX), neighbours(list, INT32_MIN, INT32_MIN + 3));
}
