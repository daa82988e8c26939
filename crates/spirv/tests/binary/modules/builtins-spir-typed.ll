; Builtins of both spellings become instructions, with the capabilities that they need and no others.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

%opencl.event_t = type opaque
%list = type { i32, %list addrspace(1)* }
@__spirv_BuiltInWorkgroupId = external addrspace(1) constant <3 x i64>

; SPIRV: OpCapability Float16Buffer
; SPIRV-NOT: OpCapability Float16{{$}}
; SPIRV: OpCapability Int64Atomics
; SPIRV: OpCapability Groups
; SPIRV-NOT: OpExtension
; SPIRV: ContractionOff
; SPIRV: FPRoundingMode RTZ
; SPIRV: OpGroupAsyncCopy
; SPIRV: OpGroupWaitEvents
; SPIRV: OpControlBarrier
; SPIRV: OpGroupIAdd {{.*}} Reduce
; SPIRV: OpIsNan
; SPIRV: OpAtomicIAdd

; BACK-NOT: WorkgroupId_x
; BACK: @_Z29__spirv_ocl_vload_half_RfloatlPU3AS1Dh(
; BACK: @_Z32__spirv_ConvertFToS_Rint_sat_rtzf(
; BACK: call spir_func i1 @_Z13__spirv_IsNanf(
define spir_kernel void @mix(half addrspace(1)* %halves, float addrspace(1)* %floats, float addrspace(3)* %tile, i64 addrspace(1)* %total, %list addrspace(1)* %head) {
  %event = alloca %opencl.event_t*
  %y = load i64, i64 addrspace(1)* getelementptr (<3 x i64>, <3 x i64> addrspace(1)* @__spirv_BuiltInWorkgroupId, i64 0, i64 1)
  %x = call spir_func i64 @_Z21__spirv_WorkgroupId_xv()
  %copy = call spir_func %opencl.event_t* @_Z21async_work_group_copyPU3AS3fPU3AS1Kfm9ocl_event(float addrspace(3)* %tile, float addrspace(1)* %floats, i64 %x, %opencl.event_t* null)
  store %opencl.event_t* %copy, %opencl.event_t** %event
  call spir_func void @_Z17wait_group_eventsiP9ocl_event(i32 1, %opencl.event_t** %event)
  call spir_func void @_Z7barrierj(i32 1)
  %half = call spir_func float @_Z10vload_halfmPU3AS1KDh(i64 %y, half addrspace(1)* %halves)
  %square = fmul float %half, %half
  %int = call spir_func i32 @_Z19convert_int_sat_rtzf(float %square)
  %sum = call spir_func i32 @_Z21work_group_reduce_addi(i32 %int)
  %nan = call spir_func i32 @_Z5isnanf(float %half)
  %link = getelementptr %list, %list addrspace(1)* %head, i32 %nan, i32 1
  store %list addrspace(1)* %head, %list addrspace(1)* addrspace(1)* %link
  %wide = sext i32 %sum to i64
  %old = call spir_func i64 @_Z8atom_addPU3AS1Vll(i64 addrspace(1)* %total, i64 %wide)
  ret void
}

declare spir_func i64 @_Z21__spirv_WorkgroupId_xv()
declare spir_func %opencl.event_t* @_Z21async_work_group_copyPU3AS3fPU3AS1Kfm9ocl_event(float addrspace(3)*, float addrspace(1)*, i64, %opencl.event_t*)
declare spir_func void @_Z17wait_group_eventsiP9ocl_event(i32, %opencl.event_t**)
declare spir_func void @_Z7barrierj(i32)
declare spir_func float @_Z10vload_halfmPU3AS1KDh(i64, half addrspace(1)*)
declare spir_func i32 @_Z19convert_int_sat_rtzf(float)
declare spir_func i32 @_Z21work_group_reduce_addi(i32)
declare spir_func i32 @_Z5isnanf(float)
declare spir_func i64 @_Z8atom_addPU3AS1Vll(i64 addrspace(1)*, i64)
