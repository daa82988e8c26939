; Operands are reordered, and the semantics name the memory that the pointer leads to.
; RUN: sinter opt -S -passes=ocl-to-spirv %s | FileCheck %s
; RUN: sinter opt -S -passes=ocl-to-spirv,spirv-to-ocl %s | FileCheck %s --check-prefix BACK
; RUN: sinter opt -S -passes='ocl-to-spirv,spirv-to-ocl<cl=1.2>' %s | FileCheck %s --check-prefix OLD
; CHECK:      %min = call spir_func i32 @_Z18__spirv_AtomicUMinPU3AS1iiii(ptr addrspace(1) %p, i32 2, i32 512, i32 5)
; CHECK-NEXT: %swap = call spir_func i32 @_Z29__spirv_AtomicCompareExchangePU3AS1iiiiii(ptr addrspace(1) %p, i32 2, i32 512, i32 512, i32 7, i32 6)
; CHECK:      [[ORDER:%.*]] = call spir_func i32 @__translate_ocl_memory_order(i32 %order)
; CHECK-NEXT: [[BOTH:%.*]] = or i32 [[ORDER]], 256
; CHECK-NEXT: %load = call spir_func i32 @_Z18__spirv_AtomicLoadPU3AS4iii(ptr addrspace(4) %generic, i32 1, i32 [[BOTH]])
; CHECK:      [[WANTED:%.*]] = load i32, ptr %slot
; CHECK-NEXT: [[FOUND:%.*]] = call spir_func i32 @_Z33__spirv_AtomicCompareExchangeWeakPU3AS1iiiiii(ptr addrspace(1) %p, i32 1, i32 528, i32 528, i32 {{%.*}}, i32 [[WANTED]])
; CHECK-NEXT: store i32 [[FOUND]], ptr %slot
; CHECK-NEXT: %same = icmp eq i32 [[FOUND]], [[WANTED]]
; CHECK:      define private spir_func i32 @__translate_ocl_memory_order(
; BACK:       %expected{{[0-9]*}} = alloca i32
; BACK:       @_Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicjj12memory_order12memory_scope(ptr addrspace(4) %p.as, i32 5, i32 0, i32 1)
; BACK:       store i32 6, ptr [[SLOT:%expected[^,]*]]
; BACK:       = call spir_func i1 @_Z39atomic_compare_exchange_strong_explicit{{.*}}, i32 7, i32 0, i32 0, i32 1)
; BACK-NEXT:  %swap = load i32, ptr [[SLOT]]
; OLD:        %min = call spir_func i32 @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1) %p, i32 5)
; OLD-NEXT:   %swap = call spir_func i32 @_Z14atomic_cmpxchgPU3AS1Viii(ptr addrspace(1) %p, i32 6, i32 7)
; OLD:        %load = call spir_func i32 @_Z10atomic_addPU3AS4Vii(ptr addrspace(4) %generic, i32 0)
declare i32 @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1), i32)
declare i32 @_Z14atomic_cmpxchgPU3AS1Viii(ptr addrspace(1), i32, i32)
declare i32 @_Z20atomic_load_explicitPU3AS4VU7_Atomici12memory_order(ptr addrspace(4), i32)
declare i1 @_Z28atomic_compare_exchange_weakPU3AS1VU7_AtomicfPff(ptr addrspace(1), ptr, float)

define void @f(ptr addrspace(1) %p, ptr addrspace(3) %local, i32 %order, ptr %slot, float %new) {
  %min = call i32 @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1) %p, i32 5)
  %swap = call i32 @_Z14atomic_cmpxchgPU3AS1Viii(ptr addrspace(1) %p, i32 6, i32 7)
  %generic = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %load = call i32 @_Z20atomic_load_explicitPU3AS4VU7_Atomici12memory_order(ptr addrspace(4) %generic, i32 %order)
  %same = call i1 @_Z28atomic_compare_exchange_weakPU3AS1VU7_AtomicfPff(ptr addrspace(1) %p, ptr %slot, float %new)
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
