//! The README, the changelog and the pages under `docs/` say what is true.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

use crate::common::{JUDGE, Outcome, REPOSITORY, Workspace};

fn in_repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(REPOSITORY).join(path)
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

fn files_below(root: PathBuf) -> impl Iterator<Item = PathBuf> {
    let paths = WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|it| it.is_file()).map(|it| it.strip_prefix(REPOSITORY).unwrap().to_owned())
}

/// Each page's path in the repository, and its text.
fn pages() -> Vec<(PathBuf, String)> {
    files_below(in_repository("docs"))
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain(["README.md", "CHANGELOG.md"].map(PathBuf::from))
        .map(|path| (path.clone(), read(path)))
        .collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn without_blocks(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// Every group of every match.
fn captured(pattern: &str, text: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let groups = pattern.captures_iter(text).flat_map(|it| it.iter().skip(1).collect::<Vec<_>>());
    groups.flatten().map(|it| it.as_str().to_owned()).collect()
}

fn links(page: &str) -> Vec<String> {
    captured(r"\]\(([^)]+)\)", &without_blocks(page))
}

/// The names that GitHub gives to the page's headings.
fn anchors(page: &str) -> Vec<String> {
    let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
    let headings = captured(r"(?m)^#+ (.+)$", &without_blocks(page));
    headings.iter().map(|it| it.to_lowercase().replace(is_dropped, "").replace(' ', "-")).collect()
}

fn dead_links(path: &Path, page: &str) -> Vec<String> {
    let is_alive = |link: &str| match link.split_once('#') {
        None => in_repository(path).with_file_name(link).exists(),
        Some(("", anchor)) => anchors(page).iter().any(|it| it == anchor),
        Some((file, anchor)) => fs::read_to_string(in_repository(path).with_file_name(file))
            .is_ok_and(|target| anchors(&target).iter().any(|it| it == anchor)),
    };
    links(page).into_iter().filter(|link| !link.contains("://") && !is_alive(link)).collect()
}

#[test]
fn links_lead_to_a_file_and_a_heading() {
    let dead = pages().into_iter().map(|(path, page)| (dead_links(&path, &page), path));
    assert_eq!(dead.filter(|(links, _)| !links.is_empty()).collect::<Vec<_>>(), []);
}

#[test]
fn the_link_check_sees_a_missing_file_or_heading() {
    let page = "## The `a.toml`, too\n```sh\n# Comment\n```\n[a](#the-atoml-too) [b](#comment)
                [c](../architecture.md#glossary) [d](../architecture.md#gloss) [e](architecture.md)";
    let dead = dead_links(Path::new("docs/guide/new.md"), page);
    assert_eq!(dead, ["#comment", "../architecture.md#gloss", "architecture.md"]);
}

#[test]
fn the_readme_links_to_every_page() {
    let linked = links(&read("README.md"));
    for (path, _) in pages().iter().filter(|(path, _)| path != Path::new("README.md")) {
        assert!(linked.iter().any(|it| Path::new(it) == path), "{}", path.display());
    }
}

/// The arguments of each `judge` command in the page's blocks.
fn commands(page: &str) -> Vec<Vec<String>> {
    let code = ["sh", "console", "yaml"].map(|language| blocks(page, language).concat()).concat();
    let lines =
        captured(r"(?m)(?:^[ $-]*|run: |&& |\| )judge ([^|&\n]+)", &code.replace("\\\n", " "));
    lines.iter().map(|line| shlex::split(line).unwrap()).collect()
}

/// The flags among `arguments` that the command's help does not list as options.
fn unknown_flags(files: &Workspace, arguments: &[String]) -> Vec<String> {
    let help = files.judge(&[&arguments[0], "--help"]);
    let options = captured(r"(?m)^ {2,6}(?:(-\w)\b,? ?)?(--[\w-]+)?", &help.exits(0).stdout);
    let flags = arguments.iter().flat_map(|word| captured(r"^(--[\w-]+|-[a-zA-Z])", word));
    flags.filter(|flag| !options.contains(flag)).collect()
}

#[test]
fn every_command_that_is_shown_takes_its_flags() {
    let (files, mut seen) = (Workspace::new(), 0);
    for (path, page) in pages() {
        for arguments in commands(&page) {
            let unknown = unknown_flags(&files, &arguments);
            assert!(unknown.is_empty(), "{}: {unknown:?} in {arguments:?}", path.display());
            seen += 1;
        }
    }
    assert!(seen > 30);
}

#[test]
fn the_flag_check_matches_whole_flags() {
    let page =
        "```sh\ncd a && judge run --cmd 'a --b' -i - --out x \\\n -Z --output-limit=1 # --c\n```";
    assert_eq!(unknown_flags(&Workspace::new(), &commands(page)[0]), ["--out", "-Z"]);
}

/// Hides what differs between runs and hosts, and the widths of columns, which follow from that.
fn masked(output: &str) -> String {
    let masks = [
        (r"\b\d+(\.\d+)? ?m?s\b", "TIME"),
        (r"\b\d+(\.\d+)? ?[KMG]B\b", "MEMORY"),
        (r"TIME +[·▁-▏]+", "TIME BAR"),
        (r"sandbox: \w+", "sandbox: LEVEL"),
        ("─+", "─"),
        (" +", " "),
    ];
    masks.iter().fold(output.trim_end().to_owned(), |text, (pattern, mask)| {
        Regex::new(pattern).unwrap().replace_all(&text, *mask).into_owned()
    })
}

/// Runs the page's `console` blocks in a new workspace, and counts their commands. A command must
/// print what the page shows, if it shows anything, and may fail only where the page shows a failure.
fn run_console_examples(path: &Path, page: &str) -> usize {
    let examples: Vec<_> = blocks(page, "console")
        .iter()
        .flat_map(|block| block.strip_prefix("$ ").expect("a block starts with `$ `").split("\n$ "))
        .map(|example| example.split_once('\n').unwrap_or((example, "")))
        .collect();
    let files = Workspace::new();
    files.judge(&["init"]).exits(0);
    let folder = Path::new(JUDGE).parent().unwrap().display();
    let search_path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    for (command, shown) in &examples {
        let outcome =
            Outcome::of(files.program("bash").args(["-c", command]).env("PATH", &search_path));
        let place = format!("{}: {command}\n{}{}", path.display(), outcome.stdout, outcome.stderr);
        assert_eq!(outcome.code, i32::from(shown.contains('✗')), "{place}");
        if !shown.is_empty() {
            assert_eq!(masked(&outcome.stdout), masked(shown), "{place}");
        }
    }
    examples.len()
}

#[test]
fn the_readme_shows_real_output() {
    assert!(run_console_examples(Path::new("README.md"), &read("README.md")) > 0);
}

#[test]
#[ignore = "needs every language"]
fn the_console_examples_run() {
    let seen: usize = pages().iter().map(|(path, page)| run_console_examples(path, page)).sum();
    assert!(seen >= 3);
}

#[test]
fn the_mask_hides_measurements_and_nothing_else() {
    let shown = masked("01  ✗ WA  1 ms ····  1.3 MB\n───\ngot 5 · sandbox: full\n");
    assert_eq!(shown, masked("01  ✗ WA   1.25 s ██··  980 KB\n─────\ngot 5 · sandbox: basic"));
    assert_eq!(shown, "01 ✗ WA TIME BAR MEMORY\n─\ngot 5 · sandbox: LEVEL");
}

#[test]
#[ignore = "needs actionlint"]
fn the_github_workflows_pass_actionlint() {
    let (files, pages) = (Workspace::new(), pages());
    let workflows: Vec<_> = pages
        .iter()
        .flat_map(|(_, page)| blocks(page, "yaml"))
        .filter(|it| it.contains("runs-on"))
        .collect();
    assert_eq!(workflows.len(), 2);
    let release = read(".github/workflows/release.yml");
    for workflow in workflows.into_iter().chain([release.as_str()]) {
        Outcome::of(
            files.write("workflow.yml", workflow).program("actionlint").arg("workflow.yml"),
        )
        .exits(0);
    }
}

#[test]
fn the_code_that_the_architecture_page_names_exists() {
    let paths = captured(r"`(src/[^`]*|[^`\s]+\.rs)`", &read("docs/architecture.md"));
    assert!(paths.len() > 10);
    let missing: Vec<_> = paths.iter().filter(|path| !in_repository(path).exists()).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn modules_use_only_those_above_them_in_the_architecture_page() {
    let page = read("docs/architecture.md");
    let layers = captured(r"(?m)^\| `(\w+)` \|", page.split("\n## ").next().unwrap());
    let mut modules = BTreeSet::new();
    // A unit test may reach any layer, to see its own module in use.
    for file in files_below(in_repository("src")).filter(|it| !it.ends_with("tests.rs")) {
        let stem = file.strip_prefix("src").unwrap().with_extension("");
        let module = stem.iter().next().unwrap().to_str().unwrap();
        if file.extension().is_none_or(|it| it != "rs") || ["lib", "main"].contains(&module) {
            continue;
        }
        let depth = layers.iter().position(|it| it == module);
        let below = &layers[depth.unwrap_or_else(|| panic!("the table lacks {module}")) + 1..];
        let nesting = stem.iter().filter(|part| *part != "mod").count();
        for used in modules_named(&read(&file), nesting) {
            assert!(!below.iter().any(|it| it == used), "{} uses {used}", file.display());
        }
        modules.insert(module.to_owned());
    }
    assert_eq!(modules, BTreeSet::from_iter(layers));
}

/// The top-level modules that `code` reaches through `crate::`, or through `nesting` times `super::`.
fn modules_named(code: &str, nesting: usize) -> Vec<&str> {
    let mut names = Vec::new();
    for root in ["crate::".to_owned(), "super::".repeat(nesting)] {
        for (at, _) in code.match_indices(&root) {
            let path = &code[at + root.len()..];
            let (mut starts, mut braces) = (vec![0], 0);
            for (offset, character) in path.char_indices().filter(|_| path.starts_with('{')) {
                match character {
                    '{' => braces += 1,
                    '}' if braces == 1 => break,
                    '}' => braces -= 1,
                    _ => {}
                }
                if braces == 1 && matches!(character, '{' | ',') {
                    starts.push(offset + 1);
                }
            }
            names.extend(starts.into_iter().filter_map(|start| {
                let mut words =
                    path[start..].trim_start().split(|c: char| !c.is_alphanumeric() && c != '_');
                words.next().filter(|name| !name.is_empty())
            }));
        }
    }
    names
}

#[test]
fn the_layering_check_sees_every_form_of_import() {
    let code = "use crate::{a, b::{x, y::{self, z}},\n c as d};\nuse crate::e as f;
                use super::super::{g::H}; use super::own; fn f() { crate::i::call(j, k) }";
    assert_eq!(modules_named(code, 2), ["a", "b", "c", "e", "i", "g"]);
}
