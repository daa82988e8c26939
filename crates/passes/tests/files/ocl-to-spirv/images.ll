; Images keep their target types, and the sign of a texel survives the round trip.
; RUN: sinter opt -S -passes=ocl-to-spirv %s | FileCheck %s
; RUN: sinter opt -S -passes=ocl-to-spirv,spirv-to-ocl %s | FileCheck %s --check-prefix BACK
; CHECK:      %TempSampledImage = call spir_func target("spirv.SampledImage", void, 1, 0, 1, 0, 0, 0, 2) @_Z20__spirv_SampledImagePU3AS133__spirv_Image__void_1_0_1_0_0_0_2PU3AS215__spirv_Sampler(
; CHECK-NEXT: __spirv_ImageSampleExplicitLod__Ruint4{{.*}} %TempSampledImage, <4 x i32> %at, i32 8194, float 0.000000e+00)
; CHECK-NEXT: __spirv_ImageWrite{{.*}} %image, <4 x i32> %at, <4 x i32> %texel, i32 8194, i32 3)
; CHECK-NEXT: __spirv_ImageRead__Ruint4{{.*}}, i32 8256, i32 1)
; CHECK-NEXT: call spir_func <2 x i32> @_Z28__spirv_ImageQuerySize_Ruint{{.*}} %msaa)
; CHECK-NEXT: %height = extractelement <2 x i32> {{%.*}}, i32 1
; CHECK:      %order = add i32 {{%.*}}, 4272
; BACK-NOT:   __spirv
; BACK:       @_Z12read_imageui20ocl_image2d_array_rw11ocl_samplerDv4_i(target("spirv.Image", void, 1, 0, 1, 0, 0, 0, 2) %image, target("spirv.Sampler") %sampler, <4 x i32> %at)
; BACK-NEXT:  @_Z13write_imageui20ocl_image2d_array_rwDv4_iiDv4_j({{.*}} %at, i32 3, <4 x i32> %texel)
; BACK-NEXT:  @_Z12read_imageui19ocl_image2d_msaa_roDv2_ii({{.*}}, i32 1)
; BACK-NEXT:  @_Z13get_image_dim19ocl_image2d_msaa_ro(
; BACK-NOT:   __spirv
define void @f(target("spirv.Image", void, 1, 0, 1, 0, 0, 0, 2) %image, target("spirv.Image", void, 1, 0, 0, 1, 0, 0, 0) %msaa, target("spirv.Sampler") %sampler, <4 x i32> %at) {
  %texel = call <4 x i32> @_Z12read_imageui20ocl_image2d_array_rw11ocl_samplerDv4_i(target("spirv.Image", void, 1, 0, 1, 0, 0, 0, 2) %image, target("spirv.Sampler") %sampler, <4 x i32> %at)
  call void @_Z13write_imageui20ocl_image2d_array_rwDv4_iiDv4_j(target("spirv.Image", void, 1, 0, 1, 0, 0, 0, 2) %image, <4 x i32> %at, i32 3, <4 x i32> %texel)
  %sample = call <4 x i32> @_Z12read_imageui19ocl_image2d_msaa_roDv2_ii(target("spirv.Image", void, 1, 0, 0, 1, 0, 0, 0) %msaa, <2 x i32> zeroinitializer, i32 1)
  %height = call i32 @_Z16get_image_height19ocl_image2d_msaa_ro(target("spirv.Image", void, 1, 0, 0, 1, 0, 0, 0) %msaa)
  %order = call i32 @_Z23get_image_channel_order19ocl_image2d_msaa_ro(target("spirv.Image", void, 1, 0, 0, 1, 0, 0, 0) %msaa)
  ret void
}

declare <4 x i32> @_Z12read_imageui20ocl_image2d_array_rw11ocl_samplerDv4_i(target("spirv.Image", void, 1, 0, 1, 0, 0, 0, 2), target("spirv.Sampler"), <4 x i32>)
declare void @_Z13write_imageui20ocl_image2d_array_rwDv4_iiDv4_j(target("spirv.Image", void, 1, 0, 1, 0, 0, 0, 2), <4 x i32>, i32, <4 x i32>)
declare <4 x i32> @_Z12read_imageui19ocl_image2d_msaa_roDv2_ii(target("spirv.Image", void, 1, 0, 0, 1, 0, 0, 0), <2 x i32>, i32)
declare i32 @_Z16get_image_height19ocl_image2d_msaa_ro(target("spirv.Image", void, 1, 0, 0, 1, 0, 0, 0))
declare i32 @_Z23get_image_channel_order19ocl_image2d_msaa_ro(target("spirv.Image", void, 1, 0, 0, 1, 0, 0, 0))

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
