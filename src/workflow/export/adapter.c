// An ICPC output validator that asks the problem's own interactor and checker.
//
// Called as: run INPUT ANSWER FEEDBACK/ [ARGUMENT...]. A group's arguments say how it is scored:
//   partial   an output that earns a part of the test's worth is accepted, and scores that part
//   whole     such an output is rejected
//   worth=W   the score goes in score.txt, out of W, and not in score_multiplier.txt
//   full=F    F of the checker's own points are full marks
// Other arguments are ignored, as tools add the default validator's flags to any validator.
// Whatever the checker's protocol leaves undefined is a judge error, and never a verdict.

#define _XOPEN_SOURCE 700
#include <ctype.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TESTLIB, CMS, ICPC };
enum { ACCEPTED = 42, REJECTED = 43, JUDGE_ERROR = 1 };
enum { TESTLIB_POINTS = 7, TESTSYS_BASE = 50, LONGEST_MESSAGE = 16384 };

// @SETTINGS@

static char *home, *input, *answer, *feedback, *output, *errors, *printed;
static double full;

static char *joined(const char *start, const char *end) {
    char *both = malloc(strlen(start) + strlen(end) + 1);
    if (!both) exit(JUDGE_ERROR);
    return strcat(strcpy(both, start), end);
}

static void tell_judges(const char *text) {
    FILE *file = *text ? fopen(joined(feedback, "judgemessage.txt"), "a") : NULL;
    if (!file) return;
    fprintf(file, "%s\n", text);
    fclose(file);
}

static _Noreturn void end(int status) {
    remove(output);
    remove(errors);
    remove(printed);
    exit(status);
}

static _Noreturn void fail(const char *why) {
    tell_judges(why);
    fprintf(stderr, "%s\n", why);
    end(JUDGE_ERROR);
}

// The end of a file, without the blanks around it. NULL if there is no such file.
static char *text_of(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    char *text = calloc(LONGEST_MESSAGE + 1, 1);
    if (!text) fail("out of memory");
    if (fseek(file, -LONGEST_MESSAGE, SEEK_END) != 0) rewind(file);
    size_t length = fread(text, 1, LONGEST_MESSAGE, file);
    fclose(file);
    for (size_t at = 0; at < length; at++) text[at] = text[at] ? text[at] : '?';
    while (length > 0 && isspace((unsigned char)text[length - 1])) text[--length] = 0;
    while (isspace((unsigned char)*text)) text++;
    return text;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *next_line(const char *line) {
    const char *end = strchr(line, '\n');
    return end ? end + 1 : NULL;
}

static bool starts_a_line(const char *text, const char *start) {
    while (text && !starts_with(text, start)) text = next_line(text);
    return text != NULL;
}

// The first word of the line as a number, or NAN.
static double number_at(const char *line) {
    char *end;
    line += strspn(line, " \t");
    double number = isspace((unsigned char)*line) ? NAN : strtod(line, &end);
    return isfinite(number) && end > line && (!*end || isspace((unsigned char)*end)) ? number : NAN;
}

// Whether the checker may only be quoting the submission, with any spacing. A dialogue is not seen
// here, so of an interactor's message only the start is taken to be its own.
static bool is_quoted(const char *text, const char *said, bool is_interactor) {
    if (is_interactor) return !starts_with(said, text);
    char wanted[128] = {0}, seen[128] = {0};
    size_t length = 0;
    for (; *text && length + 1 < sizeof wanted; text++)
        if (!isspace((unsigned char)*text)) wanted[length++] = *text;
    FILE *file = fopen(output, "rb");
    if (!file) fail("cannot read the output");
    bool is_found = false;
    for (int byte; !is_found && (byte = getc(file)) != EOF;) {
        if (isspace(byte)) continue;
        memmove(seen, seen + 1, length - 1);
        seen[length - 1] = (char)byte;
        is_found = memcmp(seen, wanted, length) == 0;
    }
    fclose(file);
    return is_found;
}

static void redirect(int stream, const char *path, int flags) {
    int file = open(path, flags, 0644);
    if (file < 0 || dup2(file, stream) < 0) _exit(127);
    close(file);
}

// Gives the exit status of a program. One that `talks` keeps our stdin and stdout.
static int status_of(const char *script, char *second, char *third, bool talks) {
    pid_t child = fork();
    if (child == 0) {
        redirect(STDERR_FILENO, errors, O_WRONLY | O_CREAT | O_TRUNC);
        if (!talks) redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
        if (!talks) redirect(STDOUT_FILENO, printed, O_WRONLY | O_CREAT | O_TRUNC);
        execl("/bin/sh", "sh", joined(home, script), input, second, third, (char *)NULL);
        _exit(127);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) fail("cannot start the problem's program");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static double checked(double share) {
    if (!(share >= 0 && share <= 1)) fail("the score is no number from nothing to full marks");
    return share;
}

static double share_of_points(double points, double full_marks) {
    if (full_marks <= 0) return checked(points > 0 ? 1 : points);
    // A checker may round a test's worth when it gives all of it.
    double miss = points > full_marks ? points - full_marks : full_marks - points;
    return checked(!FULL_MARKS && miss <= full_marks * 1e-6 ? 1 : points / full_marks);
}

// The last line `points N` counts, or else a bare number. A quoted one gains the submission nothing.
static double points_in(const char *said, bool is_interactor) {
    const char *last_line = strrchr(said, '\n'), *named = NULL;
    double last = number_at(said);
    if (isnan(last) && last_line) last = number_at(last_line + 1);
    double least = last;
    for (const char *line = said; line; line = next_line(line)) {
        double points = starts_with(line, "points") ? number_at(line + strlen("points")) : NAN;
        if (isnan(points)) continue;
        named = line + strlen("points");
        last = points;
        if (!(least < points)) least = points;
    }
    char word[64], text[80];
    if (!named || sscanf(named, "%63s", word) != 1) return last;
    snprintf(text, sizeof text, "points %s", word);
    return is_quoted(text, said, is_interactor) ? least : last;
}

static double ask_testlib(const char *script, bool is_interactor) {
    int status = status_of(script, output, answer, is_interactor);
    char *said = text_of(errors), text[64];
    if (said && !*said && !is_interactor) said = text_of(printed);
    if (!said) fail("cannot read the checker's message");
    tell_judges(said);
    // An uncaught exception exits with the status that testlib gives to a wrong answer.
    for (const char **sign = CRASH_SIGNS; *sign && status != 0; sign++)
        if (starts_a_line(said, *sign) && !starts_with(said, "wrong ") &&
            (is_interactor || !is_quoted(*sign, said, false)))
            fail("the problem's program crashed");
    bool has_own_meaning = (status >= 1 && status <= 4) || status == TESTLIB_POINTS || status == 8;
    for (int percent = status - TESTSYS_BASE; percent <= status; percent += TESTSYS_BASE) {
        snprintf(text, sizeof text, "partially correct (%d)", percent);
        if (percent >= 0 && starts_a_line(said, text) &&
            !(has_own_meaning && is_quoted(text, said, is_interactor)))
            return checked(percent / 100.0);
    }
    if (status == 0) return 1;
    if (status == TESTLIB_POINTS)
        return share_of_points(points_in(said, is_interactor), FULL_MARKS ? FULL_MARKS : full);
    if (!has_own_meaning || status == 3) fail("the problem's program failed");
    return 0;
}

static double ask_cms(void) {
    int status = status_of("start-checker", answer, output, false);
    char *said = text_of(errors), *outcome = text_of(printed);
    tell_judges(said ? said : "");
    if (status != 0 || !outcome) fail("the checker failed");
    return checked(number_at(outcome));
}

// Takes a score that an ICPC validator left, as the package may want it in another form or not at all.
static char *taken(const char *name) {
    char *path = joined(feedback, name), *text = text_of(path);
    remove(path);
    return text;
}

static double ask_icpc(void) {
    int status = status_of(HAS_INTERACTOR ? "start-interactor" : "start-checker", answer, feedback, true);
    char *said = text_of(errors), *points = taken("score.txt"), *share = taken("score_multiplier.txt");
    fputs(said ? said : "", stderr);
    if (status == REJECTED && !points && !share) end(REJECTED);
    if (status != ACCEPTED || (points && share)) fail("the problem's program failed");
    if (points && full > 0) return share_of_points(number_at(points), full);
    return share ? checked(number_at(share)) : 1;
}

static void save_output(void) {
    static char piece[1 << 16];
    FILE *copy = fopen(output, "wb");
    if (!copy) fail("cannot write in the feedback folder");
    for (size_t length; !HAS_INTERACTOR && (length = fread(piece, 1, sizeof piece, stdin)) > 0;)
        fwrite(piece, 1, length, copy);
    if (ferror(stdin) || ferror(copy) || fclose(copy) != 0) fail("cannot copy the output");
}

static void write_number(const char *name, double number) {
    FILE *file = fopen(joined(feedback, name), "w");
    if (!file || fprintf(file, "%.12f\n", number) < 0 || fclose(file) != 0) fail("cannot write the score");
}

static char *full_path(const char *path) {
    char *whole = realpath(path, NULL);
    if (!whole) perror(path), exit(JUDGE_ERROR);
    return whole;
}

int main(int count, char **words) {
    if (count < 4) return fputs("usage: run INPUT ANSWER FEEDBACK/ < OUTPUT\n", stderr), JUDGE_ERROR;
    // Some systems run a link to this program, and others rename it.
    home = joined(words[0], "");
    char *slash = strrchr(home, '/');
    if (slash) slash[1] = 0;
    home = joined(full_path(slash ? home : "."), "/");
    input = full_path(words[1]);
    answer = full_path(words[2]);
    feedback = joined(full_path(words[3]), "/");
    output = joined(feedback, "adapter.out");
    errors = joined(feedback, "adapter.err");
    printed = joined(feedback, "adapter.said");
    bool is_partial = false, is_whole = false;
    double worth = NAN;
    for (int at = 4; at < count; at++) {
        if (strcmp(words[at], "partial") == 0) is_partial = true;
        else if (strcmp(words[at], "whole") == 0) is_whole = true;
        else if (starts_with(words[at], "worth=")) worth = number_at(words[at] + strlen("worth="));
        else if (starts_with(words[at], "full=")) full = number_at(words[at] + strlen("full="));
    }
    // The submission may end while the interactor is still writing to it.
    signal(SIGPIPE, SIG_IGN);

    double share = 1;
    if (PROTOCOL == ICPC) {
        share = ask_icpc();
        if (access(joined(feedback, "nextpass.in"), F_OK) == 0) end(ACCEPTED);
        if (share < 1 && is_whole) end(REJECTED);
    } else {
        save_output();
        if (HAS_INTERACTOR) share = ask_testlib("start-interactor", true);
        if (HAS_CHECKER && share == 1) share = PROTOCOL == CMS ? ask_cms() : ask_testlib("start-checker", false);
        if (share == 0 || (share < 1 && !is_partial)) end(REJECTED);
    }
    if (!isnan(worth)) write_number("score.txt", share * worth);
    else if (is_partial && share < 1) write_number("score_multiplier.txt", share);
    end(ACCEPTED);
}
