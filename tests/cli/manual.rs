//! The examples in the README and the manual are true, and their links lead somewhere.

use std::path::PathBuf;

use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir(project("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([project("README.md")]);
    paths
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn run_in_project(arguments: &str) -> Run {
    run(
        dag(&arguments.split_whitespace().collect::<Vec<_>>()).current_dir(project("")),
        None,
    )
}

/// A `console` block is one command and what it prints, where a line of `…` stands for any text.
#[test]
fn each_command_prints_what_the_page_shows() {
    let mut checked = 0;
    for (path, page) in pages() {
        for block in blocks(&page, "console") {
            let (command, shown) = block
                .strip_prefix("$ argocd-dag ")
                .unwrap()
                .split_once('\n')
                .unwrap();
            let done = run_in_project(command);
            let printed = done.stderr + &done.stdout;
            let rest = shown.split("…\n").try_fold(printed.as_str(), |rest, part| {
                Some(rest.split_once(part)?.1)
            });
            let is_whole =
                rest.is_some_and(|rest| rest.trim().is_empty() || shown.ends_with("…\n"));
            assert!(
                is_whole,
                "{}: `{command}` prints:\n{printed}",
                path.display()
            );
            checked += 1;
        }
    }
    assert!(checked >= 5);
}

#[test]
fn the_readmes_first_command_renders_its_example() {
    let readme = std::fs::read_to_string(project("README.md")).unwrap();
    let example = std::fs::read_to_string(project("examples/shop/shop.yaml")).unwrap();
    assert!(example.contains(blocks(&readme, "yaml").next().unwrap()));
    let command = blocks(&readme, "sh")
        .next()
        .unwrap()
        .split('#')
        .next()
        .unwrap()
        .split_once(" -- ")
        .unwrap()
        .1;
    assert_eq!(
        run_in_project(command)
            .quiet()
            .waves(["StatefulSet/db", "Job/migrate", "Deployment/api"]),
        [0, 1, 2]
    );
}

#[test]
fn links_lead_to_files_and_headings() {
    let anchor = |heading: &str| {
        heading
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, page) in pages() {
        let prose: String = page.split("```").step_by(2).collect();
        for link in prose
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            let text = std::fs::read_to_string(&target).unwrap_or_default();
            let mut headings = text
                .lines()
                .filter(|line| line.starts_with('#'))
                .map(|line| anchor(line.trim_start_matches(['#', ' '])));
            assert!(
                target.exists() && (heading.is_empty() || headings.any(|one| one == heading)),
                "{}: {link}",
                path.display()
            );
        }
    }
}
