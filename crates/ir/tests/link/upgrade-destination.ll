; LLVM 22 is linked into LLVM 14.
; CHECK:      define i64 @old(ptr captures(none) %p)
; CHECK:        call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK-NEXT:   #dbg_value(ptr %p,
; CHECK-NEXT:   call void @llvm.memset.p0.i64(ptr @g,
; CHECK-NEXT:   [[WIDE:%.+]] = zext i32 ptrtoint (ptr @g to i32) to i64
; CHECK-NEXT:   [[SUM:%.+]] = add i64 [[WIDE]], 1
; CHECK-NEXT:   ret i64 [[SUM]]
; CHECK-NOT:  {{llvm.dbg.value|p0i8}}
; CHECK:      = { memory(argmem: write) }
; CHECK:      !llvm.dbg.cu = !{!{{[0-9]+}}, !{{[0-9]+}}}
; CHECK:      cc: DW_CC_LLVM_DeviceKernel
@g = global i32 0
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)
declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i1)
define i64 @old(i8* nocapture %p) argmemonly writeonly !dbg !3 {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %p)
  call void @llvm.dbg.value(metadata i8* %p, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.memset.p0i8.i64(i8* bitcast (i32* @g to i8*), i8 0, i64 4, i1 false)
  ret i64 add (i64 zext (i32 ptrtoint (i32* @g to i32) to i64), i64 1)
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "old.c", directory: "")
!3 = distinct !DISubprogram(name: "old", file: !2, type: !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
; ---
define void @new(ptr captures(none) %p) !dbg !3 {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
    #dbg_value(ptr %p, !4, !DIExpression(), !5)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}
declare void @llvm.lifetime.start.p0(ptr)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "new.c", directory: "")
!3 = distinct !DISubprogram(name: "new", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
