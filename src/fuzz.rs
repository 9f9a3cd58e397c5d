//! What must hold for any input. `fuzz/` runs these under libFuzzer, and the tests below on seeded
//! mutations.

use crate::declare::key::Key;
use crate::k8s::manifest::{Input, InputKind};
use crate::render::Renames;
use crate::settings::AppSettings;
use crate::waves::{self, Outcome};
use crate::{report, yaml};

fn render(bytes: &[u8]) -> (Outcome, Vec<u8>) {
    let inputs = vec![Input {
        name: "fuzz".to_owned(),
        bytes: bytes.to_vec(),
        kind: InputKind::Stream,
    }];
    let mut settings = AppSettings::default();
    settings.context.namespace = Some("home".to_owned());
    let outcome = waves::order(inputs, Renames::default(), settings, Vec::new());
    report::findings::text(&outcome.findings);
    let mut out = Vec::new();
    outcome
        .write_manifests(&mut out)
        .expect("memory takes any write");
    (outcome, out)
}

/// A render doesn't panic, and what it prints renders again.
fn renders_again(bytes: &[u8]) {
    let (first, out) = render(bytes);
    if !first.failed() {
        let (second, _) = render(&out);
        assert!(
            !second.failed(),
            "{}",
            report::findings::text(&second.findings)
        );
        assert_eq!(first.app.item_count(), second.app.item_count());
    }
}

/// Checks the reader, the skimmer and the splicer. Input that may be an object also goes through
/// the whole pipeline.
pub fn manifests(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    crate::k8s::manifest::cross_check(&text);
    if text.contains("kind") {
        renders_again(bytes);
    }
}

/// The parsers of references, selectors, gate items and the other annotations. The first character
/// picks the key.
pub fn declarations(text: &str) {
    let mut chars = text.chars();
    let key = Key::ALL[chars.next().map_or(0, |first| first as usize) % Key::ALL.len()];
    let pod = |name: &str, rest: &str| {
        format!("apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\n  labels: {{a: b}}\n{rest}")
    };
    for key in [
        &format!("argocd-dag/{key}"),
        "argocd-dependency-cmp/depends-on",
    ] {
        let annotations = format!(
            "  annotations:\n    {key}: {}\n",
            yaml::quoted(chars.as_str())
        );
        renders_again(
            [pod("a", ""), pod("ab", ""), pod("c", &annotations)]
                .join("---\n")
                .as_bytes(),
        );
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    fn mutated(rng: &mut Rng, seed: &str, pieces: &[&str]) -> String {
        let mut text = seed.to_owned();
        for _ in 0..rng.usize(1..4) {
            let at = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(at + rng.choice([0, 0, 1, 2, 9]).unwrap());
            text.replace_range(at..end, rng.choice(pieces).unwrap());
        }
        text
    }

    #[test]
    fn mutated_manifests() {
        let seed = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  annotations:\n    b: c\n\
            data:\n  a: |\n    b\n\n  c:\n  - d: 'e\n      f'\n    g: \"h\\\n      i\"\n  \
            - - j\n      k\n  l:\n    m: {}\nspec:\n  dependsOn: [a?]\n";
        let pieces = [
            "", " ", "  ", "\n", "\r\n", "\r", "\t", "- ", ": ", ":", "#", " #", "'", "\"", "\\",
            "|", "|+", ">-", "&x ", "*x", "!", "? ", "{", "}", "[", "]", ",", "---", "...", "<<: ",
            "\u{85}", "\u{feff}", "é",
        ];
        let mut rng = Rng::with_seed(0);
        (0..4000).for_each(|_| super::manifests(mutated(&mut rng, seed, &pieces).as_bytes()));
    }

    #[test]
    fn mutated_declarations() {
        let seeds = [
            "Pod/a, /namespaces/home/Pod/a*?",
            "v1:Pod:a",
            "a in (b, c),!d",
            "deploy/x/y jsonpath={.a}=b",
            "A=b.c.d",
            "90s",
        ];
        let pieces = [
            "", "/", ",", ":", "*", "?", " ", "\n", "[", "]", "(", ")", "=", "!", "'", "${", ".",
            "é", "\u{1b}",
        ];
        let mut rng = Rng::with_seed(0);
        for _ in 0..1500 {
            let (key, seed) = (rng.lowercase(), rng.choice(seeds).unwrap());
            super::declarations(&format!("{key}{}", mutated(&mut rng, seed, &pieces)));
        }
    }
}
