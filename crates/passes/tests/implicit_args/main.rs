//! What file tests cannot show of the implicit-argument lowerings.

mod errors;
mod graphs;
mod hidden;

use sinter_ir::Module;

#[track_caller]
fn parse(text: &str) -> Module {
    let module = sinter_parser::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    module.verify().unwrap_or_else(|error| panic!("{error}\n{text}"));
    module
}
