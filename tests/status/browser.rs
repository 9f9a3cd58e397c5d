//! `-o html` in headless Chromium. Without one, `scripts/test` skips this module.

use serde_json::{Value, json};

use crate::chromium::Page;
use crate::fixtures::*;
use crate::support::objects::Build;

/// Sixty settled apps, and two that can't pull one image, each with an app behind it.
fn platform() -> Vec<Value> {
    let mut objects = Vec::from_iter((0..60).map(|n| app(&format!("fine-{n}"))));
    for name in ["shop", "blog"] {
        let [stuck, pod] = stuck(name);
        objects.extend([
            stuck,
            pod.with("status", waiting("ImagePullBackOff", "no image")),
        ]);
        objects.push(app(&format!("{name}-web")).held_for(name));
    }
    objects
}

fn page_of(objects: &[Value], args: &[&str]) -> Page {
    let run = status(objects, &[args, &["-o", "html"]].concat());
    Page::new(&run.quiet().stdout)
}

#[test]
fn it_starts_with_the_causes() {
    let mut objects = platform();
    let error = |name: &str| app(name).held().condition("ComparisonError", name);
    objects.extend((0..7).map(|n| error(&format!("blind-{n}"))));
    let mut page = page_of(&objects, &[]);
    page.screenshot("page-status");
    let names = page.texts(".shape .name");
    assert!(
        names[0].starts_with("ImagePullBackOff: Deployment/db"),
        "{names:?}"
    );
    assert_eq!(names[6..], ["2 more causes", "2 apps", "60 apps"]);
    assert_eq!(page.texts("aside h3")[0], "Causes (8)");
    assert!(!page.texts("main, aside").concat().contains("fine-"));
    assert_eq!(page.evaluate("outOfView()"), json!([]));
    assert_eq!(page.evaluate("overflowingLabels()"), json!([]));

    page.click(".name", &names[0]);
    page.reload();
    assert_eq!(page.texts("ul.members button"), ["blog", "shop"]);
    assert_eq!(page.texts("ul.behind button"), ["blog-web", "shop-web"]);
}

#[test]
fn each_app_of_a_shared_cause_has_its_own_chain_and_commands() {
    let mut page = page_of(&platform(), &[]);
    assert_eq!(page.texts("aside h3")[0], "Causes (1)");
    for (name, other) in [("shop", "blog"), ("blog", "shop")] {
        let own = format!("{name} waits in wave 0 for Deployment/db");
        let held = format!("{name}-web is held for {name}");
        for (app, chain) in [
            (name.to_owned(), vec![&own]),
            (format!("{name}-web"), vec![&held, &own]),
        ] {
            page.choose(&app);
            assert_eq!(Vec::from_iter(&page.texts(".chain div")), chain);
            let command = format!("argocd app terminate-op {name}");
            assert_eq!(page.texts(".do code"), [command]);
            assert!(!page.texts("aside").concat().contains(other));
        }
    }
    page.screenshot("page-status-app");
}

#[test]
fn an_app_that_is_named_is_shown_with_those_that_it_is_tied_to() {
    let mut page = page_of(&platform(), &["shop-web"]);
    assert_eq!(page.heading(), "shop-web");
    assert_eq!(page.shapes(""), ["shop", "shop-web"]);
}

#[test]
fn the_causes_of_other_apps_than_those_named_are_left_out() {
    let mut page = page_of(&platform(), &["fine-1", "fine-2"]);
    assert_eq!(page.shapes(""), ["fine-1", "fine-2"]);
    assert!(page.texts("ul.causes").is_empty());
}
