; Lists are sorted, and neither far struct pieces nor the offsets of two buffers are merged.
; RUN: sinter opt -passes='igc-callgraphscc-analysis,igc-add-implicit-args' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='igc-callgraphscc-analysis,igc-add-implicit-args' %s | FileCheck %s

; CHECK: @k(i64 %a, i64 %b, i32 %workDim, i32 %bufferOffset, i32 %bufferOffset1, i64 %const_reg_qword, i8 %const_reg_byte,
; CHECK-SAME: i64 %const_reg_qword2)
define void @k(i64 %a, i64 %b) {
  ret void
}

!igc.functions = !{!0}
!0 = !{void (i64, i64)* @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 16, !{!"explicit_arg_num", i32 1}, !{!"struct_arg_offset", i32 2048}},
    !{i32 19, !{!"explicit_arg_num", i32 1}, !{!"struct_arg_offset", i32 8}},
    !{i32 16, !{!"explicit_arg_num", i32 1}, !{!"struct_arg_offset", i32 0}},
    !{i32 14, !{!"explicit_arg_num", i32 1}},
    !{i32 14, !{!"explicit_arg_num", i32 0}},
    !{i32 2},
    !{i32 2}}}}
