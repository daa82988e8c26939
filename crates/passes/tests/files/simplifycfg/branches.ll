; A constant switch is decided, and two tests with one target become one.
; RUN: sinter opt --passes=simplifycfg %s | FileCheck %s
; CHECK-LABEL: @baked
; CHECK-NEXT:    ret i32 20
; CHECK-LABEL: @both
; CHECK:         [[BOTH:%.*]] = select i1 %a, i1 %b, i1 false
; CHECK-NEXT:    br i1 [[BOTH]], label %body, label %done
define i32 @baked() {
  switch i32 2, label %join [ i32 1, label %join
                              i32 2, label %two ]
two:
  br label %join
join:
  %y = phi i32 [ 10, %0 ], [ 10, %0 ], [ 20, %two ]
  ret i32 %y
}
define void @both(i1 %a, i1 %b, ptr %p) {
  br i1 %a, label %second, label %done
second:
  br i1 %b, label %body, label %done
body:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}
