package judge;

import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lists or runs the tests of a JUnit file. `../protocol.rs` describes the protocol. */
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
    private String secret;
    /** The outcome and the message of the running test's first failure. */
    private String[] fault;

    abstract void list() throws Throwable;

    abstract void run() throws Throwable;

    public static void main(String[] args) throws Exception {
        Map<String, List<String>> plan = readPlan();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        String name = plan.get("framework").contains("junit4") ? "judge.Junit4" : "judge.Junit5";
        Driver driver = (Driver) Class.forName(name).getDeclaredConstructor().newInstance();
        driver.secret = plan.get("secret").get(0);
        driver.wanted.addAll(plan.getOrDefault("test", List.of()));
        driver.send("ready");
        try {
            for (String type : plan.getOrDefault("class", List.of())) {
                driver.add(Class.forName(type, false, Driver.class.getClassLoader()));
            }
            if (plan.get("action").contains("list")) {
                driver.list();
            } else {
                driver.run();
            }
            driver.send("done");
        } catch (Throwable error) {
            driver.raised(error, "");
            driver.send("abort", "outcome=" + driver.fault[0], "message=" + driver.fault[1]);
        }
        // No thread or shutdown hook of the submission's runs on.
        Runtime.getRuntime().halt(0);
    }

    private static Map<String, List<String>> readPlan() throws IOException {
        var lines = new java.io.BufferedReader(new java.io.InputStreamReader(FROM_JUDGE, "UTF-8"));
        Map<String, List<String>> plan = new HashMap<>();
        for (String line = lines.readLine(); !line.isEmpty(); line = lines.readLine()) {
            String[] fields = line.split("\t", 2);
            plan.computeIfAbsent(fields[0], key -> new ArrayList<>()).add(fields[1]);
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

    void listed(String name, boolean isSkipped) {
        send("listed", "name=" + name, isSkipped ? "left_out=skipped" : "");
    }

    /** Ends those of the tests that are still wanted, with the failure so far or else a pass. */
    synchronized void end(List<String> names) {
        String[] result = fault == null ? new String[] {"passed", ""} : fault;
        fault = null;
        for (String name : names) {
            if (wanted.remove(name)) {
                send("end", "name=" + name, "outcome=" + result[0], "message=" + result[1]);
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
