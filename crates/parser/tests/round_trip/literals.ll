
@payload = constant float 0xFFFC000020000000
@signalling = constant [2 x double] [double 0x7FF0000000000001, double -0.000000e+00]
@tiny = constant { half, bfloat, float } { half 0xH8001, bfloat 0xR7F81, float 0x36B0000000000000 }
@long = constant { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK4000C90FDAA22168C235, fp128 0xL00000000000000017FFF000000000000, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@wide = constant { i1, i65, i256 } { i1 true, i65 -18446744073709551615, i256 1606938044258990275541962092341162602522202993782792835301377 }
@"\FE" = constant [5 x i8] c"a\00\FF\22\\"
@"\FF" = constant [2 x i8] zeroinitializer

!names = !{!0}

!0 = !{!"\00\80", !"\00\81"}
