; A lane goes into its vector, and an integer is cut without odd widths.
; RUN: sinter opt --passes=sroa,instsimplify %s | FileCheck %s
; CHECK-LABEL: define <4 x float> @lane
; CHECK-NEXT:    insertelement <4 x float> %v, float %x, i32 2
; CHECK-LABEL: define i32 @byte
; CHECK-NEXT:    ret i32 287454207
; CHECK-LABEL: define i32 @volatile
; CHECK-NEXT:    alloca
define <4 x float> @lane(<4 x float> %v, float %x) {
  %a = alloca <4 x float>
  store <4 x float> %v, ptr %a
  %at = getelementptr float, ptr %a, i64 2
  store float %x, ptr %at
  %y = load <4 x float>, ptr %a
  ret <4 x float> %y
}
define i32 @byte() {
  %a = alloca i32
  store i32 287454020, ptr %a
  store i8 -1, ptr %a
  %y = load i32, ptr %a
  ret i32 %y
}
define i32 @volatile() {
  %a = alloca i32
  %y = load volatile i32, ptr %a
  ret i32 %y
}
