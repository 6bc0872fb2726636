// What the reader is looking at, kept in the address as #SECTION?name=value, so that it can be sent and reloaded.

const OF_VIEWER = ["task", "harness", "on", "repeat", "step", "others", "against", "all"];

function readAddress() {
  const [section, query = ""] = location.hash.slice(1).split(/\?(.*)/s);
  return { ...Object.fromEntries(new URLSearchParams(query)), section };
}

/** The address with these changes. A value of null, false or "" takes its name out. */
function addressWith(changes) {
  const { section, ...rest } = { ...readAddress(), ...changes };
  const given = Object.entries(rest).filter(([, value]) => value === 0 || Boolean(value));
  return `#${section}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

const amendAddress = (changes) => history.replaceState(history.state, "", addressWith(changes));
const NO_VIEWER = Object.fromEntries(OF_VIEWER.map((name) => [name, null]));
const NO_FILTER = { search: null, scenario: null, disagree: null };

const addressWatchers = [];
const followAddress = () => addressWatchers.forEach((watcher) => watcher(readAddress()));
addEventListener("popstate", followAddress);

function trialPlace(task, cell, trial, step = null) {
  return {
    ...NO_VIEWER,
    task: task.id,
    harness: cell?.harness,
    on: models.length > 1 && cell?.model,
    repeat: trial?.repeat || null,
    step: step || null,
  };
}

/** The viewer is an entry of its own in the history, so that Back closes it. */
function openTrial(place) {
  history.pushState({ viewer: true }, "", addressWith(place));
  followAddress();
}

/** A link that the page follows by itself, unless a key asks for a new tab. */
function inPageLink(changes, follow, ...content) {
  const onclick = (event) => {
    event.currentTarget.href = addressWith(changes);
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow(changes);
  };
  return h("a", { href: addressWith({ ...NO_VIEWER, ...changes }), onclick }, content);
}

function showTasks(filters) {
  history.pushState(null, "", addressWith(filters));
  followAddress();
  document.getElementById("tasks").scrollIntoView();
}
