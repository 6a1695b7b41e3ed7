import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An agent that takes the clock out of `new Random()`, on which `Math.random` and
 * `Collections.shuffle` build. That constructor is `this(seedUniquifier() ^ System.nanoTime())`.
 */
public final class JudgeSeed {
    private static final byte ALOAD_0 = 0x2a;
    private static final byte INVOKESTATIC = (byte) 0xb8;
    private static final byte LXOR = (byte) 0x83;
    /** `lconst_0` and two `nop`s, which are as long as the call that they replace. */
    private static final byte[] ZERO = {0x09, 0, 0};

    public static void premain(String stated, Instrumentation jvm) throws Exception {
        long seed = Long.parseLong(stated);
        Set<Module> own = Set.of(JudgeSeed.class.getModule());
        Map<String, Set<Module>> opened = Map.of("java.util", own, "java.util.concurrent", own);
        jvm.redefineModule(Random.class.getModule(), Set.of(), Map.of(), opened, Set.of(), Map.of());
        jvm.redefineClasses(new ClassDefinition(Random.class, withoutClock()));
        counter(ThreadLocalRandom.class, "seeder").set(seed);
        // The counter is multiplied at each use, so it must be odd.
        counter(Random.class, "seedUniquifier").set(2 * seed + 1);
    }

    private static byte[] withoutClock() throws Exception {
        try (InputStream file = Random.class.getResourceAsStream("Random.class")) {
            byte[] code = file.readAllBytes();
            for (int at = 0; at + 7 < code.length; at++) {
                if (code[at] == ALOAD_0 && code[at + 1] == INVOKESTATIC
                        && code[at + 4] == INVOKESTATIC && code[at + 7] == LXOR) {
                    System.arraycopy(ZERO, 0, code, at + 4, ZERO.length);
                    return code;
                }
            }
        }
        throw new IllegalStateException("java.util.Random is not seeded in the usual way");
    }

    private static AtomicLong counter(Class<?> owner, String name) throws Exception {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return (AtomicLong) field.get(null);
    }

    /** Starts under the agent, to show that this JVM can be seeded. */
    public static void main(String[] args) {}
}
