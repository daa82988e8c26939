; Four scalar work-items move to the one that wrote their vector, and the temporary becomes a register.
; RUN: sinter fuse %s %PLAN --explain --check | FileCheck %s
; PLAN: {"buffers": {
; PLAN:   "a": {"type": "i32", "len": 256, "init": {"random": 0}},
; PLAN:   "t": {"type": "i32", "len": 256, "temp": true},
; PLAN:   "b": {"type": "i32", "len": 256, "init": {"random": 2}}},
; PLAN: "launches": [
; PLAN:   {"kernel": "wide", "global": [64], "local": [16], "args": [{"buffer": "a"}, {"buffer": "t"}]},
; PLAN:   {"kernel": "narrow", "global": [256], "local": [64], "args": [{"buffer": "t"}, {"buffer": "b"}]}]}

; CHECK:      writes 16 bytes of t at 16*local.x + 256*group.x
; CHECK:      reads 4 bytes of t at 4*local.x + 256*group.x
; CHECK:      0 -> 1: ReadAfterWrite
; CHECK-NEXT: on [4, 1, 1] groups of [16, 1, 1]:
; CHECK-NEXT:   launch 0: local.x = L.x, group.x = G.x
; CHECK-NEXT:   for T in [4]:
; CHECK-NEXT:     launch 1: local.x = 4*L.x + T0, group.x = G.x
; CHECK:      t moves to private memory
; CHECK-LABEL: define spir_kernel void @fused_wide_narrow(
; CHECK-NOT:    alloca
; CHECK:        load <4 x i32>
; CHECK-NOT:    {{load|br |barrier}}
; CHECK:        ret void
target triple = "spir64"

declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone willreturn

define spir_kernel void @wide(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds <4 x i32>, ptr addrspace(1) %in, i64 %i
  %old = load <4 x i32>, ptr addrspace(1) %from
  %new = add <4 x i32> %old, <i32 1, i32 2, i32 3, i32 4>
  %to = getelementptr inbounds <4 x i32>, ptr addrspace(1) %out, i64 %i
  store <4 x i32> %new, ptr addrspace(1) %to
  ret void
}

define spir_kernel void @narrow(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %i
  %old = load i32, ptr addrspace(1) %from
  %new = mul i32 %old, 3
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %i
  store i32 %new, ptr addrspace(1) %to
  ret void
}
