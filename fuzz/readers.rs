//! Compiles roadtest's readers on their own, so that fuzzing needs no public item and none of the network code.

#[allow(dead_code, unused_imports, reason = "the rest of roadtest uses them")]
#[path = "../src/formats/mod.rs"]
mod formats;

macro_rules! export {
    ($($family:ident),*) => {$(
        pub fn $family(bytes: &[u8]) {
            formats::exercise::$family(bytes);
        }
    )*};
}

export!(answer, header, mail, openapi, page, prose, site_file);
