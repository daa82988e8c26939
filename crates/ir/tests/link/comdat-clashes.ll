; CHECK: error: the two comdats `$c` cannot be merged: their selection kinds differ
; CHECK: error: the two comdats `$c` cannot be merged: their sizes differ
; CHECK: error: the two comdats `$exact` cannot be merged: their contents differ
$c = comdat samesize
$exact = comdat exactmatch
@c = global i32 1, comdat
@exact = global i32 1, comdat
; ---
$c = comdat any
@c = global i32 1, comdat
; ---
$c = comdat samesize
@c = global i64 1, comdat
; ---
$exact = comdat exactmatch
@exact = global i32 2, comdat
