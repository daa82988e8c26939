
define i32 @sum(i32 %a, i32 %b) !dbg !10 {
  %slot = alloca i32, align 4, !DIAssignID !13
    #dbg_assign(i32 poison, !14, !DIExpression(), !13, ptr %slot, !DIExpression(), !15)
    #dbg_declare(ptr %slot, !14, !DIExpression(), !15)
    #dbg_value(!DIArgList(i32 %a, i32 %b, i32 1), !14, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_minus, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !15)
    #dbg_value(!16, !14, !DIExpression(), !15)
    #dbg_label(!17, !15)
  ret i32 %a, !dbg !15
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!7}
!generic = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, enums: !2)
!1 = !DIFile(filename: "sum.c", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!2 = !{!3}
!3 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "E", size: 128, elements: !4)
!4 = !{!5, !6}
!5 = !DIEnumerator(name: "most", value: 340282366920938463463374607431768211455, isUnsigned: true)
!6 = !DIEnumerator(name: "below", value: -5)
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = !GenericDINode(tag: DW_TAG_label, header: "h", operands: {!9, null})
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = distinct !DISubprogram(name: "sum", scope: null, file: !1, line: 1, type: !11, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DISubroutineType(cc: DW_CC_LLVM_DeviceKernel, types: !12)
!12 = !{!9}
!13 = distinct !DIAssignID()
!14 = !DILocalVariable(name: "total", scope: !10, type: !9)
!15 = !DILocation(line: 2, scope: !10)
!16 = !{}
!17 = !DILabel(scope: !10, name: "done", file: !1, line: 3)
