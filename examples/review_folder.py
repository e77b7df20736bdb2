"""Print the first priority of every take in a folder: `python -m examples.review_folder DIR`."""

import sys
from pathlib import Path

import coach


def main(folder: Path) -> None:
    for path in sorted(folder.iterdir()):
        try:
            review = coach.review(path)
        except coach.CoachError as error:
            print(f"{path.name}: {error}")
        else:
            for diagnosis in review.diagnoses[:1]:
                print(f"{path.name}: {diagnosis.text}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
