//! The examples in the README and the manual are true, and their links lead somewhere.

use std::path::PathBuf;

use crate::support::manual::{self, Transcript, WalkThrough};
use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let mut pages = manual::pages();
    pages.push((project("README.md"), read("README.md")));
    pages
}

fn read(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

fn run_in_project(arguments: &str) -> Run {
    run(
        dag(&arguments.split_whitespace().collect::<Vec<_>>()).current_dir(project("")),
        None,
    )
}

#[test]
fn each_command_prints_what_the_page_shows() {
    let mut checked = 0;
    for (path, page) in pages() {
        // Its commands run in the reader's own repository.
        if path.ends_with(WalkThrough::PAGE) {
            continue;
        }
        for (_, block) in manual::blocks(&page).filter(|(language, _)| *language == "console") {
            let transcript = Transcript::new(block);
            let done = run_in_project(transcript.command.strip_prefix("argocd-dag ").unwrap());
            transcript.assert_shows(&(done.stderr + &done.stdout));
            checked += 1;
        }
    }
    assert!(checked >= 5);
}

/// The Argo CD suite runs all the steps.
#[test]
fn the_walk_through_works_as_far_as_it_needs_no_cluster() {
    let home = Tree::new(&[]);
    std::fs::create_dir(home.path("clone")).unwrap();
    std::os::unix::fs::symlink(project("examples"), home.path("clone/examples")).unwrap();
    let steps = WalkThrough::new("https://git.example.test/mine.git").up_to("\n## 5. ");
    let mut shell = std::process::Command::new("bash");
    shell
        .args(["-c", &steps.script()])
        .current_dir(home.path("clone"))
        .env_clear()
        .env("PATH", path_with_binary())
        .env("HOME", home.path(""));
    steps.assert_followed(run(&mut shell, None));
}

#[test]
fn the_readmes_first_command_renders_its_example() {
    let readme = read("README.md");
    let first = |wanted| {
        let mut blocks = manual::blocks(&readme);
        blocks.find(|(language, _)| *language == wanted).unwrap().1
    };
    assert!(read("examples/shop/shop.yaml").contains(first("yaml")));
    let (command, _comment) = first("sh").split_once('#').unwrap();
    let (_cargo, arguments) = command.split_once(" -- ").unwrap();
    assert_eq!(
        run_in_project(arguments).quiet().waves([
            "StatefulSet/db",
            "Job/migrate",
            "Deployment/api"
        ]),
        [0, 1, 2]
    );
}

#[test]
fn the_readme_names_the_releases_of_argo_cd_that_the_workflow_tests() {
    let workflow: serde_json::Value =
        serde_yaml::from_str(&read(".github/workflows/argocd.yaml")).unwrap();
    let releases = workflow["jobs"]["suite"]["strategy"]["matrix"]["release"].clone();
    let releases: Vec<String> = serde_json::from_value(releases).unwrap();
    let (newest, older) = releases.split_last().unwrap();
    let claim = format!("patches of Argo CD {} and {newest}.", older.join(", "));
    let readme = read("README.md").replace('\n', " ");
    assert!(readme.contains(&claim), "{claim}");
}

#[test]
fn images_and_tags_have_the_version_of_the_crate() {
    let mut texts: Vec<String> = pages().into_iter().map(|(_, page)| page).collect();
    texts.push(read("examples/github-actions/touched-apps.yaml"));
    let text = texts.concat();
    for prefix in ["/argocd-dag:", "newTag: ", "/argocd-dag@v", "rev: v"] {
        let versions: Vec<&str> = text.split(prefix).skip(1).collect();
        assert!(!versions.is_empty(), "{prefix}");
        for version in versions {
            assert!(version.starts_with(env!("CARGO_PKG_VERSION")), "{prefix}");
        }
    }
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
