; An atomic operation that a version lacks works on the bits of its value, in a loop if it must.
; LLVM: 7
; CHECK: [[BITS:%.+]] = bitcast i8 addrspace(1)* %p to i32 addrspace(1)*
; CHECK-NEXT: [[GUESS:%.+]] = load atomic i32, i32 addrspace(1)* [[BITS]] syncscope("block") monotonic, align 4
; CHECK: [[EXPECTED:%.+]] = phi i32 [ [[GUESS]], %entry ]
; CHECK-NEXT: %old = bitcast i32 [[EXPECTED]] to float
; CHECK-NEXT: fadd float %old, %x
; CHECK: cmpxchg volatile i32 addrspace(1)* {{%.+}}, i32 [[EXPECTED]], i32 {{%.+}} syncscope("block") acquire monotonic{{$}}
; CHECK: atomicrmw xchg i64 addrspace(1)* {{%.+}}, i64 {{%.+}} seq_cst{{$}}
; CHECK: i32 0, i32 1 acq_rel acquire{{$}}
; CHECK: ret float %old
define float @f(ptr addrspace(1) %p, float %x, ptr %q) {
entry:
  %old = atomicrmw volatile fadd ptr addrspace(1) %p, float %x syncscope("block") acquire
  %pointer = atomicrmw xchg ptr addrspace(1) %p, ptr %q seq_cst
  %pair = cmpxchg ptr addrspace(1) %p, i32 0, i32 1 release acquire
  ret float %old
}
