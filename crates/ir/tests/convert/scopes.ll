; Alias scopes go with their declarations, since they would then seem to hold for a whole loop.
; LLVM: 7 14
; LLVM7: entry:
; LLVM7-NEXT: store i8 0, i8* %p, align 1{{$}}
; LLVM14: call void @llvm.experimental.noalias.scope.decl
; LLVM14-NEXT: store i8 0, i8* %p, align 1, !alias.scope
define void @f(ptr %p) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i8 0, ptr %p, !alias.scope !0
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
