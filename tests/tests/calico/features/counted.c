/* Counted loops that our own optimiser vectorises, with each length, and with each reason to leave them alone. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#define KEPT __attribute__((noinline))
enum { N = 96 };

unsigned char bytes[600];
int ints[3 * N];
double doubles[3 * N];
struct { int x, y[3]; } records[N];

KEPT void add(int *to, const int *from, int start, int end) { for (int i = start; i < end; i++) to[i] = from[i] + 3 * i; }
KEPT void scale(double *to, const double *from, const double *by, unsigned long n) {
    for (unsigned long i = 0; i != n; i++) to[i] += from[i + 1] * *by;
}
KEPT void blend(unsigned char *to, const unsigned char *from, int n) {
    for (int i = 0; i <= n; i++) { int mixed = (to[i] * 77 + from[i] * 179) >> 8; to[i] = mixed > 99 ? mixed : 1; }
}
/* The index wraps around. */
KEPT void wrap(unsigned char start, unsigned char n) {
    for (unsigned char i = 0; i < n; i++) bytes[(unsigned char)(start + i)] += 5;
}
KEPT long gather(const int *from, int n, int start) {
    int sum = start, flipped = start, common = ~start, most = start, doubled = 1;
    unsigned least = -1;
    for (int i = 0; i < n; i++) sum = sum - from[i] + i, flipped ^= from[i], common &= from[i] | 0x55;
    for (int i = 0; i < n; i++) if (from[i] > most) most = from[i];
    for (int i = 0; i < n; i++) if ((unsigned)from[i] < least) least = from[i];
    for (int i = 0; i < n; i++) doubled = (unsigned)doubled + doubled + from[i];
    return sum + 3l * flipped + 5l * common + 7l * most + least + doubled;
}
KEPT void running(int *to, int n) { int sum = 0; for (int i = 0; i < n; i++) to[i] = sum += to[i] & 15; }
KEPT void accumulate(double *total, const double *from, int n) { for (int i = 0; i < n; i++) *total += from[i] / 8; }
KEPT void fields(int n) { for (int i = 0; i < n; i++) records[i].y[n % 3] += records[i].x = i; }
KEPT void set(int *from, int *to, int value) { for (; from < to; from++) *from = value; }
KEPT long copy(int *to, const int *from, int n) {
    int weight = 5;
    while (n--) *to++ = *from++ / 4 + (weight += 3);
    return weight + to[-1];
}
KEPT long count_down(const unsigned char *from, int n) {
    long sum = 0;
    for (int left = n; left > 2; left--) sum += (*from++ >= 'a' && left <= 40) + left;
    return sum;
}
KEPT long rectify(double *to, const int *from, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) to[i] = to[i] > 4 ? to[i] - 1 : to[i] * -2;
    for (int i = 0; i < n; i++) if (from[i] >= 128) sum += from[i];
    return sum;
}
/* A store may change the limit. */
KEPT void limited(int *to, const int *limit) { for (int i = 0; i < (*limit & 63) - 1; i++) to[i] += 30; }

static unsigned long hash(const void *start, unsigned long size, unsigned long mixed) {
    for (const unsigned char *byte = start; size--; byte++) mixed = (mixed << 7 | mixed >> 57) * 31 + *byte;
    return mixed;
}

int main(void) {
    for (int n = 0; n < 70; n += 1 + n / 9) {
        unsigned long mixed = 0;
        for (int shift = -9; shift < 10; shift += 2 + n % 3) {
            int apart = shift > 5 ? N : shift;
            for (int i = 0; i < 3 * N; i++) ints[i] = i * i * 37 % 1001 - 300, doubles[i] = i % 11, bytes[i] = i * 7;
            add(ints + N + apart, ints + N, -3, n);
            scale(doubles + N + apart, doubles + N, doubles + 2 * n, n);
            blend(bytes + N + apart, bytes + N, n);
            wrap(200 + shift, n);
            running(ints, n);
            accumulate(doubles + 5, doubles + N + apart - n, n);
            accumulate(0, doubles, -n);
            fields(n);
            mixed += copy(ints + N + apart, ints + N, n) + count_down(bytes, n) + rectify(doubles, ints, n);
            limited(ints + N, ints + N + apart);
            set(ints + 2 * N, ints + 2 * N + n - 2, shift);
            mixed = hash(ints, sizeof ints, hash(doubles, sizeof doubles, hash(bytes, 300, mixed + gather(ints + N, n, shift))));
        }
        errno = 0;
        double root = sqrt(n - 5);
        printf("%lx %g %d\n", hash(records, sizeof records, mixed), fabs(root), errno);
    }
}
