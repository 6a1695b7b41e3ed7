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
    void list() throws Throwable {
        for (Class<?> type : classes) {
            for (var test : namesOf(type).entrySet()) {
                Description method = test.getKey();
                listed(test.getValue(), method.getAnnotation(Ignore.class) != null, method.getAnnotations());
            }
            // JUnit shows nothing of a class that is ignored whole.
            for (Method method : type.isAnnotationPresent(Ignore.class) ? type.getMethods() : new Method[0]) {
                if (method.isAnnotationPresent(Test.class)) {
                    listed(nameOf(type.getName(), method.getName()), true, List.of());
                }
            }
        }
    }

    @Override
    void run() throws Throwable {
        send("loaded");
        for (Class<?> type : classes) {
            Map<Description, String> chosen = namesOf(type);
            List<String> methods = new ArrayList<>();
            chosen.values().forEach(it -> methods.add(methodOf(it)));
            refuseUnlisted(methods);
            // Without a reference, the cases of a method are one test.
            chosen.replaceAll((test, name) -> wanted.contains(name) ? name : methodOf(name));
            chosen.values().retainAll(wanted);
            for (boolean ofCases : new boolean[] {false, true}) {
                for (Map<Description, String> part : parts(chosen, ofCases)) {
                    run(type, part, ofCases);
                }
            }
        }
    }

    /** The tests that stand alone, together; or else the cases of each method that is one test. */
    private static List<Map<Description, String>> parts(Map<Description, String> all, boolean ofCases) {
        Map<String, Map<Description, String>> parts = new LinkedHashMap<>();
        all.forEach((test, name) -> {
            if (ofCases == (!labelOf(test).isEmpty() && !name.endsWith("]"))) {
                parts.computeIfAbsent(ofCases ? name : "", key -> new LinkedHashMap<>()).put(test, name);
            }
        });
        return new ArrayList<>(parts.values());
    }

    private void run(Class<?> type, Map<Description, String> chosen, boolean isOneTest) {
        List<String> names = new ArrayList<>(chosen.values());
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            @Override
            public void testStarted(Description test) {
                if (!isOneTest) {
                    send("start", "name=" + chosen.get(test));
                }
            }

            @Override
            public void testFinished(Description test) {
                if (!isOneTest) {
                    end(List.of(chosen.get(test)));
                }
            }

            @Override
            public void testFailure(Failure failure) {
                raised(failure.getException(), labelOf(failure.getDescription()));
                endUnlessTest(failure.getDescription());
            }

            @Override
            public void testAssumptionFailure(Failure failure) {
                skipped(String.valueOf(failure.getMessage()));
                endUnlessTest(failure.getDescription());
            }

            private void endUnlessTest(Description failed) {
                if (!chosen.containsKey(failed)) {
                    end(names);
                }
            }
        });
        if (isOneTest) {
            send("start", "name=" + names.get(0));
        }
        core.run(Request.aClass(type).filterWith(new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                return chosen.containsKey(test) || test.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override
            public String describe() {
                return "the tests that are left";
            }
        }));
        if (isOneTest) {
            end(names);
        }
    }

    private static Map<Description, String> namesOf(Class<?> type) throws Throwable {
        Map<Description, String> names = new LinkedHashMap<>();
        casesOf(type).forEach((method, cases) -> {
            int number = 0;
            for (Description test : cases) {
                boolean isCase = cases.size() > 1 || !labelOf(test).isEmpty();
                names.put(test, method + (isCase ? "[" + ++number + "]" : ""));
            }
        });
        return names;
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
