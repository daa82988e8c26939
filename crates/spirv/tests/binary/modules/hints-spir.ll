; Hints that a driver makes faster code with go into the binary, and come back from it.
target triple = "spir64"

; SPIRV-DAG: FuncParamAttr NoAlias
; SPIRV-DAG: Alignment 16
; SPIRV-DAG: NoSignedWrap
; SPIRV: OpLoopMerge {{.*}}Dont{{_?}}Unroll
; SPIRV: OpLoopMerge {{.*}}Partial{{_?}}Count 4
; BACK: define spir_kernel void @rows(ptr addrspace(1) noalias align 16 %out
; BACK: store i32 %j, ptr addrspace(1) %out, align 16
; BACK: %j.next = add nuw nsw i32 %j, 1
; BACK: br i1 %j.more, label %inner, label %latch, !llvm.loop [[INNER:![0-9]+]]
; BACK: br label %outer, !llvm.loop [[OUTER:![0-9]+]]
; BACK: [[INNER]] = distinct !{[[INNER]], [[FOUR:![0-9]+]]}
; BACK: [[FOUR]] = !{!"llvm.loop.unroll.count", i32 4}
; BACK: [[OUTER]] = distinct !{[[OUTER]], [[NEVER:![0-9]+]]}
; BACK: [[NEVER]] = !{!"llvm.loop.unroll.disable"}
define spir_kernel void @rows(ptr addrspace(1) noalias align 16 %out, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %i.more = icmp slt i32 %i, %n
  br i1 %i.more, label %inner, label %exit
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  store i32 %j, ptr addrspace(1) %out, align 16
  %j.next = add nuw nsw i32 %j, 1
  %j.more = icmp slt i32 %j.next, %i
  br i1 %j.more, label %inner, label %latch, !llvm.loop !0
latch:
  %i.next = add i32 %i, 1
  br label %outer, !llvm.loop !1
exit:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.unroll.count", i32 4}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.count", i32 8}, !{!"llvm.loop.unroll.disable"}}
