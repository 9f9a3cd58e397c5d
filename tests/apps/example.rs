//! `examples/repository`.

use crate::common::*;

#[test]
fn it_has_a_need_of_each_sort_but_a_reversed_one() {
    let expected = [
        "orders > gateway: always",
        "orders > queues: first-sync",
        "web > gateway: always",
        "web > orders: no",
    ];
    assert_eq!(copy_of_example().needs(), expected);
}

#[test]
fn its_one_finding_is_the_need_that_nothing_holds() {
    let report = json_of(&copy_of_example().run(&["check", "-o", "json"]).ok());
    let codes = items(&report["findings"]).map(|finding| text(&finding["code"]));
    assert_eq!(Vec::from_iter(codes), ["unheld-need"]);
}
