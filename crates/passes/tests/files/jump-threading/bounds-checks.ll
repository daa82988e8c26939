; Equal checks in a row merge, unless a barrier lies between them.
; RUN: sinter opt --passes=jump-threading,simplifycfg %s | FileCheck %s
; CHECK-LABEL: @merged
; CHECK:         br i1 %inside
; CHECK-NOT:     {{br i1|phi}}
; CHECK:         store i32 %x, ptr %at
; CHECK-LABEL: @apart
; CHECK:         br i1 %inside
; CHECK:         call void @barrier
; CHECK-NEXT:    br i1 %inside
; CHECK-NOT:     call void @barrier
declare void @barrier() convergent
define void @merged(i32 %id, i32 %n, ptr %p) {
entry:
  %inside = icmp slt i32 %id, %n
  br i1 %inside, label %first, label %between
first:
  %x = load i32, ptr %p
  br label %between
between:
  %temp = phi i32 [ %x, %first ], [ undef, %entry ]
  %at = getelementptr i32, ptr %p, i32 %id
  %outside = icmp sge i32 %id, %n
  br i1 %outside, label %done, label %second
second:
  store i32 %temp, ptr %at
  br label %done
done:
  ret void
}
define void @apart(i1 %inside, ptr %p) {
  br i1 %inside, label %first, label %between
first:
  store i32 1, ptr %p
  br label %between
between:
  call void @barrier()
  br i1 %inside, label %second, label %done
second:
  store i32 2, ptr %p
  br label %done
done:
  ret void
}
