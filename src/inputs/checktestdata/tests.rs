use num_bigint::BigInt;
use proptest::prelude::*;

use super::*;

fn run(script: &str, args: &[&str], input: &str) -> Result<Vec<Bound>> {
    let script = Script::parse(script)?;
    let args: Vec<_> = args.iter().map(|it| it.to_string()).collect();
    script.validate(input.as_bytes(), &Options::parse(&script, &args)?)
}

#[track_caller]
fn sorts(script: &str, valid: &[&str], invalid: &[&str]) {
    for input in valid {
        run(script, &[], input).unwrap_or_else(|error| panic!("{input:?}: {error}"));
    }
    for input in invalid {
        let kind = run(script, &[], input).err().map(|error| error.0.kind);
        assert_eq!(kind, Some(ErrorKind::Rejected), "{input:?}");
    }
}

#[track_caller]
fn fails(script: &str, input: &str, kind: ErrorKind, words: &str) {
    let error = run(script, &[], input).unwrap_err();
    assert!(error.0.kind == kind && error.to_string().contains(words), "{error:?}");
}

#[test]
fn numbers_have_one_spelling_and_exact_bounds() {
    let huge = format!("1{}", "0".repeat(30));
    sorts(
        "INT(-5, 10^30)",
        &["-5", "0", &huge],
        &["-6", "-0", "07", "+1", "1.0", "", " 1", "1\n", &format!("{huge}0")],
    );
    sorts(
        "FLOAT(0.1, 1e100000)",
        &["0.1", "1e-1", "3", "10E+99999"],
        &[
            "0.09999999999999999999999",
            "1.",
            ".5",
            "01.5",
            "1e01",
            "1e",
            "10.1e99999",
            "1e99999999999999999999",
            "nan",
        ],
    );
    sorts("FLOATP(0, 99, 1, 2)", &["0.5", "9.25", "1.5e1"], &["5", "0.125", "0.5e1", "15.0e-1"]);
    sorts("FLOAT(0, 99, x, FIXED)", &["5.5"], &["5e0"]);
    sorts("FLOAT(0, 99, x, SCIENTIFIC)", &["5e0"], &["5.5"]);
}

#[test]
fn operators_bind_and_round_as_usual() {
    for test in [
        "2 + 3 * 4 == 14 && 10 - 3 - 2 == 5 && -2^2 == -4 && 2^3^2 == 64 && (1 + 1) * 2 == 4",
        "-7 / 2 == -3 && -7 % 2 == -1 && 1 / 2. == 0.5 && 0.1 + 0.2 == 0.3 && 1 / 3.0 * 3 == 1",
        "1 == 1 || 1 == 0 && unset == 0",
        "!(1 == 1 && 1 == 0) && ((1 < 2)) && ((1) + 1 > 1) && !1 == 2",
        r#""ab" < "b" && STRLEN("a\n\101\\\q") == 6 && (-1)^18446744073709551615 == -1"#,
    ] {
        sorts(&format!("ASSERT({test})"), &[""], &[]);
        sorts(&format!("ASSERT(!({test}))"), &[], &[""]);
    }
    for test in ["1 / 0 == 0", "1.5 % 2 == 0", "2^-1 == 0", "\"1\" != 1", "x[2] == 0"] {
        sorts(&format!("SET(x[1] = 0) ASSERT({test} || 1 == 1)"), &[], &[""]);
    }
}

#[test]
fn patterns_take_the_longest_match() {
    sorts(r#"REGEX("a|ab|abc?")"#, &["a", "ab", "abc"], &["", "abcc"]);
    sorts(r#"REGEX("[a-c]{2,3}") STRING("a")"#, &["abca"], &["aba", "a"]);
    sorts(r#"REGEX("[]\.[:digit:]-]+x.")"#, &["]\\.7-x\n"], &["ax\n", "7x"]);
    sorts(r#"REGEX("[^\n]*", s) NEWLINE STRING(s)"#, &["a b\na b"], &["a b\na c"]);
    for bad in ["(a", "a)", "[a", "*a", "a{2,1}", "[z-a]", "\\\\q"] {
        fails(&format!("REGEX(\"{bad}\")"), "a", ErrorKind::Script, "regular expression");
    }
}

#[test]
fn loops_count_and_arrays_remember() {
    let pairs = "WHILEI(i, !ISEOF, NEWLINE) INT(0,9,x[i]) SPACE INT(0,9,y[i]) END \
                 ASSERT(i == 2 && UNIQUE(x, y) && INARRAY(1.0, x))";
    sorts(pairs, &["1 2\n1 3"], &["1 2\n1 2", "1 2", "2 2\n3 3", "1 2\n1 3\n"]);
    let changing = "SET(a[5] = 1, a[-1, 10^20] = 2) ASSERT(INARRAY(1, a)) INT(0, 9, a[5]) \
                    ASSERT(!INARRAY(1, a) && UNIQUE(a)) UNSET(a) ASSERT(!INARRAY(2, a))";
    sorts(changing, &["3"], &["1", "2"]);
    sorts(
        r#"IF(MATCH("-+")) REGEX(".") ELSE REPI(i, 2, SPACE) INT(i, i) END END"#,
        &["+", "0 1"],
        &["0 0", "0 1 "],
    );
}

#[test]
fn an_error_names_the_line_of_the_input_and_of_the_script() {
    let script =
        "INT(1, 9, n) NEWLINE # count\r\nREP(n)\r\n INT(1, 5, a) NEWLINE\r\n ASSERT(a != n) END";
    let says = |input, words| fails(script, input, ErrorKind::Rejected, words);
    says("2\n1\n7\n", "input line 3, column 1: a is 7, but must be from 1 to 5 (script line 3)");
    says("2\n1 \n", "input line 2, column 2: expected the end of the line, but found a space");
    says(
        "2\n2\n1\n",
        "input line 2, column 2: ASSERT(a != n) fails: it compares 2 with 2 (script line 4)",
    );
    fails(
        "SPACE\nint(1, 2)",
        "",
        ErrorKind::Script,
        "in capitals, such as INT or NEWLINE, but found `int` (script line 2)",
    );
    fails("\nREP(2)\nSPACE", "", ErrorKind::Script, "this REP has no END (script line 2)");
}

#[test]
fn arguments_fix_variables_and_loosen_blanks() {
    let script = "SET(max = 9) INT(1, max, n) SPACE INT(1, 1) NEWLINE";
    for args in [&["--max", "3"][..], &["--max=3"], &["max=1+2"], &["-p", "n=3,max=3"]] {
        assert!(run(script, args, "3 1\n").is_ok());
        assert_eq!(run(script, args, "4 1\n").unwrap_err().0.kind, ErrorKind::Rejected);
    }
    assert_eq!(run(script, &["n=3"], "2 1\n").unwrap_err().0.kind, ErrorKind::Rejected);
    for args in [&["--most", "3"][..], &["--max"], &["3"], &["max=1) SET(n=1"]] {
        assert_eq!(run(script, args, "1 1\n").unwrap_err().0.kind, ErrorKind::Script);
    }
    assert!(run("STRING(shape)", &["--shape", "tree"], "tree").is_ok());
    assert!(run(script, &["-w"], " 3 \t1 \n ").is_ok() && run(script, &["-w"], "3\n1\n").is_err());
}

#[test]
fn a_hostile_script_is_stopped() {
    let stops = |script: &str, words| fails(script, "1", ErrorKind::Script, words);
    for opening in ["REP(1) ", "REP(1, ", "IF(ISEOF) "] {
        stops(&opening.repeat(5000), "nests over");
    }
    for opening in ["(", "-", "!", "x[", "2^-", "STRLEN("] {
        stops(&format!("ASSERT({}", opening.repeat(5000)), "nests over");
    }
    stops(&format!("REGEX(\"{}\")", "(".repeat(5000)), "nests too deeply");
    stops("WHILE(!ISEOF) END", "never ends");
    stops("SET(x = 9^9999999999)", "digits");
    stops("SET(x = 1e999999999 + 1)", "digits");
    stops("SET(x = 2^2000000) REP(4000000000) SET(x = -x) END", "million steps");
    sorts(&format!("INT(1, 0{})", "+1".repeat(30_000)), &["30000"], &["30001"]);
}

#[test]
fn bounds_say_what_was_reached() {
    let script = r#"INT(1, 10^2, n) REP(n) SPACE INT(0, n) END REGEX("[a-z]{0,5}", s)"#;
    let summary =
        |it: Bound| format!("{} {:?} {} {}", it.name, it.side, it.is_reached, it.nearest.unwrap());
    assert_eq!(
        run(script, &[], "2 2 1").unwrap().into_iter().map(summary).collect::<Vec<_>>(),
        [
            "n Lower false 2",
            "n Upper false 2",
            "the integer Lower false 1",
            "the integer Upper true 2",
            "the length of s Lower true 0",
            "the length of s Upper false 0",
        ]
    );
}

const GENERATING: &[&str] = &[
    "INT(1, 10^5, n) NEWLINE REPI(i, n, SPACE) INT(1, n, p[i]) END NEWLINE ASSERT(UNIQUE(p))",
    "INT(2, 99, n) SPACE INT(1, n * (n - 1) / 2, m) NEWLINE \
     REPI(i, m) INT(1, n, a[i]) SPACE INT(1, n, b[i]) ASSERT(a[i] < b[i]) NEWLINE END ASSERT(UNIQUE(a, b))",
    "SET(sum = 0) INT(1, 10^4, t) NEWLINE REP(t) INT(1, 50, n) SET(sum = sum + n) NEWLINE END ASSERT(sum <= 50)",
    r#"WHILE(!ISEOF) IF(MATCH("q")) STRING("query") ELSE REGEX("(add|é) [a-z]{1,9}") END NEWLINE END"#,
    "FLOATP(-1e9, 1e9, 2, 4) SPACE FLOAT(0.0001, 0.0002) SPACE FLOATP(1, 10^40, 1, 3, x, SCIENTIFIC)",
    "INT(-10^50, 10^50, x) ASSERT(x > 1000)",
];

#[test]
fn a_larger_size_gives_larger_inputs_and_an_impossible_script_says_so() {
    let generate =
        |script, seed, size| Script::parse(script)?.generate(seed, size, &Options::default());
    let largest = |size| {
        let value =
            |seed| String::from_utf8(generate("INT(1, 10^18)", seed, size).unwrap()).unwrap();
        (0..20).map(|seed| value(seed).len()).max()
    };
    assert!(largest(1) == Some(1) && largest(50) <= Some(10) && largest(100) >= Some(18));
    let error = generate("INT(1, 5, n)\nASSERT(n > 5)", 1, 5).unwrap_err().to_string();
    assert_eq!(error, "no valid input was found by chance: ASSERT(n > 5) fails (script line 2)");
}

proptest! {
    #![proptest_config(crate::seeded_cases(200))]

    #[test]
    fn what_is_generated_is_valid_and_depends_only_on_the_seed(
        script in prop::sample::select(GENERATING), seed: u64, size in 1..30u8,
    ) {
        let (script, options) = (Script::parse(script).unwrap(), Options::default());
        let input = script.generate(seed, size, &options).unwrap();
        prop_assert!(script.validate(&input, &options).is_ok());
        prop_assert_eq!(input, script.generate(seed, size, &options).unwrap());
    }

    #[test]
    fn integers_agree_with_the_library(a: i128, b: i128, shifts in (0..128u32, 0..128u32)) {
        let (a, b) = (BigInt::from(a >> shifts.0), BigInt::from((b >> shifts.1) | 1));
        let results = [&a + &b, &a - &b, &a * &b, &a / &b, &a % &b];
        for (operator, result) in "+-*/%".chars().zip(results) {
            let exact = format!("SET(x = ({a}) {operator} ({b})) INT(x, x)");
            sorts(&exact, &[&result.to_string()], &[&(result + 1u8).to_string()]);
        }
    }

    #[test]
    fn fractions_compare_as_their_cross_products_do(
        a in -999..999i64, b in 1..999i64, c in -999..999i64, d in 1..999i64, shift in 0..45u32,
    ) {
        let tiny = format!("1e-{shift}");
        let order = ["<", "==", ">"][((a * d).cmp(&(c * b)) as i8 + 1) as usize];
        sorts(&format!("ASSERT({a}.0 / {b} + {tiny} {order} {tiny} - {c}0e-1 / -{d})"), &[""], &[]);
    }

    #[test]
    fn no_script_or_input_causes_a_panic(
        commands in prop::collection::vec(prop::sample::select(vec![
            "INT(-9,9,x)", "INT(x,2^63,a[x])", "FLOAT(x,1/3.0,x)", "FLOATP(0,9,x,2)", "SET(x=x*x-1)",
            "SET(x=\"[\")", "SET(x=-9223372036854775807-1)", "REGEX(x)", "REGEX(\"[^ ]*é?\",x)", "SPACE",
            "REP(2,SPACE) INT(x,9) END", "UNSET(x)", "ASSERT(UNIQUE(a,x))", "EOF", "\"\\", "(",
        ]), 0..6),
        input in "[-019.e é]{0,8}",
    ) {
        if let Ok(script) = Script::parse(&commands.join(" ")) {
            let mut inputs = vec![input.into_bytes()];
                        if commands.len() == 1 {
                inputs.extend(script.generate(1, 3, &Options::default()));
            }
            for (position, input) in inputs.iter().enumerate() {
                let outcome = script.validate(input, &Options::default());
                prop_assert!(outcome.is_ok() || position == 0 && outcome.is_err_and(|it| it.0.script_line.is_some()));
            }
        }
    }
}
