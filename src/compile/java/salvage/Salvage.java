package judge;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles what can be compiled of some sources. Each round takes out the parts that javac rejects,
 * and so finds those that depend on them, until the rest compiles. It runs none of their code.
 *
 * <p>Its arguments are javac's options, `--` and the student's files, then `--` and the teacher's.
 */
public final class Salvage {
    private static final int MOST_ROUNDS = 50;

    /** Why each name is gone, here or in the student's build. */
    final Map<String, String> gone = Uncompiled.leftOutOf(Path.of(".submission"));
    /** What this build leaves out. */
    final Map<String, String> leftOut = new LinkedHashMap<>();
    final List<Source> sources = new ArrayList<>();

    static final class Source extends SimpleJavaFileObject {
        final String name;
        final boolean isTeachers;
        String text;
        /** The reason of an `import` with a star that failed. Any unknown name may be from there. */
        String lostImport;

        Source(String file, boolean isTeachers) throws IOException {
            super(Path.of(file).toUri(), Kind.SOURCE);
            this.name = Path.of(file).getFileName().toString();
            this.isTeachers = isTeachers;
            this.text = new String(Files.readAllBytes(Path.of(file)), StandardCharsets.UTF_8);
        }

        @Override
        public String getCharContent(boolean ignoresEncodingErrors) {
            return text;
        }
    }

    private Salvage() throws IOException {}

    public static void main(String[] args) throws IOException {
        List<String> words = List.of(args);
        int own = words.indexOf("--"), teachers = words.lastIndexOf("--");
        Salvage salvage = new Salvage();
        for (int at = own + 1; at < args.length; at++) {
            if (at != teachers) {
                salvage.sources.add(new Source(args[at], at > teachers));
            }
        }
        List<String> options = new ArrayList<>(words.subList(0, own));
        options.addAll(List.of("-Xmaxerrs", "100000"));
        if (!salvage.compile(options)) {
            System.exit(1);
        }
        List<String> lines = new ArrayList<>();
        salvage.leftOut.forEach((key, reason) -> lines.add(key + "\t" + reason));
        Files.write(Path.of(Uncompiled.LIST), lines);
    }

    void leaveOut(String key, String reason) {
        gone.putIfAbsent(key, reason);
        leftOut.putIfAbsent(key, reason);
    }

    /** Tells whether there is something to run, or a fault of the teacher's to report. */
    private boolean compile(List<String> options) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        var files = javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        for (int round = 0; round < MOST_ROUNDS; round++) {
            var said = new DiagnosticCollector<JavaFileObject>();
            var task = (JavacTask) javac.getTask(Writer.nullWriter(), files, said, options, null, sources);
            Map<URI, Pruning> prunings = new LinkedHashMap<>();
            for (CompilationUnitTree unit : task.parse()) {
                URI file = unit.getSourceFile().toUri();
                Source source = sources.stream().filter(it -> it.toUri().equals(file)).findAny().orElseThrow();
                prunings.put(file, new Pruning(this, task, unit, source));
            }
            boolean isParsed = errorsOf(said).isEmpty();
            if (isParsed) {
                task.analyze();
            }
            if (errorsOf(said).isEmpty()) {
                boolean isAnyLeft = sources.stream().allMatch(it -> it.isTeachers)
                    || prunings.values().stream().anyMatch(Pruning::hasSoundCodeOfStudent);
                task.generate();
                return isAnyLeft && errorsOf(said).isEmpty();
            }
            for (var error : errorsOf(said)) {
                Pruning pruning = error.getSource() == null ? null : prunings.get(error.getSource().toUri());
                // Nothing tells which of two classes with one name is meant.
                if (pruning == null || error.getCode().equals("compiler.err.duplicate.class")) {
                    return false;
                }
                pruning.takeOut(error, isParsed);
            }
            if (leftOut.containsKey(Uncompiled.FAULT)) {
                return true;
            }
            prunings.values().forEach(Pruning::apply);
        }
        return false;
    }

    private static List<Diagnostic<? extends JavaFileObject>> errorsOf(DiagnosticCollector<JavaFileObject> said) {
        List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>(said.getDiagnostics());
        errors.removeIf(it -> it.getKind() != Diagnostic.Kind.ERROR);
        return errors;
    }
}
