//! Reading only what a link needs.

use sinter_bitcode::{Lazy, read};
use sinter_ir::{LinkOptions, Module};

use crate::{encoded, parsed};

const LIBRARY: &str = r#"
$pair = comdat any
@table = internal constant [1 x ptr] [ptr @through_table]
@unused_table = constant [1 x ptr] [ptr @unused]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @set_up, ptr null }]
@other_name = alias void (), ptr @aliased

define void @wanted() {
  %callee = load ptr, ptr @table
  call void %callee(), !callees !0
  call void @first_of_pair()
  call void @other_name()
  ret void
}
define internal void @through_table() { ret void }
define internal void @through_metadata() { ret void }
define linkonce void @first_of_pair() comdat($pair) { ret void }
define linkonce void @second_of_pair() comdat($pair) { ret void }
define void @aliased() { ret void }
define internal void @set_up() { ret void }
define i64 @unused() { ret i64 81985529216486895 }

!kernels = !{!1, !2}
!0 = !{ptr @through_metadata}
!1 = !{ptr @wanted, !"first"}
!2 = !{ptr @unused, !"second"}
"#;

fn program() -> Module {
    parsed("define void @main() { call void @wanted()  ret void }  declare void @wanted()")
}

fn linked(library: &Module) -> String {
    let (mut program, mut options) = (program(), LinkOptions::default());
    options.only_needed = true;
    program.link(library, &options).unwrap();
    program.verify().unwrap();
    program.to_string()
}

#[test]
fn the_needed_part_links_as_the_whole_does() {
    let bytes = encoded(LIBRARY);
    let needed = Lazy::open(&bytes).unwrap().read_needed_by(&program()).unwrap();
    needed.verify().unwrap();
    assert_eq!((needed.find_global("unused"), needed.find_global("unused_table")), (None, None));
    assert_eq!(linked(&needed), linked(&read(&bytes).unwrap()));
    assert!(linked(&needed).contains("@second_of_pair()"));
}

#[test]
fn a_body_that_is_not_needed_is_not_decoded() {
    // Only the last body differs between the two, in the bytes of its constant.
    let (mut bytes, other) = (encoded(LIBRARY), encoded(LIBRARY.replace("81985529216486895", "91985529216486895")));
    let differs = bytes.iter().zip(&other).position(|(own, other)| own != other).unwrap();
    bytes[differs..differs + 12].fill(0xFF);
    assert!(read(&bytes).is_err());
    let library = Lazy::open(&bytes).unwrap();
    for library in [library.clone(), library] {
        assert!(linked(&library.read_needed_by(&program()).unwrap()).contains("define void @wanted()"));
    }
}
