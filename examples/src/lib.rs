//! The manual's Rust snippets, as doc tests. The example programs are beside this folder.

macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../", $file))]
            struct $name;
        )*

        #[cfg(test)]
        const TESTED: &[&str] = &[$($file),*];
    };
}

pages! {
    Readme: "README.md",
    Bitcode: "docs/bitcode.md",
    BuildingKernels: "docs/building-kernels.md",
    Embedding: "docs/embedding.md",
    Fusion: "docs/fusion.md",
    ImplicitArgs: "docs/implicit-args.md",
    Interpreter: "docs/interpreter.md",
    Linking: "docs/linking.md",
    Nvvm: "docs/nvvm.md",
    Runtime: "docs/runtime.md",
    Testing: "docs/testing.md",
    Versions: "docs/versions.md",
}

#[test]
fn every_page_with_rust_in_it_is_listed() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs")).unwrap() {
        let entry = entry.unwrap();
        let page = format!("docs/{}", entry.file_name().display());
        let has_rust = page.ends_with(".md") && std::fs::read_to_string(entry.path()).unwrap().contains("```rust");
        assert!(!has_rust || TESTED.contains(&page.as_str()), "the snippets of {page} are not compiled");
    }
}
