; Newer flags go, and newer instructions become older ones. What a `freeze` guarded loses its promises.
; LLVM: 7
; CHECK: %shifted = shl i32 %x, 1
; CHECK-NEXT: %kept = add nsw i32 %x, 1
; CHECK-NEXT: %either = select i1 %which, i32 %shifted, i32 0
; CHECK-NEXT: %wide = zext i32 %either to i64
; CHECK-NEXT: %place = getelementptr inbounds i8, i8* %p, i64 %wide
; CHECK-NEXT: %negated = fsub nnan <2 x float> <float -0.000000e+00, float -0.000000e+00>, undef
; CHECK-NEXT: br label %0
; CHECK: ; <label>:0:
; CHECK: define void @unnamed(i32)
define ptr @f(ptr %p, i32 %x, i1 %which) {
entry:
  %shifted = shl nuw nsw i32 %x, 1
  %kept = add nsw i32 %x, 1
  %either = select i1 %which, i32 %shifted, i32 poison
  %frozen = freeze i32 %either
  %wide = zext nneg i32 %frozen to i64
  %place = getelementptr inbounds nuw i8, ptr %p, i64 %wide
  %negated = fneg nnan <2 x float> poison
  br label %0
0:
  ret ptr %place
}
define void @unnamed(i32 %0) {
  ret void
}
