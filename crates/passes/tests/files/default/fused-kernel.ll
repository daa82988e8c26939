; Two guarded steps with a temporary between them become one guarded step.
; RUN: sinter opt --passes='default<O2>' %s | FileCheck %s
; CHECK-NOT:   define internal
; CHECK-LABEL: define spir_kernel void @fused
; CHECK-NOT:     alloca
; CHECK:         @_Z13get_global_idj
; CHECK-NOT:     @_Z13get_global_idj
; CHECK:         br i1
; CHECK-NOT:     {{br i1|phi|@_Z13get_global_idj}}
; CHECK:         [[X:%.*]] = load float
; CHECK-NEXT:    [[Y:%.*]] = fmul float [[X]], 2.0
; CHECK-NEXT:    store float [[Y]]
target triple = "spir64"
declare i64 @_Z13get_global_idj(i32)
define internal void @scale(ptr addrspace(4) %to, ptr addrspace(4) %from, float %by, i64 %n) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %body, label %done
body:
  %x = load float, ptr addrspace(4) %from
  %y = fmul float %x, %by
  store float %y, ptr addrspace(4) %to
  br label %done
done:
  ret void
}
define spir_kernel void @fused(ptr addrspace(1) %buffer, i64 %n) {
  %temp = alloca [4 x i8], align 4
  %flat_temp = addrspacecast ptr %temp to ptr addrspace(4)
  %flat = addrspacecast ptr addrspace(1) %buffer to ptr addrspace(4)
  call void @scale(ptr addrspace(4) %flat_temp, ptr addrspace(4) %flat, float 2.0, i64 %n)
  call void @scale(ptr addrspace(4) %flat, ptr addrspace(4) %flat_temp, float 1.0, i64 %n)
  ret void
}
