"""One voice's part, cut from a recording and transposed."""

from random import Random

from tasks.suites.workflows.documents import text_file
from tasks.suites.workflows.instance import Instance
from tasks.suites.workflows.recordings import NOTE_SECONDS, melody, wav_file

PROMPT = (
    "parts.wav plays each part of our school choir's new song in turn, and cues.txt says when. "
    "Save just the {voice} part as part.wav, and the same part {steps} semitones lower as lower.wav."
)
TONICS = {"soprano": 72, "alto": 67, "tenor": 60, "bass": 55}
SCALE = (0, 2, 4, 5, 7, 9)


def make(rng: Random) -> Instance:
    voices = rng.sample(list(TONICS), 4)
    notes: list[int] = []
    times = {}
    for voice, seconds in zip(voices, rng.sample(range(5, 11), 4), strict=True):
        start, degree = round(len(notes) * NOTE_SECONDS), 0
        times[voice] = start, start + seconds
        for _ in range(round(seconds / NOTE_SECONDS)):
            degree = rng.choice([near for near in range(len(SCALE)) if 0 < abs(near - degree) < 3])
            notes.append(TONICS[voice] + SCALE[degree])
    cues = {voice: f"{voice}: from {start} to {end} seconds" for voice, (start, end) in times.items()}
    voice, steps = rng.choice(voices[1:]), rng.randint(2, 5)
    start, end = times[voice]
    part = notes[round(start / NOTE_SECONDS) : round(end / NOTE_SECONDS)]

    tools = ("ReadText", "AudioClipTool", "PitchShifting", "SoundCharacteristicExtraction")
    task = Instance(PROMPT.format(voice=voice, steps=steps), tools)
    task.files = {"parts.wav": wav_file(melody(notes)), "cues.txt": text_file(*cues.values())}

    length = {"min": end - start - 0.4, "max": end - start + 0.4}
    for name, pitch, down in (("part", "its own", 0), ("lower", "the lower", steps)):
        file, what = task.asks_for(f"{name}.wav"), f"the {voice} part at {pitch} pitch"
        task.group(name, f"{file.name} is {what}.", 1)
        file.must(f"{name}-opens", f"{file.name} is a recording that plays.")
        file.must(f"{name}-length", f"{file.name} is as long as the {voice} part.", 2, duration=length)
        requirements, tune = f"{file.name} plays {what}, and nothing else.", [note - down for note in part]
        file.must(f"{name}-notes", requirements, 4, python="checks.sound:plays", arguments={"notes": tune})

    task.read("cues.txt", cues[voice])
    task.call("AudioClipTool", audio="parts.wav", start_time=start, end_time=end, filename="part.wav")
    task.call("PitchShifting", audio="part.wav", n_steps=-steps, filename="lower.wav")
    return task.ending("The part is in part.wav, and the lower version in lower.wav.")
