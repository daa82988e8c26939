; Intrinsics get their older names and arguments, or become calls of the maths library.
; LLVM: 15 14
; CHECK: %slot = alloca [3 x i32]
; CHECK: call void @llvm.lifetime.start.p0{{(i8)?}}(i64 12,
; CHECK: call {{ptr|i8\*}} @llvm.stacksave()
; LLVM15: @llvm.masked.load.v2f32.p0(ptr %p, i32 8, <2 x i1> %mask, <2 x float> zeroinitializer)
; LLVM14: @llvm.masked.load.v2f32.p0v2f32(<2 x float>* {{%.+}}, i32 8, <2 x i1> %mask, <2 x float> zeroinitializer)
; CHECK: call afn float @tanf(float
; CHECK: call afn float @tanf(float
; CHECK-NOT: llvm.tan
define <2 x float> @f(ptr %p, <2 x i1> %mask) {
  %slot = alloca [3 x i32]
  call void @llvm.lifetime.start.p0(ptr %slot)
  %stack = call ptr @llvm.stacksave.p0()
  %x = call <2 x float> @llvm.masked.load.v2f32.p0(ptr align 8 %p, <2 x i1> %mask, <2 x float> zeroinitializer)
  %y = call afn <2 x float> @llvm.tan.v2f32(<2 x float> %x)
  ret <2 x float> %y
}
