define i32 @diamond(i1 %c) {
entry:
  %early = add i32 %late, 1 ; error: `%late` is not defined on every path
  %late = add i32 %late, 1 ; error: only a phi may use its own result
  br i1 %c, label %left, label %join
left:
  %one = add i32 0, 1
  br label %join
join:
  %good = phi i32 [ %one, %left ], [ 0, %entry ]
  %crossed = phi i32 [ 0, %left ], [ %one, %entry ] ; error: `%one` is not defined on every path
  %short = phi i32 [ 0, %left ] ; error: lacks an entry for an edge from `%entry`
  %long = phi i32 [ 0, %left ], [ 0, %entry ], [ 0, %join ] ; error: an entry for `%join` with no edge
  %sum = add i32 %good, %one ; error: `%one` is not defined on every path
  %after = phi i32 [ 0, %left ], [ 0, %entry ] ; error: phis must come first
  ret i32 %sum
}

define void @cases(i32 %n) {
entry:
  switch i32 %n, label %exit [ i32 1, label %exit i32 1, label %again ] ; error: listed twice
again:
  br label %entry ; error: the entry block cannot be jumped to
exit:
  %both = phi i32 [ 0, %entry ], [ 1, %entry ] ; error: different values for `%entry`
  ret void
}

define void @anything_goes_where_nothing_leads() {
entry:
  ret void
dead:
  %cycle = add i32 %cycle, %later
  %later = add i32 0, 1
  br label %dead
}
