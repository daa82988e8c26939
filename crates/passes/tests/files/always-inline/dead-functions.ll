; Inlined functions go, unless they are visible, still used, or in a comdat that stays.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
$pair = comdat any
@table = global ptr @listed
@sibling = linkonce_odr global i8 0, comdat($pair)

; CHECK-NOT: @gone
; CHECK:     define void @visible(
; CHECK:     define internal void @listed(
; CHECK:     define linkonce_odr void @pair(
; CHECK-NOT: define
define linkonce_odr void @gone() alwaysinline {
  ret void
}
define void @visible() alwaysinline {
  call void @gone()
  ret void
}
define internal void @listed() alwaysinline {
  ret void
}
define linkonce_odr void @pair() alwaysinline comdat {
  ret void
}
define internal void @never_called() alwaysinline {
  ret void
}
