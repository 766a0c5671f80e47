// RUN: mlir-opt %s -split-input-file -verify-diagnostics -array-to-loops | FileCheck %s --implicit-check-not=array.

// CHECK-LABEL: func private @declared(memref<2xi64>) -> memref<2xi64>
func.func private @declared(!array.of<2>) -> !array.of<2>

// CHECK-LABEL: func @through_control_flow
// CHECK:         %[[POWER:.*]] = scf.for {{.*}} -> (memref<2xi64>)
// CHECK:           scf.yield %{{.*}} : memref<2xi64>
// CHECK:         %[[CHOSEN:.*]] = arith.select %{{.*}}, %[[POWER]], %{{.*}} : memref<2xi64>
// CHECK-NEXT:    cf.br ^{{.*}}(%[[CHOSEN]] : memref<2xi64>)
// CHECK-NOT:     unrealized_conversion_cast
func.func @through_control_flow(%a: !array.of<2>, %n: index, %c: i1) -> !array.of<2> {
  %power = scf.for %i = %n to %n step %n iter_args(%x = %a) -> (!array.of<2>) {
    %y = array.mul %x, %a : !array.of<2>
    scf.yield %y : !array.of<2>
  }
  %chosen = arith.select %c, %power, %a : !array.of<2>
  cf.br ^end(%chosen : !array.of<2>)
^end(%result: !array.of<2>):
  return %result : !array.of<2>
}

// -----

func.func @too_long() {
  // expected-error @+2 {{`array.iota` was not converted: it was not taken by `iota`}}
  // expected-note @+1 {{`iota` declined: an array may have at most 16777216 elements}}
  %a = array.iota : !array.of<20000000>
  return
}
