
@targets = constant [2 x ptr] [ptr blockaddress(@jumps, %named), ptr blockaddress(@jumps, %1)]

declare i32 @printf(ptr, ...)

; Function Attrs: nocallback nofree nosync nounwind willreturn
declare void @llvm.va_start.p0(ptr) #0

; Function Attrs: convergent nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.anchor() #1

; Function Attrs: convergent
declare void @together() #2

declare cc99 void @numbered_convention()

define i32 @variadic(ptr %format, ...) {
  %list = alloca ptr, align 8
  call void @llvm.va_start.p0(ptr %list)
  %next = va_arg ptr %list, i32
  %printed = musttail call i32 (ptr, ...) @printf(ptr %format, ...)
  ret i32 %printed
}

; Function Attrs: convergent
define void @bundles(ptr %callee, float %x) #2 {
  %token = call token @llvm.experimental.convergence.anchor()
  call void @together() [ "convergencectrl"(token %token) ]
  notail call fastcc void %callee(i8 signext 1) [ "deopt"(i32 1, ptr %callee), "empty"() ]
  %y = tail call nnan ninf nofpclass(nan inf) float %callee(float %x) #3
  call cc99 void @numbered_convention()
  ret void
}

define void @jumps(ptr %address) {
  callbr void asm sideeffect inteldialect "jmp ${0:l}", "!i"()
          to label %1 [label %named]

1:                                                ; preds = %1, %0
  indirectbr ptr %address, [label %named, label %1]

named:                                            ; preds = %1, %0
  ret void
}

attributes #0 = { nocallback nofree nosync nounwind willreturn }
attributes #1 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { convergent }
attributes #3 = { nounwind }
