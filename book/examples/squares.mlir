// RUN: mlir-opt %s -array-to-loops | FileCheck %s --implicit-check-not=array.
// RUN: mlir-opt %s -array-to-loops -interpret | FileCheck %s --check-prefix=CHECK-SUM
// CHECK-SUM: {{^332833500$}}

// ANCHOR: program
func.func @square(%a: !array.of<1000>) -> !array.of<1000> {
  %squares = array.mul %a, %a : !array.of<1000>
  return %squares : !array.of<1000>
}

func.func @main() {
  %numbers = array.iota : !array.of<1000>
  %squares = call @square(%numbers) : (!array.of<1000>) -> !array.of<1000>
  %total = array.sum %squares : !array.of<1000>
  vector.print %total : i64
  return
}
// ANCHOR_END: program

// ANCHOR: checks
// CHECK-LABEL: func.func @square
// CHECK-SAME:    (%[[A:.*]]: memref<1000xi64>) -> memref<1000xi64>
// CHECK:         %[[OUT:.*]] = memref.alloc
// CHECK:         scf.for %[[I:[^ ]*]] =
// CHECK-COUNT-2:   memref.load %[[A]][%[[I]]]
// CHECK-NEXT:      %[[SQUARE:.*]] = arith.muli
// CHECK-NEXT:      memref.store %[[SQUARE]], %[[OUT]][%[[I]]]
// CHECK:         return %[[OUT]]
// ANCHOR_END: checks
