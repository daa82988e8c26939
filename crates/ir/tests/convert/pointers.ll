; Pointers are `i8*` wherever they are stored, passed or merged, and are cast where they are used.
; LLVM: 14 7
; CHECK: %node = type { i32, i8* }
; CHECK: @first = addrspace(1) global %node { i32 1, i8* bitcast (i32* getelementptr inbounds ([2 x i32], [2 x i32]* @pair, i64 0, i64 1) to i8*) }
; CHECK: @llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 1, void ()* @set_up, i8* null }]
; CHECK: @second = alias i64, bitcast ([2 x i32]* @pair to i64*)
; LLVM14: define i32 @walk(%node* byval(%node) %copy, i8* %callee, i1 %which)
; LLVM7: define i32 @walk(%node* byval %copy, i8* %callee, i1 %which)
; CHECK: [[COPY:%.+]] = bitcast %node* %copy to i8*
; CHECK: %slot = alloca i32
; CHECK-NEXT: [[SLOT:%.+]] = bitcast i32* %slot to i8*
; CHECK: %link = getelementptr %node, %node* %copy, i64 0, i32 1
; CHECK-NEXT: %next = load i8*, i8** %link
; CHECK: call void @llvm.memcpy.p0i8.p1i8.i64(i8* %next, i8 addrspace(1)* bitcast (%node addrspace(1)* @first to i8 addrspace(1)*), i64 4, i1 false)
; CHECK: %either = phi i8* [ [[SLOT]], %entry ], [ [[COPY]], %other ]
; CHECK: [[CALLEE:%.+]] = bitcast i8* %callee to void (i8*)*
; CHECK-NEXT: call void [[CALLEE]](i8* %either)
; CHECK: [[NODE:%.+]] = bitcast i8* %either to %node*
; CHECK-NEXT: call i32 @walk(%node* byval{{.*}} [[NODE]], i8* bitcast (void ()* @set_up to i8*), i1 false)
; CHECK: call void asm "", "r"(i8* %either)
; CHECK: !0 = !{i32 (%node*, i8*, i1)* @walk}
%node = type { i32, ptr }
@pair = global [2 x i32] zeroinitializer
@first = addrspace(1) global %node { i32 1, ptr getelementptr inbounds ([2 x i32], ptr @pair, i64 0, i64 1) }
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @set_up, ptr null }]
@second = alias i64, ptr @pair

define void @set_up() {
  ret void
}

define i32 @walk(ptr byval(%node) %copy, ptr %callee, i1 %which) {
entry:
  %slot = alloca i32
  br i1 %which, label %other, label %join
other:
  %link = getelementptr %node, ptr %copy, i64 0, i32 1
  %next = load ptr, ptr %link
  call void @llvm.memcpy.p0.p1.i64(ptr %next, ptr addrspace(1) @first, i64 4, i1 false)
  br label %join
join:
  %either = phi ptr [ %slot, %entry ], [ %copy, %other ]
  call void %callee(ptr %either)
  %result = call i32 @walk(ptr byval(%node) %either, ptr @set_up, i1 false)
  call void asm "", "r"(ptr %either)
  ret i32 %result
}

!kernels = !{!0}
!0 = !{ptr @walk}
