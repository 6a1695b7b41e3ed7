import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An agent that takes the clock out of `Random`, on which `Math.random` and `Collections.shuffle`
 * build. Every seed passes through `initialScramble(seed)`, which is `(seed ^ multiplier) & mask`.
 */
public final class JudgeSeed {
    private static final int ANY = -1, NOP = 0, LCONST_0 = 0x09, LDC2_W = 0x14, LLOAD_0 = 0x1e;
    private static final int ALOAD_0 = 0x2a, DUP = 0x59, LADD = 0x61, LSUB = 0x65, IMUL = 0x68;
    private static final int LMUL = 0x69, LDIV = 0x6d, LAND = 0x7f, LXOR = 0x83, I2L = 0x85;
    private static final int LCMP = 0x94, LRETURN = 0xad, INVOKESTATIC = 0xb8;
    /** `this(seedUniquifier() ^ System.nanoTime())` */
    private static final int[] CONSTRUCTOR = {ALOAD_0, INVOKESTATIC, ANY, ANY, INVOKESTATIC, ANY, ANY, LXOR};
    private static final int[] SCRAMBLE = {LLOAD_0, LDC2_W, ANY, ANY, LXOR, LDC2_W, ANY, ANY, LAND, LRETURN};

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

    /**
     * A seed as large as `multiplier`, which is about 25 billion, counts as a reading of the clock.
     * The next `seedUniquifier()` takes its place. A branch would need a table for the verifier.
     */
    private static byte[] withoutClock() throws Exception {
        byte[] file;
        try (InputStream stream = Random.class.getResourceAsStream("Random.class")) {
            file = stream.readAllBytes();
        }
        int constructor = find(file, CONSTRUCTOR), scramble = find(file, SCRAMBLE);
        byte[] steadying = bytes(
                LLOAD_0, INVOKESTATIC, file[constructor + 2], file[constructor + 3], LLOAD_0, LSUB,
                LLOAD_0, LDC2_W, file[scramble + 2], file[scramble + 3], LDIV, LCONST_0, LCMP,
                DUP, IMUL, I2L, LMUL, LADD);
        byte[] multiplier = bytes(LDC2_W, file[scramble + 2], file[scramble + 3], NOP, NOP, NOP, NOP);
        ByteBuffer old = ByteBuffer.wrap(file);
        System.arraycopy(multiplier, 0, file, constructor + 1, multiplier.length);
        // Before the code stand its attribute's length, the depth of its stack, and its own length.
        int growth = steadying.length - 1;
        old.putInt(scramble - 12, old.getInt(scramble - 12) + growth).putShort(scramble - 8, (short) 8);
        old.putInt(scramble - 4, SCRAMBLE.length + growth);
        return ByteBuffer.allocate(file.length + growth).put(file, 0, scramble).put(steadying)
                .put(file, scramble + 1, file.length - scramble - 1).array();
    }

    private static int find(byte[] file, int[] code) {
        for (int start = 0; start + code.length <= file.length; start++) {
            int at = 0;
            while (at < code.length && (code[at] == ANY || code[at] == (file[start + at] & 0xff))) {
                at++;
            }
            if (at == code.length) {
                return start;
            }
        }
        throw new IllegalStateException("java.util.Random is not seeded in the usual way");
    }

    private static byte[] bytes(int... values) {
        byte[] bytes = new byte[values.length];
        for (int at = 0; at < values.length; at++) {
            bytes[at] = (byte) values[at];
        }
        return bytes;
    }

    private static AtomicLong counter(Class<?> owner, String name) throws Exception {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return (AtomicLong) field.get(null);
    }

    /** Starts under the agent, to show that this JVM can be seeded. */
    public static void main(String[] args) {}
}
