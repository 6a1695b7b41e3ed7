package judge;

import java.io.ByteArrayInputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Lists the tests of a JUnit file, or runs one. `../mod.rs` describes the protocol. */
public abstract class Driver {
    private static final Path REPORT = Path.of(".judge/report").toAbsolutePath();
    private static final PrintStream OUT = System.out, ERR = System.err;
    private static final int WATCH_MS = 20;

    /** The classes of the test file. */
    final List<Class<?>> classes = new ArrayList<>();
    /** The method to run, as `Class.method`, and its case from 1, or 0 for all. */
    String wanted;
    int wantedCase;
    private long budgetMs;
    private int passes;
    private String fault;

    /** Gives a line of the report for each test. */
    abstract List<String> list() throws Throwable;

    abstract void run() throws Throwable;

    public static void main(String[] args) throws Exception {
        String secret = new String(System.in.readAllBytes(), StandardCharsets.UTF_8);
        String name = args[1].equals("junit4") ? "judge.Junit4" : "judge.Junit5";
        Driver driver = (Driver) Class.forName(name).getDeclaredConstructor().newInstance();
        String[] wanted = args[3].split("[\\[\\]]");
        driver.wanted = wanted[0];
        driver.wantedCase = wanted.length > 1 ? Integer.parseInt(wanted[1]) : 0;
        driver.budgetMs = Long.parseLong(args[4]);
        System.setIn(new ByteArrayInputStream(new byte[0]));
        try {
            for (int index = 5; index < args.length; index++) {
                driver.add(Class.forName(args[index], false, Driver.class.getClassLoader()));
            }
            if (args[0].equals("list")) {
                finish("listed\n".concat(String.join("\n", driver.list())));
            }
            driver.run();
        } catch (Throwable error) {
            driver.raised(error, "");
        }
        String passed = driver.passes > 0 ? "passed\n".concat(secret) : "unfinished\n";
        finish(driver.fault != null ? driver.fault : passed);
    }

    /** Ends at once, so that no thread or shutdown hook of the submission's runs on. */
    private static void finish(String report) throws Exception {
        OUT.flush();
        Files.write(REPORT, report.getBytes(StandardCharsets.UTF_8));
        Runtime.getRuntime().halt(0);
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

    /** Called last before any code of the submission's or of the tests' can run. */
    void startClock() {
        var system =
            (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        long startMs = system.getProcessCpuTime() / 1_000_000;
        Thread watch = new Thread(null, () -> {
            try {
                while (system.getProcessCpuTime() / 1_000_000 - startMs <= budgetMs) {
                    Thread.sleep(WATCH_MS);
                }
                Runtime.getRuntime().halt(1);
            } catch (InterruptedException stopped) {
                // The sandbox's own limit still holds.
            }
        }, "judge", 1 << 18);
        watch.setDaemon(true);
        watch.start();
        ERR.printf("judge-driver-ready %d %d%n", startMs, System.currentTimeMillis());
    }

    static String nameOf(String className, String method) {
        return className.substring(className.lastIndexOf('.') + 1).replace('$', '.') + "." + method;
    }

    synchronized void passed() {
        passes++;
    }

    synchronized void skipped(String reason) {
        fault = fault != null ? fault : "skipped\n" + reason;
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
            boolean isTest = Files.exists(REPORT.resolveSibling("tests").resolve(file));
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
        fault = kind + "\n" + summary + places + (label.isEmpty() ? "" : "\nin the case " + label);
    }

    /** Libraries lie in archives, and the submission in a folder. */
    private static boolean isSubmissions(String classFile) {
        java.net.URL place = ClassLoader.getSystemResource(classFile);
        return place != null && place.getProtocol().equals("file") && !classFile.startsWith("judge/");
    }
}
