source_filename = "debug-nodes.c"

@count = global i32 0, !dbg !0

declare !dbg !50 void @declared()

define void @f(i32 %x, ptr %p) !dbg !49 {
  %slot = alloca i32, align 4, !DIAssignID !61
    #dbg_assign(i32 0, !52, !DIExpression(), !61, ptr %slot, !DIExpression(DW_OP_deref), !62)
    #dbg_value(!DIArgList(i32 %x, i32 7, i32 %later), !52, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_minus, DW_OP_stack_value), !62)
    #dbg_value(!17, !52, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !62)
    #dbg_value(i32 %later, !52, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_consts, 18446744073709551615, DW_OP_mul, DW_OP_stack_value), !62)
    #dbg_declare(ptr %p, !63, !DIExpression(), !62)
    #dbg_label(!53, !62)
  %later = add i32 %x, 1, !dbg !64
  store i32 %later, ptr %slot, align 4, !dbg !64
  ret void, !dbg !65
}

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!31}
!every = !{!6, !32, !33, !34, !35, !38, !25, !23, !26, !39, !44, !45, !5, !8, !9, !41, !42, !43, !16, !47, !28, !29, !48, !55, !56, !57, !15, !21, !19, !58, !59, !60, !10, !11, !22}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "count", linkageName: "_count", scope: !2, file: !3, line: 15, type: !6, isLocal: false, isDefinition: true, declaration: !22, templateParams: !30, align: 32, annotations: !17)
!2 = distinct !DICompileUnit(language: DW_LANG_C17, file: !3, producer: "a compiler", isOptimized: true, flags: "-O2", runtimeVersion: 2, splitDebugFilename: "a.dwo", emissionKind: FullDebug, enums: !4, retainedTypes: !12, globals: !13, imports: !14, macros: !18, dwoId: 18446744073709551000, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: None, rangesBaseAddress: true, sysroot: "/", sdk: "sdk")
!3 = !DIFile(filename: "a.c", directory: "/src", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!4 = !{!5}
!5 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "e", baseType: !6, size: 128, flags: DIFlagEnumClass, elements: !7, identifier: "_E", enumKind: DW_APPLE_ENUM_KIND_Closed)
!6 = !DIBasicType(name: "int", size: 32, align: 16, dataSize: 17, encoding: DW_ATE_signed, num_extra_inhabitants: 9, flags: DIFlagBigEndian)
!7 = !{!8, !9, !10, !11}
!8 = !DIEnumerator(name: "least", value: -9223372036854775808)
!9 = !DIEnumerator(name: "most", value: 18446744073709551615, isUnsigned: true)
!10 = !DIEnumerator(name: "wide", value: 170141183460469231731687303715884105728, isUnsigned: true)
!11 = !DIEnumerator(name: "zero", value: 0)
!12 = !{!6}
!13 = !{!0}
!14 = !{!15}
!15 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "alias", scope: !2, entity: !16, file: !3, line: 9, elements: !17)
!16 = !DINamespace(name: "inner", scope: null, exportSymbols: true)
!17 = !{}
!18 = !{!19}
!19 = !DIMacroFile(line: 11, file: !3, nodes: !20)
!20 = !{!21}
!21 = !DIMacro(type: DW_MACINFO_define, line: 10, name: "X", value: "1")
!22 = !DIDerivedType(tag: DW_TAG_variable, name: "shared", scope: !23, baseType: !6, flags: DIFlagStaticMember)
!23 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "list", file: !3, line: 4, size: 128, align: 64, num_extra_inhabitants: 3, flags: DIFlagTypePassByValue | DIFlagNonTrivial, elements: !24, runtimeLang: DW_LANG_Rust, vtableHolder: !23, templateParams: !27, specification: !5)
!24 = !{!25, !22}
!25 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !23, baseType: !26, size: !DIExpression(DW_OP_constu, 8), offset: 64, extraData: i64 5)
!26 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !23, size: 64)
!27 = !{!28, !29}
!28 = !DITemplateTypeParameter(name: "T", type: !6, defaulted: true)
!29 = !DITemplateValueParameter(name: "N", type: !6, defaulted: true, value: ptr @count)
!30 = !{!28}
!31 = !{i32 2, !"Debug Info Version", i32 3}
!32 = !DIFixedPointType(name: "ratio", size: 32, align: 16, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -3, denominator: -7)
!33 = !DIFixedPointType(name: "binary", size: 32, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!34 = !DIStringType(name: "text", stringLengthExpression: !DIExpression(DW_OP_push_object_address), stringLocationExpression: !DIExpression(DW_OP_deref), size: 8, align: 8, encoding: DW_ATE_ASCII)
!35 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "p", scope: !3, file: !3, line: 3, baseType: !6, size: 64, align: 8, offset: 2, flags: DIFlagArtificial, dwarfAddressSpace: 0, annotations: !36)
!36 = !{!37}
!37 = !{!"tag", !"x"}
!38 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !35, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: false, ptrAuthAuthenticatesNullValues: true)
!39 = !DICompositeType(tag: DW_TAG_array_type, baseType: !6, elements: !40, dataLocation: !DIExpression(DW_OP_deref), associated: !DIExpression(DW_OP_constu, 1), allocated: !DIExpression(DW_OP_constu, 2), rank: 3, bitStride: i64 4)
!40 = !{!41, !42, !43}
!41 = !DISubrange(count: 4, lowerBound: -2)
!42 = !DISubrange(lowerBound: 0, upperBound: !DIExpression(DW_OP_constu, 5), stride: 2)
!43 = !DIGenericSubrange(count: 3, lowerBound: -1, stride: !DIExpression(DW_OP_push_object_address))
!44 = !DISubrangeType(name: "digit", file: !3, line: 5, size: 8, align: 8, baseType: !6, lowerBound: i64 -1, upperBound: i64 9, stride: !DIExpression(DW_OP_constu, 1), bias: i64 2)
!45 = !DISubroutineType(flags: DIFlagPrototyped, cc: DW_CC_LLVM_DeviceKernel, types: !46)
!46 = !{null, !6}
!47 = !DIModule(scope: null, name: "m", configMacros: "-DX", includePath: "/inc", apinotes: "notes", file: !3, line: 6, isDecl: true)
!48 = !DICommonBlock(scope: !49, declaration: !1, name: "common", file: !3, line: 7)
!49 = distinct !DISubprogram(name: "f", linkageName: "_f", scope: !3, file: !3, line: 16, type: !45, scopeLine: 17, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, templateParams: !30, declaration: !50, retainedNodes: !51, thrownTypes: !12, annotations: !17, targetFuncName: "g", keyInstructions: true)
!50 = !DISubprogram(name: "f", scope: !23, file: !3, line: 18, type: !45, containingType: !23, virtualIndex: 2, thisAdjustment: -8, spFlags: DISPFlagPureVirtual)
!51 = !{!52, !53, !54}
!52 = !DILocalVariable(name: "x", arg: 1, scope: !49, file: !3, line: 19, type: !6, flags: DIFlagArtificial, align: 32, annotations: !17)
!53 = !DILabel(scope: !49, name: "again", file: !3, line: 21, column: 22, isArtificial: true, coroSuspendIdx: 0)
!54 = !DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !49, entity: !6)
!55 = !DIObjCProperty(name: "prop", file: !3, line: 8, setter: "set", getter: "get", attributes: 3, type: !6)
!56 = !GenericDINode(tag: DW_TAG_entry_point, header: "head", operands: {!6, null, !"text"})
!57 = !DIFile(filename: "b.c", directory: "", checksumkind: CSK_SHA256, checksum: "000102030405060708090a0b0c0d0e0f000102030405060708090a0b0c0d0e0f", source: "int b;\0A")
!58 = distinct !{!58, null, !"text", i8 1}
!59 = !DILexicalBlockFile(scope: !60, file: !57, discriminator: 12)
!60 = distinct !DILexicalBlock(scope: !49, file: !3, line: 13, column: 14)
!61 = distinct !DIAssignID()
!62 = !DILocation(line: 23, column: 24, scope: !49)
!63 = !DILocalVariable(name: "y", scope: !60, file: !3, line: 20, type: !23)
!64 = !DILocation(line: 25, scope: !59, isImplicitCode: true, atomGroup: 26, atomRank: 3)
!65 = !DILocation(line: 27, scope: !49, inlinedAt: !66)
!66 = distinct !DILocation(line: 28, scope: !49)
