/* Builds vectors, a long double, atomics, a thread's variable, an alias and a constructor through the C library. */
#include <calico.h>
#include <pthread.h>
#include <stdio.h>

static calico_module *m;

static calico_op begin(const char *name, calico_type signature) {
    calico_op function = calico_function(m, name, signature);
    calico_position(m, calico_add_block(m, function));
    return function;
}

/* A thread's variables are freed when it ends, which the main thread does too late for valgrind. */
static void *print_result(void *code) {
    printf("%Lg\n", ((long double (*)(void))*(calico_code *)code)());
    return NULL;
}

int main(void) {
    m = calico_module_new();
    calico_type i32 = calico_type_int(m, 32), f80 = calico_type_f80(m), ints = calico_type_vector(m, i32, 4);
    calico_value one = calico_const_int(m, i32, 1), counter = calico_const_address(m, "counter", 0);
    calico_value lanes[4];
    for (int lane = 0; lane < 4; lane++) lanes[lane] = calico_const_int(m, i32, 1 << lane);
    calico_global(m, "counter", calico_const_zero(m, i32), false, 0);
    calico_set_flag(m, calico_global(m, "own", calico_const_int(m, i32, 100), false, 0), "thread_local");

    begin("start", calico_type_function(m, CALICO_NONE, NULL, 0, false));
    calico_cmpxchg(m, counter, calico_const_zero(m, i32), lanes[2], "seq_cst", "monotonic");
    calico_fence(m, "seq_cst", false);
    calico_ret(m, CALICO_NONE);
    calico_op list = calico_global(m, "constructor", calico_const_address(m, "start", 0), true, 0);
    calico_set_section(m, list, ".init_array");
    calico_set_flag(m, list, "used");

    calico_locate(m, "made-up.source", 3, 1);
    calico_type signature = calico_type_function(m, f80, NULL, 0, false);
    begin("compute", signature);
    calico_value vector = calico_opaque(m, calico_const_aggregate(m, ints, lanes, 4));
    calico_value turned = calico_shuffle(m, vector, vector, (int64_t[]){3, 2, 1, 4}, 4);
    calico_value larger = calico_select(m, calico_icmp(m, "sgt", vector, turned), vector, turned);
    calico_value parts[] = {
        calico_atomicrmw(m, "add", counter, one, "acq_rel"),
        calico_load(m, i32, calico_const_address(m, "own", 0), 0, false, NULL),
        calico_rounding_mode(m),
    };
    calico_value sum = calico_reduce(m, "add", larger);
    for (int part = 0; part < 3; part++) sum = calico_binary(m, "add", sum, parts[part]);
    calico_value half = calico_cast(m, "fpext", calico_const_float(m, calico_type_f16(m), 0.5), f80);
    calico_ret(m, calico_binary(m, "fadd", calico_cast(m, "sitofp", sum, f80), half));
    calico_alias(m, "again", "compute", 0);

    calico_code code = NULL;
    if (calico_run_passes(m, "symbol-dce") && calico_jit(m, CALICO_FAST)) code = calico_jit_function(m, "again", signature);
    pthread_t thread;
    if (!code) fprintf(stderr, "%s\n", calico_error(m));
    else if (pthread_create(&thread, NULL, print_result, &code) == 0) pthread_join(thread, NULL);
    calico_module_free(m);
    return !code;
}
