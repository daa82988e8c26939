; Ranges and known bits settle comparisons, masks and round trips; a trap is left.
; RUN: sinter opt --passes=instsimplify %s | FileCheck %s
; CHECK:      call void @use(i1 true, i64 %id, i64 %id, i64 %trap)
declare i64 @id()
declare void @use(i1, i64, i64, i64)
define void @f() {
  %id = call i64 @id(), !range !{i64 0, i64 1024}
  %inside = icmp slt i64 %id, 4096
  %masked = and i64 %id, 65535
  %narrow = trunc i64 %id to i32
  %wide = sext i32 %narrow to i64
  %trap = sdiv i64 1, 0
  call void @use(i1 %inside, i64 %masked, i64 %wide, i64 %trap)
  ret void
}
