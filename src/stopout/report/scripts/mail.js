// Links that open a draft in the user's own mail program, or call a number.
// Windows and some mail programs cut or refuse a link that is longer than this.
const LONGEST_MAIL_LINK = 2000;

// A learner's addresses, from their email or else their id. None if the cell holds anything else, such as a header.
function mailAddresses({ email, learner_id: id }) {
  const parts = (email?.trim() || id).split(/[\s,;|]+|(?<=@\S+)\//).filter((part) => part && part !== "/");
  return parts.every((part) => /^[^\p{C}@:<>()[\]"\\%]+@[\p{L}\p{M}\p{N}.-]+$/u.test(part)) ? parts : [];
}
const hasAddress = (row) => mailAddresses(row).length > 0;
const encoded = (text) => encodeURIComponent(text.replace(/\p{Cs}/gu, "\ufffd"));
const encodedAddress = (address) => address.split("@").map(encoded).join("@");

// A line for each of a learner's addresses and phone numbers: a link, or plain text where no link would work.
function contactLines(row) {
  const mails = mailAddresses(row).map((each) => make("a", { href: `mailto:${encodedAddress(each)}` }, each));
  const phones = (row.phone ?? "").split(/[,;|]| \/ /).map((each) => each.trim()).filter(Boolean);
  const dialled = (number) => number.replace(/(?<=^\+.*)\(0\)|[^+\d]/g, "");
  const call = (number) => (/^\+?[\d\s().-]{5,}$/.test(number) ? make("a", { href: `tel:${dialled(number)}` }, number) : number);
  return [...(mails.length ? mails : [row.email]), ...phones.map(call)].filter(Boolean);
}

// With `blind`, the addresses go into Bcc, and nobody sees another.
function mailLink(addresses, blind, { subject, body }) {
  const recipients = addresses.map(encodedAddress).join(",");
  const oneLine = subject.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ");
  const text = `subject=${encoded(oneLine)}&body=${encoded(body.replace(/\r\n?|\n/g, "\r\n"))}`;
  return blind ? `mailto:?bcc=${recipients}&${text}` : `mailto:${recipients}?${text}`;
}
