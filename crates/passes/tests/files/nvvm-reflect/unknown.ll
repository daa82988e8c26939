; What cannot be answered stays for the compiler that comes next.
; RUN: sinter opt --passes=nvvm-reflect %s 2>&1 | FileCheck %s
; CHECK: stays in `@f`: the architecture is not known
; CHECK: stays in `@f`: its argument is not a constant string
; CHECK: %a = call i32 @llvm.nvvm.reflect(ptr @arch)
; CHECK: %b = call i32 @llvm.nvvm.reflect(ptr %name)
@arch = private constant [12 x i8] c"__CUDA_ARCH\00"

define i32 @f(ptr %name) {
  %a = call i32 @llvm.nvvm.reflect(ptr @arch)
  %b = call i32 @llvm.nvvm.reflect(ptr %name)
  %sum = add i32 %a, %b
  ret i32 %sum
}
