//! Clusters of similar programs, and a pair side by side.

use super::browser::Browser;
use crate::similar::{class_of, work};

/// Whether each ribbon runs from the top of its first line on the left to that on the right.
const RIBBONS_FIT: &str = "[...document.querySelectorAll('#side-by-side path')].map((ribbon) => {
    const origin = ribbon.parentNode.getBoundingClientRect().top;
    const tops = [...document.querySelectorAll(`.pane [data-starts][data-match='${ribbon.dataset.match}']`)]
        .map((line) => line.getBoundingClientRect().top - origin);
    const ends = ribbon.getAttribute('d').match(/^M0 (\\S+)C.* (\\S+)V/).slice(1);
    return ends.every((end, side) => Math.abs(end - tops[side]) < 1);
})";
const CHOSEN_ARE_LEVEL: &str =
    "{ const [a, b] = [...document.querySelectorAll('.chosen[data-starts]')]
    .map((line) => line.getBoundingClientRect().top); Math.abs(a - b) < 2 }";

#[test]
#[ignore = "needs chromium"]
fn a_cluster_leads_to_a_pair_whose_matches_are_joined() {
    let files = class_of(5, "");
    let (notes, shared) = ("# a\n".repeat(40), "# <b>wierd spelling</b>\n");
    let (first, second) = (work(20, "x"), work(21, "x") + "echo done\n");
    files.write("class/ann/add.sh", format!("{notes}{first}{notes}{second}{notes}{shared}"));
    let reordered = format!("{notes}{second}exit\n{notes}{first}{notes}{shared}");
    files.write("class/bob/add.sh", reordered.replace("x=", "total="));
    files.write("2025/old.sh", work(3, "y"));
    let grade = ["grade", "class", "-p", "problems/add", "--earlier", "2025", "--out", "out"];
    files.judge(&grade).exits(0).says("2 clusters of similar programs");

    let mut page = Browser::open(&files, "out/report.html");
    page.click("#tabs a", "Similar").shows(".cluster h4", &["2 programs", "2 programs"]);
    page.click(".cluster a", "ann and bob").says(".pane .chosen[data-line='41']", "x=$((1");
    page.reload().shows("#side-by-side h3", &["ann", "bob"]);
    page.shows("#matches .button", &["1", "2"]).shows("#shared-text li", &[shared.trim()]);
    page.says(".pane [data-starts='1'][data-line='41']", "x=$((1");
    page.says(".pane [data-starts='1'][data-line='95']", "total=$((1");
    for jump in ["2", "1"] {
        page.click("#matches .button", jump);
        assert_eq!(page.evaluate(CHOSEN_ARE_LEVEL), true);
        assert_eq!(page.evaluate(RIBBONS_FIT), serde_json::json!([true, true]));
    }
    assert_eq!(page.printed().matches("echodone").count(), 2);
    page.click("#side-by-side h3 a", "bob").shows("#result-title", &["bob"]).click("#back", "");
    page.shows("#side-by-side h3", &["ann", "bob"]);
    page.press("k").says("#side-by-side", "2025/old").says(".pane", "y=$((1");
    page.resize(390).fits().press("Escape").says(".similarity", "8 programs compared").fits();
}
