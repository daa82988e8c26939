; A stencil reads across groups, so the cheap step before it is run anew for each read.
; RUN: sinter fuse %s %PLAN --explain --check | FileCheck %s
; PLAN: {"buffers": {
; PLAN:   "a": {"type": "i32", "len": 257, "init": {"random": 0}},
; PLAN:   "t": {"type": "i32", "len": 257, "temp": true},
; PLAN:   "b": {"type": "i32", "len": 257, "init": {"random": 2}}},
; PLAN: "launches": [
; PLAN:   {"kernel": "triple", "global": [257], "local": [1], "args": [{"buffer": "a"}, {"buffer": "t"}]},
; PLAN:   {"kernel": "difference", "global": [256], "local": [64], "args": [{"buffer": "t"}, {"buffer": "b"}]}]}

; CHECK:      reads 8 bytes of t at 4*local.x + 256*group.x
; CHECK:      on [4, 1, 1] groups of [64, 1, 1]:
; CHECK-NEXT:   launch 0 is recomputed
; CHECK-NEXT:   launch 1: local.x = L.x, group.x = G.x
; CHECK:      t is never stored
; CHECK-LABEL: define spir_kernel void @fused_triple_difference(
; CHECK:        [[OWN:%.*]] = mul i32 %{{.*}}, 3
; CHECK:        [[NEXT:%.*]] = mul i32 %{{.*}}, 3
; CHECK-NEXT:   sub i32 [[NEXT]], [[OWN]]
target triple = "spir64"

declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone willreturn

define spir_kernel void @triple(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %i
  %old = load i32, ptr addrspace(1) %from
  %new = mul i32 %old, 3
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %i
  store i32 %new, ptr addrspace(1) %to
  ret void
}

define spir_kernel void @difference(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %i
  %old = load i32, ptr addrspace(1) %from
  %beside = getelementptr inbounds i32, ptr addrspace(1) %from, i64 1
  %next = load i32, ptr addrspace(1) %beside
  %new = sub i32 %next, %old
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %i
  store i32 %new, ptr addrspace(1) %to
  ret void
}
