; SPIR-V's target types become the pointers that clang used to write.
; LLVM: 14 15
; LLVM14: @f(%opencl.image2d_array_wo_t addrspace(1)*, %opencl.sampler_t addrspace(2)*, %opencl.event_t*, %spirv.Image._float_1_0_0_0_0_0_0 addrspace(1)*)
; LLVM15: @f(ptr addrspace(1), ptr addrspace(2), ptr, ptr addrspace(1))
declare void @f(target("spirv.Image", void, 1, 0, 1, 0, 0, 0, 1), target("spirv.Sampler"), target("spirv.Event"), target("spirv.Image", float, 1, 0, 0, 0, 0, 0, 0))
