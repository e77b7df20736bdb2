"""The datasets that the benchmark's audio comes from, each under its own terms."""

AUTHORS = "VocalCoachBench, by Hayeon Bang, Hounsu Kim, Wonil Kim and Juhan Nam (arXiv 2609.04241)"
CREDIT = f"Trainers' words: {AUTHORS}, and the professional vocal trainers who labelled it."

_TERMS = {
    "DAMP-S-AG": ("Smule's research licence", "zenodo.org/records/3596940"),
    "GTSinger": ("CC BY-NC-SA 4.0", "huggingface.co/datasets/GTSinger/GTSinger"),
    "LM-SSD": ("CC BY 4.0", "audiolabs-erlangen.de/resources/MIR/LM-SVR"),
    "MedleyDB": ("CC BY-NC-SA 4.0", "medleydb.weebly.com/downloads.html"),
    "MedleyVox": ("CC BY-NC-SA 4.0", "zenodo.org/records/7984549"),
    "MRSSing": ("CC BY 4.0", "huggingface.co/datasets/verstar/MRSAudio"),
    "N20EMv2": ("CC BY-SA 4.0", "zenodo.org/records/10814703"),
    "NUS-48E": ("CC BY 4.0", "zenodo.org/records/19595152"),
    "PopBuTFy": ("CC BY-NC-SA 4.0", "github.com/MoonInTheRiver/NeuralSVB"),
    "URSing": ("CC BY 4.0", "zenodo.org/records/6404999"),
}


def licence_of(source: str) -> str:
    return _TERMS[source][0] if source in _TERMS else "licence not stated"


def audio_credit(source: str) -> str:
    where = f" ({_TERMS[source][1]})" if source in _TERMS else ""
    return f"Audio: {source or 'source not stated'}{where}, {licence_of(source)}."
