; A call that cannot be inlined stays, and the user is told why.
; RUN: sinter opt -passes=always-inline %s 2>&1 | FileCheck %s
; CHECK-DAG: warning: always-inline: `@weak` was not inlined into `@f`: linking may replace it
; CHECK-DAG: `@variadic` was not inlined into `@f`: it reads variadic arguments
; CHECK-DAG: `@labels` was not inlined into `@f`: it takes the address of its own blocks
; CHECK-DAG: `@ping` was not inlined into `@f`: it is recursive
; CHECK-DAG: `@fine` was not inlined into `@f`: it is called with a type other than its own
; CHECK-LABEL: define void @f(
; CHECK-COUNT-6: call
; CHECK-NEXT:    ret void
; CHECK-LABEL: define internal void @labels(
; CHECK-NOT:     call
; CHECK:         ret void
define void @f() {
  call void @weak()
  call void (...) @variadic()
  call void @labels(ptr null)
  call void @ping()
  call void @fine(i32 1)
  call void @fine() noinline
  ret void
}

define weak void @weak() alwaysinline {
  ret void
}

define internal void @variadic(...) alwaysinline {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  ret void
}

define internal void @labels(ptr %p) alwaysinline {
  call void @fine()
  store ptr blockaddress(@labels, %next), ptr %p
  br label %next
next:
  ret void
}

define internal void @ping() alwaysinline {
  call void @pong()
  ret void
}

define internal void @pong() alwaysinline {
  call void @ping()
  ret void
}

define internal void @fine() alwaysinline {
  ret void
}

declare void @llvm.va_start(ptr)
