func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %sum = scf.for %i = %zero to %ten step %one iter_args(%so_far = %zero) -> (i32) : i32 {
    %next = arith.addi %so_far, %i : i32
    scf.yield %next : i32
  }
  return %sum : i32
}
