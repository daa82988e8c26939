source_filename = "caf\C3\A9.c"
target datalayout = "e-p:64:64-i64:64-i128:128"
target triple = "x86_64-unknown-linux-gnu"

module asm "nop"
module asm "\09ret"

%0 = type { i8 }
%"two words" = type <{ %0, ptr }>
%Hidden = type opaque

$own = comdat any

$shared = comdat largest

@0 = private unnamed_addr constant [2 x i8] c"a\00", align 1
@own = linkonce_odr hidden global i32 1, section "data", partition "part", comdat, align 16, !note !0
@per_thread = thread_local(initialexec) global %"two words" <{ %0 { i8 1 }, ptr @0 }>, comdat($shared)
@plain_thread = dso_local thread_local externally_initialized global i8 0, code_model "large", no_sanitize_address #0
@maybe = extern_weak dllimport addrspace(3) global %Hidden
@huge = global [4294967295 x i64] zeroinitializer
@distance = global i64 sub (i64 ptrtoint (ptr getelementptr inbounds nuw inrange(-4, 8) (i8, ptr @own, i64 4) to i64), i64 ptrtoint (ptr @own to i64))
@wrapped = global [2 x ptr] [ptr dso_local_equivalent @resolve, ptr no_cfi @resolve]

@other_name = weak alias i32, ptr @own
@inside = alias i8, getelementptr (i8, ptr @own, i64 1)

@picked = ifunc void (), ptr @resolve

define internal ptr @resolve() section "text" align 32 gc "shadow-stack" prefix i32 7 prologue i8 -112 !note !0 {
  ret ptr null
}

; Function Attrs: allockind("alloc,zeroed") allocsize(0,1) memory(read, argmem: readwrite, errnomem: write) alignstack(8) uwtable(sync) vscale_range(1,4)
declare !note !0 protected noalias ptr @allocate(i64, i64 allocalign) local_unnamed_addr #1

declare range(i8 -3, 9) i8 @promises(ptr captures(address, ret: address, provenance) dereferenceable_or_null(12) initializes((0, 4), (8, 12)), ptr byval(%0) align 2 "key"="value")

attributes #0 = { "bss-section"="b" }
attributes #1 = { allockind("alloc,zeroed") allocsize(0,1) memory(read, argmem: readwrite, errnomem: write) alignstack=8 uwtable(sync) vscale_range(1,4) }

!\30list = !{!0}

!0 = distinct !{!0, null, !"a\22b", ptr @own, !1}
!1 = !{}
