; Chains of getelementptr join, unless narrow indices could wrap.
; RUN: sinter opt --passes=instcombine %s | FileCheck %s
; CHECK-LABEL: @field
; CHECK-NEXT:    getelementptr inbounds { i32, float }, ptr %p, i64 %i, i32 1
; CHECK-LABEL: @bytes
; CHECK-NEXT:    getelementptr i8, ptr %p, i64 11
; CHECK-LABEL: @narrow
; CHECK-NEXT:    %a = getelementptr i32, ptr %p, i32 %i
define ptr @field(ptr %p, i64 %i) {
  %a = getelementptr inbounds { i32, float }, ptr %p, i64 %i
  %b = getelementptr inbounds { i32, float }, ptr %a, i32 0, i32 1
  ret ptr %b
}
define ptr @bytes(ptr %p) {
  %a = getelementptr inbounds i32, ptr %p, i64 2
  %b = getelementptr i8, ptr %a, i64 3
  ret ptr %b
}
define ptr @narrow(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr i32, ptr %p, i32 %i
  %b = getelementptr i32, ptr %a, i32 %j
  ret ptr %b
}
