source_filename = "llvm-23.c"
target triple = "x86_64-linux"

module asm(target_features: "+a", target_cpu: "b")
    "x"
    "y"
module asm
    "z"

@g = global b8 3, align 4
@h = global [2 x b8] c"\01\02"
@v = global <2 x float> splat (float 1.000000e+00)
@vi = global <2 x i32> splat (i32 7)
@vz = global <2 x i32> zeroinitializer
@vp = global <2 x ptr> splat (ptr null)
@vb = global <2 x b16> <b16 1, b16 2>
@f1 = global [10 x float] [float 1.000000e-01, float f0x3F333333, float f0x4996B438, float 1.401300e-45, float -inf, float -qnan, float +snan(0x1), float f0x3E53DCB1, float 1.200000e+01, float f0x4B800000]
@f2 = global [5 x double] [double 1.000000e-01, double f0x3FE6666666666666, double f0x4132D68700000000, double 4.940660e-324, double -nan(0x1)]
@f3 = global [5 x half] [half 9.997550e-02, half 1.000000e+00, half +snan(0x1), half 6.550400e+04, half 3.332520e-01]
@f4 = global [3 x fp128] [fp128 1.000000e-01, fp128 1.000000e+00, fp128 f0x3FFF0000000000000000000000000001]
@f5 = global [4 x x86_fp80] [x86_fp80 1.000000e-01, x86_fp80 1.000000e+00, x86_fp80 f0x3FFF8000000000000001, x86_fp80 +nan(0x5)]
@f6 = global [4 x ppc_fp128] [ppc_fp128 f0xBC5999999999999A3FB999999999999A, ppc_fp128 1.000000e+00, ppc_fp128 f0x00000000000000013FF0000000000000, ppc_fp128 +qnan]
@f7 = global [2 x bfloat] [bfloat 1.000980e-01, bfloat -0.000000e+00]

; Function Attrs: flatten noipa nooutline denormal_fpenv(preservesign|dynamic, float: positivezero|ieee) memory(argmem: read, target_mem: write)
define void @a(ptr dead_on_return %p, ptr dead_on_return(8) %q, i32 %i) #0 align 8 prefalign(32) gc "x" {
  %x = atomicrmw fmaximumnum ptr %p, float 1.000000e+00 seq_cst, align 4
  %y = atomicrmw fminimumnum ptr %p, float 1.000000e+00 seq_cst, align 4
  %z = atomicrmw volatile elementwise fadd ptr %p, <2 x float> zeroinitializer monotonic, align 8
  %u = uitofp nsz nneg i32 %i to float
  %s = sitofp nnan i32 %i to float
  br label %l

l:                                                ; preds = %m, %l, %0
  br i1 true, label %l, label %m

m:                                                ; preds = %m, %l
  switch i32 %i, label %l [
    i32 1, label %m
  ]
}

; Function Attrs: denormal_fpenv(dynamic) memory(read, target_mem0: write)
declare void @b() #1

; Function Attrs: denormal_fpenv(float: preservesign) memory(argmem: read)
declare void @d() #2

attributes #0 = { flatten noipa nooutline denormal_fpenv(preservesign|dynamic, float: positivezero|ieee) memory(argmem: read, target_mem: write) }
attributes #1 = { denormal_fpenv(dynamic) memory(read, target_mem0: write) }
attributes #2 = { denormal_fpenv(float: preservesign) memory(argmem: read) "uniform-work-group-size" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!n = !{!3, !4}

!0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 77, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: NoDebug, sdk: "s", dialect: DW_LLVM_LANG_DIALECT_tile)
!1 = !DIFile(filename: "a", directory: "b")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "x", scope: !0, file: !1, line: 55, size: 32, align: 16, dataSize: 17, encoding: DW_ATE_float, num_extra_inhabitants: 9, flags: DIFlagPublic)
!4 = !DIFixedPointType(name: "x", scope: !0, file: !1, line: 55, size: 32, align: 16, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -3, denominator: -7)
