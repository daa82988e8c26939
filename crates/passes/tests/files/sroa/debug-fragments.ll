; Each piece of a variable keeps its location, as a fragment.
; RUN: sinter opt --passes=sroa %s | FileCheck %s
; CHECK:      #dbg_value(i32 %x, ![[PAIR:[0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32)
; CHECK-NEXT: #dbg_value(i32 7, ![[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32)
; CHECK-NEXT: #dbg_value(i32 %x, !{{[0-9]+}}, !DIExpression()
; CHECK-NEXT: ret i32 %x
define i32 @f(i32 %x) !dbg !3 {
  %pair = alloca { i32, i32 }
  %one = alloca i32
    #dbg_declare(ptr %pair, !4, !DIExpression(), !6)
    #dbg_declare(ptr %one, !5, !DIExpression(), !6)
  store i32 %x, ptr %pair
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 7, ptr %second
  %first = load i32, ptr %pair
  store i32 %first, ptr %one
  ret i32 %first
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "pair", scope: !3, type: !DICompositeType(tag: DW_TAG_structure_type, size: 64))
!5 = !DILocalVariable(name: "one", scope: !3, type: !DIBasicType(size: 32))
!6 = !DILocation(line: 1, scope: !3)
