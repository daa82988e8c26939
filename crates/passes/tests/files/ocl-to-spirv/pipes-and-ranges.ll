; The builtins that clang does not mangle, and those that pass aggregates.
; RUN: sinter opt -S -passes=ocl-to-spirv %s | FileCheck %s
; RUN: sinter opt -S -passes=ocl-to-spirv,spirv-to-ocl %s | FileCheck %s --check-prefix BACK
%struct.ndrange_t = type { i32 }

define void @f(ptr addrspace(1) %pipe, ptr addrspace(4) %p, ptr %out, ptr %sizes) {
  %sent = call i32 @__write_pipe_2(ptr addrspace(1) %pipe, ptr addrspace(4) %p, i32 4, i32 4)
  ; CHECK: @_Z17__spirv_WritePipePU3AS111ocl_pipe_woPU3AS4cii(
  ; BACK: @__write_pipe_2(
  %id = call ptr @__sub_group_reserve_read_pipe(ptr addrspace(1) %pipe, i32 1, i32 4, i32 4)
  ; CHECK: __spirv_GroupReserveReadPipePackets{{.*}}(i32 3,
  ; BACK: @__sub_group_reserve_read_pipe(ptr addrspace(1) %pipe,
  %count = call i32 @__get_pipe_num_packets_wo(ptr addrspace(1) %pipe, i32 4, i32 4)
  ; CHECK: __spirv_GetNumPipePackets
  ; BACK: @__get_pipe_num_packets_wo(
  %global = call ptr addrspace(1) @__to_global(ptr addrspace(4) %p)
  ; CHECK: __spirv_GenericCastToPtrExplicit_ToGlobalPU3AS4ci(ptr addrspace(4) %p, i32 5)
  ; BACK: @__to_global(ptr addrspace(4) %p)
  %fence = call i32 @_Z9get_fencePU3AS4Kv(ptr addrspace(4) %p)
  ; CHECK: %fence = lshr i32 {{%.*}}, 8
  ; BACK: @_Z9get_fencePU3AS4Kv(
  ; BACK: shl i32 {{%.*}}, 8
  %time = call <2 x i32> @_Z22clock_read_hilo_devicev()
  ; CHECK: __spirv_ReadClockKHR_Ruint2i(i32 1)
  ; BACK: @_Z22clock_read_hilo_devicev()
  call void @_Z10ndrange_2DPKm(ptr sret(%struct.ndrange_t) %out, ptr %sizes)
  ; CHECK: [[GLOBAL:%.*]] = load [2 x i64], ptr %sizes
  ; CHECK: __spirv_BuildNDRange_2D9ndrange_t{{.*}} %out, [2 x i64] [[GLOBAL]], [2 x i64] zeroinitializer, [2 x i64] zeroinitializer)
  ; BACK: @_Z10ndrange_2DPKmS0_S0_(ptr sret(%struct.ndrange_t) %out, ptr
  ret void
}

declare i32 @__write_pipe_2(ptr addrspace(1), ptr addrspace(4), i32, i32)
declare ptr @__sub_group_reserve_read_pipe(ptr addrspace(1), i32, i32, i32)
declare i32 @__get_pipe_num_packets_wo(ptr addrspace(1), i32, i32)
declare ptr addrspace(1) @__to_global(ptr addrspace(4))
declare i32 @_Z9get_fencePU3AS4Kv(ptr addrspace(4))
declare <2 x i32> @_Z22clock_read_hilo_devicev()
declare void @_Z10ndrange_2DPKm(ptr sret(%struct.ndrange_t), ptr)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
