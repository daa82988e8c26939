; Bytes that are stored as one type and loaded as another become a bitcast.
; RUN: sinter opt --passes=sroa %s | FileCheck %s
; CHECK-LABEL: define i32 @f
; CHECK-NEXT:    [[BITS:%.*]] = bitcast float %x to i32
; CHECK-NEXT:    ret i32 [[BITS]]
target datalayout = "A5"
define i32 @f(float %x) {
  %temp = alloca [8 x i8], addrspace(5)
  %bytes = bitcast [8 x i8] addrspace(5)* %temp to i8 addrspace(5)*
  %at = getelementptr i8, i8 addrspace(5)* %bytes, i32 4
  %float = bitcast i8 addrspace(5)* %at to float addrspace(5)*
  store float %x, float addrspace(5)* %float
  %int = addrspacecast i8 addrspace(5)* %at to i32*
  %y = load i32, i32* %int
  ret i32 %y
}
