/* A function that runs on a stack of the program's making. */
#include <stdio.h>
#include <ucontext.h>

static ucontext_t outer, inner;
static char stack[65536];
static void work(void) { puts("inside"); }

int main(void) {
    getcontext(&inner);
    inner.uc_stack.ss_sp = stack;
    inner.uc_stack.ss_size = sizeof stack;
    inner.uc_link = &outer;
    makecontext(&inner, work, 0);
    swapcontext(&outer, &inner);
    puts("back");
}
