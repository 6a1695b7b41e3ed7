// The grades that the typed entries will give. They are only ever shown: those that count are the
// judge's. This follows class/gradebook/row.rs, and tests/cli/gradebook/cases.toml holds both to it.

/** @type {(student: number, subject: number) => boolean} */
const changesPoints = (student, subject) =>
  entriesOf(student, subject).some((it) => it.field !== "comment") || (pendingByGrade.has("") && marksOf(student, subject).some((it) => it.field === "rubric"));

/** @param {Outcome} result */
const writtenGrade = ({ score, grade = score }) => grade;

/** @type {(points: number) => number} Drops the noise that percentages and sums leave. */
const tidy = (points) => (Math.abs(points) < 1e6 ? rounded(points, 9) : points);

/** @type {(student: number, subject: number, earned: ?number) => ?number} */
function decided(student, subject, earned) {
  const [points, adjust] = [numberOf(student, subject, "score") ?? earned, adjustmentOf(student, subject)];
  if (clashesOf(student, subject).length > 0) return null;
  return points === null || adjust === null ? points : Math.max(tidy(points + adjust), 0);
}

/**
 * The percentage that lateness costs; null if that is not known.
 * @param {number} position
 */
function latePercent(position) {
  const [student, { problem, late_percent = 0 }] = [studentAt(position), report.results[position]];
  const days = numberOf(student, problem, "days_late") ?? numberOf(student, WHOLE, "days_late");
  const { percent_per_day, most_percent, last_late_day } = report.policy;
  if (days === null) return late_percent;
  return days > (last_late_day ?? Infinity) ? 100 : Math.min(days * percent_per_day, most_percent);
}

/** @param {number} position */
function awaitsFile(position) {
  const [student, { problem, chosen_file }] = [studentAt(position), report.results[position]];
  const [own, whole] = [valueOf(student, problem, "file"), valueOf(student, WHOLE, "file")];
  if (whole && !resultsOf(student).some((it) => it.chosen_file === whole)) return true;
  return own ? own !== chosen_file : chosen_file !== undefined && whole !== chosen_file;
}

/** The lateness and the file of the whole assignment are those of each problem. */
const sharesClash = (/** @type {number} */ student) => clashesOf(student, WHOLE).some((field) => !["score", "adjust", "rubric"].includes(field));

/**
 * The judged score, less the deduction for lateness.
 * @param {number} position
 */
function earnedAt(position) {
  const [{ score, problem }, percent] = [report.results[position], latePercent(position)];
  if (awaitsFile(position) || sharesClash(studentAt(position))) return null;
  if (score === null || score <= 0 || percent === 0) return score;
  return percent === null || report.problems[problem].is_cost ? null : Math.max(tidy(score - tidy((score * percent) / 100)), 0);
}

/** @param {number} position */
function gradeAt(position) {
  const [student, result] = [studentAt(position), report.results[position]];
  const isTyped = isClass && (changesPoints(student, result.problem) || changesPoints(student, WHOLE));
  return isTyped ? decided(student, result.problem, earnedAt(position)) : writtenGrade(result);
}

/** @param {number} student */
function totalOf(student) {
  if (pending.length === 0 || !subjects.some((_, subject) => changesPoints(student, subject))) return report.students[student].total;
  const grades = range(WHOLE).map((subject) =>
    subject < report.problems.length ? gradeAt(positionOf(student, subject)) : decided(student, subject, null),
  );
  return decided(student, WHOLE, grades.reduce((sum, grade) => (sum === null || grade === null ? null : tidy(sum + grade)), 0));
}

/**
 * How a grade comes about; empty where it is simply the judged score.
 * @param {number} position
 */
function stepsAt(position) {
  const [student, { problem, score, best }] = [studentAt(position), report.results[position]];
  const [set, adjust] = [numberOf(student, problem, "score"), adjustmentOf(student, problem)];
  if (clashesOf(student, problem).length > 0 || (set === null && sharesClash(student))) return ["the marks clash"];
  const earned = earnedAt(position);
  /** @type {string[]} */
  const steps = [];
  if (set !== null) steps.push(`set to ${decimal(set)}`);
  else if (awaitsFile(position)) steps.push(`the chosen file is judged ${session ? "in a moment" : "when you grade again"}`);
  else if (score !== null && earned === null) steps.push("the deduction for lateness is still to be decided");
  else if (score !== null && earned !== null && earned !== score) steps.push(`late: −${decimal(score - earned)} (${decimal(latePercent(position) ?? 0)}%)`);
  if (adjust !== null) steps.push(`adjusted by ${adjust < 0 ? "−" : "+"}${decimal(Math.abs(adjust))}`);
  return steps.length > 0 && score !== null ? [`judged ${showScore(score, best)}`, ...steps] : steps;
}

