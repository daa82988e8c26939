; A comdat comes whole, even the members that nothing mentions, or not at all.
; CHECK-NOT: @lost
; CHECK-DAG: @any = linkonce_odr global i32 1, comdat
; CHECK-DAG: @largest = linkonce_odr global i64 2, comdat
; CHECK-DAG: @displaced = external global i32
; CHECK-DAG: @same = global i32 5, comdat
; CHECK-DAG: @new = linkonce_odr global i32 2, comdat
; CHECK-DAG: @guard = linkonce_odr global i32 2, comdat($new)
; CHECK-NOT: @lost
$any = comdat any
$largest = comdat largest
$same = comdat exactmatch
@any = linkonce_odr global i32 1, comdat
@largest = linkonce_odr global i32 1, comdat
@displaced = linkonce_odr global i32 1, comdat($largest)
@same = global i32 5, comdat
; ---
$any = comdat any
$largest = comdat any
$same = comdat exactmatch
$new = comdat any
@any = global i32 2, comdat
@lost = global i32 2, comdat($any)
@largest = linkonce_odr global i64 2, comdat
@same = global i32 5, comdat
@new = linkonce_odr global i32 2, comdat
@guard = linkonce_odr global i32 2, comdat($new)
@user = global ptr @new
