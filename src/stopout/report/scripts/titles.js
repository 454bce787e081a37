// What the page calls each course. Addresses and the spreadsheet keep its id.
const courseTitles = new Map();
const titleOf = (course) => courseTitles.get(course) ?? course;
