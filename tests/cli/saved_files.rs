//! A file as people really save it gives the same waves as a clean one.

use crate::support::*;

#[test]
fn every_way_of_saving_gives_the_same_objects() {
    let clean = std::fs::read_to_string(project("examples/shop/shop.yaml")).unwrap();
    let expected = render(&clean, &[]).quiet();
    assert_eq!(
        expected.waves([
            "StatefulSet/db",
            "Job/migrate",
            "Deployment/api",
            "Deployment/docs"
        ]),
        [0, 1, 2, 0]
    );
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    let ways: [(&str, Vec<u8>); 10] = [
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("mixed line ends", clean.replace(":\n", ":\r\n").into()),
        ("byte-order mark", format!("\u{feff}---\n{clean}").into()),
        (
            "marked files joined by cat",
            clean.replace("---\n", "---\n\u{feff}").into(),
        ),
        (
            "marked files with separators",
            clean.replace("---\n", "\u{feff}---\n").into(),
        ),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("trailing spaces", clean.replace('\n', "  \n").into()),
        (
            "blank lines and comments",
            clean.replace('\n', " # é\n\n").into(),
        ),
        ("no final line break", clean.trim_end().into()),
    ];
    for (way, bytes) in ways {
        assert_eq!(
            read_in_go(&render(bytes, &[]).quiet().stdout),
            expected.objects(),
            "{way}"
        );
    }
    let tree = Tree::new(&[]);
    tree.write("latin1.yaml", [b"# caf\xe9\n", clean.as_bytes()].concat());
    assert_eq!(
        tree.run(&["render"]).says(&["warning[encoding]"]).objects(),
        expected.objects()
    );
}

#[test]
fn a_document_whose_lines_end_in_cr_alone_is_edited_in_kind() {
    let first = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n";
    let second = "# b\n---\napiVersion: v1\nmetadata:\n  name: b\n  annotations:\n    \
        argocd-dag/depends-on: a\nkind: Pod\n";
    let tree = Tree::new(&[("a.yaml", first), ("b.yaml", &second.replace('\n', "\r"))]);
    let output = tree.run(&["render"]).quiet().stdout;
    assert!(output.ends_with("on: a\r    argocd.argoproj.io/sync-wave: \"1\"\rkind: Pod\r\n"));
    assert_eq!(wave(&read_in_go(&output)[1]), 1);
}

#[test]
fn crlf_stays_crlf() {
    let input = std::fs::read_to_string(project("examples/shop/shop.yaml")).unwrap();
    assert_eq!(
        render(input.replace('\n', "\r\n"), &[]).stdout,
        render(input, &[]).stdout.replace('\n', "\r\n")
    );
}
