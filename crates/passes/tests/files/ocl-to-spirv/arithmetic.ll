; Signs, lengths and roundings move between names and operands.
; RUN: sinter opt -S -passes=ocl-to-spirv %s | FileCheck %s
; RUN: sinter opt -S -passes=ocl-to-spirv,spirv-to-ocl %s | FileCheck %s --check-prefix BACK

define void @f(<4 x float> %v, float %x, <4 x i8> %s, <4 x i8> %u, ptr addrspace(1) %p) {
  %up = call i16 @_Z8upsamplech(i8 1, i8 2)
  ; CHECK: @_Z22__spirv_ocl_s_upsamplecc(
  ; BACK: @_Z8upsamplech(
  %max = call i32 @_Z3maxjj(i32 1, i32 2)
  ; CHECK: @_Z17__spirv_ocl_u_maxii(
  ; BACK: @_Z3maxjj(
  %min = call <4 x float> @_Z3minDv4_ff(<4 x float> %v, float %x)
  ; CHECK: [[SPLAT:%.*]] = shufflevector
  ; CHECK: @_Z16__spirv_ocl_fminDv4_fS_(<4 x float> %v, <4 x float> [[SPLAT]])
  ; BACK: @_Z4fminDv4_fS_(
  %square = call float @_Z3dotff(float %x, float %x)
  ; CHECK: %square = fmul float %x, %x
  %dot = call i32 @_Z3dotDv4_hDv4_c(<4 x i8> %u, <4 x i8> %s)
  ; CHECK: @_Z16__spirv_SUDotKHRDv4_cS_(<4 x i8> %s, <4 x i8> %u)
  ; BACK: @_Z3dotDv4_cDv4_h(<4 x i8> %s, <4 x i8> %u)
  %packed = call i32 @_Z20dot_4x8packed_us_intjj(i32 1, i32 2)
  ; CHECK: @_Z16__spirv_SUDotKHRiii(i32 2, i32 1, i32 0)
  ; BACK: @_Z20dot_4x8packed_su_intjj(i32 2, i32 1)
  %sat = call i32 @_Z15convert_int_satj(i32 1)
  ; CHECK: @_Z27__spirv_SatConvertUToS_Rinti(
  ; BACK: @_Z15convert_int_satj(
  %round = call i8 @_Z17convert_uchar_rtpf(float %x)
  ; CHECK: @_Z30__spirv_ConvertFToU_Ruchar_rtpf(
  ; BACK: @_Z17convert_uchar_rtpf(
  %nan = call <4 x i32> @_Z5isnanDv4_f(<4 x float> %v)
  ; CHECK: call spir_func <4 x i1> @_Z13__spirv_IsNanDv4_f(
  ; CHECK: %nan = select <4 x i1> {{%.*}}, <4 x i32> <i32 -1,
  ; BACK: call spir_func <4 x i32> @_Z5isnanDv4_f(
  %any = call i32 @_Z3anyDv4_c(<4 x i8> %s)
  ; CHECK: icmp slt <4 x i8> %s, zeroinitializer
  ; CHECK: @_Z11__spirv_AnyDv4_b(
  ; BACK: sext <4 x i1>
  ; BACK: @_Z3anyDv4_c(
  %load = call <4 x float> @_Z6vload4mPU3AS1Kf(i64 0, ptr addrspace(1) %p)
  ; CHECK: @_Z27__spirv_ocl_vloadn__Rfloat4lPU3AS1fi(i64 0, ptr addrspace(1) %p, i32 4)
  ; BACK: @_Z6vload4mPU3AS1Kf(i64 0, ptr addrspace(1) %p)
  call void @_Z16vstore_half4_rtnDv4_fmPU3AS1Dh(<4 x float> %v, i64 0, ptr addrspace(1) %p)
  ; CHECK: __spirv_ocl_vstore_halfn_r{{.*}} %p, i32 3)
  ; BACK: @_Z16vstore_half4_rtnDv4_fmPU3AS1Dh({{.*}} %p)
  ret void
}

declare i16 @_Z8upsamplech(i8, i8)
declare i32 @_Z3maxjj(i32, i32)
declare <4 x float> @_Z3minDv4_ff(<4 x float>, float)
declare float @_Z3dotff(float, float)
declare i32 @_Z3dotDv4_hDv4_c(<4 x i8>, <4 x i8>)
declare i32 @_Z20dot_4x8packed_us_intjj(i32, i32)
declare i32 @_Z15convert_int_satj(i32)
declare i8 @_Z17convert_uchar_rtpf(float)
declare <4 x i32> @_Z5isnanDv4_f(<4 x float>)
declare i32 @_Z3anyDv4_c(<4 x i8>)
declare <4 x float> @_Z6vload4mPU3AS1Kf(i64, ptr addrspace(1))
declare void @_Z16vstore_half4_rtnDv4_fmPU3AS1Dh(<4 x float>, i64, ptr addrspace(1))

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
