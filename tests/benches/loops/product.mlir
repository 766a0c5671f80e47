// The product of two matrices of 500 by 500, 8 times over, with the loops in the textbook's order.
func.func @product(%a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?x?xf64>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      scf.for %k = %c0 to %n step %c1 {
        %x = memref.load %a[%i, %k] : memref<?x?xf64>
        %y = memref.load %b[%k, %j] : memref<?x?xf64>
        %old = memref.load %c[%i, %j] : memref<?x?xf64>
        %term = arith.mulf %x, %y : f64
        %new = arith.addf %old, %term : f64
        memref.store %new, %c[%i, %j] : memref<?x?xf64>
      }
    }
  }
  return
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rounds = arith.constant 8 : index
  %n = arith.constant 500 : index
  %zero = arith.constant 0.0 : f64
  %a = memref.alloc(%n, %n) : memref<?x?xf64>
  %b = memref.alloc(%n, %n) : memref<?x?xf64>
  %c = memref.alloc(%n, %n) : memref<?x?xf64>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %bits = arith.xori %i, %j : index
      %whole = arith.index_cast %bits : index to i32
      %x = arith.sitofp %whole : i32 to f64
      memref.store %x, %a[%i, %j] : memref<?x?xf64>
      memref.store %x, %b[%j, %i] : memref<?x?xf64>
      memref.store %zero, %c[%i, %j] : memref<?x?xf64>
    }
  }
  scf.for %round = %c0 to %rounds step %c1 {
    func.call @product(%a, %b, %c) : (memref<?x?xf64>, memref<?x?xf64>, memref<?x?xf64>) -> ()
  }
  %corner = memref.load %c[%c1, %rounds] : memref<?x?xf64>
  %result = arith.fptosi %corner : f64 to i32
  return %result : i32
}
