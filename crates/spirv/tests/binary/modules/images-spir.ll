; With opaque pointers an image is known by the builtins that it reaches, through slots and calls, or by metadata.
target triple = "spir"

; SPIRV: OpCapability ImageBasic
; SPIRV-NOT: OpCapability ImageMipmap
; SPIRV: OpCapability LiteralSampler
; SPIRV: OpMemoryModel Physical32 OpenCL
; SPIRV-DAG: OpTypeImage {{%[0-9]+}} 2D 0 0 0 0 Unknown ReadOnly
; SPIRV-DAG: OpTypeImage {{%[0-9]+}} 3D 0 0 0 0 Unknown WriteOnly
; SPIRV-DAG: OpConstantSampler {{%[0-9]+}} ClampToEdge 0 Nearest
; SPIRV: OpImageSampleExplicitLod
; SPIRV: OpImageQuerySizeLod

; BACK: call spir_func ptr addrspace(2) @__translate_sampler_initializer(i32 18)
; BACK: @_Z38__spirv_ImageSampleExplicitLod_Rfloat4PU3AS140__spirv_SampledImage__void_1_0_0_0_0_0_0Dv2_iif(
; BACK: !{!"image2d_t", !"image3d_t", !"float4*"}
define internal spir_func <4 x float> @sample(ptr addrspace(1) %image) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %image, ptr %slot
  %held = load ptr addrspace(1), ptr %slot
  %sampler = call spir_func ptr addrspace(2) @__translate_sampler_initializer(i32 18)
  %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1) %held, ptr addrspace(2) %sampler, <2 x i32> zeroinitializer)
  ret <4 x float> %texel
}

define spir_kernel void @copy(ptr addrspace(1) %in, ptr addrspace(1) %unused, ptr addrspace(1) %out) !kernel_arg_base_type !0 !kernel_arg_access_qual !1 {
  %texel = call spir_func <4 x float> @sample(ptr addrspace(1) %in)
  %width = call spir_func i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %in)
  %at = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %width
  store <4 x float> %texel, ptr addrspace(1) %at
  ret void
}

declare spir_func ptr addrspace(2) @__translate_sampler_initializer(i32)
declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1), ptr addrspace(2), <2 x i32>)
declare spir_func i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))

!0 = !{!"picture", !"image3d_t", !"float4*"}
!1 = !{!"read_only", !"write_only", !"none"}
