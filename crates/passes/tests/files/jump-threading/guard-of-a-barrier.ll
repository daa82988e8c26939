; All of a group agree on %ours. Some know it early, but they must still reach the barrier through its one guard.
; RUN: sinter opt --passes=jump-threading %s | FileCheck %s
; CHECK-LABEL: @barrier
; CHECK:       work:
; CHECK-NEXT:    store
; CHECK-NEXT:    br label %guard
; CHECK:       guard:
; CHECK-NEXT:    br i1 %ours, label %wait, label %done
; A barrier that everyone reaches is no obstacle.
; CHECK-LABEL: @barrier_afterwards
; CHECK:         br label %more
target triple = "spir64"

declare spir_func void @_Z7barrierj(i32) convergent

define void @barrier(i1 %ours, i1 %mine, ptr %p) {
entry:
  %both = and i1 %ours, %mine
  br i1 %both, label %work, label %guard
work:
  store i32 0, ptr %p
  br label %guard
guard:
  br i1 %ours, label %wait, label %done
wait:
  call spir_func void @_Z7barrierj(i32 1)
  br label %done
done:
  ret void
}

define void @barrier_afterwards(i1 %ours, i1 %mine, ptr %p) {
entry:
  %both = and i1 %ours, %mine
  br i1 %both, label %work, label %guard
work:
  store i32 0, ptr %p
  br label %guard
guard:
  br i1 %ours, label %more, label %done
more:
  store i32 1, ptr %p
  br label %done
done:
  call spir_func void @_Z7barrierj(i32 1)
  ret void
}
