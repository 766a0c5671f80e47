target triple = "x86_64-pc-linux-gnu"

%pair = type { i32, double }

@format = private constant [7 x i8] c"%d %d\0A\00"
@table = internal global [2 x ptr] [ptr blockaddress(@jump, %one), ptr blockaddress(@jump, %two)]
@record = hidden global %pair { i32 7, double 2.5 }, align 16
@inner = weak global ptr getelementptr (i8, ptr @record, i64 8)
@packed = global <{ i8, i64 }> zeroinitializer
@environ = external global ptr

declare i32 @printf(ptr, ...)

define internal signext i8 @integers(i32 %a, i32 %b) {
  %add = add i32 %a, %b
  %sub = sub i32 %add, 1
  %mul = mul i32 %sub, %a
  %sdiv = sdiv i32 %mul, %b
  %udiv = udiv i32 %sdiv, 2
  %srem = srem i32 %udiv, 100
  %urem = urem i32 %srem, 50
  %and = and i32 %urem, 255
  %or = or i32 %and, 8
  %xor = xor i32 %or, %b
  %shl = shl i32 %xor, 3
  %lshr = lshr i32 %shl, 1
  %ashr = ashr i32 %lshr, 1
  %most = call i32 @llvm.smax.i32(i32 %ashr, i32 %b)
  %frozen = freeze i32 %most
  %wide = zext i32 %frozen to i128
  %wider = add i128 %wide, 18446744073709551616
  %narrow = trunc i128 %wider to i8
  ret i8 %narrow
}

define i32 @floats(i32 %n) noinline {
  %x = sitofp i32 %n to double
  %y = uitofp i32 %n to float
  %z = fpext float %y to double
  %add = fadd double %x, 0.5
  %sub = fsub double %add, %z
  %mul = fmul double %sub, 100.0
  %div = fdiv double %mul, 4.0
  %rem = frem double %div, 7.0
  %neg = fneg double %rem
  %less = fcmp olt double %neg, 0.0
  %chosen = select i1 %less, double %rem, double %neg
  %single = fptrunc double %chosen to float
  %bits = bitcast float %single to i32
  %signed = fptosi float %single to i32
  %unsigned = fptoui double %chosen to i32
  %sum = add i32 %signed, %unsigned
  ret i32 %sum
}

define i32 @memory(ptr byval(%pair) align 8 %given, <2 x float> %lanes, ...) {
  %copy = alloca %pair
  %list = alloca [24 x i8], align 16
  %other = alloca [24 x i8], align 16
  %top = call ptr @llvm.stacksave.p0()
  call void @llvm.memset.p0.i64(ptr %copy, i8 0, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %given, i64 16, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %copy, ptr %copy, i64 16, i1 false)
  %address = ptrtoint ptr %copy to i64
  %back = inttoptr i64 %address to ptr
  %field = getelementptr %pair, ptr %copy, i32 0, i32 1
  store volatile double 1.0, ptr %field
  %seen = load atomic i32, ptr %back seq_cst, align 4
  %whole = insertvalue %pair undef, i32 %seen, 0
  %first = extractvalue %pair %whole, 0
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %other, ptr %list)
  call void @llvm.va_end.p0(ptr %other)
  call void @llvm.va_end.p0(ptr %list)
  call void @llvm.stackrestore.p0(ptr %top)
  ret i32 %first
}

define internal i32 @jump(i64 %index) {
entry:
  %slot = getelementptr ptr, ptr @table, i64 %index
  %target = load ptr, ptr %slot
  indirectbr ptr %target, [label %one, label %two]
one:
  br label %join
two:
  br label %join
join:
  %which = phi i32 [ 1, %one ], [ 2, %two ]
  switch i32 %which, label %never [ i32 1, label %done
                                    i32 2, label %done ]
never:
  call void @llvm.trap()
  unreachable
done:
  ret i32 %which
}

define i32 @main() {
entry:
  %byte = call signext i8 @integers(i32 20, i32 3)
  %left = sext i8 %byte to i32
  %which = call i32 @jump(i64 1)
  %right = call i32 @floats(i32 %which)
  %good = icmp ne i32 %left, 0
  br i1 %good, label %print, label %end
print:
  %count = call i32 (ptr, ...) @printf(ptr @format, i32 %left, i32 %right)
  br label %end
end:
  ret i32 0
}
