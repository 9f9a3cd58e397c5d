//! Apps in other git repositories, under `--all-apps`.

use serde_json::{Value, json};

use crate::remote_common::*;

fn at(url: &str, revision: &str) -> Value {
    json!({"repoURL": url, "path": "app", "targetRevision": revision})
}

fn commit(site: &Site, name: &str) -> String {
    site.commit(&[("app/a.yaml", &config_map(name))])
}

#[test]
fn each_kind_of_revision_gives_its_own_files() {
    let site = Site::new();
    let first = commit(&site, "first");
    site.git("tag -a v1.0.0 -m first");
    site.git("tag shop/v1.5.0");
    commit(&site, "second");
    site.git("tag v1.1.0");
    site.git("branch stable");
    commit(&site, "third");
    site.git("tag v2.0.0");
    // The first gives a single commit, and the second only all of them.
    let local = format!("file://{}", site.elsewhere.path("other").display());
    for url in [local, format!("{}/org/other.git", site.url)] {
        let mut apps = [
            "",
            "HEAD",
            "stable",
            "v1.0.0",
            "1.x",
            &first,
            &first[..8],
            "gone",
            "1.x",
            ">=1.0.0, !=2.0.0",
            "~>1.0",
        ]
        .map(|revision| at(&url, revision));
        apps[8]["tagPrefix"] = "shop/".into();
        let expected = [
            "whole third",
            "whole third",
            "whole second",
            "whole first",
            "whole second",
            "whole first",
            "whole first",
            "no",
            "whole first",
            "whole second",
            "whole first",
        ];
        site.plan(&apps, &[])
            .has(&expected)
            .says(&["at gone could not be fetched: it has no such branch or tag"]);
    }
}

#[test]
fn a_branch_is_looked_up_in_each_run_and_a_commit_is_fetched_once() {
    let site = Site::new();
    let first = commit(&site, "first");
    let url = format!("{}/org/other.git", site.url);
    let apps = [at(&url, "main"), at(&url, &first)];
    let offline = site.plan(&apps, &["--offline"]);
    offline.has(&["no", "no"]);
    let gap = format!("repository {url} at main was not fetched");
    assert_eq!((offline.gaps(0), site.requests()), (vec![gap], vec![]));

    let same = ["whole first", "whole first"];
    site.plan(&apps, &[]).has(&same);
    let objects = |requests: Vec<String>| {
        let commit = requests.iter().filter(|path| path.ends_with(&first[2..]));
        commit.count()
    };
    assert_eq!(objects(site.requests()), 1);
    site.plan(&apps, &[]).has(&same);
    assert_eq!(objects(site.requests()), 0);

    commit(&site, "second");
    site.plan(&apps, &["--offline"]).has(&same);
    site.plan(&apps[1..], &[]).has(&same[1..]);
    assert!(site.requests().is_empty());
    site.plan(&apps, &[]).has(&["whole second", "whole first"]);
}

#[test]
fn a_checkout_stands_for_each_spelling_and_revision_of_its_url() {
    let site = Site::new();
    site.checkout.write("app/a.yaml", config_map("local"));
    let apps = [
        at("git@git.invalid:Platform.git", "v9"),
        at("ssh://git@git.invalid/platform/", "main"),
    ];
    site.plan(&apps, &["--offline"])
        .has(&["whole local", "whole local"]);
}

#[test]
fn a_password_is_used_but_never_asked_for_or_shown() {
    let site = Site::new();
    commit(&site, "first");
    let url = format!("{}/private/org/other.git", site.url);
    site.plan(&[at(&url, "main")], &[])
        .has(&["no"])
        .says(&["terminal prompts disabled"]);
    let url = url.replace("://", "://me:hunter2@");
    site.plan(&[at(&url, "main"), at(&url, "gone")], &["-v"])
        .has(&["whole first", "no"])
        .says(&["!hunter2"]);
}

#[test]
fn neither_a_url_nor_a_revision_is_an_option_of_git() {
    let site = Site::new();
    commit(&site, "first");
    let mark = site.elsewhere.path("mark");
    let option = format!("--upload-pack=touch {}", mark.display());
    let url = format!("file://{}", site.elsewhere.path("other").display());
    let apps = [
        at(&option, "main"),
        at(&option, &"a".repeat(40)),
        at(&url, &option),
    ];
    site.plan(&apps, &[]).has(&["no", "no", "no"]);
    assert!(!mark.exists());
}

#[test]
fn a_fetched_repository_reads_nothing_outside_itself() {
    let site = Site::new();
    site.elsewhere.write("outside.yaml", config_map("outside"));
    site.elsewhere.write("other/app/a.yaml", config_map("a"));
    let link = site.elsewhere.path("other/app/link.yaml");
    std::os::unix::fs::symlink(site.elsewhere.path("outside.yaml"), link).unwrap();
    site.commit(&[]);
    let url = format!("{}/org/other.git", site.url);
    let above = json!({"repoURL": url, "path": ".."});
    site.plan(&[at(&url, "main"), above], &[])
        .has(&["no", "no"])
        .says(&["link.yaml lies outside the repository", "`..` lies outside"]);
}
