// Sentences in which each note can be played and each term opens its meaning where it stands.
import { button, el, NOTE_NAMES } from "./dom.js";
import { playNote } from "./tones.js";
/** @import { Child } from "./types.js" */

/** Each pattern matches the start of a word. @type {[string, string][]} */
const TERMS = [
  ["lip[- ]trill", "Close your lips loosely and blow so that they flutter, like a horse's “brrr”, while you sing. If they will not, hum instead."],
  ["vibrato", "The gentle, regular wobble that a voice can have on a long note."],
  ["pitch line", "The line on the chart that shows how high or low you sing."],
  ["pitch\\b", "How high or low a note is."],
  ["waveform", "The grey shape at the foot of the chart. It is taller where you are louder."],
  ["phrase", "A stretch of the song that you sing in one breath."],
  ["(?:new|the|this) take\\b", "A take is one recording of you singing."],
  ["passage", "A few seconds of the song."],
  ["flat\\b(?! dynamics)", "Too low."],
  ["sharp\\b", "Too high."],
  ["key\\b(?! word)", "The set of notes that a song uses. Begin the same melody higher or lower, and it is in another key."],
  ["cents?\\b", "Hundredths of the step from one piano key to the next. Most listeners accept a miss of about 25."],
  ["semitone", "The step from one piano key to the very next one."],
  ["quarter tone", "A note halfway between two neighbouring piano keys."],
  ["maqam", "A scale of Arabic and Turkish music."],
  ["dB\\b", "Decibels, a measure of loudness. A drop of 10 sounds about half as loud."],
  ["ms\\b", "Thousandths of a second."],
  ["leap", "A jump from one note to a much higher or lower one."],
  ["keyboard or app", "You need neither: press a note's name, marked ♪, to hear it. The letter and number only say which note it is."],
  ["melody", "The notes that you mean to sing. Choose it, or upload a recording of it, under “Melody, lyrics and style” on the Coach page."],
  ["reference\\b", "The melody that this take was checked against."],
  ["(?:have|has) shape", "They grow louder to a high point, and then ease off."],
  ["target note", "A note of the melody, drawn as a bar on the chart."],
  ["drone", "One note that sounds without stopping. A tuner app can play one."],
  ["metronome", "A steady click to keep time with. There are free apps."],
  ["tempo\\b", "The speed of the song."],
  ["pulse", "The steady beat that you would tap your foot to."],
  ["vowel", "An open sound that you can hold, such as “ah”, “ee” or “oo”."],
  ["consonant", "A sound made with the lips, tongue or teeth, such as “s”, “t” or “m”."],
  ["chant", "Sing all the words on one note."],
  ["swell", "Growing louder and then softer again."],
  ["overtone", "Faint higher sounds inside a note, which make a voice bright."],
  ["breathy", "With air escaping round the note, as in a whisper."],
  ["tone\\b", "The sound of your voice, apart from its note: clear or airy, bright or dark."],
  ["scoop", "Starting under a note and sliding up to it."],
  ["register", "A part of your range with its own feel, such as the heavier low voice and the lighter high one."],
  ["the break", "The place in your range where the voice wants to flip from heavy to light."],
  ["falsetto", "A light, flute-like way to sing high."],
  ["chest voice", "The heavier voice that you speak in."],
  ["head voice", "The lighter voice of your higher notes."],
  ["legato", "With the notes joined smoothly."],
  ["intonation", "How well in tune you sing."],
  ["onset", "The very start of a note."],
  ["dynamics", "Loud and soft."],
  ["entry", "The moment when you start singing after a pause."],
  ["chord", "Several notes played together."],
  ["backing", "The music that you sing to."],
  ["octave", "The distance to the same note, higher or lower, as when a man and a woman sing one melody."],
  ["speech recogniser", "A program that writes down the words that it hears."],
  ["clipping", "Distortion from a recording level that is too high."],
  ["treble", "The highest, hissiest part of a sound."],
];
// Words in quotation marks are the song's own, whatever they look like.
const MARKED = new RegExp(`“[^”]*”|\\b(?:([A-G][♯♭#b]?[1-7])(?![\\w'-]|\\.\\d)|${TERMS.map(([start]) => `(${start}\\w*(?:'s\\b)?)`).join("|")})`, "gi");

/** @param {string} name */
export function midiOf(name) {
  const shift = "♯#".includes(name[1]) ? 1 : "♭b".includes(name[1]) ? -1 : 0;
  return NOTE_NAMES.indexOf(name[0]) + shift + 12 * (Number(name.at(-1)) + 1);
}

/** In the singer's own tuning, which an element round it gives. @param {string} name */
function noteButton(name) {
  const node = button(name, () => {
    playNote(midiOf(name) + Number(node.closest("[data-tuning]")?.getAttribute("data-tuning")) / 100);
  }, { class: "note", title: "Play this note (synthetic)", "aria-label": `Play the note ${name}` });
  return node;
}

/** @param {string} term @param {string} meaning */
function termButton(term, meaning) {
  const said = el("span", { class: "meaning", role: "note" }, meaning);
  const node = button(term, () => {
    if (said.isConnected) said.remove();
    else node.after(said);
    node.setAttribute("aria-expanded", String(said.isConnected));
  }, { class: "term", "aria-expanded": "false", title: meaning });
  return node;
}

/** A term is marked the first time that it occurs. @param {string} text @returns {Child[]} */
export function prose(text) {
  const [parts, seen] = [/** @type {Child[]} */ ([]), new Set()];
  let done = 0;
  for (const match of text.matchAll(MARKED)) {
    const [found, note, ...terms] = match;
    const term = terms.findIndex(Boolean);
    if (note ? note[0] !== note[0].toUpperCase() : term < 0 || seen.has(term)) continue;
    seen.add(term);
    parts.push(text.slice(done, match.index), note ? noteButton(note) : termButton(found, TERMS[term][1]));
    done = match.index + found.length;
  }
  return [...parts, text.slice(done)];
}
