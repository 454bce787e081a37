// The page's state lives after the # of its address, so a list can be reloaded and bookmarked, and Back closes a learner.
const FILTERS = ["course", "tutor", "group", "kind"];
// These narrow only the list. The headline and the table of courses follow FILTERS.
const NARROWINGS = ["new", "q"];

const without = (fields) => Object.fromEntries(fields.map((field) => [field, undefined]));

const address = {
  read: () => Object.fromEntries(new URLSearchParams(location.hash.slice(1))),

  // A change to undefined removes the field.
  with(changes) {
    const fields = Object.entries({ ...address.read(), ...changes }).filter(([, value]) => value !== undefined);
    return `#${new URLSearchParams(fields)}`;
  },

  change: (changes) => history.replaceState(null, "", address.with(changes)),
};
