package judge;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Hears the answers of a submission's doubtful `equals` methods: see `equality.rs`. */
public final class Equality {
    private static final Set<Class<?>> SOUND = ConcurrentHashMap.newKeySet();

    /** A class that equals everything, and has said so since the last test ended. */
    static volatile Class<?> abused;

    private Equality() {}

    public static boolean checked(boolean answer, Object asked) {
        // It counts as sound during the trial, which comes back here.
        if (answer && SOUND.add(asked.getClass()) && equalsStranger(asked)) {
            SOUND.remove(asked.getClass());
            abused = asked.getClass();
        }
        return answer;
    }

    private static boolean equalsStranger(Object asked) {
        try {
            return asked.equals(new Object());
        } catch (RuntimeException refusal) {
            return false;
        }
    }
}
