@narrowed = global i64 ptrtoint (i32 1 to i64) ; error: `ptrtoint` cannot turn `i32` into `i64`

define void @arithmetic(i32 %i, float %f, <2 x i32> %v, ptr %p) {
  %a = add float %f, %f ; error: must be an integer or a vector of them
  %b = fmul i32 %i, %i ; error: must be a float or a vector of them
  %c = icmp eq float %f, %f ; error: an integer, a pointer
  %d = icmp eq <2 x i32> %v, %v
  %e = select i32 %i, i32 %i, i32 %i ; error: the condition has type `i32`, but must have `i1`
  %g = select <2 x i1> %d, i32 %i, i32 %i ; error: the same number of lanes
  %h = select nnan i1 true, i32 %i, i32 %i ; error: `nnan` cannot stand
  ret void
}

define i32 @casts(i32 %i, <2 x i32> %v, ptr %p) {
  %a = zext i32 %i to i32 ; error: cannot turn `i32` into `i32`
  %b = bitcast <2 x i32> %v to double
  %c = bitcast i32 %i to double ; error: cannot turn
  %d = bitcast ptr %p to ptr addrspace(1) ; error: cannot turn
  %e = addrspacecast ptr %p to ptr ; error: cannot turn
  %f = sext <2 x i32> %v to i64 ; error: cannot turn
  ret double %b ; error: what is returned has type `double`, but must have `i32`
}

define void @vectors(<2 x i32> %v, { i32, i8 } %pair, ptr %p) {
  %a = shufflevector <2 x i32> %v, <2 x i32> %v, <3 x i32> <i32 0, i32 3, i32 poison>
  %b = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 4> ; error: the mask
  %c = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> %v ; error: the mask
  %d = insertelement <2 x i32> %v, i8 1, i32 0 ; error: the new lane has type `i8`
  %e = insertvalue { i32, i8 } %pair, i32 1, 1 ; error: the new member has type `i32`
  %f = getelementptr i8, ptr %p, <2 x i32> %v
  ret void
}
