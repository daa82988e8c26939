; Records become calls. What a version cannot say about a variable becomes unknown, and never wrong.
; LLVM: 7 14
; CHECK: @text = constant i8 0{{$}}
; CHECK: call void @llvm.dbg.value(metadata i32 %x, metadata [[X:![0-9]+]], metadata !DIExpression())
; LLVM7-NEXT: call void @llvm.dbg.value(metadata i1 undef, metadata [[X]], metadata !DIExpression(DW_OP_LLVM_fragment, 0, 16))
; LLVM14-NEXT: call void @llvm.dbg.value(metadata !DIArgList(i32 %x, i32 1), metadata [[X]],
; CHECK: store i32 %x, i32* %slot, align 4{{$}}
; CHECK: !DICompileUnit(language: DW_LANG_C11,
; CHECK: !{i32 7, !"PIC Level", i32 2}
; LLVM7: !DISubprogram(name: "f", scope: null, isLocal: false, isDefinition: true, isOptimized: true, unit: !0)
; LLVM14: !DISubprogram(name: "f", scope: null, flags: DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
; LLVM7: flags: DIFlagFixedEnum
; LLVM14: flags: DIFlagEnumClass
@text = constant i8 0, !dbg !8
define void @f(i32 %x) !dbg !3 {
  %slot = alloca i32
    #dbg_assign(i32 %x, !4, !DIExpression(), !7, ptr %slot, !DIExpression(), !6)
    #dbg_value(!DIArgList(i32 %x, i32 1), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 16), !6)
  store i32 %x, ptr %slot, !DIAssignID !7
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !10}
!0 = distinct !DICompileUnit(language: DW_LANG_C17, file: !1, emissionKind: FullDebug, globals: !{!8})
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", flags: DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!4 = !DILocalVariable(name: "x", scope: !3, type: !5)
!5 = !DICompositeType(tag: DW_TAG_enumeration_type, size: 32, flags: DIFlagEnumClass)
!6 = !DILocation(line: 1, scope: !3, atomGroup: 1, atomRank: 1)
!7 = distinct !DIAssignID()
!8 = !DIGlobalVariableExpression(var: !9, expr: !DIExpression())
!9 = distinct !DIGlobalVariable(scope: null, type: !5, isLocal: true, isDefinition: true)
!10 = !{i32 8, !"PIC Level", i32 2}
