use std::path::Path;

use proptest::prelude::*;

use super::*;
use crate::language::config::Config;

fn syntax_of(extension: &str) -> &'static Syntax {
    Config::built_in().syntax_of(&Path::new("a").with_extension(extension))
}

/// Strings are shown in `«»`, comments in `‹›` and keywords in capitals.
fn shown(extension: &str, source: &str) -> String {
    let show = |token: Token| match token.kind {
        Kind::String => format!("«{}»", token.text),
        Kind::Comment => format!("‹{}›", token.text),
        Kind::Keyword => token.text.to_uppercase(),
        _ => token.text.to_owned(),
    };
    tokens(source, syntax_of(extension)).map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_language_has_its_own_strings_and_comments() {
    for (extension, source, expected) in [
        ("c", r#"if(a<=1e-9)/*"*/"\"//"//x"#, r#"IF ( a <= 1e-9 ) ‹/*"*/› «"\"//"» ‹//x›"#),
        ("sh", "a <<E | b\nx $(c) `d`\nE x\nE\ne", "a <<E | b «x $(» c «) `» d «`\nE x\nE» e"),
        ("sh", "a <<-'E' <<F\n$(b)\\\n\tE\nF\nc", "a <<-'E' <<F «$(b)\\\n\tE» «F» c"),
        ("sh", "((1 << n ))\na <<<b\nc", "( ( 1 << n ) ) a << < b c"),
        ("c", "'a\n0xe+1", "«'a» 0xe + 1"),
        ("cpp", r#"R"x(a)")x" 1'000 L'b'"#, r#"«R"x(a)")x"» 1'000 «L'b'»"#),
        ("rs", r##"&'a 'b' r#"\"# /*/**/*/ 1..5"##, r##"& ' a «'b'» «r#"\"#» ‹/*/**/*/› 1 .. 5"##),
        ("py", "f'{{{max(a):#x}' a//2 # b", "«f'{{{» max ( a ) : # x «}'» a // 2 ‹# b›"),
        ("py2", "'''a\n'b'''", "«'''a\n'b'''»"),
        ("java", "\"\"\"\n\"a\"\"\" 답$1", "«\"\"\"\n\"a\"\"\"» 답$1"),
        ("kt", r#""${f("}")}!""#, r#"«"${» f ( «"}"» ) «}!"»"#),
        ("go", "a:=`\\`", "a := «`\\`»"),
        ("js", "a/b/c(/'/,`${{}}`)", "a / b / c ( «/'/» , «`${» { } «}`» )"),
        ("cs", r#"@"a""\" $"{b}""#, r#"«@"a""\"» «$"{» b «}"»"#),
        ("sh", r#"$# \' '\' "$(ls)" #c"#, r#"$ # \' «'\'» «"$(» ls «)"» ‹#c›"#),
        ("unknown", "if 'a' # b", "IF «'a'» ‹# b›"),
    ] {
        assert_eq!(shown(extension, source), expected);
    }
}

#[test]
fn a_prototype_a_comment_or_a_string_defines_nothing() {
    let source = "#include \"a.h\"\nint sum(int);\n/*\nint main() {}\n*/ extern int far;
        namespace n {\n int x, y; int own(int z) { puts(\"main()\"); } }";
    let outline = Outline::of(source, syntax_of("cpp"));
    assert_eq!((outline.has_main, outline.imports("A")), (false, true));
    assert_eq!(outline.defined, ["n", "x", "y", "own"].map(String::from).into());
}

#[test]
fn only_the_top_level_public_class_counts() {
    let public = |source| Outline::of(source, syntax_of("java")).public_type;
    let source = r#"// public class A
        /* public class B */ @Note("public class C {") class D { public class E { char c = '}'; } }
        public final class 답<T> { String s = "\""; }"#;
    assert_eq!(public(source).as_deref(), Some("답"));
    assert_eq!(public("class Main { public static class Inner {} }"), None);
}

/// Nesting needs no recursion, and an opening that is never closed takes in what follows it.
#[test]
fn long_runs_of_openings_are_read_once() {
    for syntax in Config::built_in().syntax.values() {
        for opening in ["/*", "'", "`${", "f\"{", "r#", "R\"a", "(", "1.", "import "] {
            let source = opening.repeat(5_000);
            assert!(
                tokens(&source, syntax).last().is_some_and(|it| it.range.end + 1 >= source.len())
            );
        }
    }
}

const SOURCE: &str =
    r#"(main|class|#include|public|[/*"'`\\{}()$#@<=;.\n\r\t é답\u{a0}fRrex01-]){0,40}"#;

proptest! {
    #![proptest_config(crate::seeded_cases(300))]

    #[test]
    fn tokens_cover_all_but_white_space_in_order(source in SOURCE) {
        for syntax in Config::built_in().syntax.values() {
            let mut end = 0;
            for token in tokens(&source, syntax) {
                prop_assert!(source[end..token.range.start].trim_ascii().is_empty());
                prop_assert!(!token.text.is_empty() && *token.text == source[token.range.clone()]);
                let before = source[..token.range.start].replace("\r\n", "\n");
                prop_assert_eq!(token.line, 1 + before.matches(['\n', '\r']).count());
                end = token.range.end;
            }
            prop_assert!(source[end..].trim_ascii().is_empty());
        }
    }

    #[test]
    fn line_ends_change_no_token(source in SOURCE) {
        let source = source.replace('\r', "");
        for syntax in Config::built_in().syntax.values() {
            let read = |text: &str| Vec::from_iter(tokens(text, syntax).map(|it| (it.kind, it.line)));
            // `'` and a line end and `'` is a character only where the line end is one.
            prop_assume!(!source.contains("'\n'"));
            prop_assert_eq!(read(&source), read(&source.replace('\n', "\r\n")));
        }
    }

    #[test]
    fn a_users_odd_syntax_still_ends(source in SOURCE, open in "(\\{tag\\}|\\{#\\}|[#é{ ]){0,3}", close in "[é{]?") {
        let table = format!(
            "comments = [{{ open = '{open}', close = '{close}', nests = true }}]
            strings = [{{ open = '{open}', close = '{close}', escape = '{close}', code = '{close}' }}]"
        );
        let syntax = toml::from_str(&table).unwrap();
        prop_assert!(tokens(&source, &syntax).all(|token| !token.text.is_empty()));
    }

    #[test]
    fn no_text_hides_a_class_that_comes_first(rest in SOURCE) {
        let outline = Outline::of(&format!("public class A {rest}"), syntax_of("java"));
        prop_assert_eq!(outline.public_type.as_deref(), Some("A"));
    }
}
