; A barrier ends what is known of shared memory, even behind noalias, and not of the stack.
; RUN: sinter opt --passes=early-cse %s | FileCheck %s
; CHECK:      call void @use(i32 1, i32 2, i32 3)
; CHECK-NEXT: call void @_Z7barrierj
; CHECK-NEXT: %g2 = load
; CHECK-NEXT: %l2 = load
; CHECK-NEXT: call void @use(i32 %g2, i32 %l2, i32 3)
target triple = "spir64"
@tile = internal addrspace(3) global i32 undef
declare void @_Z7barrierj(i32) convergent inaccessiblememonly
declare void @use(i32, i32, i32)
define void @f(ptr addrspace(1) noalias %g) {
  %own = alloca i32
  store i32 1, ptr addrspace(1) %g
  store i32 2, ptr addrspace(3) @tile
  store i32 3, ptr %own
  %g1 = load i32, ptr addrspace(1) %g
  %l1 = load i32, ptr addrspace(3) @tile
  %o1 = load i32, ptr %own
  call void @use(i32 %g1, i32 %l1, i32 %o1) inaccessiblememonly
  call void @_Z7barrierj(i32 3)
  %g2 = load i32, ptr addrspace(1) %g
  %l2 = load i32, ptr addrspace(3) @tile
  %o2 = load i32, ptr %own
  call void @use(i32 %g2, i32 %l2, i32 %o2)
  ret void
}
