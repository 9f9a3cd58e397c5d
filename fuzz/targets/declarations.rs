#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| argocd_dag::fuzz::declarations(text));
