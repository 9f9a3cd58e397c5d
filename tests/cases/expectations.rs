//! Holds the render of a case against the expectations in its header.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::*;

/// An object without the parts that the tool may write.
fn essence(object: &Value) -> Value {
    let mut object = object.clone();
    let mut annotations = object["metadata"]["annotations"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    annotations.retain(|key, _| {
        key != WAVE && key != "argocd.argoproj.io/sync-options" && !key.starts_with("argocd-dag/")
    });
    object["metadata"]["annotations"] = annotations.into();
    if object["kind"] == "Application" {
        object["spec"].as_object_mut().unwrap().remove("dependsOn");
    }
    object
}

fn is_gate(object: &Value) -> bool {
    annotation(object, "argocd-dag/generated") == Some("gate")
}

fn holds(words: &[&str], objects: &[Value]) -> bool {
    let pick = |label: &str| {
        let fits = |object: &&Value| {
            is_called(object, label)
                || (label == "gate" && is_gate(object) && object["kind"] == "Job")
        };
        let found: Vec<&Value> = objects.iter().filter(fits).collect();
        assert!(!found.is_empty(), "no {label} in the output");
        found
    };
    let waves = |word: &str| {
        word.parse().map_or_else(
            |_| pick(word).into_iter().map(wave).collect(),
            |number| vec![number],
        )
    };
    match *words {
        ["waves", count] => {
            objects
                .iter()
                .map(wave)
                .collect::<BTreeSet<_>>()
                .len()
                .to_string()
                == count
        }
        [label, "count", count] => pick(label).len().to_string() == count,
        [label, "has", key, ref texts @ ..] => pick(label).iter().all(|object| {
            annotation(object, key)
                .is_some_and(|value| texts.iter().all(|text| value.contains(text)))
        }),
        [label, "lacks", text] => pick(label)
            .iter()
            .all(|object| !object.to_string().contains(text)),
        [left, sign @ (">" | ">=" | "="), right] => waves(left).iter().all(|one: &i64| {
            waves(right)
                .iter()
                .all(|other| (one > other && sign != "=") || (one == other && sign != ">"))
        }),
        _ => panic!("unknown expectation {words:?}"),
    }
}

/// The words of each line of the header that starts with a key.
pub fn header(text: &str, key: &str) -> Vec<Vec<String>> {
    let lines = text.lines().filter_map(|line| line.strip_prefix(key));
    lines.map(|line| shlex::split(line).unwrap()).collect()
}

pub fn check(text: &str) {
    fn words(line: &[String]) -> Vec<&str> {
        line.iter().map(String::as_str).collect()
    }
    let (run_line, expect_lines) = (header(text, "# run: ").concat(), header(text, "# expect: "));
    let args = words(&run_line);
    let expectations: Vec<Vec<&str>> = expect_lines.iter().map(|line| words(line)).collect();
    assert!(!expectations.is_empty(), "the case expects nothing");
    let expected = |head: &str| {
        expectations
            .iter()
            .find(|words| words[0] == head)
            .map(|words| &words[1..])
    };
    let done = render(text, &args);
    if let Some(words) = expected("error") {
        done.fails(words);
        return;
    }
    let done = done.ok().says(expected("warning").unwrap_or_default());
    assert!(
        expected("unchanged").is_none() || done.stdout == text,
        "the output differs from the input"
    );

    // kubectl refuses a wave that is a bare number.
    let quoted = |line: &str| match line.split_once("sync-wave: ") {
        Some((key, number)) if number.parse::<i64>().is_ok() => {
            format!("{key}sync-wave: \"{number}\"\n")
        }
        _ => format!("{line}\n"),
    };
    let (before, after) = (
        read_in_go(&text.lines().map(quoted).collect::<String>()),
        read_in_go(&done.stdout),
    );
    let kept: Vec<Value> = after
        .iter()
        .filter(|object| !is_gate(object))
        .map(essence)
        .collect();
    assert_eq!(kept.len(), before.len());
    if expected("rewrites").is_none() {
        assert_eq!(kept, before.iter().map(essence).collect::<Vec<_>>());
    }
    for words in expectations
        .iter()
        .filter(|words| !["warning", "unchanged", "rewrites"].contains(&words[0]))
    {
        assert!(holds(words, &after), "{words:?} in:\n{}", done.stdout);
    }
    assert_eq!(
        render(&done.stdout, &args).ok().stdout,
        done.stdout,
        "a second render changes it"
    );
}
