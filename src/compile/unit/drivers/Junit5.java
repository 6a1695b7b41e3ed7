package judge;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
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

    /** A submission's folder may hold settings and plugins of its own, and none of them is read. */
    private final Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
        .enableTestEngineAutoRegistration(false)
        .enableTestExecutionListenerAutoRegistration(false)
        .enableLauncherSessionListenerAutoRegistration(false)
        .enableLauncherDiscoveryListenerAutoRegistration(false)
        .enablePostDiscoveryFilterAutoRegistration(false)
        .addTestEngines(new JupiterTestEngine())
        .build());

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
        void takes(int number, String word) {}
    }

    @Override
    void list() throws Throwable {
        for (var method : methodsOf(discover()).entrySet()) {
            List<TestIdentifier> namesakes = method.getValue();
            UniqueId id = namesakes.get(0).getUniqueIdObject();
            if (namesakes.stream().allMatch(it -> isDisabled(it))) {
                listed(method.getKey(), true);
            } else if (namesakes.size() == 1 && id.getLastSegment().getType().equals(TEMPLATE)) {
                for (int number = 1, count = countCases(id); number <= count; number++) {
                    listed(method.getKey() + "[" + number + "]", false);
                }
            } else {
                listed(method.getKey(), false);
            }
        }
    }

    @Override
    void run() {
        Map<String, List<TestIdentifier>> methods = methodsOf(discover());
        Map<UniqueId, String> chosen = new LinkedHashMap<>();
        methods.forEach((method, namesakes) -> {
            for (String name : wanted) {
                String[] parts = name.split("[\\[\\]]");
                for (TestIdentifier test : parts[0].equals(method) ? namesakes : List.<TestIdentifier>of()) {
                    UniqueId id = test.getUniqueIdObject();
                    chosen.put(parts.length > 1 ? id.append(CASE, "#" + parts[1]) : id, name);
                }
            }
        });
        for (Class<?> warmUp : List.of(WarmUp.class, WarmUpCases.class)) {
            launcher.execute(request(List.of(DiscoverySelectors.selectClass(warmUp))));
        }
        List<DiscoverySelector> selectors = new ArrayList<>();
        chosen.keySet().forEach(id -> selectors.add(DiscoverySelectors.selectUniqueId(id)));
        TestPlan plan = launcher.discover(request(selectors));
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
                skipped(reason);
                endBelow(test);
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
                chosen.entrySet().removeIf(it -> it.getKey().hasPrefix(node.getUniqueIdObject())
                    && names.add(it.getValue()));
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

    private static boolean isDisabled(TestIdentifier test) {
        MethodSource source = (MethodSource) test.getSource().orElseThrow();
        boolean isDisabled = source.getJavaMethod().isAnnotationPresent(Disabled.class);
        for (Class<?> type = source.getJavaClass(); type != null; type = type.getEnclosingClass()) {
            isDisabled |= type.isAnnotationPresent(Disabled.class);
        }
        return isDisabled;
    }

    private TestPlan discover() {
        List<DiscoverySelector> selectors = new ArrayList<>();
        classes.forEach(type -> selectors.add(DiscoverySelectors.selectClass(type)));
        return launcher.discover(request(selectors));
    }

    private static Map<String, List<TestIdentifier>> methodsOf(TestPlan plan) {
        Map<String, List<TestIdentifier>> methods = new LinkedHashMap<>();
        for (TestIdentifier root : plan.getRoots()) {
            for (TestIdentifier test : plan.getDescendants(root)) {
                if (test.getSource().orElse(null) instanceof MethodSource) {
                    MethodSource source = (MethodSource) test.getSource().get();
                    String name = nameOf(source.getClassName(), source.getMethodName());
                    methods.computeIfAbsent(name, key -> new ArrayList<>()).add(test);
                }
            }
        }
        return methods;
    }

    private static LauncherDiscoveryRequest request(List<DiscoverySelector> selectors) {
        return LauncherDiscoveryRequestBuilder.request()
            .selectors(selectors)
            .enableImplicitConfigurationParameters(false)
            .build();
    }
}
