; A missing level comes from the default, and of two controls for a level the later wins.
; RUN: sinter opt -S -passes='igc-handle-spirv-decoration-metadata<store-cache-default=2>' %s 2>&1 | FileCheck %s
; RUN: sinter opt -S -passes='igc-handle-spirv-decoration-metadata<load-cache-default=1;no-warnings>' %s | FileCheck %s --check-prefix QUIET
; CHECK:      warning: Unsupported cache controls configuration requested. Applying default configuration.
; CHECK:      load i32, ptr %p, align 4, !lsc.cache.ctrl [[LOAD:![0-9]+]]
; CHECK-NEXT: store ptr %q, ptr %p, align 8, !lsc.cache.ctrl [[STORE:![0-9]+]]
; CHECK-NEXT: load i32, ptr %q, align 4{{$}}
; CHECK-DAG:  [[LOAD]] = !{i32 7}
; CHECK-DAG:  [[STORE]] = !{i32 4}
; QUIET:      define
; QUIET-NOT:  lsc.cache.ctrl
define void @f(ptr %p, ptr %q) !spirv.ParameterDecorations !{!0, !1} {
  %a = load i32, ptr %p, align 4
  store ptr %q, ptr %p, align 8
  %b = load i32, ptr %q, align 4
  ret void
}

!IGCMetadata = !{!2}
!0 = !{!{i32 6442, i32 0, i32 0}, !{i32 6442, i32 0, i32 3}, !{i32 6442, i32 2, i32 0}, !{i32 6443, i32 0, i32 1}}
!1 = !{!{i32 6442, i32 1, i32 3}}
!2 = !{!"ModuleMD", !{!"compOpt", !{!"LoadCacheDefault", i32 4}}}
