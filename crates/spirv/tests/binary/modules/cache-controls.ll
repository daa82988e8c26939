; Cache controls stay on the pointer that is accessed, even where that is a cast; host access keeps its name.
target triple = "spir64"

@flag = addrspace(1) global i32 0, !spirv.Decorations !{!0}

; SPIRV-DAG: OpExtension "SPV_INTEL_cache_controls"
; SPIRV-DAG: OpExtension "SPV_INTEL_global_variable_host_access"
; SPIRV: HostAccessINTEL ReadWriteINTEL "the flag"

; BACK: @flag = addrspace(1) global i32 0, align 4, !spirv.Decorations
; BACK: [[CAST:%[0-9]+]] = getelementptr i8, ptr addrspace(1) %at, i32 0, !spirv.Decorations
; BACK-NEXT: load float, ptr addrspace(1) [[CAST]]
; BACK-DAG: !{i32 6188, i32 3, !"the flag"}
; BACK-DAG: !{i32 6442, i32 0, i32 1}
define spir_func float @peek(ptr addrspace(1) %in) {
  %at = getelementptr i8, ptr addrspace(1) %in, i64 4, !spirv.Decorations !{!1}
  %x = load float, ptr addrspace(1) %at
  ret float %x
}

!0 = !{i32 6188, i32 3, !"the flag"}
!1 = !{i32 6442, i32 0, i32 1}
