; A space is followed round a loop; a choice between two spaces stays flat.
; RUN: sinter opt --passes=infer-address-spaces,adce %s | FileCheck %s
; CHECK: phi float addrspace(1)* [ %buffer, %entry ]
; CHECK: load float, float addrspace(1)*
; CHECK: store float %x, float addrspace(3)*
; CHECK: store float %x, float addrspace(4)* %either
target triple = "spir64"
@tile = addrspace(3) global [4 x float] undef
define void @f(float addrspace(1)* %buffer, i1 %c) {
entry:
  %flat = addrspacecast float addrspace(1)* %buffer to float addrspace(4)*
  br label %loop
loop:
  %p = phi float addrspace(4)* [ %flat, %entry ], [ %next, %loop ]
  %x = load float, float addrspace(4)* %p
  %local = getelementptr [4 x float], [4 x float] addrspace(4)* addrspacecast ([4 x float] addrspace(3)* @tile to [4 x float] addrspace(4)*), i64 0, i64 1
  store float %x, float addrspace(4)* %local
  %either = select i1 %c, float addrspace(4)* %flat, float addrspace(4)* %local
  store float %x, float addrspace(4)* %either
  %next = getelementptr float, float addrspace(4)* %p, i64 1
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
