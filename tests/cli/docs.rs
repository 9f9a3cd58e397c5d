//! `docs`, and the messages that point to it.

use std::fs;

use crate::support::*;

fn page_names() -> Vec<String> {
    let files = fs::read_dir(project("docs")).unwrap();
    let files = files.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    files
        .filter_map(|file| Some(file.strip_suffix(".md")?.to_owned()))
        .collect()
}

/// Each file of the program, without its comments and tests, and with its strings on one line.
fn program_texts() -> Vec<(String, String)> {
    let mut texts = Vec::new();
    let entries = walkdir::WalkDir::new(project("src")).into_iter();
    for entry in entries.filter_entry(|entry| entry.path().file_stem() != Some("tests".as_ref())) {
        let path = entry.unwrap().into_path();
        let comment = match path.extension().and_then(|extension| extension.to_str()) {
            Some("rs" | "js") => "//",
            Some("yaml") => "#",
            _ => continue,
        };
        let file = fs::read_to_string(&path).unwrap();
        let code = file.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines: Vec<&str> = code
            .lines()
            .map(str::trim_start)
            .filter(|line| !line.starts_with(comment))
            .collect();
        let text = lines.join("\n").replace("\\\n", "");
        let text = text.replace("{PROGRAM}", "argocd-dag");
        texts.push((path.display().to_string(), text));
    }
    texts
}

#[test]
fn every_page_is_listed_and_printed_away_from_the_source() {
    let elsewhere = Tree::new(&[]);
    let list = elsewhere.run(&["docs"]).quiet().stdout;
    for name in page_names() {
        let page = fs::read_to_string(project(&format!("docs/{name}.md"))).unwrap();
        assert!(list.contains(&format!("\n  {name} ")), "{list}");
        assert_eq!(elsewhere.run(&["docs", &name]).quiet().stdout, page);
    }
    assert!(list.contains("  Installing the plugin\n"), "{list}");
    let linked = elsewhere.run(&["docs", "settings.md"]).quiet().stdout;
    assert!(linked.starts_with("# Settings"));
    let slip = elsewhere.run(&["docs", "setings"]);
    assert_eq!(slip.says(&["similar", "'settings'"]).code, Some(2));
}

#[test]
fn no_message_names_a_file_of_the_manual() {
    let names = page_names();
    for (path, text) in program_texts() {
        for name in names.iter().map(String::as_str).chain(["README"]) {
            let names_it = text.contains(&format!("{name}.md")) || text.contains(" docs/");
            assert!(!names_it, "{path} should say `argocd-dag docs {name}`");
        }
    }
}

#[test]
fn each_page_that_a_message_names_is_there() {
    let names = page_names();
    let mut checked = 0;
    for (path, text) in program_texts() {
        for rest in text.split("argocd-dag docs ").skip(1) {
            let name = rest.split(['`', ' ', '"']).next().unwrap();
            let is_placeholder = name == "PAGE";
            assert!(
                is_placeholder || names.iter().any(|one| one == name),
                "{path}: {name}"
            );
            checked += 1;
        }
    }
    assert!(checked >= 2);
}

#[test]
fn an_unknown_setting_and_the_help_point_to_the_manual() {
    let tree = Tree::new(&[(".argocd-dag.yaml", "zzzzzz: 1\n")]);
    tree.run(&["plan"]).fails(&["`argocd-dag docs settings`"]);
    for args in [&["--help"][..], &["graph", "--help"]] {
        assert!(tree.run(args).ok().stdout.contains("`argocd-dag docs`"));
    }
}
