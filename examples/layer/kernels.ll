; Four steps of a neural network's layer, on 128 rows of 256 numbers. Each kernel divides the data in its own way.

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

@rms_norm.partial = internal addrspace(3) global [64 x float] undef, align 4

declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone willreturn
declare spir_func i64 @_Z12get_local_idj(i32) nounwind readnone willreturn
declare spir_func i64 @_Z12get_group_idj(i32) nounwind readnone willreturn
declare spir_func float @_Z5rsqrtf(float) nounwind readnone willreturn
declare spir_func void @_Z7barrierj(i32) nounwind convergent

; A work-item for each number: out[i] = a[i] + b[i]
define spir_kernel void @add(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %out) !kernel_arg_addr_space !0 !kernel_arg_access_qual !1 !kernel_arg_type !2 !kernel_arg_base_type !2 !kernel_arg_type_qual !3 {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %in.a = getelementptr inbounds float, ptr addrspace(1) %a, i64 %i
  %in.b = getelementptr inbounds float, ptr addrspace(1) %b, i64 %i
  %left = load float, ptr addrspace(1) %in.a
  %right = load float, ptr addrspace(1) %in.b
  %sum = fadd float %left, %right
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i64 %i
  store float %sum, ptr addrspace(1) %to
  ret void
}

; A group of 64 for each row: out[row] = in[row] / sqrt(mean(in[row]^2))
define spir_kernel void @rms_norm(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %width) convergent !kernel_arg_addr_space !4 !kernel_arg_access_qual !1 !kernel_arg_type !5 !kernel_arg_base_type !5 !kernel_arg_type_qual !3 {
entry:
  %lane = call spir_func i64 @_Z12get_local_idj(i32 0)
  %row = call spir_func i64 @_Z12get_group_idj(i32 0)
  %start = mul i64 %row, %width
  %in.row = getelementptr inbounds float, ptr addrspace(1) %in, i64 %start
  %out.row = getelementptr inbounds float, ptr addrspace(1) %out, i64 %start
  br label %square

square:
  %j = phi i64 [ %lane, %entry ], [ %j.next, %square ]
  %squares = phi float [ 0.0, %entry ], [ %squares.next, %square ]
  %at.j = getelementptr inbounds float, ptr addrspace(1) %in.row, i64 %j
  %x = load float, ptr addrspace(1) %at.j
  %xx = fmul float %x, %x
  %squares.next = fadd float %squares, %xx
  %j.next = add i64 %j, 64
  %more.j = icmp ult i64 %j.next, %width
  br i1 %more.j, label %square, label %share

share:
  %mine = getelementptr inbounds float, ptr addrspace(3) @rms_norm.partial, i64 %lane
  store float %squares.next, ptr addrspace(3) %mine
  call spir_func void @_Z7barrierj(i32 1)
  br label %gather

gather:
  %other = phi i64 [ 0, %share ], [ %other.next, %gather ]
  %total = phi float [ 0.0, %share ], [ %total.next, %gather ]
  %theirs = getelementptr inbounds float, ptr addrspace(3) @rms_norm.partial, i64 %other
  %part = load float, ptr addrspace(3) %theirs
  %total.next = fadd float %total, %part
  %other.next = add i64 %other, 1
  %more.parts = icmp ult i64 %other.next, 64
  br i1 %more.parts, label %gather, label %measure

measure:
  %count = uitofp i64 %width to float
  %mean = fdiv float %total.next, %count
  %factor = call spir_func float @_Z5rsqrtf(float %mean)
  br label %normalise

normalise:
  %k = phi i64 [ %lane, %measure ], [ %k.next, %normalise ]
  %at.k = getelementptr inbounds float, ptr addrspace(1) %in.row, i64 %k
  %y = load float, ptr addrspace(1) %at.k
  %normal = fmul float %y, %factor
  %to = getelementptr inbounds float, ptr addrspace(1) %out.row, i64 %k
  store float %normal, ptr addrspace(1) %to
  %k.next = add i64 %k, 64
  %more.k = icmp ult i64 %k.next, %width
  br i1 %more.k, label %normalise, label %done

done:
  ret void
}

; A work-item for each four numbers: out[i] = in[i] * weights[i % 64], all as float4
define spir_kernel void @weigh(ptr addrspace(1) %in, ptr addrspace(1) %weights, ptr addrspace(1) %out) !kernel_arg_addr_space !0 !kernel_arg_access_qual !1 !kernel_arg_type !6 !kernel_arg_base_type !6 !kernel_arg_type_qual !3 {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %column = urem i64 %i, 64
  %from = getelementptr inbounds <4 x float>, ptr addrspace(1) %in, i64 %i
  %weight = getelementptr inbounds <4 x float>, ptr addrspace(1) %weights, i64 %column
  %x = load <4 x float>, ptr addrspace(1) %from
  %w = load <4 x float>, ptr addrspace(1) %weight
  %product = fmul <4 x float> %x, %w
  %to = getelementptr inbounds <4 x float>, ptr addrspace(1) %out, i64 %i
  store <4 x float> %product, ptr addrspace(1) %to
  ret void
}

; A work-item for each column: out[j] = the sum of in[row][j] over all rows
define spir_kernel void @pool(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %rows) !kernel_arg_addr_space !4 !kernel_arg_access_qual !1 !kernel_arg_type !5 !kernel_arg_base_type !5 !kernel_arg_type_qual !3 {
entry:
  %j = call spir_func i64 @_Z13get_global_idj(i32 0)
  br label %rows.loop

rows.loop:
  %row = phi i64 [ 0, %entry ], [ %row.next, %rows.loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %rows.loop ]
  %from = getelementptr inbounds [256 x float], ptr addrspace(1) %in, i64 %row, i64 %j
  %x = load float, ptr addrspace(1) %from
  %sum.next = fadd float %sum, %x
  %row.next = add i64 %row, 1
  %more = icmp ult i64 %row.next, %rows
  br i1 %more, label %rows.loop, label %done

done:
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i64 %j
  store float %sum.next, ptr addrspace(1) %to
  ret void
}

!0 = !{i32 1, i32 1, i32 1}
!1 = !{!"none", !"none", !"none"}
!2 = !{!"float*", !"float*", !"float*"}
!3 = !{!"", !"", !""}
!4 = !{i32 1, i32 1, i32 0}
!5 = !{!"float*", !"float*", !"ulong"}
!6 = !{!"float4*", !"float4*", !"float4*"}
