// Counts the primes below 100 with the sieve of Eratosthenes, and prints 25.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c10 = arith.constant 10 : index
  %limit = arith.muli %c10, %c10 : index
  %true = arith.constant true
  %false = arith.constant false
  %none = arith.constant 0 : i32

  %is_prime = memref.alloc(%limit) : memref<?xi1>
  scf.for %n = %c2 to %limit step %c1 {
    memref.store %true, %is_prime[%n] : memref<?xi1>
  }
  %count = scf.for %n = %c2 to %limit step %c1 iter_args(%found = %none) -> (i32) {
    %prime = memref.load %is_prime[%n] : memref<?xi1>
    scf.if %prime {
      %square = arith.muli %n, %n : index
      scf.for %multiple = %square to %limit step %n {
        memref.store %false, %is_prime[%multiple] : memref<?xi1>
      }
    }
    %one_or_zero = arith.extui %prime : i1 to i32
    %more = arith.addi %found, %one_or_zero : i32
    scf.yield %more : i32
  }
  memref.dealloc %is_prime : memref<?xi1>
  vector.print %count : i32
  return
}
