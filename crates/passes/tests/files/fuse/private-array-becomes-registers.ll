; A loop that fills a private temporary is counted and spelled out, also where SPIR-V's sub-group variables are read.
; RUN: sinter fuse %s %PLAN --aggressive --check | FileCheck %s
; PLAN: {"buffers": {
; PLAN:   "t": {"type": "i32", "len": 1024, "temp": true},
; PLAN:   "b": {"type": "i32", "len": 1024}},
; PLAN: "launches": [
; PLAN:   {"kernel": "fill_row", "global": [256], "local": [64], "args": [{"buffer": "t"}]},
; PLAN:   {"kernel": "copy", "global": [1024], "local": [64], "args": [{"buffer": "t"}, {"buffer": "b"}]}]}

; CHECK:       t moves to private memory
; CHECK-LABEL: define spir_kernel void @fused_fill_row_copy(
; CHECK-NOT:     {{alloca|phi}}
; CHECK:         ret void
target triple = "spir64"

@__spirv_BuiltInSubgroupId = external addrspace(1) constant i32

declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone willreturn
declare spir_func i64 @_Z12get_local_idj(i32) nounwind readnone willreturn
declare spir_func i64 @_Z12get_group_idj(i32) nounwind readnone willreturn
declare spir_func i64 @_Z14get_local_sizej(i32) nounwind readnone willreturn

define spir_kernel void @fill_row(ptr addrspace(1) %out) {
entry:
  %first = call spir_func i64 @_Z12get_local_idj(i32 0)
  %row = call spir_func i64 @_Z12get_group_idj(i32 0)
  %size = call spir_func i64 @_Z14get_local_sizej(i32 0)
  %x = load i32, ptr addrspace(1) @__spirv_BuiltInSubgroupId
  br label %loop
loop:
  %col = phi i64 [ %first, %entry ], [ %next, %loop ]
  %to = getelementptr inbounds [256 x i32], ptr addrspace(1) %out, i64 %row, i64 %col
  store i32 %x, ptr addrspace(1) %to
  %next = add i64 %col, %size
  %more = icmp ult i64 %next, 256
  br i1 %more, label %loop, label %done
done:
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
