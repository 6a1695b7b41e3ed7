import java.io.*;
import java.math.*;
import java.text.DecimalFormat;
import java.util.*;
import java.util.stream.*;

/** Does what most programs do, so that the library classes which that loads can be archived. */
public class Usual {
    public static void main(String[] args) throws IOException {
        new Scanner(System.in).hasNextLine();
        new BufferedReader(new InputStreamReader(System.in)).readLine();
        Scanner in = new Scanner("1 2 3.5 word\nline\n7");
        int whole = in.nextInt();
        long large = in.nextLong();
        double real = in.nextDouble();
        String word = in.next() + in.nextLine() + in.nextLine();
        if (in.hasNextInt() && in.hasNext()) in.close();
        new StreamTokenizer(new StringReader("1")).nextToken();
        new StringTokenizer(word).nextToken();
        String[] parts = "4 5  6".trim().split("\\s+");
        Double.parseDouble(word.replaceAll("[^0-9]", "") + "1.5");

        List<Integer> list = new ArrayList<>(new TreeSet<>(new HashSet<>(Arrays.asList(3, 1, 2))));
        list.sort(Comparator.comparing((Integer it) -> -it).thenComparingInt(it -> it));
        Collections.sort(new LinkedList<>(new ArrayDeque<>(new PriorityQueue<>(list))));
        new Stack<Integer>().push(1);
        Map<String, Integer> counts = new TreeMap<>(new LinkedHashMap<>(new HashMap<String, Integer>()));
        counts.merge(word, 1, Integer::sum);
        int[] numbers = Arrays.stream(parts).mapToInt(Integer::parseInt).toArray();
        Arrays.sort(numbers);
        String joined = list.stream().filter(it -> it > 1).map(String::valueOf).collect(Collectors.joining(" "));
        new BigDecimal(BigInteger.TEN.pow(30)).setScale(2, RoundingMode.HALF_UP).toString();

        System.out.println("sum " + (whole + large));
        System.out.println(whole + " " + word + ' ' + real + counts + Arrays.toString(numbers));
        System.out.printf("%d %5.2f %s%n", IntStream.range(0, 3).sum(), Math.sqrt(real), joined);
        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        out.println(new StringBuilder(new DecimalFormat("0.00").format(real)).reverse());
        out.flush();
    }
}
