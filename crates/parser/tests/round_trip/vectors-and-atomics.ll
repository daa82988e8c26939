
define <vscale x 4 x i32> @scalable(<vscale x 4 x i32> %v, <vscale x 4 x ptr> %places) {
  %spread = shufflevector <vscale x 4 x i32> %v, <vscale x 4 x i32> poison, <vscale x 4 x i32> zeroinitializer
  %next = getelementptr i32, <vscale x 4 x ptr> %places, i64 1
  %sum = add nuw nsw <vscale x 4 x i32> %spread, splat (i32 3)
  ret <vscale x 4 x i32> %sum
}

define <2 x i1> @flags(<2 x i16> %a, i64 %b, double %c, target("spirv.Image", void, 1, 0) %image) {
  %same = shufflevector <2 x i16> %a, <2 x i16> <i16 1, i16 poison>, <2 x i32> <i32 1, i32 1>
  %both = or disjoint <2 x i16> %same, splat (i16 -2)
  %narrow = trunc nuw nsw i64 %b to i3
  %wide = zext nneg i3 %narrow to i129
  %half = fptrunc fast double %c to bfloat
  %minus = fneg reassoc nsz arcp contract afn bfloat %half
  %frozen = freeze i129 %wide
  %less = icmp samesign ult <2 x i16> %both, %a
  ret <2 x i1> %less
}

define i32 @atomics(ptr addrspace(1) %p, i8 %count) {
  %room = alloca { i8, [2 x i32] }, i8 %count, align 8, addrspace(5)
  %old = load atomic volatile i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  store atomic i32 %old, ptr addrspace(1) %p release, align 8
  fence syncscope("singlethread") seq_cst
  %most = atomicrmw volatile fmax ptr addrspace(1) %p, float 1.000000e+00 monotonic, align 4
  %pair = cmpxchg weak volatile ptr addrspace(1) %p, i32 0, i32 1 acq_rel monotonic, align 4
  %again = insertvalue { i32, i1 } %pair, i1 true, 1
  %found = extractvalue { i32, i1 } %again, 0
  ret i32 %found
}
