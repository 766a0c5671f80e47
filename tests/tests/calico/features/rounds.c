/* Short loops that our own optimiser unrolls, calls that it turns into loops, and the reasons to leave each alone. */
#include <stdio.h>
#define KEPT __attribute__((noinline))

KEPT unsigned swapping(unsigned a, unsigned b) {
    for (int i = 0; i < 5; i++) { unsigned kept = a; a = b; b = kept * 3 + i; }
    return a - b;
}
KEPT unsigned bits(unsigned word) {
    unsigned mirrored = 0;
    unsigned char mask = 0x80;
    do mirrored = mirrored >> 1 | (word & mask ? 0x80 : 0); while (mask >>= 1);
    return mirrored;
}
KEPT int search(const int *items, int wanted) {
    for (int i = 0; i < 6; i++) {
        if (items[i] == wanted) return i;
        if (items[i] > 2 * wanted) continue;
        wanted += items[i] & 1;
    }
    return -wanted;
}
/* After the loop, `last` comes from either exit. */
KEPT int leaving(const int *items, int limit) {
    int i, last = 0;
    for (i = 6; i > 0; i -= 2) if ((last = items[i]) > limit) { printf("%d ", last + i); break; }
    for (int j = 0; j < 3; j++) last = last * 2 + i + j;
    return last;
}
KEPT int nested(int x) {
    int cells[3][3], sum = 0;
    for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) cells[i][j] = x * i + j;
    for (int i = 0; i < 3; i++) for (int j = 0; j <= i; j++) sum = sum * 2 + cells[j][i];
    for (signed char wraps = 125; wraps > 0; wraps++) sum += wraps;
    for (int never = 4; never < 4; never++) sum = 0;
    return sum;
}
/* The inner cycle has two ways in. */
KEPT int tangled(int x) {
    for (int i = 0; i < 3; i++) {
        if (x & 1) goto second;
    first:
        x += 3 + i;
    second:
        if ((x ^= 5) % 4 == 1) goto first;
    }
    return x;
}

KEPT unsigned divisor(unsigned a, unsigned b) { return b ? divisor(b, a % b) : a; }
KEPT int rabbits(int n) { return n < 2 ? n : rabbits(n - 1) + rabbits(n - 2) + 1; }
KEPT long mixed(int n) { return n == 0 ? 7 : n % 3 == 0 ? mixed(n - 1) : n % 3 == 1 ? n * mixed(n - 1) : mixed(n - 1) + n; }
KEPT int alternating(int n) { return n ? n - alternating(n - 1) : 1; }
KEPT int doubling(int n) { if (!n) return 1; int half = doubling(n - 1); return half + half; }
KEPT int dropping(int n, int *count) { if (!n) return 9; ++*count; dropping(n - 1, count); return n; }
KEPT void down(int n, int *count) { if (n) *count += n, down(n - 1, count); }
KEPT int chained(int n, const int *outer) { int own = n; return n ? chained(n - 1, &own) : *outer + own; }
KEPT int afterwards(int n, int *count) { return n ? (++*count, afterwards(n - 1, count)) + *count : 0; }

/* The loops of these load their arrays and offsets from a struct, which a store may change. */
struct __attribute__((may_alias)) row { int *items; int offset, length; };
KEPT void shift(struct row *to, const struct row *from, int n) {
    for (int i = 0; i < n; i++) to->items[to->offset * 2 + i] = from->items[from->offset + i] + from->length;
}

/* These counters are kept in 64 bits. */
KEPT long triangle(const int *middle, int from, int to) {
    long sum = 0;
    int i;
    for (i = from; i < to; i++)
        for (int j = i; j < to - (middle[j] & 1); j++) {
            if (middle[j] == 7) continue;
            sum = sum * 3 % 1009 + middle[i] * middle[j] + j;
        }
    return sum + middle[i];
}
KEPT long extreme(int from, int to) {
    long sum = 0;
    for (int i = from; i < to; i++) sum ^= sum / 3 + i;
    return sum;
}

int main(void) {
    int items[] = {4, 9, 1, 30, 7, 2, 11, 3};
    for (int n = 0; n < 12; n++) {
        int count = 0, dropped = dropping(n, &count);
        down(n, &count);
        printf("%d ", leaving(items, 2 * n));
        printf("%u %u %d %d %d ", swapping(n, 7), bits(n * 23), search(items, n), nested(n), tangled(n));
        printf("%u %d %ld %d %d %d ", divisor(84, n), rabbits(n), mixed(n), alternating(n), doubling(n), chained(n, items));
        printf("%d %d %ld ", dropped, count, triangle(items + 4, n % 5 - 4, n % 4));
        printf("%ld %ld ", extreme(0x7fffffff - n, 0x7fffffff), extreme(-0x7fffffff - 1, n - 0x7fffffff));
        printf("%d\n", afterwards(n, &count));
    }
    for (int n = 0; n < 60; n += 7) {
        _Alignas(8) int cells[100] = {0};
        struct row *from = (struct row *)(cells + 60), target = {cells, 1, 0};
        int source[128];
        for (int i = 0; i < 128; i++) source[i] = i * i % 17;
        *from = (struct row){source, 3, 5};
        shift(&target, from, n);
        /* This one overwrites `length` in its first round. */
        target = (struct row){&from->length, 0, 0};
        shift(&target, from, n / 2);
        unsigned sum = 0;
        for (int i = 0; i < 100; i++) sum = sum * 3 + (i / 2 == 30 ? 0 : cells[i]);
        printf("%u\n", sum);
    }
}
