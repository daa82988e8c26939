source_filename = "rare-forms.c"

module asm "nop"
module asm ".text"

%0 = type { i8 }
%empty = type {}

$group = comdat nodeduplicate

@wide = global i200 -803469022129495137770981046170581301261101496891396417650688, section ".data", partition "part", comdat($group), align 4294967296
@model = thread_local(localexec) global %0 zeroinitializer, code_model "large", no_sanitize_address, sanitize_address_dyninit #0
@table = constant [2 x ptr] [ptr blockaddress(@jumps, %one), ptr getelementptr inbounds inrange(-8, 8) ([2 x ptr], ptr @table, i64 0, i64 1)]
@signed = global ptr ptrauth (ptr @table, i32 1, i64 77)
@local = global [2 x ptr] [ptr dso_local_equivalent @jumps, ptr no_cfi @jumps]
@sum = global i64 add nuw (i64 ptrtoint (ptr getelementptr nuw (i8, ptr @table, i64 3) to i64), i64 ptrtoaddr (ptr @sum to i64))
@floats = global { x86_fp80, fp128, ppc_fp128, [2 x bfloat], <2 x i1>, %empty } { x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000001, [2 x bfloat] [bfloat 0xR0001, bfloat 0xR8000], <2 x i1> <i1 true, i1 false>, %empty zeroinitializer }
@long = global <300 x i16> splat (i16 3)

@other = hidden unnamed_addr alias i8, getelementptr (i8, ptr @table, i64 1)

@picked = ifunc void (), ptr @resolver

define ptr @resolver() prefix i32 1 prologue i8 -112 {
  ret ptr null
}

define void @jumps(ptr %to, ptr dead_on_return captures(address, ret: address, provenance) initializes((0, 4), (8, 12)) %out, i128 range(i128 -5, 18446744073709551616) %n, ...) #1 gc "shadow-stack" {
  %list = alloca inalloca i8, i128 %n, align 2147483648, addrspace(3)
  %next = va_arg ptr %to, i32
  call void asm sideeffect alignstack inteldialect "nop", "r"(i32 %next)
  call void asm sideeffect alignstack inteldialect "nop", "r"(ptr %to)
  call void @takes(<vscale x 4 x i32> splat (i32 1), target("spirv.Image", void, 1, 0) poison) [ "deopt"(i32 %next, i8 1), "plain"(), "note"(metadata !"text") ]
  %read = call i64 @llvm.read_register.i64(metadata !0)
  fence syncscope("singlethread") acquire
  %swapped = cmpxchg weak volatile ptr %to, i32 0, i32 %next syncscope("agent") acq_rel monotonic, align 8
  callbr void asm "", "!i"()
          to label %ask [label %one]

ask:                                              ; preds = %0
  indirectbr ptr %to, [label %one, label %two]

one:                                              ; preds = %ask, %0
  %early = fadd fast float 2.000000e+00, 1.000000e+00
  br label %two

two:                                              ; preds = %dead, %one, %ask
  unreachable

dead:                                             ; preds = %dead
  %user = select nnan i1 %test, float %late, float 0.000000e+00
  %test = fcmp ninf olt float %late, %user
  %late = freeze float %user
  switch i128 %n, label %dead [
    i128 18446744073709551616, label %two
  ]
}

declare void @takes(<vscale x 4 x i32>, target("spirv.Image", void, 1, 0))

; Function Attrs: allockind("alloc,zeroed") allocsize(0,1) memory(read, errnomem: write, target_mem1: none) alignstack(16) uwtable(sync) vscale_range(2,8)
declare nofpclass(nan pinf) float @sized(i32, i32 allocalign) #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(read)
declare i64 @llvm.read_register.i64(metadata) #3

attributes #0 = { "kind"="data" }
attributes #1 = { "bare" }
attributes #2 = { allockind("alloc,zeroed") allocsize(0,1) memory(read, errnomem: write, target_mem1: none) alignstack=16 uwtable(sync) vscale_range(2,8) }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(read) }

!0 = !{!"sp"}
