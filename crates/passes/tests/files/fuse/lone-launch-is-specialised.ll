; A launch that fuses with nothing gets its constant stride and divisor baked in where that pays, and keeps the rest.
; RUN: sinter fuse %s %PLAN --device=cpu --check | FileCheck %s
; PLAN: {"buffers": {
; PLAN:   "a": {"type": "i32", "len": 8192, "init": {"random": 0}},
; PLAN:   "b": {"type": "i32", "len": 8192}},
; PLAN: "launches": [{"kernel": "repeat", "global": [8192], "local": [64],
; PLAN:   "args": [{"buffer": "a"}, {"buffer": "b"}, {"u64": 1, "const": true}, {"u64": 256, "const": true}, {"u64": 7}]}]}

; CHECK:       `repeat` is specialised as `fused_repeat`
; CHECK-NEXT:  2 constants are baked in
; CHECK-LABEL: define spir_kernel void @fused_repeat({{.*}} %a, {{.*}} %b, i64 %repeat_start)
; CHECK-NOT:     urem
; CHECK:         ret void

; A GPU hides both behind the launch.
; RUN: sinter fuse %s %PLAN | FileCheck %s --check-prefix=GPU
; GPU-NOT: fused_repeat
target triple = "spir64"

declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone willreturn

define spir_kernel void @repeat(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %stride, i64 %period, i64 %start) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %phase = urem i64 %i, %period
  %index = add i64 %start, %phase
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %index
  %x = load i32, ptr addrspace(1) %from
  %strided = mul i64 %i, %stride
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %strided
  store i32 %x, ptr addrspace(1) %to
  ret void
}
