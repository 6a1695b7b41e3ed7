//! Catch2, doctest and GoogleTest. Each row builds its framework's driver, so each has only one.

use std::collections::BTreeMap;

use super::{Own, Suite, agree};
use crate::common::{Outcome, Workspace};

const SETTINGS: &str = "unit_tests = ['it.cpp']\nrun_skipped = false\ntime_limit = '5s'";
const CALC: [(&str, &str); 3] = [
    ("calc.h", "int half(int n);"),
    ("calc.cpp", "int half(int n) { if (n < 0) throw n; return (n + 1) / 2; }"),
    ("main.cpp", "#include \"calc.h\"\nint main() { return half(2); }"),
];

const CATCH2: &str = r#"#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#include "calc.h"
static int kept;
struct Eight { int value = 8; };
TEST_CASE("z saves") { kept = half(4); }
TEST_CASE("a loads, *all* of it", "[order]") { REQUIRE(kept == 2); }
TEST_CASE("wrong") { CHECK(half(5) == 2); CHECK(half(4) == 2); }
TEST_CASE("throws") { half(-1); }
TEST_CASE("must throw") { REQUIRE_THROWS(half(-1)); WARN("only a warning"); }
TEST_CASE_METHOD(Eight, "fixture") { REQUIRE(half(value--) == 4); }
TEST_CASE("sections") { SECTION("a") { REQUIRE(half(2) == 1); } SECTION("b") { SECTION("c") { REQUIRE(half(3) == 1); } } }
TEST_CASE("generated") { int n = GENERATE(2, 4); REQUIRE(half(n) * 2 == n); }
SCENARIO("told") { GIVEN("six") { THEN("three") { REQUIRE(half(6) == 3); } } }
TEST_CASE("hidden", "[.]") { FAIL(); }
TEST_CASE("known", "[!shouldfail]") { FAIL(); }
#if 0
TEST_CASE("dropped") { FAIL(); }
#endif
"#;

const DOCTEST: &str = r#"#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <unistd.h>
#include "calc.h"
static int kept;
struct Eight { int value = 8; };
TEST_CASE("z saves") { kept = half(4); }
TEST_CASE("a loads") { REQUIRE(kept == 2); }
TEST_SUITE("group") {
  TEST_CASE("wrong") { CHECK(half(5) == 2); CHECK(half(4) == 2); }
  TEST_CASE("warns") { WARN(half(5) == 2); }
}
TEST_CASE("throws") { half(-1); }
TEST_CASE_FIXTURE(Eight, "fixture") { REQUIRE(half(value--) == 4); }
TEST_CASE("subcases") { SUBCASE("a") { CHECK(half(2) == 1); } SUBCASE("b") { CHECK(half(3) == 1); } }
TEST_CASE("slow" * doctest::timeout(0.01)) { usleep(50000); }
TEST_CASE("skipped" * doctest::skip()) { FAIL("no"); }
TEST_CASE("known" * doctest::should_fail()) { FAIL("no"); }
"#;

const GOOGLETEST: &str = r#"#include <gmock/gmock.h>
#include "calc.h"
static int kept, from_main;
TEST(Order, ZSaves) { kept = half(4); }
TEST(Other, Wrong) { EXPECT_EQ(half(5), 2); }
TEST(Order, ALoads) { ASSERT_THAT(kept + from_main, testing::Eq(3)); }
TEST(Other, Throws) { half(-1); }
TEST(Other, DISABLED_Off) { FAIL(); }
TEST(Other, Skips) { GTEST_SKIP() << "later"; FAIL(); }
TEST(OtherDeathTest, Dies) { EXPECT_DEATH(abort(), ""); }
struct Eight : testing::Test { int value; void SetUp() override { value = 8; } void TearDown() override { EXPECT_EQ(value, 8); } };
TEST_F(Eight, Halves) { EXPECT_EQ(half(value), 4); }
TEST_F(Eight, Spoils) { value--; }
struct Even : testing::TestWithParam<int> {};
TEST_P(Even, Doubles) { EXPECT_EQ(half(GetParam()) * 2, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Small, Even, testing::Values(2, 3));
int main(int count, char **words) { testing::InitGoogleMock(&count, words); from_main = 1; return RUN_ALL_TESTS(); }
"#;

fn output(folder: &Workspace, line: &str) -> String {
    let outcome = Outcome::of(folder.program("sh").args(["-c", line]));
    assert!(folder.path("a.out").exists(), "{}", outcome.stderr);
    outcome.stdout
}

/// Each test of a report in XML, with all that stands between it and the next.
fn cases(report: &str) -> impl Iterator<Item = (String, &str)> {
    let cases = report.split("<TestCase name=\"").skip(1);
    cases.map(|it| it.split_once('"').unwrap()).map(|(name, rest)| (format!("it/{name}"), rest))
}

#[test]
#[ignore = "needs g++ and Catch2"]
fn catch2_agrees_on_every_test() {
    let suite = Suite {
        name: "Catch2",
        settings: SETTINGS,
        files: &[("it.cpp", CATCH2)],
        submission: &CALC,
    };
    agree(&suite, |folder| {
        // Debian has compiled its `main` already.
        let build = "sed -i 1d it.cpp && g++ it.cpp calc.cpp -lCatch2WithMain";
        let own = |rest: &str| match rest.contains("<OverallResult success=\"true\"") {
            _ if rest.contains("[!shouldfail]") => Own::LeftOut,
            true => Own::Passed,
            false => Own::Failed,
        };
        let report = output(folder, &format!("{build} && ./a.out -r xml"));
        cases(&report).map(|(name, rest)| (name, own(rest))).collect()
    });
}

#[test]
#[ignore = "needs g++ and doctest"]
fn doctest_agrees_on_every_test() {
    let suite = Suite {
        name: "doctest",
        settings: SETTINGS,
        files: &[("it.cpp", DOCTEST)],
        submission: &CALC,
    };
    agree(&suite, |folder| {
        let own = |rest: &str| match rest.contains("test_case_success=\"true\"") {
            _ if rest.contains("skipped=\"true\"") || rest.contains("should_fail") => Own::LeftOut,
            true => Own::Passed,
            false => Own::Failed,
        };
        let report = output(folder, "g++ it.cpp calc.cpp && ./a.out -r=xml");
        cases(&report).map(|(name, rest)| (name, own(rest))).collect()
    });
}

#[test]
#[ignore = "needs g++ and GoogleTest"]
fn googletest_agrees_on_every_test() {
    let files = &[
        ("it.cpp", GOOGLETEST),
        ("solutions/accepted/calc.h", "inline int half(int) { return 0; }"),
    ];
    let settings = &format!("{SETTINGS}\nreference = 'solutions/accepted/calc.h'");
    agree(&Suite { name: "GoogleTest", settings, files, submission: &CALC }, |folder| {
        let mut results = BTreeMap::new();
        for line in output(folder, "g++ it.cpp calc.cpp -lgmock -lgtest && ./a.out").lines() {
            let Some((word, rest)) = line.split_once("] ").filter(|_| line.ends_with(" ms)"))
            else {
                continue;
            };
            let name =
                rest.split([' ', ',']).next().unwrap().replace("/0", "[1]").replace("/1", "[2]");
            let own = match word.trim_matches(['[', ' ']) {
                "OK" => Own::Passed,
                "SKIPPED" => Own::LeftOut,
                _ => Own::Failed,
            };
            results.insert(format!("it/{name}"), own);
        }
        results
    });
}
