; The last name wins, and the capability joins the module's other settings.
; RUN: sinter opt -S -passes=igc-handle-spirv-decoration-metadata %s | FileCheck %s
; CHECK:     @shared = {{.*}} #0
; CHECK:     attributes #0 = { "host_var_name"="second" }
; CHECK-DAG: = !{!"ModuleMD", {{![0-9]+, ![0-9]+}}}
; CHECK-DAG: = !{!"globalVariableDecorationsINTEL", i1 true}
; CHECK-DAG: = !{!"other", i32 1}
@shared = addrspace(1) global i32 0, !spirv.Decorations !0

!IGCMetadata = !{!1}
!0 = !{!{i32 6188, i32 0, !"first"}, !{i32 6147, i32 1, !"second"}}
!1 = !{!"ModuleMD", !{!"other", i32 1}}
