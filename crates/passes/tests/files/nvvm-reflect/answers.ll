; The module's own settings answer, unless options do, and the code for other answers goes.
; RUN: sinter opt --passes=nvvm-reflect %s | FileCheck %s --check-prefixes=CHECK,OWN
; RUN: sinter opt --passes=nvvm-reflect<no-ftz;arch=75;no-prec-sqrt> %s | FileCheck %s --check-prefixes=CHECK,GIVEN
@ftz = private constant [11 x i8] c"__CUDA_FTZ\00"
@arch = private addrspace(4) constant [12 x i8] c"__CUDA_ARCH\00"
@sqrt = private constant [17 x i8] c"__CUDA_PREC_SQRT\00"
@other = private constant [6 x i8] c"other\00"
declare i32 @__nvvm_reflect(i8*)
declare float @flushing(float)
declare float @exact(float)

; CHECK-LABEL: @choose(
; OWN-NOT: @exact
; OWN: call float @flushing
; OWN-NOT: @exact
; GIVEN-NOT: @flushing
; GIVEN: call float @exact
define float @choose(float %x) {
  %asked = call i32 @__nvvm_reflect(i8* getelementptr ([11 x i8], [11 x i8]* @ftz, i32 0, i32 0))
  %flushes = icmp ne i32 %asked, 0
  br i1 %flushes, label %yes, label %no
yes:
  %a = call float @flushing(float %x)
  ret float %a
no:
  %b = call float @exact(float %x)
  ret float %b
}

; CHECK-LABEL: @sum(
; OWN-NEXT: ret i32 901
; GIVEN-NEXT: ret i32 750
define i32 @sum() "target-cpu"="sm_90a" {
  %a = call i32 @__nvvm_reflect(i8* addrspacecast (i8 addrspace(4)* getelementptr ([12 x i8], [12 x i8] addrspace(4)* @arch, i32 0, i32 0) to i8*))
  %b = call i32 @__nvvm_reflect(i8* bitcast ([17 x i8]* @sqrt to i8*))
  %c = call i32 @__nvvm_reflect(i8* bitcast ([6 x i8]* @other to i8*))
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}

!llvm.module.flags = !{!0}
!0 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
