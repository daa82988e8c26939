; Each call is inlined, or a remark says why not.
; RUN: sinter opt --passes='inline<threshold=1>' --remarks %s 2>&1 | FileCheck %s
; CHECK-DAG: `@small` was inlined into `@f`
; CHECK-DAG: `@large` was not inlined into `@f`: it costs more than the threshold of 1
; CHECK-DAG: `@once` was inlined into `@f`
; CHECK-DAG: `@marked` was not inlined into `@f`: it is marked `noinline`
; CHECK-DAG: `@again` was not inlined into `@f`: it is recursive
; CHECK-DAG: `@waits` was not inlined into `@f`: it has a convergent operation
; CHECK-LABEL: define void @f
; CHECK-NEXT:    call void @work
; CHECK-NEXT:    call void @large
declare void @work()
declare void @barrier() convergent
define void @small() {
  call void @work()
  ret void
}
define void @large() {
  call void @work()
  call void @work()
  call void @work()
  ret void
}
define internal void @once() {
  call void @work()
  call void @work()
  call void @work()
  ret void
}
define void @marked() noinline {
  ret void
}
define void @again() {
  call void @again()
  ret void
}
define void @waits() {
  call void @barrier()
  ret void
}
define void @f() {
  call void @small()
  call void @large()
  call void @once()
  call void @marked()
  call void @again()
  call void @waits()
  ret void
}
