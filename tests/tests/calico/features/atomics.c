/* Each atomic operation at each width, and what the optimiser must not see through. */
#include <stdatomic.h>
#include <stdio.h>

#define SHOW(type, name, operand) { \
    static type cell = (type)0x5a5a5a5a5a5a5a93; \
    long old = __atomic_##name(&cell, (type)operand, __ATOMIC_ACQ_REL); \
    printf("%s %lx %lx\n", #name, old, (long)__atomic_load_n(&cell, __ATOMIC_ACQUIRE)); }
#define ALL(type) \
    SHOW(type, exchange_n, 7) SHOW(type, fetch_add, 200) SHOW(type, fetch_sub, 300) SHOW(type, fetch_and, 0x1f1) \
    SHOW(type, fetch_nand, 0x1f1) SHOW(type, or_fetch, 0x104) SHOW(type, fetch_xor, -2) SHOW(type, fetch_max, -3) \
    SHOW(type, fetch_min, 5) { \
    static type cell; \
    type expected = 1; \
    __atomic_store_n(&cell, 2, __ATOMIC_SEQ_CST); \
    int first = __atomic_compare_exchange_n(&cell, &expected, 3, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED); \
    int second = __atomic_compare_exchange_n(&cell, &expected, 4, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE); \
    printf("%d %d %d %d\n", first, second, (int)expected, (int)cell); }

static _Atomic float single = 1.5f;
static _Atomic double twice = 2.5;
static _Atomic long double extended = 3.5L;
static _Atomic(const char *) text = "abc";

int main(void) {
    ALL(signed char) ALL(unsigned short) ALL(int) ALL(unsigned long) ALL(__int128)
    single += 1, twice -= 4, extended *= 3, text++;
    atomic_thread_fence(memory_order_acquire);
    atomic_signal_fence(memory_order_seq_cst);
    printf("%g %g %Lg %s\n", (double)single, (double)twice, (long double)extended, text);
}
