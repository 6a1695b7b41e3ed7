//! Turns a run of Markdown into LaTeX. Only a formula of known commands is passed on as it is.

/// A mark that is not closed within so many bytes is text, which keeps the work linear.
const LONGEST_SPAN: usize = 2000;
const DEEPEST_SPAN: usize = 8;
/// They typeset, and can neither read a file nor define anything.
const MATH_COMMANDS: &str = "le leq leqslant ge geq geqslant ne neq lt gt ll gg approx equiv sim cong
    propto times cdot div pm mp ast star circ bullet oplus otimes land lor lnot neg wedge vee cap cup
    bigcap bigcup bigoplus setminus in notin ni subset subseteq supset supseteq emptyset varnothing
    forall exists infty partial nabla prime ell angle triangle perp parallel mid nmid vert Vert lvert
    rvert to gets mapsto rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow
    uparrow downarrow implies iff dots ldots cdots vdots ddots dotsc dotsb sum prod int lim min max
    sup inf arg gcd det deg log ln lg exp sin cos tan arcsin arccos arctan mod bmod pmod frac dfrac
    tfrac binom choose sqrt overline underline hat widehat bar vec tilde dot overrightarrow underbrace
    overbrace lfloor rfloor lceil rceil langle rangle lbrace rbrace left right big Big bigl bigr Bigl
    Bigr not limits displaystyle quad qquad text textbf textit texttt textrm mathrm mathbf mathit
    mathtt mathsf mathbb mathcal operatorname colon backslash alpha beta gamma delta epsilon
    varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi varphi chi psi
    omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega";
const MATH_ENVIRONMENTS: [&str; 6] = ["cases", "matrix", "pmatrix", "bmatrix", "aligned", "array"];
/// LaTeX's text fonts lack these, and would leave them out without a word.
const SYMBOLS: &str = "≤\\leq ≥\\geq ≦\\leq ≧\\geq ≠\\neq ≈\\approx ≡\\equiv ×\\times ⋅\\cdot −- ∞\\infty \
    →\\rightarrow ←\\leftarrow ↔\\leftrightarrow ⇒\\Rightarrow ∈\\in ∑\\sum √\\surd ⊕\\oplus ⌊\\lfloor \
    ⌋\\rfloor ⌈\\lceil ⌉\\rceil ⋯\\cdots π\\pi ⁰^0 ¹^1 ²^2 ³^3 ⁴^4 ⁵^5 ⁶^6 ⁷^7 ⁸^8 ⁹^9 ⁻^- ⁿ^n ₀_0 ₁_1 \
    ₂_2 ₃_3 ᵢ_i ⱼ_j ₙ_n";
const ENTITIES: [(&str, &str); 9] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
    ("&quot;", "\""),
    ("&nbsp;", " "),
    ("&le;", "≤"),
    ("&ge;", "≥"),
    ("&ne;", "≠"),
    ("&times;", "×"),
];
/// What opens and closes a style, and the LaTeX around its text.
const STYLES: [(&str, &str, &str, &str); 12] = [
    ("***", "***", "\\textbf{\\emph{", "}}"),
    ("**", "**", "\\textbf{", "}"),
    ("__", "__", "\\textbf{", "}"),
    ("*", "*", "\\emph{", "}"),
    ("_", "_", "\\emph{", "}"),
    ("~~", "~~", "\\sout{", "}"),
    ("<b>", "</b>", "\\textbf{", "}"),
    ("<i>", "</i>", "\\emph{", "}"),
    ("<var>", "</var>", "\\emph{", "}"),
    ("<code>", "</code>", "\\texttt{", "}"),
    ("<sup>", "</sup>", "\\textsuperscript{", "}"),
    ("<sub>", "</sub>", "${}_{\\textrm{", "}}$"),
];

pub struct Inline<'a> {
    pub pictures: &'a [String],
    pub losses: Vec<String>,
}

/// How many bytes of Markdown it stands for, and the LaTeX.
type Span = Option<(usize, String)>;

impl Inline<'_> {
    pub fn convert(&mut self, text: &str) -> String {
        self.spans(text, 0)
    }

    /// A cell of a table is one line.
    pub fn convert_in_cell(&mut self, text: &str) -> String {
        self.spans(text, 1)
    }

    /// Lines break, and formulas are displayed, only at `depth` 0.
    fn spans(&mut self, text: &str, depth: usize) -> String {
        let (mut latex, mut at, mut plain_from) = (String::new(), 0, 0);
        while let Some(first) = text[at..].chars().next() {
            let end =
                (at..=text.len().min(at + LONGEST_SPAN)).rfind(|&it| text.is_char_boundary(it));
            let rest = &text[at..end.unwrap_or(at)];
            let is_in_word = text[..at].ends_with(char::is_alphanumeric);
            let may_break = depth == 0 && !text[..at].trim_end().is_empty();
            let span = match first {
                '`' => code(rest),
                '$' => self.math(rest, depth),
                '&' => ENTITIES
                    .iter()
                    .find(|it| rest.starts_with(it.0))
                    .map(|it| (it.0.len(), escaped(it.1))),
                '\\' if rest[1..].starts_with(|c: char| c.is_ascii_punctuation()) => {
                    Some((2, escaped(&rest[1..2])))
                }
                '\\' | ' ' | '<' if line_break(rest).is_some() => line_break(rest)
                    .map(|length| (length, if may_break { "\\newline{}" } else { " " }.to_owned())),
                '[' | '!' if depth < DEEPEST_SPAN => self.link(rest, depth),
                '*' | '_' | '~' | '<' if depth < DEEPEST_SPAN => {
                    self.styled(rest, is_in_word, depth)
                }
                _ => None,
            };
            let Some((length, converted)) = span else {
                at += first.len_utf8();
                continue;
            };
            latex.extend([escaped(&text[plain_from..at]), converted]);
            at += length;
            plain_from = at;
        }
        latex + &escaped(&text[plain_from..])
    }

    /// A mark inside a word is text, since `a*b*c` and `a_i_j` are formulas.
    fn styled(&mut self, text: &str, is_in_word: bool, depth: usize) -> Span {
        STYLES.iter().find_map(|(opening, closing, before, after)| {
            let (rest, is_tag) = (text.strip_prefix(opening)?, opening != closing);
            let is_edge = |c: char| c.is_whitespace() || opening.starts_with(c);
            let closes = |&at: &usize| {
                let goes_on =
                    |c: char| c.is_alphanumeric() && opening.len() == 1 || opening.starts_with(c);
                is_tag
                    || !rest[..at].ends_with(is_edge)
                        && !rest[at + closing.len()..].starts_with(goes_on)
            };
            if !is_tag && (is_in_word || rest.starts_with(is_edge)) {
                return None;
            }
            let end = rest.match_indices(closing).map(|it| it.0).find(closes)?;
            let inner = self.spans(&rest[..end], depth + 1);
            Some((opening.len() + end + closing.len(), format!("{before}{inner}{after}")))
        })
    }

    /// A price, as in `$5 or $6`, is no formula.
    fn math(&mut self, text: &str, depth: usize) -> Span {
        let mark = if text.starts_with("$$") { "$$" } else { "$" };
        let rest = &text[mark.len()..];
        let end =
            rest.match_indices(mark).map(|it| it.0).find(|&at| !rest[..at].ends_with('\\'))?;
        let (formula, after) = (&rest[..end], &rest[end + mark.len()..]);
        let is_spaced =
            formula.trim() != formula || after.starts_with(|c: char| c.is_ascii_digit());
        (!formula.trim().is_empty() && (mark == "$$" || !is_spaced)).then(|| {
            (end + 2 * mark.len(), self.formula(formula, if depth == 0 { mark } else { "$" }))
        })
    }

    pub fn formula(&mut self, formula: &str, mark: &str) -> String {
        let formula = Vec::from_iter(formula.split_whitespace()).join(" ");
        if !is_plain_math(&formula) {
            self.losses.push(formula.clone());
            return format!("\\texttt{{{}}}", escaped(&formula));
        }
        // MathJax knows `\lt` and `\gt`, and LaTeX does not.
        let pieces = formula.split_inclusive('\\').map(|piece| match piece.split_at_checked(2) {
            Some((name @ ("lt" | "gt"), rest)) if !rest.starts_with(char::is_alphabetic) => {
                format!("mathrel{{{}}}{rest}", if name == "lt" { '<' } else { '>' })
            }
            _ => piece.to_owned(),
        });
        // A symbol's command would be an error inside the words of a formula.
        let has_words = formula.contains("\\text");
        let spelt = |c: char| {
            symbol(c).filter(|_| !has_words).map_or(c.to_string(), |it| format!("{{}}{it}{{}}"))
        };
        let formula = if formula.contains('\\') { pieces.collect() } else { formula };
        format!("{mark}{}{mark}", formula.chars().map(spelt).collect::<String>())
    }

    fn link(&mut self, text: &str, depth: usize) -> Span {
        let is_picture = text.starts_with('!');
        let rest = text[usize::from(is_picture)..].strip_prefix('[')?;
        let (label, rest) = rest.split_once(']')?;
        let (target, after) = rest.strip_prefix('(')?.split_once(')')?;
        let address = target.split_whitespace().next()?.trim_start_matches("./");
        let is_on_web = ["http://", "https://"].iter().any(|it| address.starts_with(it));
        let is_drawn =
            ["png", "jpg", "jpeg", "pdf"].iter().any(|it| address.to_lowercase().ends_with(it));
        let latex = if is_picture && is_drawn && self.pictures.iter().any(|it| it == address) {
            format!("\\includegraphics[width=0.6\\textwidth]{{{address}}}")
        } else if is_picture {
            self.losses.push(address.to_owned());
            escaped(&format!("{label} ({address})"))
        } else if is_on_web {
            let encoded = address.bytes().map(|byte| match char::from(byte) {
                c @ ('%' | '#' | '&') => format!("\\{c}"),
                c if c.is_ascii_alphanumeric() || "/:.?=-_+,;@".contains(c) => c.to_string(),
                _ => format!("\\%{byte:02X}"),
            });
            format!("\\href{{{}}}{{{}}}", encoded.collect::<String>(), self.spans(label, depth + 1))
        } else {
            return None;
        };
        Some((text.len() - after.len(), latex))
    }
}

fn line_break(text: &str) -> Option<usize> {
    ["\\\n", "  \n", "<br>", "<br/>", "<br />"]
        .iter()
        .find(|it| text.starts_with(**it))
        .map(|it| it.len())
}

fn code(text: &str) -> Span {
    let mark = &text[..text.len() - text.trim_start_matches('`').len()];
    Some(match text[mark.len()..].split_once(mark) {
        Some((code, _)) => (code.len() + 2 * mark.len(), format!("\\texttt{{{}}}", escaped(code))),
        None => (mark.len(), escaped(mark)),
    })
}

/// Whether it holds only known commands, and closes what it opens.
fn is_plain_math(formula: &str) -> bool {
    let (mut open, mut rest) = (Vec::new(), formula);
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        let name =
            &rest[..rest.len() - rest.trim_start_matches(|c: char| c.is_ascii_alphabetic()).len()];
        let is_fine = match (first, name) {
            ('\\', "begin" | "end") => {
                let inside = rest[name.len()..].strip_prefix('{').and_then(|it| it.split_once('}'));
                let Some((environment, after)) = inside else { return false };
                rest = after;
                if name == "begin" {
                    open.push(environment);
                }
                MATH_ENVIRONMENTS.contains(&environment)
                    && (name == "begin" || open.pop() == Some(environment))
            }
            ('\\', "") => {
                let is_sign = |c| "{}|,;:! %#&_$".contains(c) || c == '\\' && !open.is_empty();
                rest.strip_prefix(is_sign).map(|after| rest = after).is_some()
            }
            ('\\', _) => MATH_COMMANDS.split_whitespace().any(|it| it == name),
            ('{', _) => {
                open.push("");
                true
            }
            ('}', _) => open.pop() == Some(""),
            ('&', _) => open.last().is_some_and(|it| !it.is_empty()),
            // TeX reads `^^5c` as a backslash.
            ('^' | '_', _) => rest.trim_start().starts_with(|c| !"^_}".contains(c)),
            _ => !"%#$".contains(first) && !first.is_control(),
        };
        if !is_fine {
            return false;
        }
    }
    open.is_empty() && !formula.is_empty()
}

fn symbol(sign: char) -> Option<&'static str> {
    SYMBOLS.split(' ').filter(|_| !sign.is_ascii()).find_map(|it| it.strip_prefix(sign))
}

/// LaTeX that prints just this text.
pub fn escaped(text: &str) -> String {
    let mut latex = String::new();
    let mut signs = text.chars().peekable();
    while let Some(sign) = signs.next() {
        match sign {
            '\\' => latex += "\\textbackslash{}",
            '~' => latex += "\\textasciitilde{}",
            '^' => latex += "\\textasciicircum{}",
            '<' => latex += "\\textless{}",
            '>' => latex += "\\textgreater{}",
            '|' => latex += "\\textbar{}",
            '`' => latex += "\\textasciigrave{}",
            '{' | '}' | '$' | '&' | '#' | '%' | '_' => latex.extend(['\\', sign]),
            // After `\item` or `\\`, these would be read as a part of the command.
            '[' | ']' => latex.extend(['{', sign, '}']),
            // A pair of these would be joined into one sign.
            '-' | '\'' | ',' if signs.peek() == Some(&sign) => latex.extend([sign, '{', '}']),
            _ if sign.is_control() && sign != '\n' => latex.push(' '),
            _ => match symbol(sign) {
                Some(command) => latex += &format!("\\({{}}{command}\\)"),
                None => latex.push(sign),
            },
        }
    }
    latex
}
