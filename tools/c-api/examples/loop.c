/* Builds a loop that sums 1 to n. Its phis get their values in a second step. */
#include <calico.h>
#include <stdio.h>

int main(void) {
    calico_module *m = calico_module_new();
    calico_type i64 = calico_type_int(m, 64);
    calico_type signature = calico_type_function(m, i64, &i64, 1, false);
    calico_op function = calico_function(m, "sum", signature);
    calico_block entry = calico_add_block(m, function);
    calico_block loop = calico_add_block(m, function);
    calico_block done = calico_add_block(m, function);
    calico_value zero = calico_const_int(m, i64, 0), one = calico_const_int(m, i64, 1);

    calico_position(m, entry);
    calico_br(m, loop);

    calico_position(m, loop);
    calico_value i = calico_phi(m, i64), total = calico_phi(m, i64);
    calico_value next_total = calico_binary(m, "add", total, i), next_i = calico_binary(m, "add", i, one);
    calico_cond_br(m, calico_icmp(m, "sle", next_i, calico_parameter(m, function, 0)), loop, done);
    calico_phi_add(m, i, zero, entry);
    calico_phi_add(m, i, next_i, loop);
    calico_phi_add(m, total, zero, entry);
    calico_phi_add(m, total, next_total, loop);

    calico_position(m, done);
    calico_code code = NULL;
    if (calico_ret(m, next_total) && calico_run_passes(m, "calico-optimize") && calico_jit(m, CALICO_OPTIMIZED))
        code = calico_jit_function(m, "sum", signature);
    if (code)
        printf("sum(100) = %lld\n", (long long)((int64_t (*)(int64_t))code)(100));
    else
        fprintf(stderr, "%s\n", calico_error(m));
    calico_module_free(m);
    return !code;
}
