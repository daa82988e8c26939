; A local symbol gives way to a visible one, whichever module it is in.
; CHECK:      @a.{{[0-9]+}} = internal global i32 1
; CHECK-NEXT: @b = global i32 2
; CHECK-NEXT: @ours = global [2 x ptr] [ptr @a.{{[0-9]+}}, ptr @b]
; CHECK-NEXT: @a = global i32 3
; CHECK-NEXT: @b.{{[0-9]+}} = internal global i32 4
; CHECK-NEXT: @theirs = global [2 x ptr] [ptr @a, ptr @b.{{[0-9]+}}]
@a = internal global i32 1
@b = global i32 2
@ours = global [2 x ptr] [ptr @a, ptr @b]
; ---
@a = global i32 3
@b = internal global i32 4
@theirs = global [2 x ptr] [ptr @a, ptr @b]
