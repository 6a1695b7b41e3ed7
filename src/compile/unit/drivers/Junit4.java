package judge;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.experimental.theories.Theory;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

final class Junit4 extends Driver {
    @Override
    List<String> list() throws Throwable {
        startClock();
        List<String> lines = new ArrayList<>();
        for (Class<?> type : classes) {
            for (var method : casesOf(type).entrySet()) {
                int number = 0;
                for (Description test : method.getValue()) {
                    String sign = test.getAnnotation(Ignore.class) == null ? "+" : "-";
                    boolean isCase = method.getValue().size() > 1 || !labelOf(test).isEmpty();
                    lines.add(sign + method.getKey() + (isCase ? "[" + ++number + "]" : ""));
                }
            }
        }
        return lines;
    }

    @Override
    void run() throws Throwable {
        startClock();
        for (Class<?> type : classes) {
            String start = nameOf(type.getName(), "");
            List<Description> cases = wanted.startsWith(start) ? casesOf(type).get(wanted) : null;
            if (cases != null && wantedCase <= cases.size()) {
                run(type, wantedCase == 0 ? cases : cases.subList(wantedCase - 1, wantedCase));
            }
        }
    }

    private void run(Class<?> type, List<Description> chosen) {
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            @Override
            public void testFinished(Description test) {
                passed();
            }

            @Override
            public void testFailure(Failure failure) {
                raised(failure.getException(), labelOf(failure.getDescription()));
            }

            @Override
            public void testAssumptionFailure(Failure failure) {
                skipped(failure.getMessage());
            }

            @Override
            public void testIgnored(Description test) {
                skipped("it is marked @Ignore");
            }
        });
        core.run(Request.aClass(type).filterWith(new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                return chosen.contains(test) || test.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override
            public String describe() {
                return wanted;
            }
        }));
    }

    /** By method. A suite gives none, as its classes are found by themselves. */
    private static Map<String, List<Description>> casesOf(Class<?> type) throws Throwable {
        boolean hasTests = junit.framework.TestCase.class.isAssignableFrom(type);
        for (Method[] methods : List.of(type.getMethods(), type.getDeclaredMethods())) {
            for (Method method : methods) {
                hasTests |= method.isAnnotationPresent(Test.class);
                hasTests |= method.isAnnotationPresent(Theory.class);
            }
        }
        Map<String, List<Description>> cases = new LinkedHashMap<>();
        if (hasTests) {
            gather(type, Request.aClass(type).getRunner().getDescription(), cases);
        }
        return cases;
    }

    private static void gather(Class<?> type, Description test, Map<String, List<Description>> cases)
            throws Throwable {
        for (Description child : test.getChildren()) {
            gather(type, child, cases);
        }
        String method = test.getMethodName();
        if ("initializationError".equals(method)) {
            throw new JUnitCore().run(type).getFailures().get(0).getException();
        }
        if (test.isTest() && method != null) {
            String name = nameOf(type.getName(), method.split("[\\[(]")[0]);
            cases.computeIfAbsent(name, key -> new ArrayList<>()).add(test);
        }
    }

    private static String labelOf(Description test) {
        String method = test.getMethodName();
        return method != null && method.contains("[") ? method.substring(method.indexOf('[')) : "";
    }
}
