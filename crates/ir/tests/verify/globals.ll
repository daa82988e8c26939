$group = comdat any

@defined = global i32 0, comdat($group)
@declared = external global i32, comdat($group) ; error: in a comdat
@common = common global i32 1 ; error: other than zero
@appended = appending global i32 0 ; error: must be an array
@imported = dllimport global i32 0 ; error: `dllimport`
@llvm.used = global [1 x ptr] [ptr @defined] ; error: an `appending` array

@good = weak alias i32, ptr @defined
@dangling = alias i32, ptr @declared ; error: must be a definition
@unsure = alias i32, ptr @good ; error: linking may replace
@tick = alias i32, ptr @tock ; error: leads back to itself
@tock = alias i32, ptr @tick

declare spir_kernel i32 @kernel() ; error: does not allow a result

!llvm.module.flags = !{!0, !1, !2, !3}
!0 = !{i32 1, !"key", i32 1}
!1 = !{i32 2, !"key", i32 2} ; error: `key` is set twice
!2 = !{i32 9, !"other", i32 1} ; error: a behaviour from 1 to 8
!3 = !{i32 3, !"needs", !{!"absent", i32 1}} ; error: `absent` does not have the value
