"""The rated singers of one song, ranked and graded against the professional's recording."""

import numpy as np
from scipy.stats import spearmanr

from benchmarks.figures import Figure, resampled, share_of
from benchmarks.songs import load_karaoke, load_rated, songs_folder
from coach.audio.decoding import load_take
from coach.pipeline import Request, run
from coach.practice.ranking.by_measure import rank_by_measure
from coach.reference.matching import match
from coach.reference.reading import load_melody
from coach.reference.song import Song
from coach.reference.takes import load_line


def table_rows() -> dict[str, tuple[Figure, str]]:
    """Each row's figure and target."""
    rated, song = load_rated(), Song(load_melody(songs_folder() / "rated/teacher.flac"))
    results = [run(Request(load_take(path), song=song)) for path in rated]
    grades, singers = [g for r in results if (g := r.review.melody)], [path.stem for path in rated]
    theirs = np.array([each["overall"] for each in rated.values()])

    def agreement(values: list[float]) -> tuple[Figure, str]:
        def statistic(rows: np.ndarray) -> float:
            return float(spearmanr(np.array(values)[rows], theirs[rows])[0])

        value, bounds = statistic(np.arange(len(rated))), resampled(singers, statistic)
        return Figure(value, *bounds, f"{len(rated)} singers", is_share=False), "0.8"

    # Their labelled pitch tracks stand for the karaoke songs, which saves hearing each.
    assert song.melody
    tracks = [
        (each.singer, each.path.with_name(each.path.name.replace("voice.opus", "f0.csv")))
        for each in load_karaoke()
        if each.held_out
    ]
    told = [
        (singer, not match(load_line(path)[1], song.melody).same_song) for singer, path in tracks
    ]
    return {
        "Spearman with the musicians, with the tune: `rank`": agreement(
            [-each.rank for each in rank_by_measure(results)]
        ),
        "The same, by the grade's score": agreement([each.score for each in grades]),
        "Singers of the song graded as that song": (
            share_of([(s, g.same_song) for s, g in zip(singers, grades, strict=True)]),
            "",
        ),
        "Other songs told so": (share_of(told), ""),
    }


if __name__ == "__main__":
    print("| Measure | Result | Count | 95% interval | Target |\n| --- | --- | --- | --- | --- |")
    for title, (figure, target) in table_rows().items():
        print(f"| {title} | {figure} | {target} |")
