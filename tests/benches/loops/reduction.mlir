// The sum of 100,000 integers, and the sum of as many floats' squares, 10,000 times over.
func.func @sum(%numbers: memref<?xi32>, %start: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %numbers, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %start) -> (i32) {
    %x = memref.load %numbers[%i] : memref<?xi32>
    %next = arith.addi %so_far, %x : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

func.func @squares(%numbers: memref<?xf32>, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %numbers, %c0 : memref<?xf32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %start) -> (f32) {
    %x = memref.load %numbers[%i] : memref<?xf32>
    %square = arith.mulf %x, %x : f32
    %next = arith.addf %so_far, %square : f32
    scf.yield %next : f32
  }
  return %sum : f32
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100000 : index
  %rounds = arith.constant 10000 : index
  %zero = arith.constant 0 : i32
  %ints = memref.alloc(%n) : memref<?xi32>
  %floats = memref.alloc(%n) : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %whole = arith.index_cast %i : index to i32
    %byte = arith.trunci %whole : i32 to i8
    %x = arith.sitofp %byte : i8 to f32
    memref.store %whole, %ints[%i] : memref<?xi32>
    memref.store %x, %floats[%i] : memref<?xf32>
  }
  %result = scf.for %round = %c0 to %rounds step %c1 iter_args(%so_far = %zero) -> (i32) {
    %sum = func.call @sum(%ints, %so_far) : (memref<?xi32>, i32) -> i32
    %byte = arith.trunci %sum : i32 to i8
    %start = arith.sitofp %byte : i8 to f32
    %squares = func.call @squares(%floats, %start) : (memref<?xf32>, f32) -> f32
    %whole = arith.fptosi %squares : f32 to i32
    %next = arith.xori %sum, %whole : i32
    scf.yield %next : i32
  }
  return %result : i32
}
