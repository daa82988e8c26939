; Where there is no arithmetic fence, a value is hidden from the optimiser in memory.
; LLVM: 7
; CHECK: [[SLOT:%.+]] = alloca float
; CHECK: store volatile float %product, float* [[SLOT]]
; CHECK-NEXT: %fenced = load volatile float, float* [[SLOT]]
define float @f(float %x) {
  %product = fmul fast float %x, %x
  %fenced = call float @llvm.arithmetic.fence.f32(float %product)
  ret float %fenced
}
