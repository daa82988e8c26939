; Malformed decorations and unsupported calls are passed over, and a defined builtin is never removed.
; RUN: sinter opt -S -passes=igc-handle-spirv-decoration-metadata %s 2>&1 | FileCheck %s
; CHECK:      warning: a decoration in `@f` is ignored: decoration 6442 should have a level and a control
; CHECK-NEXT: warning: {{.*}} its data is not made of 8, 16, 32 or 64-bit integers
; CHECK-NEXT: warning: {{.*}} it has too few operands
; CHECK-NEXT: warning: a decoration in `@g` is ignored: decoration 6188 should have an access and a name
; CHECK:      define i32 @_Z30__spirv_SubgroupBlockReadINTELPj(
; CHECK:      call float @_Z30__spirv_SubgroupBlockReadINTELPf(
; CHECK:      @__internal_SubgroupBlockReadINTEL_int_cache_controls(ptr %p, i32 1)
; CHECK-NOT:  IGCMetadata
@g = global i32 0, !spirv.Decorations !{!{i32 6188, i32 0, i32 1}}

define i32 @_Z30__spirv_SubgroupBlockReadINTELPj(ptr %p) {
  ret i32 0
}

define void @f(ptr %bad, ptr %p) !spirv.ParameterDecorations !{!0, !1} {
  %a = load i32, ptr %bad
  %b = call float @_Z30__spirv_SubgroupBlockReadINTELPf(ptr %p)
  call void @_Z34__spirv_SubgroupBlockPrefetchINTELPj(ptr %p)
  %c = call i32 @_Z30__spirv_SubgroupBlockReadINTELPj(ptr %p)
  ret void
}

declare float @_Z30__spirv_SubgroupBlockReadINTELPf(ptr)
declare void @_Z34__spirv_SubgroupBlockPrefetchINTELPj(ptr)

!0 = !{null, !{}, !{i32 6442, i32 0}}
!1 = !{!{i32 6442, i32 0, i32 0}, !{i32 6442, i32 1, i32 0}}
