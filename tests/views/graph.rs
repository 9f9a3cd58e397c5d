//! `graph`.

use insta::assert_snapshot;
use serde_json::Value;

use crate::common::*;
use crate::picture::Picture;
use crate::support::objects::*;

fn draw(objects: &[Value], args: &[&str]) -> Picture {
    Picture::read(&view(&[&["graph", "-o", "svg"], args].concat(), objects).stdout)
}

/// Jobs with random dependencies of every declared sort. With `loops`, they may also point forward.
fn random_app(seed: u64, loops: bool) -> Vec<Value> {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = random.usize(2..70);
    let job = |n: usize| {
        let job = object(&format!("Job/j{n}")).dag("takes", &format!("{}s", random.u8(..)));
        let other = format!("j{}", random.usize(..if loops { count } else { n.max(1) }));
        match random.u8(..10) {
            _ if n == 0 || other == format!("j{n}") => job,
            0 => job.dag("same-wave-as", &other),
            1 if n >= 20 => job.needs("j1*"),
            2 => job.in_wave(random.i64(0..3)),
            3..6 => job.needs(&format!("{other}, j{}", random.usize(..n))),
            _ => job.needs(&other),
        }
    };
    (0..count).map(job).collect()
}

#[test]
fn dot() {
    assert_snapshot!(view(&["graph"], &shop()).ok().stdout);
}

#[test]
fn mermaid() {
    assert_snapshot!(view(&["graph", "-o", "mermaid"], &shop()).ok().stdout);
}

#[test]
fn graphviz_puts_the_waves_side_by_side() {
    let laid_out: Value =
        serde_json::from_str(&graphviz(&view(&["graph"], &shop()).ok().stdout, "json")).unwrap();
    let clusters = items(&laid_out["objects"])
        .filter(|one| one["name"].as_str().unwrap().starts_with("cluster"));
    let corners = clusters.flat_map(|one| one["bb"].as_str().unwrap().split(',').step_by(2));
    let sides: Vec<f64> = corners.map(|x| x.parse().unwrap()).collect();
    assert!(sides.len() == 2 * 6 && sides.is_sorted(), "{sides:?}");
}

#[test]
fn each_sort_of_arrow_has_its_look_and_the_critical_path_stands_out() {
    let picture = draw(&shop(), &[]);
    assert_eq!(
        picture.arrows_with("gate"),
        ["Deployment/queue/broker>worker"]
    );
    assert_eq!(picture.arrows_with("inferred"), ["data>db", "settings>api"]);
    let migrate = picture
        .shapes
        .iter()
        .map(|shape| shape.name.as_str())
        .find(|name| name.starts_with("migrate-"))
        .unwrap();
    assert_eq!(
        picture.shapes_with("critical"),
        ["api", "backup", "db", migrate, "worker"]
    );
    // The path runs through the ConfigMap, which itself takes no time.
    let path = [
        "api>worker".to_owned(),
        format!("db>{migrate}"),
        format!("{migrate}>settings"),
        "settings>api".to_owned(),
    ];
    assert_eq!(picture.arrows_with("critical"), path);
}

#[test]
fn a_cycle_is_drawn_in_red_and_fails() {
    for format in ["dot", "mermaid", "svg", "html"] {
        let run = view(&["graph", "-o", format], &cycle()).says(&["error[cycle]"]);
        assert!(
            run.code == Some(1)
                && run.stdout.contains("#dc2626")
                && run.stdout.contains("bystander"),
            "{run:?}"
        );
    }
    let picture = draw(&cycle(), &[]);
    assert_eq!(picture.shapes_with("loop"), ["a", "b", "c"]);
    assert_eq!(picture.arrows_with("loop"), ["a>b", "b>c", "c>a"]);
    assert_eq!(
        graphviz(&view(&["graph"], &cycle()).stdout, "plain")
            .matches("solid #dc2626")
            .count(),
        3
    );
}

#[test]
fn other_errors_leave_a_picture_unless_nothing_was_read() {
    let run = view(
        &["graph", "-o", "svg"],
        &[object("Job/a"), object("Job/b").needs("a, gone")],
    );
    assert_eq!(
        (run.code, Picture::read(&run.stdout).arrows_with("")),
        (Some(1), vec!["a>b".to_owned()])
    );
    view(&["graph", "gone.yaml"], &[]).fails(&["unreadable"]);
}

#[test]
fn focus_keeps_both_sides_of_an_object() {
    let picture = draw(&shop(), &["--focus", "deploy/api"]);
    assert_eq!(picture.shapes_with("focus"), ["api"]);
    let names: Vec<&str> = picture
        .shapes_with("")
        .iter()
        .map(|name| name.split('-').next().unwrap())
        .collect();
    assert_eq!(
        names,
        ["api", "data", "db", "migrate", "settings", "worker"]
    );
    assert_eq!(
        draw(&shop(), &["--focus", "smoke"]).columns[0].name,
        "Not applied"
    );
    assert_eq!(
        draw(&cycle(), &["--focus", "b*"]).shapes_with("focus"),
        ["b", "base", "bystander"]
    );
    view(&["graph", "--focus", "apo"], &shop()).fails(&["did you mean `Deployment/api`"]);
}

#[test]
fn a_group_meets_in_a_hub_and_last_has_no_arrows() {
    let mut objects: Vec<Value> = (0..10).map(|n| object(&format!("Job/seed-{n}"))).collect();
    objects.extend((0..10).map(|n| object(&format!("Job/load-{n}")).needs("seed-*")));
    objects.push(object("Secret/tidy").dag("last", "true"));
    let picture = draw(&objects, &[]);
    assert_eq!(
        (picture.shapes_with("hub"), picture.arrows.len()),
        (vec!["all 10"], 20)
    );
    assert_eq!(picture.arrows_with("critical").len(), 2);
}

#[test]
fn a_crowd_is_piled_up_and_loses_nobody() {
    let mut objects: Vec<Value> = (0..50)
        .map(|n| object(&format!("ConfigMap/c{n}")))
        .collect();
    objects.extend([
        object("Namespace/shop"),
        object("ConfigMap/other"),
        object("Secret/load").needs("ConfigMap/c*"),
    ]);
    let picture = draw(&objects, &[]);
    assert_eq!(
        picture.shapes_with(""),
        ["50 objects", "load", "other", "shop"]
    );
    assert_eq!(picture.arrows_with(""), ["50 objects>load"]);
    assert_eq!(picture.object_count(), objects.len());
}

#[test]
fn the_arrow_of_a_pile_has_the_reasons_of_all_its_members() {
    let mut objects: Vec<Value> = (0..50).map(|n| object(&format!("Secret/s{n}"))).collect();
    objects.push(object("Secret/few").needs("s1, s2"));
    objects.push(object("ConfigMap/many").needs("s3, s4, s5, s6"));
    objects.push(object("Job/slow").dag("takes", "900s"));
    let svg = view(&["graph", "-o", "svg"], &objects).ok().stdout;
    for tooltip in [
        "after, because of “depends-on: s1”; of “depends-on: s2”<",
        "“depends-on: s5”; and for other reasons<",
    ] {
        assert!(svg.contains(tooltip), "{svg}");
    }
}

#[test]
fn long_names_stay_apart() {
    let (start, end) = ("a-rather-long-release-name", "with-a-long-tail-of-its-own");
    let objects =
        ["-blue-", "-green-", "-"].map(|middle| object(&format!("Job/{start}{middle}{end}")));
    assert_eq!(
        draw(&objects, &[]).shapes_with(""),
        [
            "a-rather-l…ease-name-blue-with-a-lo…of-its-own",
            "a-rather-l…ease-name-green-with-a-lo…of-its-own",
            "a-rather-l…ease-name-with-a-lon…of-its-own",
        ]
    );
}

#[test]
fn words_mark_the_critical_path_and_a_cycle_in_every_format() {
    for format in ["dot", "mermaid", "svg"] {
        let drawn = |objects: &[Value]| view(&["graph", "-o", format], objects).stdout;
        let critical = drawn(&shop()).replace("critical path", "");
        assert_eq!(critical.matches(" s · critical").count(), 5, "{format}");
        assert_eq!(drawn(&cycle()).matches(" s · cycle").count(), 3, "{format}");
    }
}

#[test]
fn the_page_loads_nothing() {
    let page = view(&["graph", "-o", "html"], &shop()).ok().stdout;
    let page = page.replace("http://www.w3.org/2000/svg", "");
    assert!(page.contains("default-src 'none'"));
    for word in [
        "http:",
        "https:",
        " src=",
        "href=",
        "@import url",
        "\nimport ",
    ] {
        assert!(!page.contains(word), "{word}");
    }
}

#[test]
fn random_apps_have_each_object_in_its_wave_and_no_overlap() {
    let mut planned = 0;
    for seed in 0..60 {
        let objects = random_app(seed, seed % 3 == 0);
        let (picture, plan) = (draw(&objects, &[]), view(&["plan", "-o", "json"], &objects));
        assert_eq!(picture.object_count(), objects.len(), "seed {seed}");
        for (at, shape) in picture.shapes.iter().enumerate() {
            let [left, top, right, bottom] = shape.sides;
            let is_apart = |[l, t, r, b]: [f64; 4]| r < left || right < l || b < top || bottom < t;
            assert!(
                picture.shapes[..at]
                    .iter()
                    .all(|other| is_apart(other.sides)),
                "seed {seed}: {shape:?}"
            );
        }
        assert_eq!(
            plan.stderr.contains("error[cycle]"),
            !picture.arrows_with("loop").is_empty(),
            "seed {seed}"
        );
        if plan.code != Some(0) {
            continue;
        }
        planned += 1;
        for wave in items(&json_of(&plan)["waves"]) {
            for label in each(&wave["objects"], "ref") {
                let shape = picture
                    .shapes
                    .iter()
                    .find(|shape| shape.objects.iter().any(|one| one == label))
                    .unwrap();
                assert!(
                    picture
                        .column_of(shape)
                        .starts_with(&format!("Sync wave {} ", wave["wave"])),
                    "seed {seed}"
                );
            }
        }
    }
    assert!((20..55).contains(&planned), "{planned} apps had a plan");
}

#[test]
fn graphviz_accepts_random_apps() {
    for seed in 0..12 {
        let dot = view(&["graph"], &random_app(seed, seed % 3 == 0)).stdout;
        assert!(graphviz(&dot, "svg").contains("Job · "), "seed {seed}");
    }
}

#[test]
fn the_order_of_documents_changes_nothing() {
    let mut objects = random_app(7, false);
    let before = view(&["graph", "-o", "svg"], &objects).stdout;
    objects.reverse();
    assert!(before.contains("j1") && before == view(&["graph", "-o", "svg"], &objects).stdout);
}

#[test]
fn graphviz_and_mermaid_turn_the_arrows_of_a_cycle_and_no_others() {
    let objects = [("a", "b"), ("b", "c"), ("c", "a"), ("d", "a")]
        .map(|(name, on)| object(&format!("Job/{name}")).needs(on));
    let dot = view(&["graph"], &objects).stdout;
    assert_eq!(dot.matches("dir=back").count(), 3, "{dot}");

    let mermaid = view(&["graph", "-o", "mermaid"], &objects).stdout;
    let id = |name: &str| {
        let (before, _) = mermaid.split_once(&format!("(\"{name}<br>")).unwrap();
        before.rsplit(' ').next().unwrap()
    };
    for (tail, head) in [("a", "b"), ("b", "c"), ("c", "a"), ("a", "d")] {
        let link = format!("  {} --> {}\n", id(tail), id(head));
        assert!(mermaid.contains(&link), "{tail} to {head}: {mermaid}");
    }
}
