target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

@fused_decode_amplify_swap_channels.loud = internal addrspace(3) global [64 x float] undef, align 4

; Function Attrs: nounwind readnone willreturn
declare spir_func i64 @_Z13get_global_idj(i32) #0

; Function Attrs: nounwind readnone willreturn
declare spir_func i64 @_Z15get_global_sizej(i32) #0

; Function Attrs: nounwind readnone willreturn
declare spir_func i64 @_Z3minmm(i64, i64) #0

define spir_kernel void @smooth(ptr addrspace(1) %in, ptr addrspace(1) %out) !kernel_arg_addr_space !0 !kernel_arg_access_qual !1 !kernel_arg_type !2 !kernel_arg_base_type !2 !kernel_arg_type_qual !3 {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %count = call spir_func i64 @_Z15get_global_sizej(i32 0)
  %last = sub i64 %count, 1
  %ahead = add i64 %i, 2
  %j = call spir_func i64 @_Z3minmm(i64 %ahead, i64 %last)
  %here = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %there = getelementptr inbounds float, ptr addrspace(1) %in, i64 %j
  %now = load float, ptr addrspace(1) %here, align 4
  %next = load float, ptr addrspace(1) %there, align 4
  %sum = fadd float %now, %next
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i64 %i
  store float %sum, ptr addrspace(1) %to, align 4
  ret void
}

define spir_kernel void @fused_decode_amplify_swap_channels(ptr addrspace(1) %pcm, ptr addrspace(1) %swapped) !kernel_arg_addr_space !0 !kernel_arg_access_qual !1 !kernel_arg_type !4 !kernel_arg_base_type !4 !kernel_arg_type_qual !3 !kernel_arg_name !5 {
entry:
  %0 = call spir_func i64 @_Z13get_global_idj(i32 0) #0
  %from.i = getelementptr inbounds i16, ptr addrspace(1) %pcm, i64 %0
  %raw.i = load i16, ptr addrspace(1) %from.i, align 2
  %sample.i = sitofp i16 %raw.i to float
  %louder.i = fmul float %sample.i, 5.000000e-01
  %1 = mul i64 %0, 4
  %2 = and i64 %1, 255
  %3 = getelementptr inbounds i8, ptr addrspace(3) @fused_decode_amplify_swap_channels.loud, i64 %2
  store float %louder.i, ptr addrspace(3) %3, align 4
  call spir_func void @_Z7barrierj(i32 3) #1
  %partner.i = xor i64 %0, 1
  %4 = mul i64 %partner.i, 4
  %5 = and i64 %4, 255
  %6 = getelementptr inbounds i8, ptr addrspace(3) @fused_decode_amplify_swap_channels.loud, i64 %5
  %sample.i1 = load float, ptr addrspace(3) %6, align 4
  %to.i = getelementptr inbounds float, ptr addrspace(1) %swapped, i64 %0
  store float %sample.i1, ptr addrspace(1) %to.i, align 4
  ret void
}

; Function Attrs: convergent nounwind
declare spir_func void @_Z7barrierj(i32) #1

attributes #0 = { nounwind readnone willreturn }
attributes #1 = { convergent nounwind }

!0 = !{i32 1, i32 1}
!1 = !{!"none", !"none"}
!2 = !{!"float*", !"float*"}
!3 = !{!"const", !""}
!4 = !{!"short*", !"float*"}
!5 = !{!"pcm", !"swapped"}
