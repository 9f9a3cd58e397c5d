//! Lists the pages of the manual, which `argocd-dag docs` prints.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=docs");
    let mut names = Vec::new();
    for entry in fs::read_dir("docs")? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        // An editor's lock file has a dot first.
        if let Some(name) = file.strip_suffix(".md")
            && !name.starts_with('.')
        {
            names.push(name.to_owned());
        }
    }
    names.sort();

    let mut pages = String::new();
    for name in names {
        let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/docs/", {name:?}, ".md")"#);
        pages += &format!("Page {{ name: {name:?}, text: include_str!({path}) }},\n");
    }
    let out = env::var_os("OUT_DIR").expect("Cargo sets it");
    fs::write(Path::new(&out).join("pages.rs"), format!("&[\n{pages}]\n"))
}
