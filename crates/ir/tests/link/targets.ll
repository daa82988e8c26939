; The first triple and layout that are stated hold.
; CHECK: warning: the triple `nvptx64-nvidia-cuda` differs from `nvptx64--`, which is kept
; CHECK: warning: the data layout `e-i64:32` differs from `e-i64:64`, which is kept
; CHECK: error: a module for `amdgcn-amd-amdhsa` cannot be linked into one for `nvptx64--`
; CHECK: error: a module for `nvptx-unknown-unknown` cannot be linked
; CHECK: target triple = "nvptx64--"
; CHECK: module asm "first"
; CHECK: module asm "second"
module asm "first"
; ---
target datalayout = "e-i64:64"
target triple = "nvptx64--"
; ---
target triple = "nvptx64-unknown-unknown"
module asm "second"
; ---
target datalayout = "e-i64:32"
target triple = "nvptx64-nvidia-cuda"
; ---
target triple = "amdgcn-amd-amdhsa"
; ---
target triple = "nvptx-unknown-unknown"
