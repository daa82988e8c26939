; What SPIR-V's metadata makes round otherwise, or saturate, is neither folded nor taken for its plain twin.
; RUN: sinter opt -passes='default<O2>' %s | FileCheck %s
target triple = "spir64"

; CHECK-LABEL: @towards_zero(
; CHECK: fdiv float 1.000000e+00, 3.000000e+00
define spir_kernel void @towards_zero(ptr addrspace(1) %out) {
  %third = fdiv float 1.0, 3.0
  store float %third, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @saturated(
; CHECK: %clamped = trunc i32 %wide to i8, !spirv.Decorations
; CHECK: %wrapped = trunc i32 %wide to i8
; CHECK: %largest = trunc i32 300 to i8, !spirv.Decorations
define i8 @saturated(i32 %wide) {
  %clamped = trunc i32 %wide to i8, !spirv.Decorations !1
  %wrapped = trunc i32 %wide to i8
  %largest = trunc i32 300 to i8, !spirv.Decorations !1
  %lost = sub i8 %clamped, %wrapped
  %result = xor i8 %lost, %largest
  ret i8 %result
}

!spirv.ExecutionMode = !{!0}
!0 = !{ptr @towards_zero, i32 4463, i32 32}
!1 = !{!2}
!2 = !{i32 28}
