; What may be discarded comes only if something leads to it.
; CHECK-NOT: unused
; CHECK:     define linkonce_odr void @used()
; CHECK-NOT: unused
; CHECK:     define internal void @named_by_metadata()
; CHECK-NOT: unused
; ---
declare void @unused_declaration()
define internal void @unused_local() {
  ret void
}
define linkonce_odr void @unused_inline() {
  ret void
}
define linkonce_odr void @used() {
  ret void
}
define internal void @named_by_metadata() {
  ret void
}
define void @root(ptr %f) {
  call void @used()
  call void %f(), !callees !{ptr @named_by_metadata}
  ret void
}
