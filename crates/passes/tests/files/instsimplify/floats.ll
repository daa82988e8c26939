; Floats fold exactly, and only as their flags allow.
; RUN: sinter opt --passes=instsimplify %s | FileCheck %s
; CHECK:      call void @use(float 0x3FD3333340000000)
; CHECK-NEXT: %subnormal = fmul
; CHECK:      %plus_zero = fadd float %x, 0.0
; CHECK-NEXT: call void @use(float %plus_zero)
; CHECK-NEXT: call void @use(float %x)
; CHECK-NEXT: %times_zero = fmul nsz
declare void @use(float)
define void @f(float %x) {
  %sum = fadd float 0x3FB99999A0000000, 0x3FC99999A0000000
  call void @use(float %sum)
  %subnormal = fmul float 0x3810000000000000, 0.5
  call void @use(float %subnormal)
  %plus_zero = fadd float %x, 0.0
  call void @use(float %plus_zero)
  %unsigned_zero = fadd nsz float %x, 0.0
  call void @use(float %unsigned_zero)
  %times_zero = fmul nsz float %x, 0.0
  call void @use(float %times_zero)
  ret void
}
