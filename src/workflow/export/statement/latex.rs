//! Turns the blocks of a Markdown statement into the LaTeX that the format's tools take.

use super::inline::{Inline, escaped};

/// LaTeX refuses lists that are nested more deeply.
const DEEPEST: usize = 4;
const CODE_INDENT: usize = 4;

/// Also gives the formulas and pictures that it could only quote. `pictures` are the package's.
pub fn of_markdown(markdown: &str, pictures: &[String]) -> (String, Vec<String>) {
    let mut inline = Inline { pictures, losses: Vec::new() };
    let markdown = markdown.replace('\t', &" ".repeat(CODE_INDENT));
    (blocks(&Vec::from_iter(markdown.lines()), 0, &mut inline), inline.losses)
}

/// The heading with which a Markdown statement starts, and the rest. The format prints the title itself.
pub fn split_title(markdown: &str) -> (Option<&str>, &str) {
    let (first, rest) = markdown.trim_start().split_once('\n').unwrap_or_default();
    let (second, after) = rest.split_once('\n').unwrap_or_default();
    let (title, body) = match heading(first) {
        Some((1, title)) => (Some(title), rest),
        _ if second.starts_with('=') && second.trim().trim_matches('=').is_empty() => {
            (Some(first), after)
        }
        _ => (None, markdown),
    };
    (title, body.trim_start_matches('\n'))
}

/// Of a statement that is a whole document, or that is written for Polygon's `olymp.sty`.
pub fn body_of(latex: &str) -> String {
    let body = latex.split_once("\\begin{document}").map_or(latex, |it| it.1);
    let body = body.split_once("\\end{document}").map_or(body, |it| it.0);
    let Some((_, inside)) = body.split_once("\\begin{problem}") else { return body.to_owned() };
    // The rest of that line has the title and the limits. The format adds the examples by itself.
    let lines = inside.lines().skip(1).take_while(|it| !it.starts_with("\\end{problem}"));
    let mut is_example = false;
    let kept = lines.filter_map(|line| {
        let was_example = is_example || line.starts_with("\\begin{example}");
        is_example = was_example && !line.contains("\\end{example}");
        Some(match line.trim() {
            _ if was_example => return None,
            "\\Example" | "\\Examples" => return None,
            name @ ("\\InputFile" | "\\OutputFile" | "\\Interaction" | "\\Scoring" | "\\Note") => {
                format!("\\section*{{{}}}\n", name[1..].trim_end_matches("File"))
            }
            _ => format!("{line}\n"),
        })
    });
    kept.collect()
}

/// Keeps the lines and the paragraphs.
pub fn of_text(text: &str) -> String {
    let lines = Vec::from_iter(text.lines().map(|it| escaped(it.trim())));
    let paragraphs = lines.split(String::is_empty).filter(|it| !it.is_empty());
    Vec::from_iter(paragraphs.map(|it| it.join("\\newline\n"))).join("\n\n")
}

fn blocks(mut lines: &[&str], depth: usize, inline: &mut Inline) -> String {
    let mut blocks = Vec::new();
    while let Some(&first) = lines.first() {
        let (used, block) = if first.trim().is_empty() || is_rule(first) {
            (1, String::new())
        } else if let Some(opening) = fence(first) {
            let code = leading(&lines[1..], |it| !it.trim().starts_with(opening));
            let unindented = code.iter().map(|it| &it[indent(it).min(indent(first))..]);
            let text = Vec::from_iter(unindented).join("\n");
            let is_formula = first.trim().ends_with("`math");
            (code.len() + 2, if is_formula { inline.formula(&text, "$$") } else { verbatim(&text) })
        } else if indent(first) >= CODE_INDENT {
            let code = leading(lines, |it| indent(it) >= CODE_INDENT);
            (
                code.len(),
                verbatim(&Vec::from_iter(code.iter().map(|it| &it[CODE_INDENT..])).join("\n")),
            )
        } else if let Some((level, title)) = heading(first) {
            (1, section(level, title, inline))
        } else if quoted(first).is_some() && depth < DEEPEST {
            let inner = Vec::from_iter(lines.iter().map_while(|it| quoted(it)));
            (inner.len(), environment("quote", &self::blocks(&inner, depth + 1, inline)))
        } else if item(first).is_some() && depth < DEEPEST {
            list(lines, depth, inline)
        } else if starts_table(lines) {
            table(leading(lines, |it| it.contains('|')), inline)
        } else {
            paragraph(lines, inline)
        };
        blocks.extend((!block.is_empty()).then_some(block));
        lines = &lines[used.min(lines.len())..];
    }
    blocks.join("\n\n")
}

fn leading<'a>(lines: &'a [&'a str], belongs: impl Fn(&str) -> bool) -> &'a [&'a str] {
    &lines[..lines.iter().take_while(|it| belongs(it)).count()]
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The run of backticks or tildes with which the line opens or closes a block of code.
pub fn fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|it| "`~".contains(*it))?;
    let (run, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (run.len() >= 3 && !rest.contains('`')).then_some(run)
}

fn is_rule(line: &str) -> bool {
    let is_made_of =
        |mark| line.matches(mark).count() >= 3 && line.chars().all(|c| c == mark || c == ' ');
    ['-', '*', '_'].into_iter().any(is_made_of)
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let (marks, title) = line.trim().split_once(' ')?;
    let title = title
        .rsplit_once(" #")
        .filter(|it| it.1.chars().all(|c| c == '#'))
        .map_or(title, |it| it.0);
    (marks.len() <= 6 && marks.chars().all(|c| c == '#')).then_some((marks.len(), title))
}

fn quoted(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('>').map(|it| it.strip_prefix(' ').unwrap_or(it))
}

/// The item's number if it has one, and where its text starts.
fn item(line: &str) -> Option<(Option<&str>, usize)> {
    let (mark, _) = line[indent(line)..].split_once(' ')?;
    let is_number =
        |it: &&str| (1..10).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_digit());
    let number = mark.strip_suffix(['.', ')']).filter(is_number);
    let is_item = number.is_some() || ["-", "*", "+"].contains(&mark) && !is_rule(line);
    is_item.then_some((number, indent(line) + mark.len() + 1))
}

/// Whether the line ends a paragraph before it. A sentence may well wrap before `200. Then`.
fn interrupts(line: &str) -> bool {
    line.trim().is_empty()
        || is_rule(line)
        || fence(line).or(quoted(line)).is_some()
        || heading(line).is_some()
        || item(line).is_some_and(|it| matches!(it.0, None | Some("1")))
}

fn environment(name: &str, body: &str) -> String {
    format!("\\begin{{{name}}}\n{body}\n\\end{{{name}}}")
}

fn section(level: usize, title: &str, inline: &mut Inline) -> String {
    format!("\\{}section*{{{}}}", if level > 2 { "sub" } else { "" }, inline.convert(title.trim()))
}

fn verbatim(code: &str) -> String {
    let code = code.replace(|c: char| c.is_control() && c != '\n', " ");
    if !code.contains("\\end") {
        return environment("verbatim", &code);
    }
    let line = |it: &str| format!("\\mbox{{\\texttt{{{}}}}}", escaped(it).replace(' ', "~"));
    format!("\\noindent {}", Vec::from_iter(code.lines().map(line)).join("\\newline\n"))
}

fn paragraph(lines: &[&str], inline: &mut Inline) -> (usize, String) {
    let is_underline =
        |it: &str| ['=', '-'].iter().any(|&mark| it.trim().trim_matches(mark).is_empty());
    if lines.get(1).is_some_and(|it| !it.trim().is_empty() && is_underline(it)) {
        return (2, section(2, lines[0], inline));
    }
    // A line of a displayed formula may start with a sign.
    let (mut count, mut marks) = (1, lines[0].matches("$$").count());
    while let Some(line) = lines.get(count).filter(|it| !it.trim().is_empty())
        && (marks % 2 == 1 || !interrupts(line) && !starts_table(&lines[count..]))
    {
        (count, marks) = (count + 1, marks + line.matches("$$").count());
    }
    let text = Vec::from_iter(lines[..count].iter().map(|it| it.trim_start())).join("\n");
    (count, inline.convert(text.trim_end()))
}

fn list(lines: &[&str], depth: usize, inline: &mut Inline) -> (usize, String) {
    let is_numbered = |line: &str| item(line).map(|it| it.0.is_some());
    let (mut at, mut items) = (0, Vec::new());
    while let Some(&first) = lines.get(at).filter(|it| is_numbered(it) == is_numbered(lines[0]))
        && let Some((number, start)) = item(first)
    {
        let mut own = vec![first[start..].trim_start()];
        for &line in &lines[at + 1..] {
            let is_inside = line.trim().is_empty() || indent(line) >= indent(first) + 2;
            let goes_on = own.last().is_some_and(|it| !it.trim().is_empty());
            let is_wrapped = goes_on && !interrupts(line) && item(line).is_none();
            if !is_inside && !is_wrapped {
                break;
            }
            own.push(&line[indent(line).min(start)..]);
        }
        at += own.len();
        // Markdown numbers a list by itself only if it starts with 1.
        let is_offset = item(lines[0]).is_some_and(|it| it.0 != Some("1"));
        let label = number.filter(|_| is_offset).map(|it| format!("[{it}.]")).unwrap_or_default();
        items.push(format!("\\item{label} {}", blocks(&own, depth + 1, inline)));
    }
    let name = if is_numbered(lines[0]) == Some(true) { "enumerate" } else { "itemize" };
    (at, environment(name, &items.join("\n")))
}

fn starts_table(lines: &[&str]) -> bool {
    let is_divider =
        |it: &str| it.contains('|') && it.contains('-') && it.chars().all(|c| "|:- ".contains(c));
    matches!(lines, [head, divider, ..] if head.contains('|') && is_divider(divider))
}

fn table(lines: &[&str], inline: &mut Inline) -> (usize, String) {
    let cells = |line: &str| {
        let line = line.trim().replace("\\|", "\0");
        let line = line.strip_prefix('|').unwrap_or(&line);
        let cells = line.strip_suffix('|').unwrap_or(line).split('|');
        Vec::from_iter(cells.map(|it| it.trim().replace('\0', "|")))
    };
    let mut rows = Vec::from_iter(lines.iter().map(|it| cells(it)));
    rows.remove(1);
    let columns = "l|".repeat(rows.iter().map(Vec::len).max().unwrap_or(1));
    let mut body = String::new();
    for row in rows {
        let row = Vec::from_iter(row.iter().map(|it| inline.convert_in_cell(it)));
        body += &format!("{} \\\\ \\hline\n", row.join(" & "));
    }
    let table = format!("\\begin{{tabular}}{{|{columns}}}\n\\hline\n{body}\\end{{tabular}}");
    (lines.len(), environment("center", &table))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(1000))]
        #[test]
        fn no_text_becomes_a_command_or_leaves_a_group_open(
            markdown in r"(\\input|\\end\{verbatim\}|\^\^5c|\$\$|```|[-*>#] |1\. |    |\]\(http://a|[-|\n\n *_`$\\{}%#&^~\[\]()<>!aé]){0,40}",
        ) {
            let mut latex = of_markdown(&markdown, &[]).0;
            while let Some((before, rest)) = latex.split_once("\\begin{verbatim}") {
                latex = format!("{before}{}", rest.split_once("\\end{verbatim}").unwrap().1);
            }
            let code = ["\\\\", "\\{", "\\}", "\\%", "\\^"].iter().fold(latex, |it, pair| it.replace(pair, " "));
            prop_assert!(!["\\input", "^^", "%", "\\end{verbatim}"].iter().any(|it| code.contains(it)), "{code}");
            prop_assert_eq!(code.matches('{').count(), code.matches('}').count(), "{}", code);
            prop_assert_eq!(code.matches("\\begin").count(), code.matches("\\end").count());
        }
    }
}
