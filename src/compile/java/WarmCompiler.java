import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;

/**
 * Runs javac once for each line of its input, which holds the arguments with NUL between them. It
 * prints one byte when it is ready, and then one for each run: 0 for success.
 */
public class WarmCompiler {
    public static void main(String[] args) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        int status = 0;
        while (true) {
            System.out.write(status);
            System.out.flush();
            String request = requests.readLine();
            if (request == null) return;
            status = com.sun.tools.javac.Main.compile(request.split("\0"), new PrintWriter(Writer.nullWriter()));
        }
    }
}
