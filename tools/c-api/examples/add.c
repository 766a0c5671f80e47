/* Builds `int add(int, int)`, compiles it and calls it. */
#include <calico.h>
#include <stdio.h>

int main(void) {
    calico_module *m = calico_module_new();
    calico_type i32 = calico_type_int(m, 32);
    calico_type signature = calico_type_function(m, i32, (calico_type[]){i32, i32}, 2, false);
    calico_op function = calico_function(m, "add", signature);
    calico_position(m, calico_add_block(m, function));
    calico_value sum = calico_binary(m, "add", calico_parameter(m, function, 0), calico_parameter(m, function, 1));

    calico_code code = NULL;
    if (calico_ret(m, sum) && calico_jit(m, CALICO_OPTIMIZED)) code = calico_jit_function(m, "add", signature);
    if (code) {
        size_t size = 0;
        calico_jit_symbol(m, "add", &size);
        printf("add(10, 20) = %d, in %zu bytes\n", ((int (*)(int, int))code)(10, 20), size);
    } else {
        fprintf(stderr, "%s\n", calico_error(m));
    }
    calico_module_free(m);
    return !code;
}
