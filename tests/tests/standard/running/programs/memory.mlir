// Buffers, what they hold, and functions as values.
memref.global @counter : memref<i64> = uninitialized
memref.global @halves : memref<3xf16> = dense<0.1>

func.func private @twice(%x: i64) -> i64 {
  %sum = arith.addi %x, %x : i64
  return %sum : i64
}

func.func private @factorial(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %is_small = arith.cmpi sle, %n, %one : i64
  cf.cond_br %is_small, ^done(%one : i64), ^more
^more:
  %less = arith.subi %n, %one : i64
  %rest = call @factorial(%less) : (i64) -> i64
  %product = arith.muli %n, %rest : i64
  cf.br ^done(%product : i64)
^done(%result: i64):
  return %result : i64
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %many = arith.constant 2000 : index
  %five = arith.constant 5 : i64
  %short = memref.alloc() : memref<2xi64>
  memref.store %five, %short[%c1] : memref<2xi64>
  %long = memref.realloc %short(%many) {alignment = 128} : memref<2xi64> to memref<?xi64>
  %aligned = memref.assume_alignment %long, 128 : memref<?xi64>
  %address = memref.extract_aligned_pointer_as_index %aligned : memref<?xi64> -> index
  %c128 = index.constant 128
  %misalignment = index.remu %address, %c128
  vector.print %misalignment : index
  memref.prefetch %long[%c1], read, locality<3>, data : memref<?xi64>

  %old = memref.atomic_rmw addi %five, %long[%c1] : (i64, memref<?xi64>) -> i64
  vector.print %old : i64 punctuation <comma>
  %older = memref.generic_atomic_rmw %long[%c1] : memref<?xi64> {
  ^bb0(%current: i64):
    %square = arith.muli %current, %current : i64
    memref.atomic_yield %square : i64
  }
  %shelf = memref.alloca() : memref<2xmemref<?xi64>>
  memref.store %long, %shelf[%c1] : memref<2xmemref<?xi64>>
  %again = memref.load %shelf[%c1] : memref<2xmemref<?xi64>>
  %new = memref.load %again[%c1] : memref<?xi64>
  vector.print %new : i64

  // Without the scope, this would take 32 MB of the stack.
  %counter = memref.get_global @counter : memref<i64>
  memref.store %five, %counter[] : memref<i64>
  scf.for %i = %c0 to %many step %c1 {
    %kept = memref.alloca_scope -> i64 {
      %scratch = memref.alloca(%many) : memref<?xi64>
      memref.store %five, %scratch[%i] : memref<?xi64>
      %back = memref.load %scratch[%i] : memref<?xi64>
      memref.alloca_scope.return %back : i64
    }
    %before = memref.atomic_rmw addi %kept, %counter[] : (i64, memref<i64>) -> i64
  }
  %total = memref.load %counter[] : memref<i64>
  vector.print %total : i64

  %twice = func.constant @twice : (i64) -> i64
  %factorial = func.constant @factorial : (i64) -> i64
  %is_large = arith.cmpi sgt, %total, %new : i64
  cf.assert %is_large, "the total is too small"
  %chosen = arith.select %is_large, %factorial, %twice : (i64) -> i64
  %called = func.call_indirect %chosen(%five) : (i64) -> i64
  vector.print punctuation <open>
  vector.print %called : i64 punctuation <close>
  vector.print str " 100%d\n"

  %halves = memref.get_global @halves : memref<3xf16>
  %half = memref.load %halves[%c2] : memref<3xf16>
  vector.print %half : f16
  memref.dealloc %long : memref<?xi64>
  return
}
