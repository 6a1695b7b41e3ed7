// An ICPC output validator for a way of comparing that the default validator lacks.
//
// Called as: compare INPUT ANSWER FEEDBACK/ < OUTPUT. MODE says what must be the same:
//   TOKENS     the tokens, with any whitespace between them
//   LINES      the lines, apart from blanks at their ends and blank lines at the end
//   UNORDERED  such lines, in any order
//   EXACT      the tokens and all the whitespace
// A TOLERANCE of 0 or more is an absolute or relative error. Two integers must still be equal.

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TOKENS, LINES, UNORDERED, EXACT };
enum { ACCEPTED = 42, REJECTED = 43, JUDGE_ERROR = 1 };

// @SETTINGS@

typedef struct {
    char *start, *end;
} Text;

static void *needed(void *it, const char *what) {
    if (!it) perror(what), exit(JUDGE_ERROR);
    return it;
}

static size_t length_of(Text text) { return (size_t)(text.end - text.start); }

static bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

// A zero byte follows it.
static Text read_all(FILE *file) {
    size_t length = 0, room = 1 << 16;
    char *bytes = needed(malloc(room), "memory");
    while ((length += fread(bytes + length, 1, room - length, file)) == room)
        bytes = needed(realloc(bytes, room *= 2), "memory");
    if (ferror(file)) needed(NULL, "reading");
    bytes[length] = 0;
    for (size_t at = 0; IGNORES_CASE && at < length; at++) bytes[at] = (char)tolower((unsigned char)bytes[at]);
    return (Text){bytes, bytes + length};
}

static Text trimmed(Text text) {
    char *kept = text.start;
    for (char *at = text.start; at < text.end; *kept++ = *at++)
        while (*at == '\n' && kept > text.start && kept[-1] != '\n' && is_space(kept[-1])) kept--;
    while (kept > text.start && is_space(kept[-1])) kept--;
    *kept = 0;
    return (Text){text.start, kept};
}

static int order(const void *first, const void *second) {
    Text a = *(const Text *)first, b = *(const Text *)second;
    if (length_of(a) != length_of(b)) return length_of(a) < length_of(b) ? -1 : 1;
    return memcmp(a.start, b.start, length_of(a));
}

static size_t line_count(Text text) {
    size_t count = 1;
    for (char *at = text.start; at < text.end; at++) count += *at == '\n';
    return count;
}

static Text *sorted_lines(Text text, size_t count) {
    Text *lines = needed(calloc(count, sizeof(Text)), "memory");
    for (size_t line = 0; line < count; line++) {
        char *end = memchr(text.start, '\n', length_of(text));
        lines[line] = (Text){text.start, end ? end : text.end};
        if (end) text.start = end + 1;
    }
    qsort(lines, count, sizeof(Text), order);
    return lines;
}

static bool have_same_lines(Text answer, Text output) {
    size_t count = line_count(answer);
    if (line_count(output) != count) return false;
    Text *expected = sorted_lines(answer, count), *given = sorted_lines(output, count);
    for (size_t line = 0; line < count; line++)
        if (order(&expected[line], &given[line]) != 0) return false;
    return true;
}

// Takes the whitespace, or else the token, with which the text starts.
static Text take(Text *text, bool is_gap) {
    char *start = text->start;
    while (text->start < text->end && is_space(*text->start) == is_gap) text->start++;
    return (Text){start, text->start};
}

// Gives NAN for all but decimal numbers.
static long double value_of(Text token) {
    char *end;
    if (length_of(token) == 0 || strspn(token.start, "0123456789+-.eE") != length_of(token)) return NAN;
    long double value = strtold(token.start, &end);
    return end == token.end && isfinite(value) ? value : NAN;
}

static bool is_integer(Text number) { return strspn(number.start, "0123456789+-") == length_of(number); }

static long double size_of(long double number) { return number < 0 ? -number : number; }

static bool are_close(Text expected, Text given) {
    if (TOLERANCE < 0 || (is_integer(expected) && is_integer(given))) return false;
    long double right = value_of(expected), own = value_of(given), size = size_of(right);
    // In binary, 0.100001 is a little more than 1e-6 from 0.1.
    long double rounding = 2 * LDBL_EPSILON * (size + size_of(own));
    return size_of(own - right) <= TOLERANCE * (size > 1 ? size : 1) + rounding;
}

static int reject(const char *feedback, const char *why, size_t line) {
    char *path = needed(malloc(strlen(feedback) + 32), "memory");
    FILE *message = needed(fopen(strcat(strcpy(path, feedback), "/judgemessage.txt"), "a"), path);
    if (line > 0) fprintf(message, "line %zu of the output: ", line);
    fprintf(message, "%s\n", why);
    fclose(message);
    return REJECTED;
}

int main(int count, char **words) {
    if (count < 4) return fputs("usage: compare INPUT ANSWER FEEDBACK/ < OUTPUT\n", stderr), JUDGE_ERROR;
    Text answer = read_all(needed(fopen(words[2], "rb"), words[2])), output = read_all(stdin);
    if (MODE == LINES || MODE == UNORDERED) answer = trimmed(answer), output = trimmed(output);
    if (MODE == UNORDERED)
        return have_same_lines(answer, output) ? ACCEPTED : reject(words[3], "the lines are not those of the answer", 0);
    for (char *start = output.start; length_of(answer) + length_of(output) > 0;) {
        Text gap = take(&answer, true), own_gap = take(&output, true);
        Text expected = take(&answer, false), given = take(&output, false);
        char why[256] = "the spacing differs from the answer's";
        if (order(&expected, &given) != 0 && !are_close(expected, given)) {
            *expected.end = *given.end = 0;
            snprintf(why, sizeof why, "expected \"%.80s\", found \"%.80s\"", expected.start, given.start);
        } else if (MODE == TOKENS || order(&gap, &own_gap) == 0) {
            continue;
        }
        return reject(words[3], why, line_count((Text){start, given.start}));
    }
    return ACCEPTED;
}
