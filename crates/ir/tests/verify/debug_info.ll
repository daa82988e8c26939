declare void @llvm.dbg.value(metadata, metadata, metadata)

define void @first(i32 %n) !dbg !10 {
  call void @llvm.dbg.value(metadata i32 %n, metadata !11, metadata !DIExpression()), !dbg !12
  call void @llvm.dbg.value(metadata i32 1, metadata !21, metadata !DIExpression()), !dbg !12 ; warning: different subprograms
  call void @llvm.dbg.value(metadata i32 2, metadata !13, metadata !DIExpression()), !dbg !12 ; warning: the same argument
  call void @llvm.dbg.value(metadata i32 3, metadata !11, metadata !DIExpression(DW_OP_LLVM_fragment, 16, 32)), !dbg !12 ; warning: a proper part
  call void @llvm.dbg.value(metadata i32 4, metadata !11, metadata !DIExpression(DW_OP_stack_value, DW_OP_deref)), !dbg !12 ; warning: not a valid expression
  call void @loops(i1 true) ; warning: need a `!dbg`
  %retyped = call i8 @llvm.dbg.value(metadata i32 5, metadata !11, metadata !DIExpression()), !dbg !12 ; warning: a debug instruction takes
  %inlined = add i32 %n, 1, !dbg !DILocation(line: 1, scope: !20, inlinedAt: !12)
  %foreign = add i32 %n, 1, !dbg !22 ; warning: does not lead to the subprogram
  ret void
}

define void @copy() !dbg !10 { ; warning: is also attached to `@first`
  ret void
}

define void @loops(i1 %again) !dbg !20 {
entry:
  br label %hinted
hinted:
  br i1 %again, label %hinted, label %plain, !llvm.loop !23
plain:
  br label %plain, !llvm.loop !24 ; warning: does not lead to the subprogram
}

define void @unlisted() !dbg !30 { ; warning: is not listed in `!llvm.dbg.cu`
  ret void
}

define void @misfiled() !dbg !40 { ; warning: must be a `DIFile`
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32)
!10 = distinct !DISubprogram(name: "first", spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocalVariable(name: "n", arg: 1, scope: !10, type: !3)
!12 = !DILocation(line: 1, scope: !10)
!13 = !DILocalVariable(name: "m", arg: 1, scope: !10, type: !3)
!20 = distinct !DISubprogram(name: "loops", spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocalVariable(name: "other", scope: !20, type: !3)
!22 = !DILocation(line: 2, scope: !20)
!23 = distinct !{!23, !22, !{!"llvm.loop.mustprogress"}}
!24 = distinct !{!24, !12}
!30 = distinct !DISubprogram(name: "unlisted", spFlags: DISPFlagDefinition, unit: !31)
!31 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!40 = distinct !DISubprogram(name: "misfiled", file: !3, spFlags: DISPFlagDefinition, unit: !0)
