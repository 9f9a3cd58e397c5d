//! Sets that are large, endless or broken.

use super::common::*;
use crate::finding::{Code, Severity};
use crate::gotemplate::{Renderer, functions};

#[test]
fn ten_thousand_apps_are_the_most() {
    let name = "{{.a}}-{{.b}}";
    let full = matrix(&list("a", 100), &list("b", 100));
    assert_eq!(
        expand_in(&set(&full, name), None).applications.len(),
        10_000
    );

    let huge = matrix(&list("a", 3_000), &list("b", 3_000));
    let varying = matrix(&list("a", 101), &list("b", 100).replace("x0", "'{{.a}}'"));
    for (generators, words) in [
        (format!("{full}, {ONE}"), "10000 apps"),
        (varying, "10000 apps"),
        (matrix(&huge, &huge), "100000 sets of parameters"),
        (huge, "10000 apps"),
    ] {
        let expansion = expand_in(&set(&generators, "{{fail `rendered`}}"), None);
        assert_finding(&expansion, Severity::Error, Code::Limit, 4, words);
    }
}

#[test]
fn no_template_runs_or_grows_without_bound() {
    let doubled = |start: &str, step: &str| {
        format!("{{{{$x := {start}}}}}{{{{range 100000}}}}{{{{$x = {step}}}}}{{{{end}}}}")
    };
    for template in [
        "{{until 9999999999}}",
        "{{untilStep 0 9223372036854775807 1}}",
        "{{range 9999999999}}{{end}}",
        "{{range 99999}}{{range 99999}}{{end}}{{end}}",
        "{{repeat 9999999999 `a`}}",
        "{{indent 9999999999 `a`}}",
        "{{$x := repeat 99999 `a`}}{{replace `a` $x $x}}",
        "{{$x := repeat 99999 `a`}}{{regexReplaceAll `a` $x $x}}",
        "{{$x := repeat 99999 `a`}}{{until 99999 | join $x}}",
        "{{$x := repeat 99999 `a`}}{{range 99999}}{{$x}}{{end}}",
        "{{printf (repeat 99999 `%65000[1]d`) 1}}",
        "{{range $i := 99999}}{{$_ := regexMatch (printf `(a{99}){99}%d` $i) `a`}}{{end}}",
        "{{range $i := 99999}}{{$_ := regexMatch (printf `(?i)\\pL%d` $i) `a`}}{{end}}",
        "{{$_ := regexMatch `(a{99}){99}b` (repeat 9999999 `a`)}}",
        "{{$_ := regexFindAll `a*b|a` (repeat 400000 `a`) -1}}",
        "{{define `a`}}{{template `a`}}{{end}}{{template `a`}}",
        "{{define `a`}}{{if .}}{{$x := repeat 99999 `a`}}{{template `a` sub . 1}}\
         {{template `a` sub . 1}}{{end}}{{end}}{{template `a` 50}}",
        "{{$d := dict}}{{$_ := set $d `self` $d}}{{$d}}",
        &doubled("`a`", "print $x $x"),
        &doubled("`<\\`", "js $x"),
        &doubled("list", "list $x"),
        &format!("{{{{if 0}}}}{}{{{{end}}}}", "{{else if 0}}".repeat(400)),
        &format!("{{{{if 0}}}}{}{{{{end}}}}", "{{else if 0}}".repeat(40_000)),
        &doubled("list", "list $x $x"),
    ] {
        let expansion = expand_in(&set(ONE, template), None);
        assert_finding(&expansion, Severity::Error, Code::Limit, 7, "too large");
    }
}

#[test]
fn a_precision_beyond_rusts_is_not_evaluated() {
    for template in ["{{printf `%.70000e` 1.5}}", "{{printf `%.*e` 65535 1.5}}"] {
        let expansion = expand_in(&set(ONE, template), None);
        assert_finding(
            &expansion,
            Severity::Warning,
            Code::NotExpanded,
            7,
            "are missing",
        );
    }
}

#[test]
fn no_call_or_broken_template_panics() {
    let values = [
        "-1",
        "0",
        "1",
        "3",
        "-9223372036854775808",
        "1.5",
        "true",
        "nil",
        "``",
        "`é€`",
        "`\\`",
        "`[\\p{`",
        "`%[9]*é%`",
        "`1.2 - `",
        "list",
        "(list 1 nil)",
        "dict",
        ".",
        "(split `` `ab`)",
    ];
    let pieces = [
        "{{",
        "}}",
        "{{-",
        "-}}",
        "{{end}}",
        "{{else}}",
        "if ",
        "range ",
        "define ",
        "template ",
        "block ",
        "else ",
        "(",
        ")",
        "|",
        "$x",
        ":=",
        ",",
        ".",
        ".id",
        " ",
        "\"",
        "`a`",
        "é",
        "/*",
    ];
    let mut random = fastrand::Rng::with_seed(15);
    let mut templates = Vec::new();
    for name in functions::names() {
        for count in (0..40).map(|turn| turn % 4) {
            let arguments = (0..count).filter_map(|_| random.choice(values));
            templates.push(format!(
                "{{{{{name} {}}}}}",
                Vec::from_iter(arguments).join(" ")
            ));
        }
    }
    for _ in 0..5_000 {
        let middle: String = (0..random.usize(..7))
            .filter_map(|_| random.choice(pieces))
            .collect();
        templates.push(format!("{{{{{middle}}}}}"));
    }
    let mut rendered = 0;
    for template in templates {
        let mut renderer = Renderer::new(&serde_json::json!({"goTemplate": true})).unwrap();
        // `gotmpl` turns a function's panic into an error.
        match renderer.render(&template, &Default::default()) {
            Ok(_) => rendered += 1,
            Err(fault) => assert!(!fault.message.contains("panicked"), "{template}: {fault}"),
        }
    }
    assert!(rendered > 500, "{rendered}");
}

#[test]
fn apps_that_all_hold_one_long_list_dont_pay_for_it_each() {
    let items: Vec<String> = (0..5_000)
        .map(|at| format!("{{id: x{at}, a: b}}"))
        .collect();
    let first = format!("{{list: {{elements: [{{all: [{}]}}]}}}}", items.join(", "));
    let cells = matrix(&first, "{list: {elementsYaml: '{{toJson .all}}'}}");
    let merge = format!(
        "merge: {{mergeKeys: [id], generators: [{cells}, {}]}}",
        list("id", 9)
    );
    let generator = format!("{{{merge}, selector: {{matchLabels: {{a: b}}}}}}");
    let expansion = expand_in(&set(&generator, "{{dig `id` 0 .}}"), None);
    assert_eq!(expansion.applications.len(), 5_000);
}
