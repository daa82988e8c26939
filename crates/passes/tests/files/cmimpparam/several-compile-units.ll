; The globals are described in the first unit that has debug info.
; RUN: sinter opt -passes='cmimpparam<no-cmrt>' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='cmimpparam<no-cmrt>' %s | FileCheck %s

; CHECK: @__imparg_llvm.genx.print.buffer = internal global i64 undef, !dbg
declare i64 @llvm.genx.print.buffer()

define dllexport spir_kernel void @k() {
  %buffer = call i64 @llvm.genx.print.buffer()
  ret void
}

; CHECK: distinct !DIGlobalVariable(name: "__llvm_genx_print_buffer", {{.*}} scope: [[UNIT:![0-9]+]],
; CHECK: [[UNIT]] = distinct !DICompileUnit({{.*}} producer: "first", {{.*}} globals:
; CHECK-NOT: globals:
!llvm.dbg.cu = !{!1, !2, !3}
!llvm.module.flags = !{!5}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !4, producer: "silent", emissionKind: NoDebug)
!2 = distinct !DICompileUnit(language: DW_LANG_C, file: !4, producer: "first", emissionKind: FullDebug)
!3 = distinct !DICompileUnit(language: DW_LANG_C, file: !4, producer: "second", emissionKind: FullDebug)
!4 = !DIFile(filename: "k.cpp", directory: ".")
!5 = !{i32 2, !"Debug Info Version", i32 3}

!genx.kernels = !{!0}
!0 = !{void ()* @k, !"k", !{}, i32 0, i32 0, !{}, !{}}
