; OPTIONS: only-needed internalize
; CHECK-NOT:  unneeded
; CHECK:      @table = internal constant i32 7
; CHECK:      define weak i32 @own()
; CHECK-NEXT:   ret i32 1
; CHECK-NOT:  unneeded
; CHECK:      define internal i32 @wanted()
; CHECK:      define ptx_kernel void @kernel()
; CHECK:      define void @annotated()
; CHECK-NOT:  unneeded
; CHECK:      !nvvm.annotations = !{!0}
; CHECK:      !0 = !{ptr @annotated, !"kernel", i32 1}
declare i32 @wanted()
declare ptx_kernel void @kernel()
declare void @annotated()
define weak i32 @own() {
  ret i32 1
}
; ---
@table = hidden constant i32 7
define i32 @own() {
  ret i32 2
}
define i32 @wanted() {
  call i32 @own()
  %x = load i32, ptr @table
  ret i32 %x
}
define void @unneeded() {
  ret void
}
define ptx_kernel void @kernel() {
  ret void
}
define void @annotated() {
  ret void
}
!nvvm.annotations = !{!0, !1}
!0 = !{ptr @unneeded, !"kernel", i32 1}
!1 = !{ptr @annotated, !"kernel", i32 1}
