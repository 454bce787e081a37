// What to write to each kind of learner, and to many at once. No field gives a risk, a rank or a reason.
const TEMPLATES = (() => {
  const letter = (subject, text) => ({ subject, body: `Hello {first_name},\n\n${text}\n\nBest wishes,\n` });
  const checkingIn = letter("How is {course} going?", "How is {course} going for you? If anything is getting in the way, reply and we will find a way forward.");
  return {
    many: checkingIn,
    withdrawn: letter("{course}", "I see that you have left {course}. If you would like to talk about it, or about coming back, just reply."),
    finished: letter("Well done on {course}", "Well done on reaching the end of {course}. I would be glad to hear how you found it."),
    not_started: letter("Getting started in {course}", "I have not seen you in {course} yet. Are you able to sign in? Reply if not, and I will help you to get to the first task."),
    missed_work: letter("Your work for {course}", "I have not seen {missed_work} from you yet. Has something got in the way? Reply, and we can agree a date or another way forward."),
    low_marks: letter("Your work for {course}", "Would it help to go through your recent work for {course} together? Tell me a time that suits you."),
    looked_once: letter("Welcome to {course}", "Thank you for looking in on {course}. One short task is a good way to begin, and I am glad to suggest one."),
    long_gone: letter("Your place in {course}", "It has been a while since you were in {course}. Do you mean to go on? Either answer is fine, and if you do, I will help you to pick it up again."),
    gone_quiet: letter("We have missed you in {course}", "We have missed you in {course} lately, and I hope that all is well. Reply if you would like a hand with catching up."),
    came_back: letter("Welcome back to {course}", "It is good to see you back in {course}. Would you like me to point out what matters most from the time you were away?"),
    fading: letter("How is {course} going?", "I have seen less of you in {course} lately. Has something changed? If there is anything I can do, just reply."),
    watching: letter("Trying an exercise in {course}", "Would you like to try one of the exercises in {course} this week? Start with an easy one, and write to me if you get stuck."),
    behind: letter("Catching up in {course}", "There is a lot in {course}, and some parts matter more than others. Shall we make a short plan for catching up?"),
    repeating: letter("{course}, this time", "I am glad that you are taking {course} again. What got in the way last time, and what would help now?"),
    newcomer: letter("Your start in {course}", "Welcome to {course}. How has your start been, and is there anything that you need?"),
    occasional: letter("Finding time for {course}", "Many people find {course} easier with a regular time each week. Would you like a hand with planning one?"),
    steady: letter("Keep it up in {course}", "Thank you for your steady work in {course}. Keep it up, and write to me if anything comes up."),
  };
})();

const FIELD = /( ?)\{(\w+)\}/g;

// What the fields say when a message goes to many: nothing of any one of them.
function sharedFields(rows) {
  const courses = new Set(rows.map((row) => row.course_id));
  const course = courses.size === 1 ? titleOf(rows[0].course_id) : "your course";
  return { first_name: "", name: "", course, missed_work: "the latest work", tutor: "your tutor" };
}

function ownFields(row, work) {
  const name = row.name?.trim() ?? "";
  const missed = work.filter(({ state }) => state === "missed").map(({ item }) => item);
  const own = {
    // A class list may put the family name first, with a comma.
    first_name: (name.split(",")[1]?.trim() || name).split(/[\s,]+/)[0],
    name,
    missed_work: new Intl.ListFormat("en-GB").format(missed),
    tutor: row.tutor,
  };
  return { ...sharedFields([row]), ...Object.fromEntries(Object.entries(own).filter(([, text]) => text)) };
}

// An empty field takes the space before it along, so that "Hello {first_name}," becomes "Hello,".
const filled = (text, fields) =>
  text.replace(FIELD, (typed, space, name) => (Object.hasOwn(fields, name) ? fields[name] && space + fields[name] : typed));
