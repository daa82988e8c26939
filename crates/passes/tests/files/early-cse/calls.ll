; Work-item functions merge whatever is declared; other convergent calls not across blocks.
; RUN: sinter opt --passes=early-cse %s | FileCheck %s
; CHECK:      %sum = add i64 %id, 1
; CHECK-LABEL: then:
; CHECK-NEXT: %vote2 = call
; CHECK-NEXT: call void @use(i64 %sum, i1 true, i1 %vote2)
target triple = "spir64"
declare i64 @_Z13get_global_idj(i32) convergent
declare i1 @vote() convergent nounwind willreturn readnone
declare void @use(i64, i1, i1)
define void @f() {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %sum = add nsw i64 %id, 1
  %vote = call i1 @vote()
  call void @use(i64 %sum, i1 false, i1 %vote)
  %inside = icmp ult i64 %id, 9
  br i1 %inside, label %then, label %done
then:
  %id2 = call i64 @_Z13get_global_idj(i32 0)
  %sum2 = add i64 1, %id2
  %inside2 = icmp ugt i64 9, %id2
  %vote2 = call i1 @vote()
  call void @use(i64 %sum2, i1 %inside2, i1 %vote2)
  br label %done
done:
  ret void
}
