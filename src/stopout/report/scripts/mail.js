// Links that open a draft in the user's own mail program.
// Windows and some mail programs cut or refuse a link that is longer than this.
const LONGEST_MAIL_LINK = 2000;

// A learner's address, unless the cell holds anything else, such as a second address or a line of a header.
function mailAddress({ email }) {
  const text = email?.trim() ?? "";
  return /^[^\s\p{C}@,;:<>()[\]"\\%]+@[\p{L}\p{M}\p{N}.-]+$/u.test(text) ? text : null;
}

// With `blind`, the addresses go into Bcc, and nobody sees another.
function mailLink(addresses, blind, { subject, body }) {
  const encoded = (text) => encodeURIComponent(text.replace(/\p{Cs}/gu, "\ufffd"));
  const recipients = addresses.map((each) => each.split("@").map(encoded).join("@")).join(",");
  const oneLine = subject.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ");
  const text = `subject=${encoded(oneLine)}&body=${encoded(body.replace(/\r\n?|\n/g, "\r\n"))}`;
  return blind ? `mailto:?bcc=${recipients}&${text}` : `mailto:${recipients}?${text}`;
}
