; Names as a SPIR-V reader gives them, and casts between vectors.
; RUN: sinter opt -S -passes='spirv-to-ocl<cl=2.0>' %s | FileCheck %s
target triple = "spir64"

define void @f(<2 x i8> %v, <2 x i1> %b, <2 x double> %d, ptr addrspace(2) %format, ptr addrspace(1) %p) {
  %max = call float @_Z23__spirv_ocl_fmax_commonff(float 1.0, float 2.0)
  ; CHECK: @_Z3maxff(
  %load = call <4 x i32> @_Z24__spirv_ocl_vloadn_Rint4mPU3AS1Kii(i64 0, ptr addrspace(1) %p, i32 4)
  ; CHECK: @_Z6vload4mPU3AS1Ki(
  %less = call <2 x i1> @_Z20__spirv_FOrdLessThanDv2_dS_(<2 x double> %d, <2 x double> %d)
  ; CHECK: call spir_func <2 x i64> @_Z6islessDv2_dS_(
  ; CHECK: %less = trunc
  %printed = call i32 @_Z18__spirv_ocl_printfPU3AS2ci(ptr addrspace(2) %format, i32 1)
  ; CHECK: call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %format, i32 1)
  %old = call i64 @_Z24__spirv_AtomicIIncrementPU3AS1lii(ptr addrspace(1) %p, i32 1, i32 16)
  ; CHECK: @_Z25atomic_fetch_add_explicitPU3AS4VU7_Atomicll12memory_order12memory_scope({{.*}}, i64 1, i32 5, i32 2)
  %wide = zext <2 x i8> %v to <2 x i32>
  ; CHECK: %wide = call spir_func <2 x i32> @_Z12convert_int2Dv2_h(
  %mask = sext <2 x i1> %b to <2 x i32>
  ; CHECK: %mask = sext
  ret void
}

declare float @_Z23__spirv_ocl_fmax_commonff(float, float)
declare <4 x i32> @_Z24__spirv_ocl_vloadn_Rint4mPU3AS1Kii(i64, ptr addrspace(1), i32)
declare <2 x i1> @_Z20__spirv_FOrdLessThanDv2_dS_(<2 x double>, <2 x double>)
declare i32 @_Z18__spirv_ocl_printfPU3AS2ci(ptr addrspace(2), i32)
declare i64 @_Z24__spirv_AtomicIIncrementPU3AS1lii(ptr addrspace(1), i32, i32)
