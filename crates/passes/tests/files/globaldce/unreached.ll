; What only dead code uses goes; a comdat stays whole.
; RUN: sinter opt --passes=globaldce %s | FileCheck %s
; CHECK-NOT: @dead
; CHECK:     @partner
; CHECK-NOT: @dead
; CHECK:     define void @root
; CHECK-NOT: @dead
$group = comdat any
@dead_table = internal global ptr @dead_cycle
@partner = linkonce_odr global i32 0, comdat($group)
@used = linkonce_odr global i32 0, comdat($group)
define void @root() {
  store i32 1, ptr @used
  ret void
}
declare void @dead_declaration(ptr)
define internal void @dead_cycle() {
  call void @dead_declaration(ptr @dead_table)
  ret void
}
