
%List = type { i32, %List addrspace(1)* }

@table = constant { [2 x i8*] } { [2 x i8*] [i8* null, i8* bitcast (void (%List*, ...)* @visit to i8*)] }
@entry = constant i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)
@choice = constant i32 select (i1 icmp ugt (i8*** inttoptr (i64 8 to i8***), i8*** @entry), i32 1, i32 2)

; Function Attrs: nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.value(metadata, metadata, metadata) #0

; Function Attrs: argmemonly nounwind uwtable willreturn
define void @visit(%List* nocapture readonly %list, ...) #1 !dbg !3 {
  %link = getelementptr inbounds %List, %List* %list, i64 0, i32 1
  %next = load %List addrspace(1)*, %List addrspace(1)** %link, align 8
  call void @llvm.dbg.value(metadata !DIArgList(%List* %list), metadata !6, metadata !DIExpression(DW_OP_LLVM_arg, 0)), !dbg !7
  call void @llvm.dbg.value(metadata i32 0, metadata !6, metadata !DIExpression()), !dbg !7
  %flat = addrspacecast %List addrspace(1)* %next to %List*
  call void (%List*, ...) @visit(%List* %flat, i32 1), !dbg !7
  ret void
}

attributes #0 = { nofree nosync nounwind readnone speculatable willreturn }
attributes #1 = { argmemonly nounwind uwtable willreturn }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "visit.cl", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "visit", scope: null, file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: !5)
!5 = !{}
!6 = !DILocalVariable(name: "list", scope: !3)
!7 = !DILocation(line: 2, scope: !3)
