package judge;

import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

final class Junit5 extends Driver {
    private static final String TEMPLATE = "test-template", CASE = "test-template-invocation";
    private static final String HOST_CONDITION = "org.junit.jupiter.api.condition.(En|Dis)abled(?!If$).*";

    /** A submission's folder may hold settings and plugins of its own, and none of them is read. */
    private final Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
        .enableTestEngineAutoRegistration(false)
        .enableTestExecutionListenerAutoRegistration(false)
        .enableLauncherSessionListenerAutoRegistration(false)
        .enableLauncherDiscoveryListenerAutoRegistration(false)
        .enablePostDiscoveryFilterAutoRegistration(false)
        .addTestEngines(new JupiterTestEngine())
        .build());

    private final Map<String, String> settings = new HashMap<>();

    /** Loads most of JUnit before the clock starts. */
    static class WarmUp {
        @Test
        void compares() {
            Assertions.assertEquals(1, 1);
        }
    }

    static class WarmUpCases {
        @ParameterizedTest
        @CsvSource("1, one")
        void takes(int number, String word) {
            Assertions.assertEquals(1, number);
        }
    }

    @Override
    void list() throws Throwable {
        for (var method : methodsOf(discover()).entrySet()) {
            List<TestIdentifier> namesakes = method.getValue();
            UniqueId id = namesakes.get(0).getUniqueIdObject();
            var marks = List.of(elementOf(namesakes.get(0)).getAnnotations());
            if (namesakes.stream().allMatch(it -> isDisabled(it) || dependsOnHost(it) && isSkippedHere(it))) {
                listed(method.getKey(), true, marks);
            } else if (namesakes.size() == 1 && id.getLastSegment().getType().equals(TEMPLATE)) {
                for (int number = 1, count = countCases(id); number <= count; number++) {
                    listed(method.getKey() + "[" + number + "]", false, marks);
                }
            } else {
                listed(method.getKey(), false, marks);
            }
        }
    }

    @Override
    void run() throws IOException {
        TestPlan plan = discover();
        Map<String, List<TestIdentifier>> methods = methodsOf(plan);
        refuseUnlisted(methods.keySet());
        Map<String, List<String>> wantedOf = new HashMap<>();
        wanted.forEach(it -> wantedOf.computeIfAbsent(methodOf(it), key -> new ArrayList<>()).add(it));
        Map<UniqueId, String> chosen = new LinkedHashMap<>();
        boolean isWhole = true, hasCases = false;
        for (var method : methods.entrySet()) {
            List<String> names = wantedOf.getOrDefault(method.getKey(), List.of());
            isWhole &= names.equals(List.of(method.getKey()));
            for (TestIdentifier test : method.getValue()) {
                UniqueId id = test.getUniqueIdObject();
                hasCases |= id.getLastSegment().getType().equals(TEMPLATE);
                for (String name : names) {
                    String number = name.substring(method.getKey().length()).replace("[", "#").replace("]", "");
                    chosen.put(number.isEmpty() ? id : id.append(CASE, number), name);
                }
            }
        }
        launcher.execute(request(List.of(DiscoverySelectors.selectClass(hasCases ? WarmUpCases.class : WarmUp.class))));
        if (!isWhole) {
            List<DiscoverySelector> selectors = new ArrayList<>();
            chosen.keySet().forEach(id -> selectors.add(DiscoverySelectors.selectUniqueId(id)));
            plan = launcher.discover(request(selectors));
        }
        send("loaded");
        launcher.execute(plan, new TestExecutionListener() {
            private String running;

            @Override
            public void executionStarted(TestIdentifier test) {
                String name = chosen.get(test.getUniqueIdObject());
                if (name != null && running == null) {
                    running = name;
                    send("start", "name=" + name);
                }
            }

            @Override
            public void executionSkipped(TestIdentifier test, String reason) {
                if (running == null && dependsOnHost(test)) {
                    refuse(test.getDisplayName() + " is switched off on this machine (" + reason
                        + "). To have it left out, put a solution in solutions/accepted/.");
                }
                // Within a class that is one test, it is a method that is left out.
                if (running == null) {
                    skipped(reason);
                    endBelow(test);
                }
            }

            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                Throwable error = result.getThrowable().orElse(null);
                boolean isCase = test.getUniqueIdObject().getLastSegment().getValue().startsWith("#");
                if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                    skipped(String.valueOf(error));
                } else if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                    raised(error, isCase ? test.getDisplayName() : "");
                }
                if (error != null || chosen.containsKey(test.getUniqueIdObject())) {
                    endBelow(test);
                }
            }

            /** Methods of one name are one test, which ends with the last of them. */
            private void endBelow(TestIdentifier node) {
                List<String> names = new ArrayList<>();
                UniqueId id = node.getUniqueIdObject();
                if (chosen.containsKey(id)) {
                    names.add(chosen.remove(id));
                } else {
                    chosen.entrySet().removeIf(it -> it.getKey().hasPrefix(id) && names.add(it.getValue()));
                }
                if (running == null || !chosen.containsValue(running)) {
                    running = null;
                    end(names);
                }
            }
        });
    }

    /** JUnit learns a method's cases only by running them. */
    private int countCases(UniqueId template) throws Throwable {
        List<TestIdentifier> cases = new ArrayList<>();
        List<Throwable> errors = new ArrayList<>();
        var request = request(List.of(DiscoverySelectors.selectUniqueId(template)));
        launcher.execute(request, new TestExecutionListener() {
            @Override
            public void dynamicTestRegistered(TestIdentifier test) {
                cases.add(test);
            }

            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                result.getThrowable().filter(it -> test.isContainer()).ifPresent(errors::add);
            }
        });
        if (!errors.isEmpty()) {
            throw errors.get(0);
        }
        return cases.size();
    }

    /** Whether it or a class around it has a condition such as `@EnabledOnOs`. */
    private static boolean dependsOnHost(TestIdentifier test) {
        var marks = new ArrayList<>(List.of(elementOf(test).getAnnotations()));
        for (Class<?> type = classOf(test); type != null; type = type.getEnclosingClass()) {
            marks.addAll(List.of(type.getAnnotations()));
        }
        return marks.stream().anyMatch(it -> it.annotationType().getName().matches(HOST_CONDITION));
    }

    private boolean isSkippedHere(TestIdentifier test) {
        List<String> reasons = new ArrayList<>();
        var request = request(List.of(DiscoverySelectors.selectUniqueId(test.getUniqueIdObject())));
        launcher.execute(request, new TestExecutionListener() {
            @Override
            public void executionSkipped(TestIdentifier skipped, String reason) {
                reasons.add(reason);
            }
        });
        return !reasons.isEmpty();
    }

    private static AnnotatedElement elementOf(TestIdentifier test) {
        Object source = test.getSource().orElseThrow();
        return source instanceof MethodSource ? ((MethodSource) source).getJavaMethod() : classOf(test);
    }

    private static Class<?> classOf(TestIdentifier test) {
        Object source = test.getSource().orElseThrow();
        return source instanceof MethodSource ? ((MethodSource) source).getJavaClass() : ((ClassSource) source).getJavaClass();
    }

    private static boolean isDisabled(TestIdentifier test) {
        boolean isDisabled = AnnotationSupport.isAnnotated(elementOf(test), Disabled.class);
        for (Class<?> type = classOf(test); type != null; type = type.getEnclosingClass()) {
            isDisabled |= type.isAnnotationPresent(Disabled.class);
        }
        return isDisabled;
    }

    private TestPlan discover() throws IOException {
        Properties stated = new Properties();
        stated.load(new StringReader(String.join("\n", planned("settings"))));
        stated.forEach((key, value) -> settings.put(key.toString(), value.toString()));
        // Each test has a clock of its own.
        settings.put("junit.jupiter.execution.parallel.enabled", "false");
        List<DiscoverySelector> selectors = new ArrayList<>();
        for (Class<?> type : classes) {
            refuseOlderTests(type);
            selectors.add(DiscoverySelectors.selectClass(type));
        }
        return launcher.discover(request(selectors));
    }

    private void refuseOlderTests(Class<?> type) {
        for (Method method : type.getDeclaredMethods()) {
            for (var mark : method.getAnnotations()) {
                if (mark.annotationType().getName().equals("org.junit.Test")) {
                    refuse(method.getName() + " is a test for JUnit 4 among tests for JUnit 5. Give it a file of its own.");
                }
            }
        }
    }

    private static Map<String, List<TestIdentifier>> methodsOf(TestPlan plan) {
        Map<String, List<TestIdentifier>> methods = new LinkedHashMap<>();
        plan.getRoots().forEach(root -> gather(plan, root, methods));
        return methods;
    }

    /** The methods of a `@ParameterizedClass` appear only as it runs, so together they are one test. */
    private static void gather(TestPlan plan, TestIdentifier node, Map<String, List<TestIdentifier>> methods) {
        Object source = node.getSource().orElse(null);
        if (source instanceof MethodSource) {
            String name = nameOf(((MethodSource) source).getClassName(), ((MethodSource) source).getMethodName());
            methods.computeIfAbsent(name, key -> new ArrayList<>()).add(node);
        } else if (node.getUniqueIdObject().getLastSegment().getType().endsWith("class-template")) {
            methods.put(nameOf(classOf(node).getName(), "all"), new ArrayList<>(List.of(node)));
        } else {
            plan.getChildren(node).forEach(child -> gather(plan, child, methods));
        }
    }

    private LauncherDiscoveryRequest request(List<DiscoverySelector> selectors) {
        return LauncherDiscoveryRequestBuilder.request()
            .selectors(selectors)
            .configurationParameters(settings)
            .enableImplicitConfigurationParameters(false)
            .build();
    }
}
