; SYCL's declarations of builtins have C++'s types, not SPIR-V's.
target triple = "spir64"

%half = type { half }

; SPIRV-DAG: [[HALF:%[0-9]+]] = OpTypeFloat 16
; SPIRV-DAG: [[SAMPLED:%[0-9]+]] = OpTypeSampledImage
; SPIRV: OpSpecConstantTrue
; SPIRV: OpGroupBroadcast [[HALF]]
; SPIRV: OpSampledImage [[SAMPLED]]

; BACK: call spir_func i1 @_Z20__spirv_SpecConstantib(i32 0, i1 true)
define spir_func i1 @share(ptr %out, ptr %in, ptr addrspace(1) %image, ptr addrspace(2) %sampler) {
  call spir_func void @_Z22__spirv_GroupBroadcastI4halfET_jS1_j(ptr sret(%half) %out, i32 3, ptr byval(%half) %in, i32 0)
  %both = call spir_func ptr addrspace(4) @_Z20__spirv_SampledImage14ocl_image1d_ro11ocl_sampler(ptr addrspace(1) %image, ptr addrspace(2) %sampler)
  %flag = call spir_func i1 @_Z20__spirv_SpecConstantia(i32 0, i8 1)
  ret i1 %flag
}

declare spir_func void @_Z22__spirv_GroupBroadcastI4halfET_jS1_j(ptr sret(%half), i32, ptr byval(%half), i32)
declare spir_func ptr addrspace(4) @_Z20__spirv_SampledImage14ocl_image1d_ro11ocl_sampler(ptr addrspace(1), ptr addrspace(2))
declare spir_func i1 @_Z20__spirv_SpecConstantia(i32, i8)
