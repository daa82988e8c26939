; Opaque pointers get their pointees from their uses, and casts where those disagree.
target triple = "spir64"

%pair = type { i32, ptr addrspace(1) }
@table = internal addrspace(2) constant [2 x i32] [i32 0, i32 7]
@count = addrspace(1) global i32 0
@holder = addrspace(1) global %pair { i32 1, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @count, i64 2) }
@tile = internal addrspace(3) global [4 x float] undef

; SPIRV: Version: 1.0
; SPIRV-NOT: OpCapability Float64
; SPIRV: OpCapability GenericPointer
; SPIRV: OpEntryPoint Kernel [[WALK:%[0-9]+]] "walk" [[ID:%[0-9]+]]{{$}}
; SPIRV: OpExecutionMode [[WALK]] LocalSize 4 1 1
; SPIRV: OpDecorate [[ID]] BuiltIn GlobalInvocationId
; SPIRV-NOT: OpConstantNull
; SPIRV: OpSpecConstantComposite
; SPIRV: OpPhi {{%[0-9]+ +%[0-9]+ %[0-9]+ %[0-9]+ %[0-9]+$}}
; SPIRV: OpBitcast

; BACK: @holder = addrspace(1) global %pair { i32 1, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @count, i64 2) }
; BACK: define spir_kernel void @walk(ptr addrspace(1) noalias %out, ptr byval(%pair) align 8 %given, i32 %n)
; BACK: %at = phi ptr addrspace(1) [ %out, %1 ], [ @count, %other ]
; BACK: define spir_kernel void @again(
; BACK: call spir_func void @walk.called(
; BACK: !{!"float*", !"pair", !"int"}
define spir_kernel void @walk(ptr addrspace(1) noalias %out, ptr byval(%pair) align 8 %given, i32 %n) !reqd_work_group_size !0 {
entry:
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %own = getelementptr inbounds float, ptr addrspace(1) %out, i64 %id
  switch i32 %n, label %join [ i32 1, label %join  i32 2, label %other ]
join:
  %at = phi ptr addrspace(1) [ %out, %entry ], [ %out, %entry ], [ @count, %other ], [ null, %dead ]
  %seven = load i32, ptr addrspace(2) getelementptr ([2 x i32], ptr addrspace(2) @table, i64 0, i64 1)
  store i32 %seven, ptr addrspace(1) %at
  %flat = addrspacecast ptr addrspace(3) @tile to ptr addrspace(4)
  %x = load float, ptr addrspace(4) %flat
  store float %x, ptr addrspace(1) %own
  ret void
dead:
  br label %join
other:
  br label %join
}

define spir_kernel void @again(ptr addrspace(1) %out, ptr byval(%pair) align 8 %given) {
  call spir_func void @walk(ptr addrspace(1) %out, ptr byval(%pair) align 8 %given, i32 1)
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)

!0 = !{i32 4, i32 1, i32 1}
