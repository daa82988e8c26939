; For a CPU, scalars that have moved to their vector are stored as one, and the driver is told to keep the vectors.
; RUN: sinter fuse %s %PLAN --device=cpu --check | FileCheck %s
; PLAN: {"buffers": {
; PLAN:   "a": {"type": "u8", "len": 4096, "init": {"random": 0}},
; PLAN:   "t": {"type": "u8", "len": 4096, "temp": true},
; PLAN:   "b": {"type": "u8", "len": 4096}},
; PLAN: "launches": [
; PLAN:   {"kernel": "double_x8", "global": [512], "local": [64], "args": [{"buffer": "a"}, {"buffer": "t"}]},
; PLAN:   {"kernel": "invert", "global": [4096], "local": [64], "args": [{"buffer": "t"}, {"buffer": "b"}]}]}

; CHECK:      define spir_kernel void @fused_double_x8_invert({{.*}} !vec_type_hint
; CHECK-NOT:    store i8
; CHECK:        store <8 x i8> %{{.*}}, align 1
; CHECK-NEXT:   ret void

; RUN: sinter fuse %s %PLAN --aggressive | FileCheck %s --check-prefix=GPU
; GPU-NOT: vec_type_hint
target triple = "spir64"

declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone willreturn

define spir_kernel void @double_x8(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds <8 x i8>, ptr addrspace(1) %in, i64 %i
  %x = load <8 x i8>, ptr addrspace(1) %from
  %y = add <8 x i8> %x, %x
  %to = getelementptr inbounds <8 x i8>, ptr addrspace(1) %out, i64 %i
  store <8 x i8> %y, ptr addrspace(1) %to
  ret void
}

define spir_kernel void @invert(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds i8, ptr addrspace(1) %in, i64 %i
  %x = load i8, ptr addrspace(1) %from
  %y = xor i8 %x, -1
  %to = getelementptr inbounds i8, ptr addrspace(1) %out, i64 %i
  store i8 %y, ptr addrspace(1) %to
  ret void
}
