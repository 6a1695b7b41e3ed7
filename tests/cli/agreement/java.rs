//! JUnit 4 and JUnit 5, against JUnit's console launcher with Maven's `-ea`.

use std::collections::BTreeMap;

use super::{Own, Suite, agree};
use crate::common::{Outcome, Workspace};

const ARCHIVES: &str = "junit4 hamcrest junit-jupiter-api junit-jupiter-engine junit-jupiter-params \
    junit-vintage-engine junit-platform-commons junit-platform-console junit-platform-engine \
    junit-platform-launcher junit-platform-reporting opentest4j opentest4j-reporting-events \
    opentest4j-reporting-schema apiguardian-api univocity-parsers picocli assertj-core";
const RIGHT: &str = "public class Calc { static int half(int n) { return n / 2; }
    static void check(int n) { assert n > 0; } static void rest() throws Exception {} }";
const WRONG: &str = "public class Calc { static int half(int n) { return n == 6 ? 0 : n / 2; }
    static void check(int n) { assert n > 0; } static void rest() throws Exception { Thread.sleep(900); } }";

fn launcher(folder: &Workspace) -> BTreeMap<String, Own> {
    let jars = ARCHIVES.split(' ').map(|it| format!("/usr/share/java/{it}.jar"));
    let class_path = Vec::from_iter(jars).join(":");
    let script = format!(
        "javac -J-XX:TieredStopAtLevel=1 -cp {class_path} -d classes Calc.java CalcTest.java
        java -XX:TieredStopAtLevel=1 -ea -cp {class_path}:classes org.junit.platform.console.ConsoleLauncher \
            --scan-classpath classes -n '.*' --reports-dir reports"
    );
    Outcome::of(folder.program("sh").args(["-c", &script])).exits(1);
    let mut results = BTreeMap::new();
    for engine in ["jupiter", "vintage"] {
        let report = folder.read(format!("reports/TEST-junit-{engine}.xml"));
        for case in report.split("<testcase name=\"").skip(1) {
            let quoted: Vec<_> = case.splitn(4, '"').collect();
            let (name, class) = (quoted[0], quoted[2].replace('$', "."));
            let method = name.split(['(', '[']).next().unwrap();
            let number = name.strip_suffix(']').and_then(|it| it.rsplit('[').next());
            // JUnit 4 counts its cases from 0.
            let number = number.map(|it| it.parse::<u8>().unwrap() + u8::from(engine == "vintage"));
            let name =
                format!("{class}.{method}{}", number.map_or(String::new(), |it| format!("[{it}]")));
            let own = match case {
                _ if case.contains("<skipped") => Own::LeftOut,
                _ if case.contains("<failure") || case.contains("<error") => Own::Failed,
                _ => Own::Passed,
            };
            results.insert(name.replacen('.', "/", 1), own);
        }
    }
    results
}

fn row(name: &str, tests: &str) {
    let suite = Suite {
        name,
        settings: "unit_tests = ['CalcTest.java']\ntime_limit = '5s'",
        files: &[("CalcTest.java", tests), ("solutions/accepted/Calc.java", RIGHT)],
        submission: &[("Calc.java", WRONG)],
    };
    agree(&suite, launcher);
}

#[test]
#[ignore = "needs junit4 and junit5"]
fn junit4_agrees() {
    row(
        "JUnit 4: fixtures, order, parameters, nesting, skips, exceptions, timeouts",
        r#"import static org.junit.Assert.*;
import org.junit.*;
import org.junit.runner.RunWith;
import org.junit.runners.*;
@RunWith(org.junit.experimental.runners.Enclosed.class)
public class CalcTest {
    @FixMethodOrder(MethodSorters.NAME_ASCENDING) public static class Plain {
        static String log = "";
        @BeforeClass public static void once() { log = "C"; }
        @Before public void before() { log += "<"; }
        @After public void after() { log += ">"; }
        @Test public void b() { assertEquals("C<a><", log); }
        @Test public void a() { log += "a"; }
        @Ignore @Test public void later() { fail(); }
        @Test public void premise() { Assume.assumeTrue(false); }
        @Test public void keyword() { assert Calc.half(6) == 3; }
        @Test(expected = AssertionError.class) public void raises() { Calc.check(0); }
        @Test(expected = Exception.class) public void raisesNot() { Calc.half(0); }
        @Test(timeout = 300) public void slow() throws Exception { Calc.rest(); }
    }
    public static class BadSetUp {
        @Before public void before() { assertEquals(3, Calc.half(6)); }
        @Test public void empty() {}
    }
    @RunWith(Parameterized.class) public static class Cases {
        @Parameterized.Parameters public static Object[] all() { return new Object[] {4, 6, 8}; }
        @Parameterized.Parameter public int n;
        @Test public void halves() { assertEquals(n / 2, Calc.half(n)); }
    }
}"#,
    );
}

#[test]
#[ignore = "needs junit5 and libassertj-core-java"]
fn junit5_agrees() {
    row(
        "JUnit 5: fixtures, order, parameters, nesting, skips, exceptions, timeouts",
        r#"import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
class CalcTest {
    @Nested @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    @TestMethodOrder(MethodOrderer.OrderAnnotation.class) class Ordered {
        String log = "";
        @BeforeAll void once() { log += "C"; }
        @BeforeEach void before() { log += "<"; }
        @AfterEach void after() { log += ">"; }
        @Test @Order(2) void a() { assertThat(log).isEqualTo("C<b><"); }
        @Test @Order(1) void b() { log += "b"; }
    }
    @Nested class BadTearDown {
        @AfterEach void after() { assertEquals(3, Calc.half(6)); }
        @Test void empty() {}
    }
    @Disabled @Test void later() { fail(); }
    @org.junit.jupiter.api.condition.EnabledOnOs(org.junit.jupiter.api.condition.OS.WINDOWS)
    @Test void elsewhere() { fail(); }
    @Test void premise() { Assumptions.assumeTrue(false); }
    @Test void keyword() { assert Calc.half(6) == 3; }
    @Test void raises() { assertThrows(AssertionError.class, () -> Calc.check(0)); }
    @Test void raisesNot() { assertThrows(Exception.class, () -> Calc.half(0)); }
    @Test @Timeout(value = 300, unit = java.util.concurrent.TimeUnit.MILLISECONDS)
    void slow() throws Exception { Calc.rest(); }
    static int[] all() { return new int[] {4, 6, 8}; }
    @ParameterizedTest @MethodSource("all") void halves(int n) { assertEquals(n / 2, Calc.half(n)); }
    @RepeatedTest(2) void again(RepetitionInfo it) { assertEquals(1, it.getCurrentRepetition()); }
}"#,
    );
}
