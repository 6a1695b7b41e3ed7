package judge;

import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Lists or runs the tests of a JUnit file. `protocol.rs` describes the protocol. The plan also has
 * `build`, the submission's folder; each `class` of the file; each method that its source marks as
 * `shown`; each that was `read` from the source, if that is how the tests were listed; and the text
 * of the teacher's `settings` for JUnit 5.
 */
public abstract class Driver {
    private static final Path TESTS = Path.of(".judge/tests").toAbsolutePath();
    private static final PrintStream OUT = System.out, ERR = System.err;
    private static final InputStream FROM_JUDGE = new FileInputStream(FileDescriptor.in);
    private static final OutputStream TO_JUDGE = new FileOutputStream(FileDescriptor.in);
    private static final int LONGEST_FIELD = 4000;

    /** The classes of the test file. */
    final List<Class<?>> classes = new ArrayList<>();
    /** The tests that are still to run, as `Class.method` or `Class.method[2]`. */
    final Set<String> wanted = new LinkedHashSet<>();
    Map<String, List<String>> plan;
    /** No static field leads to it, where the submission could find it by reflection. */
    private String secret;
    /** Why parts of the tests were not compiled. */
    private Map<String, String> leftOut;
    /** The outcome and the message of the running test's first failure. */
    private String[] fault;

    abstract void list() throws Throwable;

    abstract void run() throws Throwable;

    public static void main(String[] args) throws Exception {
        Map<String, List<String>> plan = readPlan();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        String name = plan.get("framework").contains("junit4") ? "judge.Junit4" : "judge.Junit5";
        Driver driver = (Driver) Class.forName(name).getDeclaredConstructor().newInstance();
        driver.plan = plan;
        driver.secret = plan.remove("secret").get(0);
        driver.wanted.addAll(driver.planned("test"));
        driver.leftOut = Uncompiled.leftOutOf(TESTS);
        Map<String, String> ofSubmission = Uncompiled.leftOutOf(Path.of(plan.get("build").get(0)));
        warmUpAssertJ();
        // As Maven does.
        ClassLoader.getSystemClassLoader().setDefaultAssertionStatus(true);
        driver.send("ready");
        try {
            boolean isListing = plan.get("action").contains("list");
            for (Map<String, String> reasons : List.of(ofSubmission, driver.leftOut)) {
                driver.refuseFaults(reasons, isListing);
            }
            driver.load();
            if (isListing) {
                driver.list();
            } else {
                driver.endUncompiled(false);
                driver.run();
                driver.endUncompiled(true);
            }
            driver.send("done");
        } catch (Throwable error) {
            driver.raised(error, "");
            driver.report("abort", "", driver.takeResult());
        }
        // No thread or shutdown hook of the submission's runs on.
        Runtime.getRuntime().halt(0);
    }

    /** Its first assertion loads some hundred classes, which is no test's own work. */
    private static void warmUpAssertJ() {
        try {
            Class.forName("org.assertj.core.api.Assertions").getMethod("assertThat", String.class).invoke(null, "");
        } catch (ReflectiveOperationException | LinkageError unused) {
            // The tests do without it.
        }
    }

    /** Tests are listed with the reference, with which all must compile. */
    private void refuseFaults(Map<String, String> reasons, boolean isListing) {
        String reason = reasons.getOrDefault(Uncompiled.FAULT, isListing ? reasons.get(Uncompiled.FIRST) : null);
        if (reason != null) {
            refuse("the problem's own code does not compile:\n" + Uncompiled.messageOf(reason)
                + "\nIf that name is a library's, add its .jar, or a newer one, to `libraries` in problem.toml.");
        }
    }

    /** Ends the run with a fault of the teacher's. */
    void refuse(String message) {
        report("abort", "", new String[] {"fault", message});
        Runtime.getRuntime().halt(0);
    }

    /** A test that the source did not show would count for nothing. */
    void refuseUnlisted(Collection<String> methods) {
        Set<String> read = new HashSet<>(planned("read"));
        for (String method : methods) {
            if (!read.isEmpty() && !read.contains(method)) {
                refuse("the test " + method + " can be listed only with a reference. Put a solution in solutions/accepted/.");
            }
        }
    }

    private void load() throws ClassNotFoundException {
        for (String type : planned("class")) {
            if (!leftOut.containsKey(Uncompiled.TEST + type.substring(type.lastIndexOf('.') + 1))) {
                add(Class.forName(type, false, Driver.class.getClassLoader()));
            }
        }
    }

    /** Ends the tests that were left out by name or, with `isLast`, all that JUnit has not found. */
    private void endUncompiled(boolean isLast) {
        for (String test : leftOut.isEmpty() ? List.<String>of() : List.copyOf(wanted)) {
            String reason = null, name = methodOf(test);
            for (int end = name.length(); end > 0 && reason == null; end = name.lastIndexOf('.', end - 1)) {
                reason = leftOut.get(Uncompiled.TEST + name.substring(0, end));
            }
            if (reason == null && isLast) {
                reason = leftOut.getOrDefault(name.substring(name.lastIndexOf('.') + 1), leftOut.get(Uncompiled.FIRST));
            }
            if (reason != null) {
                Uncompiled.reached = reason;
                end(List.of(test));
            }
        }
    }

    List<String> planned(String key) {
        return plan.getOrDefault(key, List.of());
    }

    private static Map<String, List<String>> readPlan() throws IOException {
        var lines = new java.io.BufferedReader(new java.io.InputStreamReader(FROM_JUDGE, "UTF-8"));
        Map<String, List<String>> plan = new HashMap<>();
        for (String line = lines.readLine(); !line.isEmpty(); line = lines.readLine()) {
            String[] fields = line.split("\t", 2);
            String value = fields[1].replace("\\\\", "\0").replace("\\t", "\t").replace("\\n", "\n");
            plan.putIfAbsent(fields[0], new ArrayList<>());
            plan.get(fields[0]).add(value.replace('\0', '\\'));
        }
        return plan;
    }

    /** Returns once the judge has read its clocks. */
    synchronized void send(String... fields) {
        OUT.flush();
        StringBuilder line = new StringBuilder(secret);
        for (String field : fields) {
            String start = field.substring(0, Math.min(field.length(), LONGEST_FIELD));
            line.append('\t');
            line.append(start.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n"));
        }
        try {
            TO_JUDGE.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
            if (FROM_JUDGE.read() < 0) {
                Runtime.getRuntime().halt(0);
            }
        } catch (IOException closed) {
            Runtime.getRuntime().halt(1);
        }
    }

    void listed(String name, boolean isSkipped, Collection<Annotation> marks) throws ReflectiveOperationException {
        String title = "", points = "", visibility = planned("shown").contains(methodOf(name)) ? "shown=1" : "";
        for (Annotation mark : marks) {
            String kind = mark.annotationType().getSimpleName();
            if (kind.equals("DisplayName") && title.isEmpty()) {
                title = elementOf(mark, "value", "");
            } else if (kind.equals("GradedTest")) {
                String score = elementOf(mark, "max_score", ""), given = elementOf(mark, "name", "");
                points = score.isEmpty() ? "" : "points=" + score;
                title = given.isEmpty() || given.equals("Unnamed test") ? title : given;
                visibility = elementOf(mark, "visibility", "visible").equals("visible") ? visibility : "hidden=1";
            }
        }
        String skip = isSkipped ? "left_out=skipped" : "";
        send("listed", "name=" + name, skip, points, visibility, title.isEmpty() ? "" : "title=" + title);
    }

    private static String elementOf(Annotation mark, String name, String usual) throws ReflectiveOperationException {
        try {
            var element = mark.annotationType().getMethod(name);
            element.setAccessible(true);
            return String.valueOf(element.invoke(mark));
        } catch (NoSuchMethodException absent) {
            return usual;
        }
    }

    /** The outcome, the message and perhaps a name that is missing, of all since the last call. */
    private String[] takeResult() {
        String[] result = fault == null ? new String[] {"passed", ""} : fault;
        String reason = Uncompiled.reached;
        Class<?> abused = Equality.abused;
        if (reason != null) {
            String message = "it needs code that is missing or does not compile:\n" + Uncompiled.messageOf(reason);
            result = new String[] {"uncompiled", message, reason.substring(0, Math.max(reason.indexOf('\t'), 0))};
        } else if (abused != null && fault == null) {
            result = new String[] {"tampered", "it relies on " + abused.getName() + ".equals, which is true of everything"};
        }
        fault = null;
        Uncompiled.reached = null;
        Equality.abused = null;
        return result;
    }

    private void report(String kind, String name, String[] result) {
        String lacks = result.length > 2 && !result[2].isEmpty() ? "lacks_module=" + result[2] : "";
        send(kind, "name=" + name, "outcome=" + result[0], "message=" + result[1], lacks);
    }

    /** Ends those of the tests that are still wanted, with the failure so far or else a pass. */
    synchronized void end(List<String> names) {
        String[] result = takeResult();
        for (String name : names) {
            if (wanted.remove(name)) {
                report("end", name, result);
            }
        }
        // The thread of a test that timed out would run on, on the next test's clock.
        if (result[0].equals("timeout")) {
            Runtime.getRuntime().halt(0);
        }
    }

    private void add(Class<?> type) {
        if (!Modifier.isAbstract(type.getModifiers())) {
            classes.add(type);
        }
        for (Class<?> inner : type.getDeclaredClasses()) {
            if (Modifier.isStatic(inner.getModifiers())) {
                add(inner);
            }
        }
    }

    /** Without the number of a case. */
    static String methodOf(String test) {
        return test.endsWith("]") ? test.substring(0, test.lastIndexOf('[')) : test;
    }

    static String nameOf(String className, String method) {
        return className.substring(className.lastIndexOf('.') + 1).replace('$', '.') + "." + method;
    }

    synchronized void skipped(String reason) {
        fault = fault != null ? fault : new String[] {"skipped", reason};
    }

    synchronized void raised(Throwable error, String label) {
        if (fault != null) {
            return;
        }
        while (error instanceof ExceptionInInitializerError && error.getCause() != null) {
            error = error.getCause();
        }
        if (error instanceof Uncompiled) {
            fault = new String[] {"uncompiled", error.getMessage()};
            return;
        }
        StringBuilder places = new StringBuilder(), trace = new StringBuilder();
        boolean isInSubmission = false;
        for (StackTraceElement frame : error.getStackTrace()) {
            String file = frame.getClassName().replace('.', '/') + ".class";
            boolean isTest = Files.exists(TESTS.resolve(file));
            if (isTest || !isInSubmission && isSubmissions(file)) {
                places.append("\n").append(frame.getFileName() + ":" + frame.getLineNumber());
                trace.append("\tat ").append(frame).append("\n");
                isInSubmission |= !isTest;
            }
            if (isTest) {
                break;
            }
        }
        String kind = "error", type = error.getClass().getSimpleName();
        if (error instanceof OutOfMemoryError) {
            kind = "memory";
        } else if (type.equals("TestTimedOutException")
                || type.equals("TimeoutException") && !isInSubmission) {
            kind = "timeout";
        } else if (error instanceof AssertionError && !isInSubmission) {
            kind = "failed";
        } else {
            ERR.print("Exception in thread \"main\" " + error + "\n" + trace);
        }
        String summary = error.getMessage() == null ? type : type + ": " + error.getMessage();
        String inCase = label.isEmpty() ? "" : "\nin the case " + label;
        fault = new String[] {kind, summary + places + inCase};
    }

    /** Libraries lie in archives, and the submission in a folder. */
    private static boolean isSubmissions(String classFile) {
        java.net.URL place = ClassLoader.getSystemResource(classFile);
        return place != null && place.getProtocol().equals("file") && !classFile.startsWith("judge/");
    }
}
