; A loop with a barrier is not unrolled merely because its count has been baked in.
; RUN: sinter fuse %s %PLAN --check | FileCheck %s
; PLAN: {"buffers": {"t": {"type": "i32", "len": 64, "temp": true}, "b": {"type": "i32", "len": 64}},
; PLAN: "launches": [
; PLAN:   {"kernel": "tiles", "global": [64], "local": [32], "args": [{"buffer": "t"}, {"i32": 3, "const": true}]},
; PLAN:   {"kernel": "copy", "global": [64], "local": [32], "args": [{"buffer": "t"}, {"buffer": "b"}]}]}

; CHECK-LABEL: define spir_kernel void @fused_tiles_copy(
; CHECK:         @_Z7barrierj
; CHECK-NOT:     @_Z7barrierj
; CHECK:         br i1 {{.*}} !llvm.loop
; CHECK:       !{!"llvm.loop.unroll.disable"}
target triple = "spir64"

declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone willreturn
declare spir_func void @_Z7barrierj(i32) convergent nounwind

define spir_kernel void @tiles(ptr addrspace(1) %out, i32 %count) {
entry:
  br label %loop
loop:
  %tile = phi i32 [ 0, %entry ], [ %next, %loop ]
  call spir_func void @_Z7barrierj(i32 1)
  %next = add i32 %tile, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %i
  store i32 %tile, ptr addrspace(1) %to
  ret void
}

define spir_kernel void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %i
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %i
  store i32 %x, ptr addrspace(1) %to
  ret void
}
