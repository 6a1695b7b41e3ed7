package judge;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.util.Locale;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;
import javax.tools.Diagnostic;

/** Finds the first cause of a compiler's error, and whether only the teacher can have made it. */
final class Blame {
    private static final Pattern LIBRARY =
        Pattern.compile("(javax?|junit|org\\.(junit|assertj|hamcrest|mockito|opentest4j))\\..*");
    private static final int LONGEST_MESSAGE = 600;

    private Blame() {}

    /** `place` is the smallest tree around the error. A reason quotes no line of source. */
    static String reasonOf(Salvage salvage, JavacTask task, Salvage.Source source, Diagnostic<?> error, TreePath place) {
        String message = messageOf(source, error), code = error.getCode();
        if (!code.contains("cant.resolve") && !code.contains("doesnt.exist") && !code.contains("import.static")) {
            return "\t" + message;
        }
        ImportTree imported = around(place, ImportTree.class);
        Tree tree = imported == null ? place.getLeaf() : imported.getQualifiedIdentifier();
        String written = tree.toString();
        boolean isName = tree instanceof IdentifierTree, isMember = !isName && code.contains("cant.resolve");
        String name = tree instanceof MemberSelectTree ? ((MemberSelectTree) tree).getIdentifier().toString() : written;
        for (String part : imported == null && isMember ? new String[] {name} : written.split("\\.")) {
            if (salvage.gone.containsKey(part)) {
                return salvage.gone.get(part);
            }
        }
        if (source.lostImport != null && imported == null && !isMember) {
            return source.lostImport;
        }
        if (!source.isTeachers) {
            return "\t" + message;
        }
        boolean isFault;
        if (imported != null || code.contains("doesnt.exist")) {
            isFault = LIBRARY.matcher(written).matches();
        } else if (isName) {
            isFault = place.getParentPath().getLeaf() instanceof AnnotationTree
                || Character.isLowerCase(name.charAt(0)) && !mayComeFromStudent(place);
        } else {
            isFault = tree instanceof MemberSelectTree && isUnknownToLibrary(task, place, name);
        }
        if (isFault) {
            salvage.leaveOut(Uncompiled.FAULT, (imported == null ? "" : written) + "\t" + message);
        }
        return (imported == null && isMember ? "" : written) + "\t" + message;
    }

    static String messageOf(Salvage.Source source, Diagnostic<?> error) {
        String said = error.getMessage(Locale.ROOT).replaceAll("\\s*\\R\\s*", "; ").replaceAll("[\\s\\p{Cntrl}]+", " ");
        said = said.substring(0, said.offsetByCodePoints(0, Math.min(said.codePointCount(0, said.length()), LONGEST_MESSAGE)));
        return source.name.replaceAll("\\p{Cntrl}", " ") + ":" + error.getLineNumber() + ": " + said;
    }

    /** Whether a name with no class before it could be inherited or imported from a student's class. */
    private static boolean mayComeFromStudent(TreePath place) {
        for (Tree tree : place) {
            if (tree instanceof ClassTree) {
                ClassTree type = (ClassTree) tree;
                if (type.getExtendsClause() != null || !type.getImplementsClause().isEmpty()) {
                    return true;
                }
            }
        }
        return place.getCompilationUnit().getImports().stream()
            .anyMatch(it -> it.isStatic() && !LIBRARY.matcher(it.getQualifiedIdentifier().toString()).matches());
    }

    /** The student's types decide which class of a test library is asked, so all its classes count. */
    private static boolean isUnknownToLibrary(JavacTask task, TreePath member, String name) {
        TreePath receiver = new TreePath(member, ((MemberSelectTree) member.getLeaf()).getExpression());
        TypeMirror type = Trees.instance(task).getTypeMirror(receiver);
        type = type == null ? null : task.getTypes().erasure(type);
        if (!(type instanceof DeclaredType) || type.toString().startsWith("java") || !LIBRARY.matcher(type.toString()).matches()) {
            return false;
        }
        Element library = task.getElements().getPackageOf(((DeclaredType) type).asElement());
        return library.getEnclosedElements().stream()
            .flatMap(it -> it.getEnclosedElements().stream())
            .noneMatch(it -> it.getSimpleName().contentEquals(name));
    }

    static <T extends Tree> T around(TreePath place, Class<T> kind) {
        for (Tree tree : place) {
            if (kind.isInstance(tree)) {
                return kind.cast(tree);
            }
        }
        return null;
    }
}
