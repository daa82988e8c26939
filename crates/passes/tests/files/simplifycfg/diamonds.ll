; Cheap sides become selects; a division or a convergent call keeps its branch.
; RUN: sinter opt --passes=simplifycfg %s | FileCheck %s
; CHECK-LABEL: @cheap
; CHECK:         [[X:%.*]] = select i1 %c, i32 %more, i32 %x
; CHECK-NEXT:    ret i32 [[X]]
; CHECK-LABEL: @division
; CHECK:         br i1 %c
; CHECK-LABEL: @convergent
; CHECK:         br i1 %c
declare i32 @vote() convergent speculatable nounwind willreturn readnone
define i32 @cheap(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  %more = add i32 %x, 1
  br label %join
join:
  %y = phi i32 [ %more, %side ], [ %x, %entry ]
  ret i32 %y
}
define i32 @division(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  %q = udiv i32 1, %x
  br label %join
join:
  %y = phi i32 [ %q, %side ], [ 0, %entry ]
  ret i32 %y
}
define i32 @convergent(i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %v = call i32 @vote()
  br label %join
join:
  %y = phi i32 [ %v, %side ], [ 0, %entry ]
  ret i32 %y
}
