; A pointer that comes from undef alone can meet pointers of two spaces.
; RUN: sinter opt --passes=infer-address-spaces %s | FileCheck %s
; CHECK: store i32 1, ptr addrspace(1)
; CHECK: store i32 3, ptr addrspace(3)
target triple = "nvptx64"
define void @f(ptr addrspace(1) %global, ptr addrspace(3) %local, i1 %c) {
  %nowhere = getelementptr i32, ptr undef, i64 1
  %g = addrspacecast ptr addrspace(1) %global to ptr
  %l = addrspacecast ptr addrspace(3) %local to ptr
  %first = select i1 %c, ptr %g, ptr %nowhere
  %second = select i1 %c, ptr %l, ptr %nowhere
  store i32 1, ptr %first
  store i32 3, ptr %second
  ret void
}
