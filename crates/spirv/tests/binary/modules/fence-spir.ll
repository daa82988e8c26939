; What uses the result of a fence, directly or through memory, is strict. All else stays as free as it was.
target triple = "spir64"

declare float @llvm.arithmetic.fence.f32(float)

; SPIRV: ContractionOff
; BACK: %product = fmul fast float
; BACK: %direct = fadd nnan ninf nsz arcp float
; BACK: %later = fmul fast float
; BACK: %forwarded = fsub nnan ninf nsz arcp float
define spir_kernel void @k(ptr addrspace(1) %p, i1 %c) "spirv-may-contract" {
  %x = load float, ptr addrspace(1) %p
  %product = fmul fast float %x, %x
  %rounded = call float @llvm.arithmetic.fence.f32(float %product)
  %chosen = select i1 %c, float %rounded, float %x
  %direct = fadd fast float %chosen, %x
  %later = fmul fast float %direct, %x
  store float %rounded, ptr addrspace(1) %p
  %again = load float, ptr addrspace(1) %p
  %forwarded = fsub fast float %again, %later
  store float %forwarded, ptr addrspace(1) %p
  ret void
}
