; A helper stays a call if it keeps subnormals that its caller flushes, or needs a feature that its caller lacks.
; One that adapts to any mode, has no floats, or needs less, is inlined.
; RUN: sinter opt --passes=inline %s | FileCheck %s
; CHECK-LABEL: define float @flushing(
; CHECK-NEXT:    call float @exact(
; CHECK-NEXT:    fmul float
; CHECK-NEXT:    add i32
; CHECK-NEXT:    call i32 @newer(
; CHECK-NEXT:    store i32
target triple = "amdgcn-amd-amdhsa"

define float @exact(float %x) {
  %y = fmul float %x, %x
  ret float %y
}

define float @adaptive(float %x) "denormal-fp-math-f32"="dynamic,dynamic" {
  %y = fmul float %x, %x
  ret float %y
}

define i32 @older(i32 %n) "target-features"="+dpp" {
  %m = add i32 %n, 1
  ret i32 %m
}

define i32 @newer(i32 %n) "target-features"="+dpp,+dot1-insts" {
  %m = add i32 %n, 2
  ret i32 %m
}

define float @flushing(float %x, i32 %n, ptr %out) "denormal-fp-math-f32"="preserve-sign" "target-features"="+dpp,+gfx9-insts" {
  %a = call float @exact(float %x)
  %b = call float @adaptive(float %a)
  %c = call i32 @older(i32 %n)
  %d = call i32 @newer(i32 %c)
  store i32 %d, ptr %out
  ret float %b
}
