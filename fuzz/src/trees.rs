//! Any text is read as Newick, NEXUS, TreeMix's output or lavaan's syntax, or refused.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for draft in gltm_tree::format::parse(text).unwrap_or_default() {
        _ = draft.network().map(|network| network.to_string()).map_err(|fault| fault.to_string());
    }
});
