func.func @scale(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %eight = arith.constant 8 : i32
  %shifted = arith.shli %x, %two : i32
  %scaled = arith.muli %eight, %shifted : i32
  return %scaled : i32
}
