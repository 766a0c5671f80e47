// Each point of a grid of 400 by 400 becomes the mean of itself and its four neighbours, 8,000 times over.
func.func @smooth(%from: memref<400x400xf64>, %to: memref<400x400xf64>) {
  %c1 = arith.constant 1 : index
  %last = arith.constant 399 : index
  %fifth = arith.constant 0.2 : f64
  scf.for %i = %c1 to %last step %c1 {
    scf.for %j = %c1 to %last step %c1 {
      %up = arith.subi %i, %c1 : index
      %down = arith.addi %i, %c1 : index
      %left = arith.subi %j, %c1 : index
      %right = arith.addi %j, %c1 : index
      %a = memref.load %from[%i, %j] : memref<400x400xf64>
      %b = memref.load %from[%up, %j] : memref<400x400xf64>
      %c = memref.load %from[%down, %j] : memref<400x400xf64>
      %d = memref.load %from[%i, %left] : memref<400x400xf64>
      %e = memref.load %from[%i, %right] : memref<400x400xf64>
      %ab = arith.addf %a, %b : f64
      %abc = arith.addf %ab, %c : f64
      %abcd = arith.addf %abc, %d : f64
      %sum = arith.addf %abcd, %e : f64
      %mean = arith.mulf %sum, %fifth : f64
      memref.store %mean, %to[%i, %j] : memref<400x400xf64>
    }
  }
  return
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 400 : index
  %rounds = arith.constant 4000 : index
  %a = memref.alloc() : memref<400x400xf64>
  %b = memref.alloc() : memref<400x400xf64>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %bits = arith.muli %i, %j : index
      %whole = arith.index_cast %bits : index to i32
      %square = arith.muli %whole, %whole : i32
      %x = arith.sitofp %square : i32 to f64
      memref.store %x, %a[%i, %j] : memref<400x400xf64>
      memref.store %x, %b[%i, %j] : memref<400x400xf64>
    }
  }
  scf.for %round = %c0 to %rounds step %c1 {
    func.call @smooth(%a, %b) : (memref<400x400xf64>, memref<400x400xf64>) -> ()
    func.call @smooth(%b, %a) : (memref<400x400xf64>, memref<400x400xf64>) -> ()
  }
  %corner = memref.load %a[%c1, %c1] : memref<400x400xf64>
  %result = arith.fptosi %corner : f64 to i32
  return %result : i32
}
