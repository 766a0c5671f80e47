/* Calls each function of the library, rightly and wrongly. It takes an object's path and a thread count. */
#include <calico.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static calico_module *m;

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, calico_error(m)), exit(1)))
#define FAILS(call, message) CHECK(!(call) && strstr(calico_error(m), message))

static int twice(int number) { return 2 * number; }

static bool count_calls(calico_module *module, calico_op op, void *count) {
    *(int *)count += !strcmp(calico_op_name(module, op), "calico.call");
    return true;
}

int main(int argc, char **argv) {
    m = calico_module_new();
    char version[32];
    sprintf(version, "%d.%d.%d", CALICO_VERSION_MAJOR, CALICO_VERSION_MINOR, CALICO_VERSION_PATCH);
    CHECK(!strcmp(calico_version(), version));
    CHECK(argc == 3 && calico_set_threads(m, atoi(argv[2])));
    calico_type i8 = calico_type_int(m, 8), i32 = calico_type_int(m, 32), i64 = calico_type_int(m, 64);
    calico_type f64 = calico_type_f64(m), ptr = calico_type_ptr(m);
    calico_type pair = calico_type_struct(m, (calico_type[]){i32, f64}, 2, false);
    calico_type unary = calico_type_function(m, i32, &i32, 1, false), variadic = calico_type_function(m, i32, &i32, 1, true);
    calico_value one = calico_const_int(m, i32, 1), four = calico_const_int(m, i64, 4);
    uint64_t size, align;
    CHECK(calico_type_layout(m, pair, &size, &align) && size == 16 && align == 8);
    CHECK(!strcmp(calico_type_text(m, calico_type_f32(m)), "f32") && calico_type_float2(m));
    CHECK(strstr(calico_const_text(m, four), "4") && calico_const_undef(m, pair));

    calico_value members[] = {calico_const_int(m, i32, 7), calico_const_float(m, f64, 16)};
    calico_op global = calico_global(m, "pair", calico_const_aggregate(m, pair, members, 2), true, 0);
    CHECK(calico_set_linkage(m, global, "internal", NULL) && calico_lookup(m, "pair") == global);
    CHECK(calico_global(m, "text", calico_const_bytes(m, "hi", 3), false, 16) && calico_extern_global(m, "stdout", ptr));
    CHECK(calico_function(m, "twice", unary) && calico_jit_define(m, "twice", (const void *)(uintptr_t)twice));

    calico_op narrow = calico_function(m, "narrow", calico_type_function(m, i8, &i8, 1, false));
    CHECK(calico_set_passing(m, narrow, 0, "signext", CALICO_NONE, 0) && calico_set_result_extension(m, narrow, "signext"));

    calico_op f = calico_function(m, "f", variadic);
    calico_block entry = calico_add_block(m, f), good = calico_add_block(m, f), last = calico_add_block(m, f);
    calico_block bad = calico_add_block(m, f);
    CHECK(calico_set_flag(m, f, "noinline") && calico_position(m, entry));
    calico_value n = calico_parameter(m, f, 0), top = calico_stacksave(m);
    calico_value list = calico_alloca(m, calico_type_array(m, i64, 3), CALICO_NONE, 0), copy = calico_alloca(m, i64, four, 16);
    CHECK(calico_va_start(m, list) && calico_va_copy(m, copy, list) && calico_va_end(m, list) && calico_va_end(m, copy));
    calico_value second = calico_gep(m, copy, &one, (int64_t[]){4}, 1, 0);
    CHECK(calico_store(m, n, list, 4, true, "seq_cst") && calico_memset(m, copy, calico_const_zero(m, i8), four, false));
    CHECK(calico_memcpy(m, copy, list, four, true) && calico_memmove(m, second, copy, four, false));
    calico_value same = calico_freeze(m, calico_load(m, i32, second, 1, false, NULL));
    calico_value whole = calico_insert(m, calico_load(m, pair, calico_const_address(m, "pair", 0), 0, false, NULL), 0, same);
    calico_value square = calico_extract(m, whole, 1), root = calico_fneg(m, calico_math(m, "sqrt", f64, &square, 1));
    calico_value argument = calico_binary(m, "add", calico_extract(m, whole, 0), calico_cast(m, "fptosi", root, i32));
    calico_op call = calico_call(m, unary, calico_const_address(m, "twice", 0), &argument, 1);
    calico_value result = calico_select(m, calico_fcmp(m, "olt", root, square), calico_op_result(m, call), one);
    CHECK(calico_value_type(m, result) == i32 && calico_op_operand(m, call, 1) == argument);
    CHECK(calico_op_block(m, calico_value_op(m, result)) == entry && calico_op_operand(m, call, 2) == CALICO_NONE);

    FAILS(calico_binary(m, "add", one, four), "i64");
    FAILS(calico_binary(m, "plus", one, one), "`plus` is not one of");
    FAILS(calico_freeze(m, calico_icmp(m, "less", one, one)), "slt");
    FAILS(calico_binary(m, NULL, one, one), "null");
    FAILS(calico_freeze(m, i32), "is not a value");
    FAILS(calico_freeze(m, 99999), "is not a value");
    FAILS(calico_extract(m, whole, 2), "no member 2");
    FAILS(calico_type_int(m, 257), "1 to 256");
    FAILS(calico_function(m, "f", unary), "already has");
    FAILS(calico_call(m, unary, list, &four, 1), "do not suit");
    FAILS(calico_jit(m, CALICO_FAST), "error");
    FAILS(calico_parse(m, "nonsense", 8), "error");
    CHECK(!calico_verify(NULL));

    CHECK(calico_stackrestore(m, top));
    calico_op branch = calico_switch(m, n, good, &one, &bad, 1);
    CHECK(calico_op_successor(m, branch, 0) == good);
    FAILS(calico_ret(m, one), "already ends");
    CHECK(calico_position(m, good) && calico_indirect_br(m, calico_const_block_address(m, last), &last, 1));
    CHECK(calico_position(m, last) && calico_ret(m, result));
    CHECK(calico_position(m, bad) && calico_trap(m) && calico_unreachable(m) && calico_verify(m));

    bool dominates;
    int calls = 0;
    CHECK(calico_immediate_dominator(m, last) == good && calico_immediate_dominator(m, entry) == CALICO_NONE);
    CHECK(calico_dominates(m, entry, last, &dominates) && dominates);
    CHECK(calico_dominates(m, bad, last, &dominates) && !dominates);
    CHECK(calico_walk(m, CALICO_NONE, count_calls, &calls) && calls == 1);
    CHECK(!strcmp(calico_op_symbol(m, f), "f") && strstr(calico_op_attribute(m, global, "linkage"), "internal"));

    for (int round = 0; round < 4; round++) {
        CHECK(calico_jit(m, round % 2 ? CALICO_OPTIMIZED : CALICO_FAST));
        CHECK(((int (*)(int, ...))calico_jit_function(m, "f", variadic))(25) == 42);
        CHECK(!strcmp(calico_jit_symbol(m, "text", NULL), "hi"));
        FAILS(calico_jit_function(m, "f", unary), "`@f` is");
        const char *text = round == 0 ? calico_print(m) : calico_print_llvm(m);
        CHECK(text && (round == 0 ? calico_parse : calico_parse_llvm)(m, text, strlen(text)));
        if (round == 2) CHECK(calico_run_passes(m, "mem2reg, calico-optimize"));
    }
    FAILS(calico_position(m, entry), "from before");
    FAILS(calico_run_passes(m, "jit"), "not a pass");
    CHECK(calico_write_object(m, CALICO_OPTIMIZED, argv[1]));
    calico_module_free(m);
    puts("done");
}
