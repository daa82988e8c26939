; A store dies under a later one, but not if a barrier, a load or an unwinding call comes first.
; RUN: sinter opt --passes=dse %s | FileCheck %s
; CHECK-LABEL: define i32 @f
; CHECK-NEXT:    store i32 2
; CHECK-NEXT:    call void @barrier
; CHECK-NEXT:    store i32 3
; CHECK-NEXT:    load
; CHECK-NEXT:    store i32 4
; CHECK-NEXT:    call void @may_throw
; CHECK-NEXT:    store i32 5
; CHECK-NEXT:    store i8 6
; CHECK-NEXT:    ret
declare void @barrier() convergent inaccessiblememonly nounwind willreturn
declare void @may_throw() readnone
define i32 @f(ptr noalias %p, i64 %i) {
  %unread = alloca [4 x i32]
  %at = getelementptr i32, ptr %unread, i64 %i
  store i32 0, ptr %at
  store i32 1, ptr %p
  store i32 2, ptr %p
  call void @barrier()
  store i32 3, ptr %p
  %x = load i32, ptr %p
  store i32 4, ptr %p
  call void @may_throw()
  store i32 5, ptr %p
  store i8 6, ptr %p
  ret i32 %x
}
