package judge;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.tools.Diagnostic;

/**
 * One round's changes to one file. A body that does not compile throws {@link Uncompiled} instead.
 * A declaration that does not compile is removed. Lines keep their numbers.
 */
final class Pruning {
    private static final String THROW = "throw new judge.Uncompiled(";

    private final Salvage salvage;
    private final JavacTask task;
    private final Trees trees;
    private final CompilationUnitTree unit;
    private final Salvage.Source source;
    /** By start and end: the new text. A change within another is void. */
    private final Map<List<Integer>, String> changes = new TreeMap<>(
        Comparator.comparing((List<Integer> it) -> it.get(0)).thenComparing(it -> -it.get(1)));

    Pruning(Salvage salvage, JavacTask task, CompilationUnitTree unit, Salvage.Source source) {
        this.salvage = salvage;
        this.task = task;
        this.trees = Trees.instance(task);
        this.unit = unit;
        this.source = source;
    }

    void takeOut(Diagnostic<?> error, boolean isParsed) {
        int at = (int) error.getPosition();
        TreePath place = smallestAround(at), member = place;
        // What lies in a method, as an anonymous class does, belongs to that method.
        for (TreePath path = place; path.getParentPath() != null; path = path.getParentPath()) {
            Tree parent = path.getParentPath().getLeaf();
            member = parent instanceof ClassTree || parent == unit ? member : path.getParentPath();
        }
        Tree tree = member.getLeaf();
        if (!isParsed) {
            takeOutUnparsed(tree, at, "\t" + Blame.messageOf(source, error));
            return;
        }
        String reason = Blame.reasonOf(salvage, task, source, error, place);
        if (tree instanceof ImportTree) {
            String name = ((MemberSelectTree) ((ImportTree) tree).getQualifiedIdentifier()).getIdentifier().toString();
            if (name.equals("*")) {
                source.lostImport = reason;
            } else {
                salvage.leaveOut(name, reason);
            }
            replace(tree, "");
        } else if (tree == unit || member.getParentPath().getLeaf() == unit && !(tree instanceof ClassTree)) {
            removeFile(reason);
        } else if (tree instanceof MethodTree) {
            takeOutOfMethod(member, place, at, reason);
        } else if (tree instanceof BlockTree && !textOf(tree).contains(THROW)) {
            replace(tree, (((BlockTree) tree).isStatic() ? "static " : "") + initializer(reason));
        } else if (tree instanceof VariableTree && textOf(tree).matches("(?s).*[;,]")) {
            removeField(member, reason);
        } else if (!error.getCode().endsWith("does.not.override.abstract") || !complete(member, reason)) {
            removeClass(tree instanceof ClassTree ? member : member.getParentPath(), reason);
        }
        salvage.leaveOut(Uncompiled.FIRST, reason);
    }

    /** The parser's idea of a body holds only if the file's braces are in order. */
    private void takeOutUnparsed(Tree member, int at, String reason) {
        BlockTree body = member instanceof MethodTree ? ((MethodTree) member).getBody() : null;
        String code = source.text.replaceAll(
            "(?s)//[^\\n]*|/\\*.*?\\*/|\"\"\".*?\"\"\"|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.)'", "");
        boolean isBalanced = code.replace("{", "").length() == code.replace("}", "").length();
        if (source.isTeachers) {
            salvage.leaveOut(Uncompiled.FAULT, reason);
        } else if (isBalanced && holds(body, at) && textOf(body).endsWith("}") && !textOf(body).contains(THROW)) {
            replace(body, "{ " + throwing(reason) + " }");
        } else {
            removeFile(reason);
        }
        salvage.leaveOut(Uncompiled.FIRST, reason);
    }

    private void takeOutOfMethod(TreePath path, TreePath place, int at, String reason) {
        MethodTree method = (MethodTree) path.getLeaf();
        BlockTree body = method.getBody();
        String name = method.getName().toString();
        boolean isStub = end(method) < 0 || textOf(method).contains(THROW);
        AnnotationTree mark = Blame.around(place, AnnotationTree.class);
        if (!isStub && holds(body, at)) {
            Tree first = body.getStatements().isEmpty() ? null : body.getStatements().get(0);
            boolean callsOther = first != null && end(first) > 0 && textOf(first).matches("(?s)(super|this)\\s*\\(.*");
            int start = callsOther && !holds(first, at) ? end(first) : start(body) + 1;
            change(start, end(body) - 1, throwing(reason));
        } else if (end(method) < 0 || isStub && name.equals("<init>")) {
            removeClass(path.getParentPath(), reason);
        } else if (name.equals("<init>") || isForEveryTest(method.getModifiers())) {
            replace(method, initializer(reason));
        } else if (!isStub && body != null && mark != null && mark.toString().startsWith("@Override")) {
            replace(mark, "");
            change(start(body) + 1, end(body) - 1, throwing(reason));
        } else {
            salvage.leaveOut(name, reason);
            if (!method.getModifiers().getAnnotations().isEmpty()) {
                salvage.leaveOut(Uncompiled.TEST + nameOf(path.getParentPath()) + "." + name, reason);
            }
            // An inherited method must not answer in its place.
            replace(method, isStub ? "" : overrides(path.getParentPath(), reason, it ->
                it.getSimpleName().contentEquals(name) && it.getParameters().size() == method.getParameters().size()));
        }
    }

    private void removeField(TreePath path, String reason) {
        VariableTree field = (VariableTree) path.getLeaf();
        ClassTree type = (ClassTree) path.getParentPath().getLeaf();
        int end = end(field);
        // `int a, b;` are two fields with one start.
        for (Tree other : type.getMembers()) {
            if (other instanceof VariableTree && start(other) == start(field)) {
                salvage.leaveOut(((VariableTree) other).getName().toString(), reason);
                end = Math.max(end, end(other));
            }
        }
        change(start(field), end, isForEveryTest(field.getModifiers()) ? initializer(reason) : "");
    }

    private void removeClass(TreePath path, String reason) {
        salvage.leaveOut(((ClassTree) path.getLeaf()).getSimpleName().toString(), reason);
        salvage.leaveOut(Uncompiled.TEST + nameOf(path), reason);
        replace(path.getLeaf(), "");
    }

    private void removeFile(String reason) {
        salvage.leaveOut(source.name.replaceAll("\\p{Cntrl}|\\.java$", ""), reason);
        for (Tree type : unit.getTypeDecls()) {
            if (type instanceof ClassTree) {
                salvage.leaveOut(((ClassTree) type).getSimpleName().toString(), reason);
            }
        }
        change(0, source.text.length(), "");
    }

    /** Gives a class the abstract methods that it lacks, and tells whether it found any. */
    private boolean complete(TreePath type, String reason) {
        if (!(type.getLeaf() instanceof ClassTree)) {
            return false;
        }
        String stubs = overrides(type, reason, it -> it.getModifiers().contains(Modifier.ABSTRACT));
        int last = end(type.getLeaf()) - 1;
        boolean isNew = !stubs.isEmpty() && !textOf(type.getLeaf()).contains(stubs);
        if (isNew) {
            change(last, last, ";" + stubs);
        }
        return isNew;
    }

    private String overrides(TreePath path, String reason, Predicate<ExecutableElement> isWanted) {
        TypeElement type = (TypeElement) trees.getElement(path);
        if (type == null) {
            return "";
        }
        List<ExecutableElement> members = new ArrayList<>(methodsOf(type.asType()));
        task.getTypes().directSupertypes(type.asType()).forEach(it -> members.addAll(methodsOf(it)));
        Set<String> stubs = new LinkedHashSet<>();
        for (ExecutableElement method : members) {
            boolean isImplemented = method.getModifiers().contains(Modifier.ABSTRACT) && members.stream().anyMatch(
                it -> !it.getModifiers().contains(Modifier.ABSTRACT) && task.getElements().overrides(it, method, type));
            if (method.getEnclosingElement() != type && isWanted.test(method) && !isImplemented) {
                var shape = (ExecutableType) task.getTypes().asMemberOf((DeclaredType) type.asType(), method);
                shape = method.getTypeParameters().isEmpty() ? shape : (ExecutableType) task.getTypes().erasure(shape);
                List<String> parameters = new ArrayList<>();
                shape.getParameterTypes().forEach(it -> parameters.add(it + " p" + parameters.size()));
                stubs.add(String.format("public %s %s(%s) { %s }",
                    shape.getReturnType(), method.getSimpleName(), String.join(", ", parameters), throwing(reason)));
            }
        }
        return String.join("", stubs);
    }

    private List<ExecutableElement> methodsOf(TypeMirror type) {
        return type.getKind() != TypeKind.DECLARED
            ? List.of()
            : ElementFilter.methodsIn(task.getElements().getAllMembers((TypeElement) task.getTypes().asElement(type)));
    }

    /** JUnit uses such a member although no test names it. */
    private static boolean isForEveryTest(ModifiersTree modifiers) {
        return modifiers.getAnnotations().stream().anyMatch(
            it -> it.getAnnotationType().toString().matches("(.*\\.)?(Before.*|After.*|.*Rule|RegisterExtension)"));
    }

    boolean hasSoundCodeOfStudent() {
        return !source.isTeachers && unit.getTypeDecls().stream().anyMatch(it -> it instanceof ClassTree
            && (!textOf(it).contains(THROW) || ((ClassTree) it).getMembers().stream().anyMatch(
                member -> !(member instanceof VariableTree) && end(member) > 0 && !textOf(member).contains(THROW))));
    }

    void apply() {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (var change : changes.entrySet()) {
            int start = change.getKey().get(0), end = change.getKey().get(1);
            if (start >= copied && end >= start) {
                text.append(source.text, copied, start).append(change.getValue());
                text.append(source.text.substring(start, end).replaceAll("[^\r\n]+", ""));
                copied = end;
            }
        }
        source.text = text + source.text.substring(copied);
    }

    private TreePath smallestAround(int at) {
        TreePath[] found = {new TreePath(unit)};
        new TreePathScanner<Void, Void>() {
            @Override
            public Void scan(Tree tree, Void nothing) {
                if (!holds(tree, at)) {
                    return null;
                }
                found[0] = new TreePath(getCurrentPath(), tree);
                return super.scan(tree, nothing);
            }
        }.scan(found[0], null);
        return found[0];
    }

    private static String nameOf(TreePath type) {
        String name = ((ClassTree) type.getLeaf()).getSimpleName().toString();
        return type.getParentPath().getLeaf() instanceof ClassTree ? nameOf(type.getParentPath()) + "." + name : name;
    }

    private static String throwing(String reason) {
        return reason.chars()
            .mapToObj(it -> it == '"' || it == '\\' ? "\\" + (char) it : it > 126 ? String.format("\\u%04x", it) : "" + (char) it)
            .collect(Collectors.joining("", THROW + '"', "\");"));
    }

    private static String initializer(String reason) {
        return "{ if (true) " + throwing(reason) + " }";
    }

    private void replace(Tree tree, String text) {
        change(start(tree), end(tree), text);
    }

    private void change(int start, int end, String text) {
        changes.putIfAbsent(List.of(start, end), text);
    }

    private boolean holds(Tree tree, int at) {
        return tree != null && start(tree) <= at && at < end(tree);
    }

    /** Empty for what the compiler has added. */
    private String textOf(Tree tree) {
        return end(tree) < 0 ? "" : source.text.substring(start(tree), end(tree));
    }

    private int start(Tree tree) {
        return (int) trees.getSourcePositions().getStartPosition(unit, tree);
    }

    private int end(Tree tree) {
        return (int) trees.getSourcePositions().getEndPosition(unit, tree);
    }
}
