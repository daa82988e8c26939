; Linkage, specialisation constants and execution modes go out and come back.
target triple = "spir64"

@limit = external addrspace(1) global i32

; SPIRV: OpExtension "SPV_KHR_float_controls"
; SPIRV: OpExtension "SPV_KHR_linkonce_odr"
; SPIRV-DAG: DenormFlushToZero 32
; SPIRV-DAG: LinkageAttributes "shared" LinkOnceODR
; SPIRV-DAG: LinkageAttributes "elsewhere" Import
; SPIRV-DAG: SpecId 4

; BACK: @limit = external addrspace(1) global i32
; BACK: declare spir_func zeroext i8 @elsewhere(i16 signext)
; BACK: define linkonce_odr spir_func float @shared(
; BACK: fadd nnan ninf float
; BACK: call spir_func i16 @_Z20__spirv_SpecConstantis(i32 4, i16 -2)
; BACK: !{ptr @run, i32 4460, i32 32}
define linkonce_odr spir_func float @shared(float %x) noinline {
  %y = fadd nnan ninf float %x, 1.0
  ret float %y
}

define spir_kernel void @run(ptr addrspace(1) %out) "spirv-execution-modes"="4460 32" {
  %size = call spir_func i16 @_Z20__spirv_SpecConstantis(i32 4, i16 -2)
  %byte = call spir_func zeroext i8 @elsewhere(i16 signext %size)
  store i8 %byte, ptr addrspace(1) @limit
  %y = call spir_func float @shared(float 2.0)
  store float %y, ptr addrspace(1) %out
  ret void
}

declare spir_func zeroext i8 @elsewhere(i16 signext)
declare spir_func i16 @_Z20__spirv_SpecConstantis(i32, i16)
