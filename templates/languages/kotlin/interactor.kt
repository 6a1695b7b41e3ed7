// Called as `interactor INPUT OUTPUT`. It talks to the submission over stdin and stdout.
// Exit 0 accepts the submission, and exit 1 rejects it.

import java.io.File
import kotlin.system.exitProcess

fun main(args: Array<String>) {
    val secret = File(args[0]).readText().trim().toLong()
    // Unlike `readLine()`, this does not crash on bytes that are no text.
    val guesses = System.`in`.bufferedReader()
    for (turn in 1..10) {
        val guess = guesses.readLine()?.trim()?.toLongOrNull() ?: break
        println(if (guess == secret) "correct" else if (guess < secret) "higher" else "lower")
        System.out.flush()
        if (guess == secret) return
    }
    System.err.println("the secret was not found in 10 valid guesses")
    exitProcess(1)
}
