; OpenCL's builtins get OpenCL's structs, and read a depth as a scalar.
; RUN: sinter opt -S -passes=spirv-to-ocl %s | FileCheck %s
%spirv.Image._void_1_1_0_0_0_0_0 = type opaque

define void @f(%spirv.Image._void_1_1_0_0_0_0_0 addrspace(1)* %image) {
  %depth = call <4 x float> @_Z25__spirv_ImageRead_Rfloat4PU3AS133__spirv_Image__void_1_1_0_0_0_0_0Dv2_i(%spirv.Image._void_1_1_0_0_0_0_0 addrspace(1)* %image, <2 x i32> undef)
  ; CHECK: call spir_func float @_Z11read_imagef20ocl_image2d_depth_roDv2_i(%opencl.image2d_depth_ro_t addrspace(1)*
  ; CHECK: %depth = insertelement <4 x float> undef
  ret void
}

declare <4 x float> @_Z25__spirv_ImageRead_Rfloat4PU3AS133__spirv_Image__void_1_1_0_0_0_0_0Dv2_i(%spirv.Image._void_1_1_0_0_0_0_0 addrspace(1)*, <2 x i32>)
