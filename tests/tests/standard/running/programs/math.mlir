// Each function of `math` that rounds.
memref.global @input : memref<f64> = dense<0.625>

func.func @main() {
  %cell = memref.get_global @input : memref<f64>
  %x = memref.load %cell[] : memref<f64>
  %y = arith.constant 2.5 : f64
  %s = arith.truncf %x : f64 to f32
  %b = arith.truncf %s : f32 to bf16
  %n = arith.constant -3 : i32
  %m = arith.constant 5 : i32
  %acos = math.acos %x : f64
  vector.print %acos : f64
  %asin = math.asin %s : f32
  vector.print %asin : f32
  %asinh = math.asinh %x : f64
  vector.print %asinh : f64
  %atan = math.atan %s : f32
  vector.print %atan : f32
  %atanh = math.atanh %x : f64
  vector.print %atanh : f64
  %cbrt = math.cbrt %s : f32
  vector.print %cbrt : f32
  %cos = math.cos %x : f64
  vector.print %cos : f64
  %cosh = math.cosh %s : f32
  vector.print %cosh : f32
  %erf = math.erf %x : f64
  vector.print %erf : f64
  %erfc = math.erfc %s : f32
  vector.print %erfc : f32
  %exp = math.exp %x : f64
  vector.print %exp : f64
  %exp2 = math.exp2 %s : f32
  vector.print %exp2 : f32
  %expm1 = math.expm1 %x : f64
  vector.print %expm1 : f64
  %log = math.log %s : f32
  vector.print %log : f32
  %log10 = math.log10 %x : f64
  vector.print %log10 : f64
  %log1p = math.log1p %s : f32
  vector.print %log1p : f32
  %log2 = math.log2 %x : f64
  vector.print %log2 : f64
  %rsqrt = math.rsqrt %s : f32
  vector.print %rsqrt : f32
  %sin = math.sin %x : f64
  vector.print %sin : f64
  %sinh = math.sinh %s : f32
  vector.print %sinh : f32
  %tan = math.tan %x : f64
  vector.print %tan : f64
  %tanh = math.tanh %s : f32
  vector.print %tanh : f32
  %acosh = math.acosh %y : f64
  vector.print %acosh : f64
  %atan2 = math.atan2 %x, %y : f64
  vector.print %atan2 : f64
  %pow = math.powf %y, %x : f64
  vector.print %pow : f64
  %fma = math.fma %x, %y, %y : f64
  vector.print %fma : f64
  %fpowi = math.fpowi %s, %n : f32, i32
  vector.print %fpowi : f32
  %ipowi = math.ipowi %n, %m : i32
  vector.print %ipowi : i32
  %none = math.ipowi %m, %n : i32
  vector.print %none : i32
  %narrow = math.sin %b : bf16
  vector.print %narrow : bf16
  return
}
