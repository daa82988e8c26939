; Accesses stay apart if one would pass something that may touch its bytes or not return, or may not be a neighbour.
; RUN: sinter opt --passes=load-store-vectorizer %s | FileCheck %s
; CHECK-NOT: <2 x i32>
declare void @may_exit() readnone

define i32 @store_between(ptr %a, ptr %b) {
  %x = load i32, ptr %a
  store i32 0, ptr %b
  %next = getelementptr i32, ptr %a, i64 1
  %y = load i32, ptr %next
  ret i32 %y
}

define i16 @overlapping_load_between(ptr %a) {
  store i32 1, ptr %a
  %half = getelementptr i8, ptr %a, i64 2
  %x = load i16, ptr %half
  %next = getelementptr i32, ptr %a, i64 1
  store i32 2, ptr %next
  ret i16 %x
}

define i32 @exit_between(ptr %a) {
  %x = load i32, ptr %a
  call void @may_exit()
  %next = getelementptr i32, ptr %a, i64 1
  %y = load i32, ptr %next
  ret i32 %y
}

define i32 @index_may_wrap(ptr %a, i32 %i) {
  %j = add i32 %i, 1
  %at = getelementptr i32, ptr %a, i32 %i
  %next = getelementptr i32, ptr %a, i32 %j
  %x = load i32, ptr %at
  %y = load i32, ptr %next
  ret i32 %y
}

define i32 @volatile(ptr %a) {
  %x = load volatile i32, ptr %a
  %next = getelementptr i32, ptr %a, i64 1
  %y = load i32, ptr %next
  ret i32 %y
}
