//! Jsonnet files in a plain directory.

use serde_json::json;

use crate::common::*;
use crate::support::*;

const MAP: &str = "local map(name, data={}) = {apiVersion: 'v1', kind: 'ConfigMap', \
    metadata: {name: name}, data: data};\n";

fn program(text: &str) -> Tree {
    Tree::new(&[("main.jsonnet", &format!("{MAP}{text}"))])
}

#[test]
fn a_file_yields_an_object_or_a_list_in_its_place_among_the_others() {
    let tree = program(
        "[map('m1', {k: 'no', odd: '\\u0085/😀', n: 1e3}), \
         map('m2') {metadata+: {annotations: {'argocd-dag/depends-on': 'z'}}}]",
    );
    tree.write("a.jsonnet", format!("{MAP}map('a')"));
    tree.write("b.yaml", yaml("ConfigMap/b"));
    tree.write("empty.jsonnet", "[]");
    tree.write("lib.libsonnet", "error 'never read'");
    tree.write("z.yaml", yaml("ConfigMap/z"));
    let objects = read_in_go(&tree.run(&["render"]).quiet().stdout);
    let waves: Vec<String> = objects
        .iter()
        .map(|object| format!("{}:{}", name(object), wave(object)))
        .collect();
    assert_eq!(waves, ["a:0", "b:0", "m1:0", "m2:1", "z:0"]);
    let data = json!({"k": "no", "odd": "\u{85}/😀", "n": 1000});
    assert_eq!(
        objects[2],
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "m1"}, "data": data})
    );
    assert_eq!(names(&tree.run(&["render", "a.jsonnet"])), ["a"]);
}

#[test]
fn variables_and_arguments_are_text_or_code() {
    let tree = program(
        "function(a, b, c='default') map('m', {all: [std.extVar('x'), std.extVar('y'), a, b, c]})",
    );
    tree.write("plain.jsonnet", format!("{MAP}map('takes-no-arguments')"));
    let all = |done: Run| done.object("ConfigMap/m")["data"]["all"].take();
    let flags = "render -n web --jsonnet-ext-var-str x=0 --jsonnet-ext-var-str x=1+1 \
        --jsonnet-ext-var-code y=1+1 --jsonnet-tla-str a=$ARGOCD_APP_NAMESPACE \
        --jsonnet-tla-code b=[true]";
    let expected = json!(["1+1", 2, "web", [true], "default"]);
    assert_eq!(
        all(tree.run(&flags.split_whitespace().collect::<Vec<_>>())),
        expected
    );
    let settings = "directory:\n  jsonnet:\n    \
        extVars: [{name: x, value: 1+1}, {name: y, value: 1+1, code: true}]
    tlas: [{name: a, value: web}, {name: b, value: '[true]', code: true}]\n";
    tree.write(".argocd-dag.yaml", settings);
    assert_eq!(all(tree.run(&["render"])), expected);
}

#[test]
fn imports_are_sought_beside_the_file_then_in_the_last_library_first() {
    let main = format!(
        "{MAP}map('m', {{all: [import 'a', import 'b', import 'c', importstr 'd', importbin 'd']}})"
    );
    let tree = Tree::new(&[
        ("app/sub/main.jsonnet", &main),
        ("app/sub/a", "'beside'"),
        ("app/b", "'app'"),
        ("app/c", "'app'"),
        ("one/a", "'one'"),
        ("one/b", "'one'"),
        ("two/b", "import 'a'"),
        ("two/a", "'two'"),
        ("two/d", "A"),
    ]);
    let done = tree.run(&[
        "render",
        "app",
        "--directory-recurse",
        "--jsonnet-libs",
        "one",
        "--jsonnet-libs",
        "/two",
    ]);
    assert_eq!(
        done.object("ConfigMap/m")["data"]["all"],
        json!(["beside", "two", "app", "A", [65]])
    );
}

/// The expected values are those of go-jsonnet 0.22.
#[test]
fn the_standard_library_answers_as_argo_cds_does() {
    for (code, expected) in [
        (
            "[std.base64('é'), std.base64([1, 2]), std.base64Decode('w6k=')]",
            json!(["w6k=", "AQI=", "é"]),
        ),
        (
            "std.parseYaml('a: &x {k: 0644}\\nb: {<<: *x, c: yes}')",
            json!({"a": {"k": 420}, "b": {"k": 420, "c": true}}),
        ),
        (
            "std.parseYaml('---\\na: |\\n  b\\n---\\n')",
            json!([{"a": "b\n"}, null]),
        ),
        ("std.parseYaml('# c\\n--- a')", json!([null, "a"])),
        (
            "std.map(std.manifestYamlDoc, [{a: 1}])",
            json!(["\"a\": 1"]),
        ),
        (
            "local f(x, y=1, z=1) = std.type(x) + y + z;
             [std.makeArray(1, f), std.mapWithIndex(f, [2]), std.mapWithKey(f, {a: 3}),
              std.filterMap(std.isNumber, f, [0]), std.filter(function(x, y=1) x > y, [1, 2])]",
            json!([["number11"], ["number21"], {"a": "string31"}, ["number11"], [2]]),
        ),
        (
            "[std.parseYaml(''), std.id(1), std.thisFile]",
            json!([null, 1, "main.jsonnet"]),
        ),
    ] {
        let done = program(&format!("map('m', {{it: {code}}})")).run(&["render"]);
        assert_eq!(done.object("ConfigMap/m")["data"]["it"], expected, "{code}");
    }
}

#[test]
fn faults_have_their_line_and_quote_nothing() {
    for (text, words) in [
        ("{password: 'hunter2',, }", "syntax error"),
        ("{password: 'hunter2}", "unfinished string"),
        ("{password: 'hunter2', a: nope}", "unknown variable `nope`"),
        (
            "{password: 'hunter2', a: self.b}",
            "unknown object field: `b`",
        ),
        ("{password: 'hunter2', a: error 'no tier'}", "no tier"),
        ("local p = 'hunter2'; error 'weak: ' + p", "weak: …"),
        (
            "local p = 'hunter2'; assert false : 'weak: ' + p; {}",
            "weak: …",
        ),
        ("{a: '%(hunter2)s' % {}}", "missing field …"),
        ("{a: std.assertEqual('hunter2', '')}", "assert equal failed"),
        ("{a: std.extVar('tier')}", "external variable `tier`"),
        ("{a: std.parseYaml('[hunter2')}", "not valid YAML"),
        (
            "import 'gone.libsonnet'",
            "can't find the import `gone.libsonnet`",
        ),
    ] {
        program(text)
            .run(&["render"])
            .fails(&["main.jsonnet:2", words, "!hunter2"]);
    }
    program("function(tier) map(tier)")
        .run(&["render"])
        .fails(&["main.jsonnet", "`tier`"]);
    for text in ["'text'", "[[map('nested')]]", "{a: map('keyed')}"] {
        program(text)
            .run(&["render"])
            .fails(&["not-an-object", "main.jsonnet (rendered)"]);
    }
}

#[test]
fn depth_is_limited() {
    let nested =
        |open: &str, close: &str| format!("{}1{}", open.repeat(200_000), close.repeat(200_000));
    for text in [
        "local f(n) = 1 + f(n + 1); f(0)".to_owned(),
        "local o = {a: o}; o".to_owned(),
        "{a: import 'main.jsonnet'}".to_owned(),
        nested("{a: ", "}"),
        nested("std.abs(", ")"),
        nested("local a = 1, b = 2; ", ""),
        format!("{{a: {}}}", nested("local a = 1, b = 2; ", "")),
        nested("if false then 0 else ", ""),
        nested("function(a, b) ", ""),
        nested("", "[0]"),
        nested("", " .a"),
        nested("", " in super"),
        (0..100).fold("1".to_owned(), |inner, _| {
            format!("({inner}){}", "()".repeat(2_000))
        }),
    ] {
        program(&text)
            .run(&["render"])
            .fails(&["error[limit]", "Jsonnet depth limit of 5000"]);
    }
}

#[test]
fn long_chains_and_nesting_within_the_limit_end_in_an_answer() {
    let chains = ["+1", "&&true"].map(|link| format!("{{a: 1{}}}", link.repeat(200_000)));
    let nests = [
        ("{a: ", "}"),
        ("std.abs(", ")"),
        ("", "[0]"),
        ("-", ""),
        ("local a = ", "; a"),
    ];
    let nests = nests.map(|(open, close)| {
        format!(
            "{}1{}",
            format!("{open} ").repeat(4_900),
            close.repeat(4_900)
        )
    });
    for text in chains.iter().chain(&nests) {
        program(text).run(&["render"]).fails(&["main.jsonnet"]);
    }
    let members: String = (0..6_000)
        .map(|n| format!("local l{n} = 1, f{n}: local a = 1, b = 2; if true then a,"))
        .collect();
    let text = format!(
        "local f(n) = if n == 0 then 0 else 1 + f(n - 1); map('m', {{{members} deep: f(490)}})"
    );
    assert_eq!(
        program(&text).run(&["render"]).object("ConfigMap/m")["data"]["deep"],
        490
    );
}

/// Each answer is go-jsonnet 0.22's.
#[test]
fn rounding_parsing_and_bare_keys_are_as_in_go() {
    let cases = [
        ("'%.0f' % 2.5", json!("3")),
        ("'%.2f' % 0.995", json!("1.00")),
        ("'%.2f' % 1.005", json!("1.00")),
        (
            "'%*.1f|%%|%d|%.1f' % [5, -0.25, 2.5, 0.45]",
            json!(" -0.3|%|2|0.5"),
        ),
        (
            "'%(a).1f %(b)s' % {a:: 0.25, b: 'x', c: error 'unused'}",
            json!("0.3 x"),
        ),
        (
            "local o = {a: [2.5]}; '%.0f' % o.a[0] + '%.0f' % -(0.25 * 2)",
            json!("3-1"),
        ),
        ("local std = 3; '%.0f%s' % [2.5, '%.0f' % 0.5]", json!("31")),
        (
            "local f = '%.0f'; std.format(f, 2.5) + std.mod(f, 0.5)",
            json!("31"),
        ),
        (
            "std.map(std.round, [-2.5, 2.5, 0.49999999999999994])",
            json!([-3, 3, 0]),
        ),
        ("std.map(std.parseInt, ['+5', '-5'])", json!([5, -5])),
        (
            "std.foldl(function(all, c) c + all, 'héy', '')",
            json!("yéh"),
        ),
        (
            "std.foldr(function(c, all) all + c, 'héy', '')",
            json!("yéh"),
        ),
        ("std.uniq('aab')", json!(["a", "b"])),
        ("[std.isEven(2.5), std.isOdd(-3.5)]", json!([true, true])),
        (
            r#"std.parseJson('{"a": 1, "a": [{"b": 1, "b": 2}]}')"#,
            json!({"a": [{"b": 2}]}),
        ),
        (
            "std.manifestYamlDoc({'1e3': [{inf: 'a\\n'}, [0.5]], '1-': {e1: []}}, \
             quote_keys=false)",
            json!("1-:\n  e1: []\n\"1e3\":\n- \"inf\": |\n    a\n-\n  - 0.5"),
        ),
        (
            "std.manifestYamlStream([{'1e3': [1]}, 2], true, quote_keys=false)",
            json!("---\n\"1e3\":\n  - 1\n---\n2\n...\n"),
        ),
    ];
    for (code, expected) in cases {
        let done = program(&format!("map('m', {{value: {code}}})")).run(&["render"]);
        assert_eq!(
            done.object("ConfigMap/m")["data"]["value"],
            expected,
            "{code}"
        );
    }
    for code in [
        "std.parseInt('+-5')",
        "std.parseJson('{a: 1}')",
        "'%.0f' % 'a'",
    ] {
        program(&format!("map('m', {{value: {code}}})"))
            .run(&["render"])
            .fails(&["renderer"]);
    }
}

#[test]
fn an_error_after_a_float_format_keeps_its_place() {
    program("['%f' % 1, '%f' % 2,\n  unknown]\n\n\n")
        .run(&["render"])
        .fails(&["main.jsonnet:3:3"]);
}
