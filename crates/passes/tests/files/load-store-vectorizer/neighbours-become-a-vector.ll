; Four loads and four stores that take turns, in any order and however their indices are spelled, become one of each.
; RUN: sinter opt --passes=load-store-vectorizer,dce %s | FileCheck %s
; CHECK-LABEL: @in_place
; CHECK:         [[LOWEST:%.*]] = getelementptr i8, ptr %at1, i32 -4
; CHECK-NEXT:    load <4 x float>, ptr [[LOWEST]], align 4
; CHECK-NOT:     load
; CHECK-NOT:     store float
; CHECK:         store <4 x float> %{{.*}}, ptr %at0, align 4
; CHECK-NEXT:    ret void
define void @in_place(ptr %a, i32 %i) {
  %i0 = shl nsw i32 %i, 2
  %i1 = add nsw i32 %i0, 1
  %at1 = getelementptr float, ptr %a, i32 %i1
  %x1 = load float, ptr %at1
  %y1 = fneg float %x1
  store float %y1, ptr %at1
  %at0 = getelementptr float, ptr %a, i32 %i0
  %x0 = load float, ptr %at0
  %y0 = fneg float %x0
  store float %y0, ptr %at0
  %at2 = getelementptr i8, ptr %at1, i64 4
  %x2 = load float, ptr %at2
  %y2 = fneg float %x2
  store float %y2, ptr %at2
  %wide = sext i32 %i to i64
  %at3 = getelementptr [4 x float], ptr %a, i64 %wide, i64 3
  %x3 = load float, ptr %at3
  %y3 = fneg float %x3
  store float %y3, ptr %at3
  ret void
}
