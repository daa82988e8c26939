; A rounding mode becomes a decoration, whether an intrinsic or metadata names it.
target triple = "spir64"

declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)
declare float @llvm.experimental.constrained.sitofp.f32.i32(i32, metadata, metadata)
declare i1 @llvm.experimental.constrained.fcmp.f32(float, float, metadata, metadata)

; SPIRV: FPRoundingMode RTP
; SPIRV: FPRoundingMode RTN
; SPIRV: FPRoundingMode RTZ
; BACK: %up = call spir_func float @_Z23__spirv_FAdd_Rfloat_rtpff(float %x, float %x)
; BACK: %plain = fadd float %up, %x
; BACK: %down = call spir_func float @_Z30__spirv_ConvertSToF_Rfloat_rtni(i32 %n)
; BACK: %short = call spir_func float @_Z23__spirv_FMul_Rfloat_rtzff(float %plain, float %down)
; BACK: %less = fcmp olt float %short, %x
define spir_func i1 @f(float %x, i32 %n) strictfp {
  %up = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  %plain = call float @llvm.experimental.constrained.fadd.f32(float %up, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %down = call float @llvm.experimental.constrained.sitofp.f32.i32(i32 %n, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  %short = fmul float %plain, %down, !spirv.Decorations !{!{i32 39, i32 1}}
  %less = call i1 @llvm.experimental.constrained.fcmp.f32(float %short, float %x, metadata !"olt", metadata !"fpexcept.ignore") strictfp
  ret i1 %less
}
