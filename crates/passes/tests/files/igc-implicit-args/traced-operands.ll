; Each call passes on the width of `%b`, however the image got there.
; RUN: sinter opt -passes='igc-add-implicit-args' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='igc-add-implicit-args' %s | FileCheck %s

declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)

define void @width(i64 %image) {
  ret void
}

define void @set(i64* %slot, i64 %image) {
  %slot.addr = alloca i64*
  store i64* %slot, i64** %slot.addr
  %reloaded = load i64*, i64** %slot.addr
  store i64 %image, i64* %reloaded
  ret void
}

define void @k(i64 %a, i64 %b, i1 %again) {
entry:
  ; CHECK: @width(i64 %copied, i32 %imageWidth1)
  %pair = alloca { i64, i64 }
  %copy = alloca { i64, i64 }
  %first = getelementptr { i64, i64 }, { i64, i64 }* %pair, i32 0, i32 0
  %second = getelementptr { i64, i64 }, { i64, i64 }* %pair, i32 0, i32 1
  call void @set(i64* %second, i64 %b)
  store i64 %a, i64* %first
  %from = bitcast { i64, i64 }* %pair to i8*
  %to = bitcast { i64, i64 }* %copy to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %to, i8* %from, i64 16, i1 false)
  %field = getelementptr { i64, i64 }, { i64, i64 }* %copy, i32 0, i32 1
  %copied = load i64, i64* %field
  call void @width(i64 %copied)

  ; CHECK: @width(i64 %wide, i32 %imageWidth1)
  %one = insertelement <2 x i64> undef, i64 %a, i32 0
  %both = insertelement <2 x i64> %one, i64 %b, i32 1
  %swapped = shufflevector <2 x i64> %both, <2 x i64> undef, <2 x i32> <i32 1, i32 0>
  %halves = bitcast <2 x i64> %swapped to <4 x i32>
  %half = extractelement <4 x i32> %halves, i32 1
  %wide = zext i32 %half to i64
  call void @width(i64 %wide)
  br label %loop

loop:
  ; CHECK: @width(i64 %carried, i32 %imageWidth1)
  %carried = phi i64 [ %b, %entry ], [ %carried, %loop ]
  call void @width(i64 %carried)
  br i1 %again, label %loop, label %exit

exit:
  ret void
}

!igc.functions = !{!0, !1}
!0 = !{void (i64, i64, i1)* @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 21, !{!"explicit_arg_num", i32 0}}, !{i32 21, !{!"explicit_arg_num", i32 1}}}}}
!1 = !{void (i64)* @width, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 21, !{!"explicit_arg_num", i32 0}}}}}
