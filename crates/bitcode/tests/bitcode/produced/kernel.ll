source_filename = "kernel.c"

%pair = type { float, %pair* }

@limit = internal addrspace(1) constant [2 x i32] [i32 7, i32 -1], align 4

define float @scale(%pair* byval(%pair) %from, i32* nocapture %count) !dbg !3 {
entry:
  %field = getelementptr inbounds %pair, %pair* %from, i64 0, i32 0, !dbg !8
  %x = load float, float* %field, align 4, !dbg !8, !invariant.load !5
  call void @llvm.dbg.value(metadata float %x, metadata !6, metadata !DIExpression()), !dbg !8
  br label %loop

loop:
  %sum = phi float [ %x, %entry ], [ %next, %loop ]
  %next = fmul contract float %sum, 1.500000e+00
  %old = atomicrmw add i32* %count, i32 1 monotonic, align 4
  %again = icmp ult i32 %old, 3
  br i1 %again, label %loop, label %done

done:
  ret float %next
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "kernel.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !5)
!5 = !{}
!6 = !DILocalVariable(name: "x", scope: !3, file: !1, line: 2, type: !7)
!7 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!8 = !DILocation(line: 2, column: 3, scope: !3)
