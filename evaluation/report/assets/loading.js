// Traces and previews, which are carried in the page or loaded from report-traces/ when they are needed.

window.receivePack = (pack) => (document.currentScript.pack = pack);

const loaded = new Map();
function loadPack(src) {
  const load = (resolve, reject) => {
    const script = h("script", { src, onload: () => resolve(script.pack), onerror: () => reject(new Error(src)) });
    document.head.append(script);
  };
  if (!loaded.has(src)) loaded.set(src, new Promise(load));
  return loaded.get(src);
}

/** Null for what is not JSON. */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** The values in compressed lines of JSON. */
async function unpacked(base64) {
  const packed = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const text = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  return text.split("\n").map(parsed);
}

async function loadTrace(number) {
  const { size, packs, inline } = data.traces;
  const at = Math.floor(number / size);
  const pack = inline[at] ?? (await loadPack(packs[at]));
  const [record, beside, lined, ...events] = await unpacked(pack[number % size]);
  const hasFiles = [beside.inputs, beside.files, ...beside.rounds.map((round) => round.files)].flat().length > 0;
  // A page may not ask whether a file is there. If a pack loads, the report is taken to be in its run folder.
  const inFolder = hasFiles && Boolean(await loadPack(packs[at]).catch(() => null));
  const steps = stepsOf(lined, events);
  return { ...beside, record, inFolder, checkpoints: parsed(beside.checkpoints), events, steps };
}

/** Null when the file has no preview, or its preview is not at hand. */
async function loadDocument(place) {
  const src = own(data.documents.packs, place);
  return src ? (own(data.documents.inline, src) ?? loadPack(src).catch(() => null)) : null;
}
