; The iterations of two grid-stride loops are paired, so the temporary is a register at any length.
; RUN: sinter fuse %s %PLAN --explain --check | FileCheck %s
; PLAN: {"buffers": {
; PLAN:   "a": {"type": "i32", "len": 1000, "init": {"random": 0}},
; PLAN:   "t": {"type": "i32", "len": 1000, "temp": true},
; PLAN:   "b": {"type": "i32", "len": 1000, "init": {"random": 2}}},
; PLAN: "launches": [
; PLAN:   {"kernel": "each", "global": [128], "local": [64], "args": [{"buffer": "a"}, {"buffer": "t"}, {"u64": 1000}]},
; PLAN:   {"kernel": "each", "global": [256], "local": [64], "args": [{"buffer": "t"}, {"buffer": "b"}, {"u64": 1000}]}]}

; CHECK:      one loop of k0 < 9 holds all its writes
; CHECK:      writes 4 bytes of t at 4*local.x + 256*group.x + 512*k0 where local.x + 64*group.x + 128*k0 < 1000
; CHECK:      on [16, 1, 1] groups of [64, 1, 1]:
; CHECK-NEXT:   launch 0: local.x = L.x, group.x = (G.x % 2), iteration = (G.x / 2) where L.x + 64*G.x < 1000
; CHECK-NEXT:   launch 1: local.x = L.x, group.x = (G.x % 4), iteration = (G.x / 4) where L.x + 64*G.x < 1000
; CHECK:      t moves to private memory
; CHECK-NEXT: argument 2 of `each` is baked in, since a proof needed its value
; Each launch still sees its own stride, and 128 ^ 256 is 384.
; CHECK-LABEL: define spir_kernel void @fused_each_each(
; CHECK-NOT:    phi
; CHECK:        xor i32 %{{.*}}, 384
; CHECK-NOT:    load
; CHECK:        ret void
target triple = "spir64"

declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone willreturn
declare spir_func i64 @_Z15get_global_sizej(i32) nounwind readnone willreturn

define spir_kernel void @each(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %n) {
entry:
  %first = call spir_func i64 @_Z13get_global_idj(i32 0)
  %stride = call spir_func i64 @_Z15get_global_sizej(i32 0)
  %stride.32 = trunc i64 %stride to i32
  br label %test
test:
  %i = phi i64 [ %first, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %done
body:
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %i
  %old = load i32, ptr addrspace(1) %from
  %new = xor i32 %old, %stride.32
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %i
  store i32 %new, ptr addrspace(1) %to
  %next = add i64 %i, %stride
  br label %test
done:
  ret void
}
