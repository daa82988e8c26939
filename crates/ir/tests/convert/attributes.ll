; Attributes get their older spelling, or go if they only inform.
; LLVM: 7 15 21
; LLVM7: declare i32 @f(i8* nocapture, i8*, i8* align 4) #0
; LLVM7: #0 = { argmemonly nounwind readonly uwtable "denormal-fp-math-f32"="preserve-sign,preserve-sign" "null-pointer-is-valid"="true" "uniform-work-group-size"="true" }
; LLVM7: #1 = { inaccessiblememonly writeonly }
; LLVM15: declare noundef i32 @f(ptr nocapture, ptr, ptr align 4) #0
; LLVM21: declare noundef range(i32 0, 4) i32 @f(ptr captures(none), ptr captures(address), ptr align 4) #0
; LLVM21: #1 = { memory(inaccessiblemem: write) }
declare noundef range(i32 0, 4) i32 @f(ptr captures(none), ptr captures(address), ptr dead_on_return(4) align 4) #0
declare void @g() memory(target_mem: write)
attributes #0 = { nounwind null_pointer_is_valid nooutline denormal_fpenv(float: preservesign) memory(argmem: read) uwtable(sync) "uniform-work-group-size" }
