; Locations, loop ranges and assignment ids say where they were inlined; a caller without debug info gets none.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; CHECK-LABEL: @f(
; CHECK:         alloca i32, align 4, !DIAssignID [[ID:![0-9]+]]
; CHECK:         #dbg_assign(i32 poison, {{![0-9]+}}, !DIExpression(), [[ID]], ptr %v.i, !DIExpression(), [[LOC:![0-9]+]])
; CHECK:         br i1 %c, {{.*}} !dbg [[LOC]], !llvm.loop [[LOOP:![0-9]+]]
define void @f(i1 %c) !dbg !4 {
  call void @g(i1 %c), !dbg !6
  ret void
}

; CHECK-LABEL: @bare(
; CHECK-NOT:     {{dbg|DIAssignID}}
; CHECK:         ret void
define void @bare(i1 %c) {
  call void @g(i1 %c)
  ret void
}

define internal void @g(i1 %c) alwaysinline !dbg !5 {
  %v = alloca i32, !DIAssignID !10
    #dbg_assign(i32 poison, !9, !DIExpression(), !10, ptr %v, !DIExpression(), !7)
  br label %loop
loop:
  br i1 %c, label %loop, label %done, !dbg !7, !llvm.loop !8
done:
  ret void
}

; CHECK:      [[LOC]] = !DILocation(line: 2, scope: {{![0-9]+}}, inlinedAt: [[CALL:![0-9]+]])
; CHECK-NEXT: [[CALL]] = distinct !DILocation(line: 8, column: 3,
; CHECK:      [[LOOP]] = distinct !{[[LOOP]], [[LOC]]}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "f", file: !2, type: !3, spFlags: DISPFlagDefinition, unit: !1)
!5 = distinct !DISubprogram(name: "g", file: !2, type: !3, spFlags: DISPFlagDefinition, unit: !1)
!6 = !DILocation(line: 8, column: 3, scope: !4)
!7 = !DILocation(line: 2, scope: !5)
!8 = distinct !{!8, !7}
!9 = !DILocalVariable(name: "v", scope: !5)
!10 = distinct !DIAssignID()
