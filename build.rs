//! Lists the pages of the manual, which `argocd-dag docs` prints.

use std::path::Path;
use std::{env, fs, io};

/// The directories under `docs`. A page's name must be unique among them all.
const DIRECTORIES: [&str; 3] = ["", "guides", "reference"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=docs");
    let mut pages = String::new();
    for directory in DIRECTORIES {
        for name in page_names(&Path::new("docs").join(directory))? {
            let file = format!("/docs/{directory}/{name}.md");
            let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), {file:?}))"#);
            pages +=
                &format!("Page {{ directory: {directory:?}, name: {name:?}, text: {text} }},\n");
        }
    }
    let out = env::var_os("OUT_DIR").expect("Cargo sets it");
    fs::write(Path::new(&out).join("pages.rs"), format!("&[\n{pages}]\n"))
}

fn page_names(directory: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(directory)? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        // An editor's lock file has a dot first.
        if let Some(name) = file.strip_suffix(".md")
            && !name.starts_with('.')
        {
            names.push(name.to_owned());
        }
    }
    names.sort();
    Ok(names)
}
