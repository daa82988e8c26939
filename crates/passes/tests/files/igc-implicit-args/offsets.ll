; Buffers get the offsets that the module asks for; images, local pointers and scalars get none.
; RUN: sinter opt -passes='igc-add-implicit-args' %s | FileCheck %s
; RUN: sinter opt -opaque-pointers -passes='igc-add-implicit-args' %s | FileCheck %s

; CHECK: %n, i32 %bufferOffset, i32 %bufferOffset1, i32 %bindlessOffset, i32 %bindlessOffset2)
define void @k(i8 addrspace(1)* %image, i8 addrspace(1)* %out, i8 addrspace(2)* %table, i8 addrspace(3)* %tile, i32 %n) {
  ret void
}

; CHECK: !{!"explicit_arg_num", i32 1}
; CHECK: !{!"explicit_arg_num", i32 2}
!IGCMetadata = !{!1}
!1 = !{!"ModuleMD", !2, !3}
!2 = !{!"compOpt", !{!"HasBufferOffsetArg", i1 true}, !{!"UseBindlessMode", i1 true}, !{!"UseLegacyBindlessMode", i1 false}}
!3 = !{!"FuncMD", !{!"FuncMDMap[0]", null}, !{!"FuncMDValue[0]"}, !4, !5}
!4 = !{!"FuncMDMap[1]", void (i8 addrspace(1)*, i8 addrspace(1)*, i8 addrspace(2)*, i8 addrspace(3)*, i32)* @k}
!5 = !{!"FuncMDValue[1]", !{!"m_OpenCLArgBaseTypes", !{!"m_OpenCLArgBaseTypesVec[0]", !"image2d_array_ro_t"}}}

!igc.functions = !{!0}
!0 = !{void (i8 addrspace(1)*, i8 addrspace(1)*, i8 addrspace(2)*, i8 addrspace(3)*, i32)* @k, !{!{!"function_type", i32 0}}}
