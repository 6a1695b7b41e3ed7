package judge;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Thrown in place of code that does not compile. A reason is one line: the name of the class or
 * package that was looked for in vain, if any, then a tab and the compiler's message.
 */
public final class Uncompiled extends Error {
    /** What was left out of a build. It is named as a class so that it goes wherever those go. */
    static final String LIST = "left-out.class";
    /** Keys of that list, beside plain names: a test or its class, the teacher's fault, the first error. */
    static final String TEST = "#", FAULT = "!", FIRST = "^";
    private static final long serialVersionUID = 1;

    /** The reason of the first one since the last test ended. A test may have caught it. */
    static volatile String reached;

    public Uncompiled(String reason) {
        super(messageOf(reason));
        reached = reached == null ? reason : reached;
    }

    static String messageOf(String reason) {
        return reason.substring(reason.indexOf('\t') + 1);
    }

    static Map<String, String> leftOutOf(Path build) throws IOException {
        Map<String, String> reasons = new LinkedHashMap<>();
        if (Files.exists(build.resolve(LIST))) {
            for (String line : Files.readAllLines(build.resolve(LIST))) {
                String[] fields = line.split("\t", 2);
                reasons.put(fields[0], fields[1]);
            }
        }
        return reasons;
    }
}
