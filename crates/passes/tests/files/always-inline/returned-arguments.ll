; A value that is handed along a row of calls reaches its uses, and calls that feed each other leave nothing behind.
; RUN: sinter opt -passes=always-inline %s | FileCheck %s
; RUN: sinter opt -passes=inline,globaldce %s | FileCheck %s
; CHECK-LABEL: define { i32, i1 } @row(
; CHECK:       %first = call { i32, i1 } @source()
; CHECK-NOT:   {{call|bitcast}}
; CHECK:       ret { i32, i1 } %first
; CHECK-NOT:   {{call|bitcast}}
declare { i32, i1 } @source()

define internal { i32, i1 } @pass({ i32, i1 } %x, i1 %c, ptr %p) alwaysinline {
  br i1 %c, label %note, label %done
note:
  store { i32, i1 } %x, ptr %p
  br label %done
done:
  ret { i32, i1 } %x
}

define { i32, i1 } @row(i1 %c, ptr %p) {
  %first = call { i32, i1 } @source()
  %second = call { i32, i1 } @pass({ i32, i1 } %first, i1 %c, ptr %p)
  %third = call { i32, i1 } @pass({ i32, i1 } %second, i1 %c, ptr %p)
  ret { i32, i1 } %third
never:
  %ping = call { i32, i1 } @pass({ i32, i1 } %pong, i1 %c, ptr %p)
  %pong = call { i32, i1 } @pass({ i32, i1 } %ping, i1 %c, ptr %p)
  br label %never
}
