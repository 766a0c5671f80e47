/* calico: build SSA IR, optimise it, and compile it to x86-64.
 *
 * Everything belongs to a module, and calico_module_free frees it all. One thread at a time may use a module.
 *
 * A call that fails returns 0, false or NULL, and calico_error says why. A call that is given such a 0 fails
 * too and keeps the message, so a run of calls can be checked once, at its end.
 *
 * Strings are UTF-8. A keyword is spelt as in the text form; a wrong one's error lists the right ones. A
 * string that the library returns lasts until it returns another for the same module.
 */
#ifndef CALICO_H
#define CALICO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of this header. calico_version gives the library's; any later one serves as well. */
#define CALICO_VERSION_MAJOR 0
#define CALICO_VERSION_MINOR 1
#define CALICO_VERSION_PATCH 0
const char *calico_version(void); /* such as "0.1.0" */

typedef struct calico_module calico_module;

/* Handles are equal when they name the same thing. One of the wrong kind is an error. Parsing and passes
 * retire all but those of types and constants; using a retired one is an error. */
typedef uint32_t calico_type;
typedef uint32_t calico_value; /* A constant, a parameter or the result of an op. */
typedef uint32_t calico_block;
typedef uint32_t calico_op; /* An instruction, a function, a global or the module. */

/* No type, value, block or op, where one is optional. */
#define CALICO_NONE UINT32_MAX

typedef enum { CALICO_FAST = 0, CALICO_OPTIMIZED = 1 } calico_tier;

/* ---- Modules ---- */

calico_module *calico_module_new(void);
/* Also runs the compiled code's atexit handlers and destructors, and frees that code. NULL is allowed. */
void calico_module_free(calico_module *m);
/* The message of the last failure, or "". It lasts until the next failure. */
const char *calico_error(const calico_module *m);
/* How many threads a call may work on: 1 at first, 0 for one on each core. None outlives the call. */
bool calico_set_threads(calico_module *m, uint32_t count);

/* These replace the module's contents, unless they fail. */
bool calico_parse(calico_module *m, const char *text, size_t length);
bool calico_parse_llvm(calico_module *m, const char *text, size_t length);
const char *calico_print(calico_module *m);
const char *calico_print_llvm(calico_module *m);
bool calico_verify(calico_module *m);
/* Runs passes named as ir-opt's flags, such as "mem2reg,dce" or "calico-optimize". A wrong name or an invalid
 * module changes nothing. If a pass itself fails, the module is left empty. */
bool calico_run_passes(calico_module *m, const char *passes);
/* Writes a position-independent ELF object. */
bool calico_write_object(calico_module *m, calico_tier tier, const char *path);

/* ---- Types ---- */

calico_type calico_type_int(calico_module *m, uint32_t bits); /* 1 to 256 */
calico_type calico_type_f32(calico_module *m);
calico_type calico_type_f64(calico_module *m);
calico_type calico_type_f16(calico_module *m);
calico_type calico_type_f80(calico_module *m); /* long double */
calico_type calico_type_f128(calico_module *m);
/* 1 to 4096 numbers or pointers. Arithmetic, comparisons, casts and calico_select work on each of them. */
calico_type calico_type_vector(calico_module *m, calico_type element, uint32_t length);
calico_type calico_type_float2(calico_module *m);
calico_type calico_type_ptr(calico_module *m);
calico_type calico_type_array(calico_module *m, calico_type element, uint64_t length);
calico_type calico_type_struct(calico_module *m, const calico_type *fields, size_t count, bool packed);
/* The result is CALICO_NONE for void. */
calico_type calico_type_function(calico_module *m, calico_type result, const calico_type *parameters, size_t count,
                                 bool variadic);
/* In bytes. Either pointer may be NULL. */
bool calico_type_layout(calico_module *m, calico_type type, uint64_t *size, uint64_t *align);
const char *calico_type_text(calico_module *m, calico_type type);

/* ---- Constants ---- */

/* The value is cut or sign-extended to the type. */
calico_value calico_const_int(calico_module *m, calico_type type, int64_t value);
calico_value calico_const_float(calico_module *m, calico_type type, double value);
calico_value calico_const_zero(calico_module *m, calico_type type);
calico_value calico_const_undef(calico_module *m, calico_type type);
/* An array of i8. No zero is added. */
calico_value calico_const_bytes(calico_module *m, const void *bytes, size_t count);
calico_value calico_const_aggregate(calico_module *m, calico_type type, const calico_value *members, size_t count);
/* A pointer to a function or global, which may be added later. */
calico_value calico_const_address(calico_module *m, const char *symbol, int64_t offset);
/* A pointer for calico_indirect_br. */
calico_value calico_const_block_address(calico_module *m, calico_block block);
const char *calico_const_text(calico_module *m, calico_value constant);

/* ---- Functions and globals. An alignment of 0 means the type's own. ---- */

/* It is a declaration until it has a block. */
calico_op calico_function(calico_module *m, const char *name, calico_type signature);
calico_op calico_global(calico_module *m, const char *name, calico_value value, bool is_constant, uint32_t align);
calico_op calico_extern_global(calico_module *m, const char *name, calico_type type);
/* Another name for a place in a function or global that is defined already. */
calico_op calico_alias(calico_module *m, const char *name, const char *target, int64_t offset);
/* A "used" global in ".init_array" that holds a function's address makes that a constructor; in ".fini_array", a
 * destructor. */
bool calico_set_section(calico_module *m, calico_op symbol, const char *name);
calico_op calico_lookup(calico_module *m, const char *name);
/* "external", "internal", "private", "weak" or "common"; and "hidden", "protected" or NULL. */
bool calico_set_linkage(calico_module *m, calico_op symbol, const char *linkage, const char *visibility);
/* "noinline", "noreturn", "nobuiltin" or "frame_pointer" for a function; "returns_twice" for a function or call;
 * "musttail" for a call; "thread_local" for a global; "used" for a function, global or alias. */
bool calico_set_flag(calico_module *m, calico_op op, const char *flag);
/* For an argument of a function or call: "signext" or "zeroext" with CALICO_NONE, or "byval" or "sret". */
bool calico_set_passing(calico_module *m, calico_op op, size_t index, const char *mode, calico_type pointee,
                        uint32_t align);
/* For the result of a function or call: "signext", "zeroext" or NULL. */
bool calico_set_result_extension(calico_module *m, calico_op op, const char *extension);

/* A function's first block is its entry, and brings its parameters. */
calico_block calico_add_block(calico_module *m, calico_op function);
calico_value calico_parameter(calico_module *m, calico_op function, size_t index);
/* Instructions go to the end of this block from now on. */
bool calico_position(calico_module *m, calico_block block);
/* Functions and instructions come from this place from now on, and a debugger shows it. Line 0 means none. */
bool calico_locate(calico_module *m, const char *file, uint32_t line, uint32_t column);

/* ---- Instructions. They mean what LLVM's of the same names do. An alignment of 0 means the type's own. ---- */

/* "add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "and", "or", "xor", "shl", "lshr", "ashr", "fadd", "fsub",
 * "fmul", "fdiv" or "frem". */
calico_value calico_binary(calico_module *m, const char *name, calico_value lhs, calico_value rhs);
/* "trunc", "zext", "sext", "fptrunc", "fpext", "fptosi", "fptoui", "sitofp", "uitofp", "ptrtoint", "inttoptr" or
 * "bitcast". */
calico_value calico_cast(calico_module *m, const char *name, calico_value input, calico_type type);
calico_value calico_fneg(calico_module *m, calico_value input);
calico_value calico_freeze(calico_module *m, calico_value input);
/* "eq", "slt", "uge" and so on. */
calico_value calico_icmp(calico_module *m, const char *predicate, calico_value lhs, calico_value rhs);
/* "oeq", "ult", "uno" and so on. */
calico_value calico_fcmp(calico_module *m, const char *predicate, calico_value lhs, calico_value rhs);
calico_value calico_select(calico_module *m, calico_value condition, calico_value if_true, calico_value if_false);
/* An intrinsic, such as "ctpop", "sqrt" or "sadd_with_overflow". */
calico_value calico_math(calico_module *m, const char *function, calico_type result, const calico_value *inputs,
                         size_t count);
calico_value calico_extract(calico_module *m, calico_value aggregate, uint64_t index);
calico_value calico_insert(calico_module *m, calico_value aggregate, uint64_t index, calico_value member);
/* Each pick is a lane of `first`, or of `second` if it is beyond those, or -1 for any value. */
calico_value calico_shuffle(calico_module *m, calico_value first, calico_value second, const int64_t *picks,
                            size_t count);
/* Combines the lanes by "add", "mul", "and", "or", "xor", "smax", "smin", "umax" or "umin"; or from the first to the
 * last by "fadd", "fmul", "fmax" or "fmin". */
calico_value calico_reduce(calico_module *m, const char *name, calico_value vector);
/* The input, hidden from the optimiser. */
calico_value calico_opaque(calico_module *m, calico_value input);

/* "xchg", "add", "umax", "fadd" and so on. It gives what was there. */
calico_value calico_atomicrmw(calico_module *m, const char *operation, calico_value address, calico_value value,
                              const char *ordering);
/* It gives a struct of what was there, and whether that was expected. */
calico_value calico_cmpxchg(calico_module *m, calico_value address, calico_value expected, calico_value desired,
                            const char *ordering, const char *failure_ordering);
calico_op calico_fence(calico_module *m, const char *ordering, bool is_single_thread);
calico_value calico_frameaddress(calico_module *m, uint32_t depth);
calico_value calico_returnaddress(calico_module *m, uint32_t depth);
calico_value calico_rounding_mode(calico_module *m); /* FLT_ROUNDS */
/* Of the buffer's five words, the first must hold calico_frameaddress, and the third calico_stacksave. */
calico_value calico_setjmp(calico_module *m, calico_value buffer);
calico_op calico_longjmp(calico_module *m, calico_value buffer);

/* The count is CALICO_NONE for one. */
calico_value calico_alloca(calico_module *m, calico_type type, calico_value count, uint32_t align);
/* The ordering is NULL, or such as "acquire" or "seq_cst" for an atomic access. */
calico_value calico_load(calico_module *m, calico_type type, calico_value address, uint32_t align, bool is_volatile,
                         const char *ordering);
calico_op calico_store(calico_module *m, calico_value value, calico_value address, uint32_t align, bool is_volatile,
                       const char *ordering);
/* base + indices[0] * scales[0] + ... + offset, in bytes. */
calico_value calico_gep(calico_module *m, calico_value base, const calico_value *indices, const int64_t *scales,
                        size_t count, int64_t offset);
/* The length is an i64. */
calico_op calico_memcpy(calico_module *m, calico_value destination, calico_value source, calico_value length,
                        bool is_volatile);
calico_op calico_memmove(calico_module *m, calico_value destination, calico_value source, calico_value length,
                         bool is_volatile);
calico_op calico_memset(calico_module *m, calico_value destination, calico_value byte, calico_value length,
                        bool is_volatile);
calico_value calico_stacksave(calico_module *m);
calico_op calico_stackrestore(calico_module *m, calico_value top);
calico_op calico_va_start(calico_module *m, calico_value list);
calico_op calico_va_copy(calico_module *m, calico_value destination, calico_value source);
calico_op calico_va_end(calico_module *m, calico_value list);

/* calico_op_result gives what it returns. */
calico_op calico_call(calico_module *m, calico_type signature, calico_value callee, const calico_value *arguments,
                      size_t count);
/* A phi goes to the start of the block. Add one value for each predecessor, once that value exists. */
calico_value calico_phi(calico_module *m, calico_type type);
bool calico_phi_add(calico_module *m, calico_value phi, calico_value value, calico_block predecessor);
calico_op calico_br(calico_module *m, calico_block target);
calico_op calico_cond_br(calico_module *m, calico_value condition, calico_block if_true, calico_block if_false);
calico_op calico_switch(calico_module *m, calico_value value, calico_block otherwise, const calico_value *cases,
                        const calico_block *targets, size_t count);
calico_op calico_indirect_br(calico_module *m, calico_value address, const calico_block *targets, size_t count);
/* The value is CALICO_NONE for void. */
calico_op calico_ret(calico_module *m, calico_value value);
calico_op calico_unreachable(calico_module *m);
calico_op calico_trap(calico_module *m);

/* ---- Reading the IR. Where there is no such thing, the answer is CALICO_NONE. ---- */

/* Returns false to stop the walk. It may call the library, but must not free the module. */
typedef bool (*calico_visitor)(calico_module *m, calico_op op, void *data);
/* Visits `root`, or the module for CALICO_NONE, and then each op that it held when the walk began, in order. */
bool calico_walk(calico_module *m, calico_op root, calico_visitor visitor, void *data);

const char *calico_op_name(calico_module *m, calico_op op); /* such as "calico.add" */
const char *calico_op_symbol(calico_module *m, calico_op op);
const char *calico_op_attribute(calico_module *m, calico_op op, const char *name); /* as text */
calico_block calico_op_block(calico_module *m, calico_op op);
calico_value calico_op_result(calico_module *m, calico_op op);
calico_value calico_op_operand(calico_module *m, calico_op op, size_t index);
calico_block calico_op_successor(calico_module *m, calico_op op, size_t index);
calico_type calico_value_type(calico_module *m, calico_value value);
calico_op calico_value_op(calico_module *m, calico_value value);

calico_block calico_immediate_dominator(calico_module *m, calico_block block);
/* Whether every path from the entry to `block` passes `dominator`. */
bool calico_dominates(calico_module *m, calico_block dominator, calico_block block, bool *answer);

/* ---- The JIT, on x86-64 Linux ---- */

/* Cast it to the function's real type. */
typedef void (*calico_code)(void);

/* Offers a function or variable of the host to later calls of calico_jit, ahead of the C library's. */
bool calico_jit_define(calico_module *m, const char *name, const void *address);
/* Whether later calls of calico_jit list their functions in /tmp/perf-PID.map, for perf. */
bool calico_jit_perf_map(calico_module *m, bool is_wanted);
/* Verifies and compiles the module, and runs its constructors. A missing symbol is an error. The code of each call
 * lasts as long as the module. */
bool calico_jit(calico_module *m, calico_tier tier);
/* A function from the last calico_jit, if it has this signature. */
calico_code calico_jit_function(calico_module *m, const char *name, calico_type signature);
/* A global's memory or a function's code, from the last calico_jit. `size` may be NULL. */
void *calico_jit_symbol(calico_module *m, const char *name, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
