; Unused results go with what only they used; effects and barriers stay, whatever is declared.
; RUN: sinter opt --passes=dce %s | FileCheck %s
; CHECK-LABEL: define void @f
; CHECK-NEXT:    load volatile i32
; CHECK-NEXT:    call void @_Z7barrierj
; CHECK-NEXT:    ret void
target triple = "spir64"
declare i64 @_Z13get_global_idj(i32) convergent
declare void @_Z7barrierj(i32) nounwind willreturn readnone
define void @f(ptr %p) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %q = getelementptr i32, ptr %p, i64 %id
  %unused = load i32, ptr %q
  %kept = load volatile i32, ptr %p
  call void @_Z7barrierj(i32 1)
  ret void
}
