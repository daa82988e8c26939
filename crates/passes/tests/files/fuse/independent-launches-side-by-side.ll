; Launches that share nothing each get some groups of one range.
; RUN: sinter fuse %s %PLAN --explain --check | FileCheck %s
; PLAN: {"buffers": {
; PLAN:   "a": {"type": "i32", "len": 256, "init": {"random": 0}},
; PLAN:   "b": {"type": "i32", "len": 256, "init": {"random": 1}},
; PLAN:   "c": {"type": "i32", "len": 256, "init": {"random": 2}},
; PLAN:   "d": {"type": "i32", "len": 256, "init": {"random": 3}}},
; PLAN: "launches": [
; PLAN:   {"kernel": "triple", "global": [256], "local": [64], "args": [{"buffer": "a"}, {"buffer": "b"}]},
; PLAN:   {"kernel": "triple", "global": [128], "local": [64], "args": [{"buffer": "c"}, {"buffer": "d"}]}]}

; CHECK:      on [6, 1, 1] groups of [64, 1, 1]:
; CHECK-NEXT:   launch 0: local.x = L.x, group.x = G.x where G.x < 4
; CHECK-NEXT:   launch 1: local.x = L.x, group.x = G.x - 4 where G.x >= 4
; CHECK:      "global": [384], "local": [64]
; CHECK-LABEL: define spir_kernel void @fused_triple_triple(
; CHECK:        [[GROUP:%.*]] = call spir_func i64 @_Z12get_group_idj(i32 0)
; CHECK:        icmp slt i64 [[GROUP]], 4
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
