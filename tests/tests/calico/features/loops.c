/* Loops that clang vectorises, and the SSE2 intrinsics that libraries use. */
#include <emmintrin.h>
#include <stdio.h>
#define KEPT __attribute__((noinline))
enum { N = 203 };

unsigned char bytes[N];
short shorts[N];
int ints[N];
long longs[N];
float floats[N];
double doubles[N];
char *pointers[N];

KEPT static void fill(int n) {
    for (int i = 0; i < n; i++) bytes[i] = i * 37 + 11, shorts[i] = i * 977 - 30000, ints[i] = i * i * i - 5000 * i;
    for (int i = 0; i < n; i++) longs[i] = (long)ints[i] * shorts[i] + bytes[n - 1 - i];
    for (int i = 0; i < n; i++) floats[i] = ints[i] / 8.f, doubles[i] = bytes[i] > 99 ? floats[i] : -shorts[i];
    for (int i = 0; i < n; i++) pointers[i] = (char *)bytes + 3 * i % 7;
}

KEPT static void summarise(int n) {
    int least = 0, count = 0, any = 0; unsigned mixed = 0; long sum = 0, distance = 0;
    for (int i = 0; i < n; i++) least = ints[i] < least ? ints[i] : least, count += longs[i] > ints[i];
    for (int i = 0; i < n; i++) mixed ^= (unsigned)ints[i] >> 3 | bytes[i] << (i & 15), any |= doubles[i] == 3.5;
    for (int i = 0; i < n; i++) sum += (int)floats[i] / 7 + __builtin_abs(shorts[i]) + (long)doubles[i];
    for (int i = 0; i < n; i++) distance += pointers[i] - (char *)bytes;
    printf("%d %d %d %u %ld %ld\n", least, count, any, mixed, sum, distance);
}

KEPT static void show(__m128i value) { printf("%016llx %016llx\n", value[0], value[1]); }

KEPT static void intrinsics(__m128i a, __m128i b, int count) {
    show(_mm_packs_epi16(a, b)), show(_mm_packus_epi16(a, b)), show(_mm_packs_epi32(a, b)), show(_mm_madd_epi16(a, b));
    show(_mm_mulhi_epi16(a, b)), show(_mm_mulhi_epu16(a, b)), show(_mm_avg_epu8(a, b)), show(_mm_sad_epu8(a, b));
    show(_mm_srai_epi16(a, 3)), show(_mm_srli_epi64(a, 47)), show(_mm_slli_epi32(a, 40)), show(_mm_srai_epi32(a, count));
    show(_mm_srl_epi16(a, _mm_cvtsi32_si128(count))), show(_mm_set1_epi32(_mm_movemask_epi8(a)));
    show((__m128i)_mm_max_ps(_mm_cvtepi32_ps(a), _mm_cvtepi32_ps(b)));
    show(_mm_cvtps_epi32(_mm_cvtepi32_ps(a) / 64)), show(_mm_cvttps_epi32(_mm_cvtepi32_ps(b) * 3));
    _mm_pause(), _mm_mfence();
}

int main(void) {
    volatile int n = N;
    fill(n);
    summarise(n);
    for (int count = 5; count < n; count *= 8) {
        intrinsics(_mm_loadu_si128((__m128i *)(bytes + count)), _mm_loadu_si128((__m128i *)(shorts + count)), count);
    }
}
