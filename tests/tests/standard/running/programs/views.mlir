// Each way to make a view of a buffer.
func.func private @printMemrefI32(memref<*xi32>) attributes {llvm.emit_c_interface}
memref.global "private" constant @twelve : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
memref.global "private" @shape : memref<3xindex> = dense<[2, 2, 3]> {alignment = 64}

func.func @show(%any: memref<*xi32>) {
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @forget_rank(%ranked: memref<3x4xi32>) -> (memref<*xi32>, index) {
  %any = memref.cast %ranked : memref<3x4xi32> to memref<*xi32>
  %rank = memref.rank %any : memref<*xi32>
  %c1 = arith.constant 1 : index
  %last = arith.subi %rank, %c1 : index
  %size = memref.dim %any, %last : memref<*xi32>
  return %any, %size : memref<*xi32>, index
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %all = memref.get_global @twelve : memref<3x4xi32>
  %any, %size = call @forget_rank(%all) : (memref<3x4xi32>) -> (memref<*xi32>, index)
  call @show(%any) : (memref<*xi32>) -> ()

  %column = memref.subview %all[0, %c2] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: ?>>
  %0 = memref.cast %column : memref<3xi32, strided<[4], offset: ?>> to memref<*xi32>
  call @show(%0) : (memref<*xi32>) -> ()

  %turned = memref.transpose %all (i, j) -> (j, i) : memref<3x4xi32> to memref<4x3xi32, strided<[1, 4]>>
  %copy = memref.alloc(%size) {alignment = 256} : memref<?x3xi32>
  memref.copy %turned, %copy : memref<4x3xi32, strided<[1, 4]>> to memref<?x3xi32>
  %split = memref.expand_shape %copy [[0, 1], [2]] output_shape [%c2, 2, 3] : memref<?x3xi32> into memref<?x2x3xi32>
  %1 = memref.cast %split : memref<?x2x3xi32> to memref<*xi32>
  call @show(%1) : (memref<*xi32>) -> ()
  %joined = memref.collapse_shape %split [[0, 1, 2]] : memref<?x2x3xi32> into memref<?xi32>
  %2 = memref.cast %joined : memref<?xi32> to memref<*xi32>
  call @show(%2) : (memref<*xi32>) -> ()

  %shape = memref.get_global @shape : memref<3xindex>
  %cube = memref.reshape %all(%shape) : (memref<3x4xi32>, memref<3xindex>) -> memref<2x2x3xi32>
  %3 = memref.cast %cube : memref<2x2x3xi32> to memref<*xi32>
  call @show(%3) : (memref<*xi32>) -> ()
  memref.copy %3, %1 : memref<*xi32> to memref<*xi32>
  call @show(%2) : (memref<*xi32>) -> ()

  %base, %offset, %length, %stride = memref.extract_strided_metadata %column
      : memref<3xi32, strided<[4], offset: ?>> -> memref<i32>, index, index, index
  %diagonal = memref.reinterpret_cast %base to offset: [%offset], sizes: [2, %length], strides: [%c1, 3]
      : memref<i32> to memref<2x?xi32, strided<[?, 3], offset: ?>>
  %5 = memref.cast %diagonal : memref<2x?xi32, strided<[?, 3], offset: ?>> to memref<*xi32>
  call @show(%5) : (memref<*xi32>) -> ()

  %bytes = memref.alloca() : memref<16xi8>
  %words = memref.view %bytes[%c4][%c2] : memref<16xi8> to memref<?xi32>
  %word = arith.constant 0x01020304 : i32
  memref.store %word, %words[%c1] : memref<?xi32>
  %c9 = arith.constant 9 : index
  %byte = memref.load %bytes[%c9] : memref<16xi8>
  %one = memref.alloca() : memref<i32>
  %wide = arith.extsi %byte : i8 to i32
  memref.store %wide, %one[] : memref<i32>
  %6 = memref.cast %one : memref<i32> to memref<*xi32>
  call @show(%6) : (memref<*xi32>) -> ()
  memref.dealloc %copy : memref<?x3xi32>
  return
}
