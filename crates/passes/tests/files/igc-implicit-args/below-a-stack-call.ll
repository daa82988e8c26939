; What a stack call calls keeps its signature; a function that it only passes on does not.
; RUN: sinter opt -passes='igc-add-implicit-args' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='igc-add-implicit-args' %s | FileCheck %s

declare void @take(void ()*)

; CHECK: define void @s() #0
define void @s() "visaStackCall" {
  call void @called()
  call void @take(void ()* @passed)
  ret void
}

; CHECK: define void @called() {
define void @called() {
  call void @called()
  ret void
}

; CHECK: define void @passed(i32 %workDim) {
define void @passed() {
  ret void
}

; CHECK: !{!"implicit_arg_desc"}
!igc.functions = !{!0, !1, !2}
!0 = !{void ()* @s, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 2}}}}
!1 = !{void ()* @called, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 2}}}}
!2 = !{void ()* @passed, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 2}}}}
