; Lines and columns survive, in whichever file they lie.
target triple = "spir64"

; SPIRV: [[MAIN:%[0-9]+]] = OpString "/src/main.cl"
; SPIRV: [[HEADER:%[0-9]+]] = OpString "/include/util.h"
; SPIRV: OpLine [[MAIN]] 3 7
; SPIRV-NEXT: OpIAdd
; SPIRV-NEXT: OpLine [[HEADER]] 20 1
; SPIRV-NEXT: OpIMul
; SPIRV-NEXT: OpNoLine

; BACK: %sum = add i32 %n, 1, !dbg [[SUM:![0-9]+]]
; BACK: [[SUM]] = !DILocation(line: 3, column: 7,
; BACK: !DIFile(filename: "/include/util.h"
define spir_func i32 @f(i32 %n) !dbg !3 {
  %sum = add i32 %n, 1, !dbg !5
  %square = mul i32 %sum, %sum, !dbg !6
  ret i32 %square
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "main.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 2, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocation(line: 3, column: 7, scope: !3)
!6 = !DILocation(line: 20, column: 1, scope: !7)
!7 = !DILexicalBlockFile(scope: !3, file: !8, discriminator: 0)
!8 = !DIFile(filename: "/include/util.h", directory: "/src")
