; Four steps on a block of sound, one kernel each. plan.json launches them in this order.

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone willreturn
declare spir_func i64 @_Z15get_global_sizej(i32) nounwind readnone willreturn
declare spir_func i64 @_Z3minmm(i64, i64) nounwind readnone willreturn

; out[i] = pcm[i]
define spir_kernel void @decode(ptr addrspace(1) %pcm, ptr addrspace(1) %out) !kernel_arg_addr_space !0 !kernel_arg_access_qual !1 !kernel_arg_type !2 !kernel_arg_base_type !2 !kernel_arg_type_qual !3 {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds i16, ptr addrspace(1) %pcm, i64 %i
  %raw = load i16, ptr addrspace(1) %from
  %sample = sitofp i16 %raw to float
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i64 %i
  store float %sample, ptr addrspace(1) %to
  ret void
}

; out[i] = in[i] * gain
define spir_kernel void @amplify(ptr addrspace(1) %in, ptr addrspace(1) %out, float %gain) !kernel_arg_addr_space !5 !kernel_arg_access_qual !6 !kernel_arg_type !7 !kernel_arg_base_type !7 !kernel_arg_type_qual !8 {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %sample = load float, ptr addrspace(1) %from
  %louder = fmul float %sample, %gain
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i64 %i
  store float %louder, ptr addrspace(1) %to
  ret void
}

; out[i] = in[i ^ 1]: left and right change places.
define spir_kernel void @swap_channels(ptr addrspace(1) %in, ptr addrspace(1) %out) !kernel_arg_addr_space !0 !kernel_arg_access_qual !1 !kernel_arg_type !4 !kernel_arg_base_type !4 !kernel_arg_type_qual !3 {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %partner = xor i64 %i, 1
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %partner
  %sample = load float, ptr addrspace(1) %from
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i64 %i
  store float %sample, ptr addrspace(1) %to
  ret void
}

; out[i] = in[i] + in[min(i + 2, last)]
define spir_kernel void @smooth(ptr addrspace(1) %in, ptr addrspace(1) %out) !kernel_arg_addr_space !0 !kernel_arg_access_qual !1 !kernel_arg_type !4 !kernel_arg_base_type !4 !kernel_arg_type_qual !3 {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %count = call spir_func i64 @_Z15get_global_sizej(i32 0)
  %last = sub i64 %count, 1
  %ahead = add i64 %i, 2
  %j = call spir_func i64 @_Z3minmm(i64 %ahead, i64 %last)
  %here = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %there = getelementptr inbounds float, ptr addrspace(1) %in, i64 %j
  %now = load float, ptr addrspace(1) %here
  %next = load float, ptr addrspace(1) %there
  %sum = fadd float %now, %next
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i64 %i
  store float %sum, ptr addrspace(1) %to
  ret void
}

!0 = !{i32 1, i32 1}
!1 = !{!"none", !"none"}
!2 = !{!"short*", !"float*"}
!3 = !{!"const", !""}
!4 = !{!"float*", !"float*"}
!5 = !{i32 1, i32 1, i32 0}
!6 = !{!"none", !"none", !"none"}
!7 = !{!"float*", !"float*", !"float"}
!8 = !{!"const", !"", !""}
