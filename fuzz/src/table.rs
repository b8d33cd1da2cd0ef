//! Any text is read as a table or refused. The first byte chooses the options.

#![no_main]

use gltm_io::{Input, Reading};
use gltm_stats::SILENT;

/// Binary formats go to other projects' parsers.
fn is_ours(bytes: &[u8]) -> bool {
    Input::bytes("", bytes).read_text().is_ok()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((options, text)) = bytes.split_first().filter(|(_, text)| is_ours(text)) else {
        return;
    };
    let reading = Reading {
        header: options & 3 == 3,
        transpose: options & 12 == 12,
        counts: options & 48 == 48,
        table: (options & 192 == 192).then_some(2),
        ..Reading::default()
    };
    let frame = Input::bytes("table", text).into_frame();
    let read =
        frame.table(&reading).and_then(|table| table.read(&table.measurements(), &[], SILENT));
    _ = read.map_err(|fault| fault.to_string());
});
