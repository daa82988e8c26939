; A visible alias becomes a function of its own, and a function that reads memory makes no promise.
target triple = "spir64"

@look = alias i32 (ptr addrspace(1)), ptr @peek
@glance = internal alias i32 (ptr addrspace(1)), ptr @look

; SPIRV-NOT: Pure
; SPIRV: OpFunction {{.*}}None
; SPIRV: OpFunction {{.*}}Const
; SPIRV-NOT: Pure
; BACK: define spir_func i32 @peek(
; BACK: call spir_func i32 @peek(
; BACK: define spir_func i32 @look(
define spir_func i32 @peek(ptr addrspace(1) %p) readonly willreturn {
  %x = load i32, ptr addrspace(1) %p
  ret i32 %x
}

define spir_func i32 @same(i32 %x) readnone willreturn {
  ret i32 %x
}

define spir_kernel void @k(ptr addrspace(1) %p) {
  %x = call spir_func i32 @glance(ptr addrspace(1) %p)
  ret void
}
