; Recursive structs merge, and a symbol of another type is cast for those who use it.
; CHECK-NOT: %node.
; CHECK:     @use = global i8* bitcast (i32* @count to i8*)
; CHECK:     call void @visit(%node* null)
; CHECK:     call void bitcast (void (i32*)* @free to void (i8*)*)(i8* null)
%node = type { %node*, i32 }
@count = external global i8
@use = global i8* @count
declare void @visit(%node*)
declare void @free(i8*)
define void @main() {
  call void @visit(%node* null)
  call void @free(i8* null)
  ret void
}
; ---
%node = type { %node*, i32 }
@count = global i32 0
define void @visit(%node* %first) {
  ret void
}
define void @free(i32* %memory) {
  ret void
}
