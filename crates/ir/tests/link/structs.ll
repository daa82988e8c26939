; CHECK-DAG: %same = type { i32, float }
; CHECK-DAG: %clash = type { i8 }
; CHECK-DAG: %clash.0 = type { i16 }
; CHECK-DAG: %hollow = type { %clash.0 }
; CHECK-DAG: @theirs = global { %same, %same, %clash.0, %hollow }
; CHECK:     define void @take(%ours %value)
%same = type { i32, float }
%clash = type { i8 }
%hollow = type opaque
%ours = type { double }
@ours = external global { %same, %clash, %hollow }
declare void @take(%ours)
; ---
%same = type { i32, float }
%same.7 = type { i32, float }
%clash = type { i16 }
%hollow = type { %clash }
%theirs = type { double }
@theirs = global { %same, %same.7, %clash, %hollow } zeroinitializer
define void @take(%theirs %value) {
  ret void
}
