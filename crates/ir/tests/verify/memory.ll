%opaque = type opaque

define void @accesses(ptr %p, i64 %n) {
  %a = alloca %opaque, align 4 ; error: a type with a size
  %b = load i32, i64 %n, align 4 ; error: must be a pointer
  %c = load atomic i32, ptr %p release, align 4 ; error: cannot be `release`
  %d = load atomic i24, ptr %p acquire, align 4 ; error: cannot be accessed atomically
  store atomic float 1.000000e+00, ptr %p release, align 4
  fence monotonic ; error: cannot be `monotonic`
  %e = cmpxchg ptr %p, i32 0, i32 1 acq_rel release, align 4 ; error: cannot be `release`
  %f = cmpxchg ptr %p, i32 0, i32 1 acq_rel acquire, align 4
  %g = atomicrmw fadd ptr %p, i32 1 monotonic, align 4 ; error: must be a float
  ret void
}
