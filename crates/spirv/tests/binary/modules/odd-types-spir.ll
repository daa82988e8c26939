; No integer or vector that SPIR-V lacks is left in the binary.
target triple = "spir64"

; SPIRV-NOT: OpTypeInt {{(4|10|65|128) }}
; SPIRV-NOT: OpTypeVector {{%[0-9]+ 5}}

; BACK: define spir_func [2 x i64] @mix([2 x i64] %a, i16 %b, <4 x i1> %mask, [5 x float] %v)
define spir_func i128 @mix(i128 %a, i10 %b, <4 x i1> %mask, <5 x float> %v) {
  %bits = bitcast <4 x i1> %mask to i4
  %lane = extractelement <5 x float> %v, i4 %bits
  %whole = call i65 @llvm.fptosi.sat.i65.f32(float %lane)
  %divisor = sext i65 %whole to i128
  %quotient = sdiv i128 %a, %divisor
  %float = sitofp i128 %quotient to float
  %small = fptoui float %float to i10
  %sum = add i10 %small, %b
  %wide = zext i10 %sum to i128
  ret i128 %wide
}

declare i65 @llvm.fptosi.sat.i65.f32(float)
