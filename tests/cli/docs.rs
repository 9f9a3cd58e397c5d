//! `docs`, and the messages that point to it.

use std::fs;

use crate::support::*;

/// The name and text of each page.
fn pages() -> Vec<(String, String)> {
    let pages = manual::pages().into_iter();
    pages
        .map(|(path, text)| (path.file_stem().unwrap().display().to_string(), text))
        .collect()
}

fn page_names() -> Vec<String> {
    pages().into_iter().map(|(name, _)| name).collect()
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
    for (name, page) in pages() {
        assert!(list.contains(&format!("\n  {name} ")), "{list}");
        assert_eq!(elsewhere.run(&["docs", &name]).quiet().stdout, page);
    }
    let (guides, reference) = list.split_once("\nReference\n").unwrap();
    assert!(guides.contains("  Installing the plugin\n"), "{list}");
    assert!(reference.contains("  Diagnostics\n"), "{list}");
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
            let is_placeholder = name == "PAGE" || name == "{name}";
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
fn an_unknown_setting_points_to_the_manual() {
    let tree = Tree::new(&[(".argocd-dag.yaml", "zzzzzz: 1\n")]);
    tree.run(&["plan"]).fails(&["`argocd-dag docs settings`"]);
}

#[test]
fn each_help_has_its_examples_before_its_flags_and_ends_with_a_page() {
    let tree = Tree::new(&[]);
    let commands = "help render plan graph explain check migrate status sync controller extension";
    for command in commands.split(' ') {
        let help = match command {
            "help" => tree.run(&["--help"]),
            _ => tree.run(&[command, "--help"]),
        };
        let help = help.quiet().stdout;
        let (start, rest) = help.split_once("\nUsage: ").unwrap();
        assert!(start.contains("\nExamples:\n"), "{help}");
        assert!(rest.contains("`argocd-dag docs`"), "{help}");
        let (_, page) = rest.rsplit_once("`argocd-dag docs ").unwrap();
        tree.run(&["docs", page.split('`').next().unwrap()]).quiet();
    }
}
