//! Any text is read as a matrix or refused.

#![no_main]

use gltm_io::{Input, Reading};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let frame = Input::bytes("matrix", format!("\n{text}")).into_frame();
    _ = frame.matrix(&Reading::default()).map_err(|fault| fault.to_string());
});
